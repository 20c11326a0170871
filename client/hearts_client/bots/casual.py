"""`casual`: a sensible player who goes by rules of thumb and never tries for the moon."""

from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card


class CasualBot(Bot):
    def play(self, position: Position) -> Card:
        return rules_of_thumb.play(position)
