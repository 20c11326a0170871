"""The built-in bots that need no network, and so start without importing numpy."""

import random
from collections.abc import Sequence

from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card


class RandomBot(Bot):
    """`random` makes any legal move, and is the weakest of the bots."""

    def play(self, position: Position) -> Card:
        return random.choice(position.options)

    def pass_cards(self, position: Position) -> Sequence[Card]:
        return random.sample(position.options, position.count)

    bury = pass_cards

    def moon(self, position: Position) -> str:
        return random.choice(position.prompt.options)


class CasualBot(Bot):
    """`casual` is a sensible player who goes by rules of thumb and never tries for the moon."""

    def play(self, position: Position) -> Card:
        return rules_of_thumb.play(position)
