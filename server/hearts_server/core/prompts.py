"""Numbering decisions. An id follows from the position, so it never repeats and betrays nothing."""

from collections import Counter

from hearts_protocol.game.rules.options import MAX_HANDS
from hearts_protocol.game.state import Game, Phase, read_choice
from hearts_protocol.wire.commands import Move
from hearts_server.core.players import LastMove

_PER_HAND = 100
_FIRST_PASS, _FIRST_PLAY, _BURY, _MOON = 1, 10, 70, 80


def prompt_id(game: Game, game_number: int, seat: int) -> int:
    """For a seat that has something to decide."""
    if game.phase is Phase.PLAYING:
        step = _FIRST_PLAY + len(game.rules.deck) - len(game.kitty) - sum(map(len, game.hands))
    else:
        step = {Phase.PASSING: _FIRST_PASS + seat, Phase.BURYING: _BURY, Phase.MOON: _MOON}[game.phase]
    return ((game_number - 1) * MAX_HANDS + game.hand_number - 1) * _PER_HAND + step


def repeats(move: Move, last: LastMove | None) -> bool:
    """Whether they are one move, however it is written."""
    return (
        last is not None and move.prompt == last[0] and Counter(read_choice(move.choice)) == Counter(last[1])
    )
