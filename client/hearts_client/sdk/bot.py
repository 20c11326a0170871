"""What a bot is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card
from hearts_protocol.game.state import Kind


class Bot(ABC):
    """Write `play`; the rest have sensible defaults. A position has all there is to know: keep no state.

    For chance, use the `random` module: the arena seeds it, to make matches repeatable.
    """

    @abstractmethod
    def play(self, position: Position) -> Card:
        """One of `position.options`."""

    def pass_cards(self, position: Position) -> Sequence[Card]:
        """`position.count` cards from the hand."""
        return rules_of_thumb.to_pass(position)

    def bury(self, position: Position) -> Sequence[Card]:
        """`position.count` cards from the hand, which includes the kitty. They score for us."""
        return rules_of_thumb.to_bury(position)

    def moon(self, position: Position) -> str:
        """`add` or `subtract`. The default adds, unless that would lose the game."""
        return rules_of_thumb.moon(position)

    def decide(self, position: Position) -> tuple[str, ...]:
        """The answer to any prompt, from whichever of the methods above it calls for."""
        match position.prompt.kind:
            case Kind.PLAY:
                return (self.play(position),)
            case Kind.PASS:
                return tuple(self.pass_cards(position))
            case Kind.BURY:
                return tuple(self.bury(position))
            case Kind.MOON:
                return (self.moon(position),)
        return position.prompt.first_options
