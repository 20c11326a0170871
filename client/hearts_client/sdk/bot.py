"""The base class of every Python bot."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from hearts_client.reasoning import rules_of_thumb
from hearts_client.sdk.position import Position
from hearts_protocol.game.cards import Card
from hearts_protocol.game.state import Kind


class Bot(ABC):
    """A player of Hearts. A subclass has to write only `play`, as the other methods have sensible defaults.

    A bot need keep no state, because each position holds all that its seat knows. Take any random numbers
    from the `random` module, which the arena seeds so that a match can be repeated.

    This is a whole bot:

        class Lowest(Bot):
            def play(self, position):
                return min(position.options, key=lambda card: card.rank)
    """

    @abstractmethod
    def play(self, position: Position) -> Card:
        """Return the card to play, which must be one of `position.options`."""

    def pass_cards(self, position: Position) -> Sequence[Card]:
        """Return `position.count` cards of the hand to pass.

        The default passes the cards that are likeliest to take points, as `casual` does.
        """
        return rules_of_thumb.to_pass(position)

    def bury(self, position: Position) -> Sequence[Card]:
        """Return `position.count` cards to bury, from a hand that now includes the kitty.

        Buried cards score for the seat that buries them, so the default keeps its penalty cards.
        """
        return rules_of_thumb.to_bury(position)

    def moon(self, position: Position) -> str:
        """Return "add" to give the others our moon's points, or "subtract" to take them off our own.

        The default adds, unless that would lose the game.
        """
        return rules_of_thumb.moon(position)

    def decide(self, position: Position) -> tuple[str, ...]:
        """Answer any prompt, by calling whichever of the methods above it is for.

        A kind of prompt that this release does not know is answered with its first options.
        """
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
