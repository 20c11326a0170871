"""`random`: any legal move. The bottom of the ladder."""

import random
from collections.abc import Sequence

from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card


class RandomBot(Bot):
    def play(self, position: Position) -> Card:
        return random.choice(position.options)

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return random.sample(position.options, position.count)

    bury = pass_cards

    def moon(self, position: Position) -> str:
        return random.choice(position.prompt.options)


class CasualBot(Bot):
    def play(self, position: Position) -> Card:
        return rules_of_thumb.play(position)
