"""`keen`: a player who knows what `strong` knows, and errs as people do: out of habit, not at random."""

import math
import zlib
from collections.abc import Sequence

from hearts_client.ai.from_view import as_seen
from hearts_client.bots.strong import StrongBot
from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card


class KeenBot(StrongBot):
    habit = 11.0  # How much better a card must look, on average, to be noticed. It is a logarithm of odds.

    def play(self, position: Position) -> Card:
        usual, best = rules_of_thumb.play(position), super().play(position)
        if usual == best:
            return best
        chances = self._policy.log_chances(as_seen(position.view))[0]
        noticed = chances[best.place] - chances[usual.place] > -self.habit * math.log(_whim(position))
        return best if noticed else usual

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return super().pass_cards(position) if _whim(position) < 0.5 else Bot.pass_cards(self, position)


def _whim(position: Position) -> float:
    """Between 0 and 1. It follows from the cards, so that a deal which is played again goes the same way."""
    return (zlib.crc32(" ".join((*position.hand, *sorted(position.played))).encode()) + 1) / 2**32
