"""The SDK for writing a bot in Python. These names, `learning` and `environment` are the public API."""

from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position, World
from hearts_protocol.game.cards import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Card, Suit, cards, of_suit

__all__ = [
    "JACK_OF_DIAMONDS",
    "QUEEN_OF_SPADES",
    "Bot",
    "Card",
    "Position",
    "Suit",
    "World",
    "cards",
    "of_suit",
]
