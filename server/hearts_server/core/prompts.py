"""Numbering decisions. An id follows from the position, so it never repeats and betrays nothing."""

from collections.abc import Sequence

from hearts_protocol.game import Game, Phase, read_choice
from hearts_protocol.rules.options import MAX_HANDS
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


def last_move(prompt: int, choice: Sequence[str]) -> LastMove:
    """The same for every way of writing one move."""
    return prompt, tuple(sorted(map(str, read_choice(choice))))
