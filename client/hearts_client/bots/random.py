"""`random`: any legal move. The bottom of the ladder."""

from collections.abc import Sequence
from random import Random

from hearts_client.bots.bot import Bot
from hearts_client.bots.position import Position
from hearts_protocol.cards import Card, Cards
from hearts_protocol.rules.scoring import MOON_CHOICES


class RandomBot(Bot):
    def __init__(self, chance: Random | None = None) -> None:
        self._chance = chance or Random()

    def play(self, position: Position, options: Cards) -> Card:
        return self._chance.choice(options)

    def pass_cards(self, position: Position, count: int) -> Sequence[Card]:
        return self._chance.sample(position.hand, count)

    bury = pass_cards

    def moon(self, position: Position) -> str:
        return self._chance.choice(MOON_CHOICES)
