"""Numbering decisions. An id is a series and a place in the game, so it never repeats and betrays nothing."""

from attrs import frozen

from hearts_protocol.game.rules.options import MAX_HANDS
from hearts_protocol.game.state import PLAYING, Game, Phase

_PER_HAND = 100
_PER_SERIES = MAX_HANDS * _PER_HAND
_FIRST_PASS, _FIRST_PLAY, _BURY, _MOON = 1, 10, 70, 80


@frozen
class PromptIds:
    """A game takes a new series when it begins, and again whenever it may have gone back."""

    series: int = 0
    kept: tuple[int, ...] = ()  # of an earlier series: those that were open when this one was taken

    def of(self, game: Game, seat: int) -> int:
        """For a seat that has something to decide."""
        if game.phase is PLAYING:
            tricks = game.tricks
            step = _FIRST_PLAY + (
                (len(tricks) - 1) * game.rules.players + len(tricks[-1].cards) if tricks else 0
            )
        else:
            step = {Phase.PASSING: _FIRST_PASS + seat, Phase.BURYING: _BURY, Phase.MOON: _MOON}[game.phase]
        place = (game.hand_number - 1) * _PER_HAND + step
        for prompt in self.kept:
            if prompt % _PER_SERIES == place:
                return prompt
        return (self.series - 1) * _PER_SERIES + place
