"""Numbering decisions. An id follows from the position, so it never repeats and betrays nothing."""

from hearts_protocol.game import Game, Kind, decision
from hearts_protocol.messages import Prompt
from hearts_protocol.rules.options import MAX_HANDS

_PER_HAND = 100
_FIRST_PASS, _FIRST_PLAY, _BURY, _MOON = 1, 10, 70, 80


def open_prompt(game: Game, game_number: int, seat: int) -> Prompt | None:
    asked = decision(game, seat)
    if asked is None:
        return None
    if asked.kind is Kind.PLAY:
        step = _FIRST_PLAY + len(game.rules.deck) - len(game.kitty) - sum(map(len, game.hands))
    else:
        step = {Kind.PASS: _FIRST_PASS + seat, Kind.BURY: _BURY, Kind.MOON: _MOON}[asked.kind]
    hands_before = (game_number - 1) * MAX_HANDS + game.hand_number - 1
    return Prompt(hands_before * _PER_HAND + step, asked.kind, asked.count, asked.options)
