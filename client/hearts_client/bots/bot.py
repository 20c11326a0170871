"""What a bot is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from hearts_client.bots.position import Position
from hearts_protocol.cards import Card, Cards
from hearts_protocol.game import Kind
from hearts_protocol.messages import Prompt
from hearts_protocol.view import View


class Bot(ABC):
    """Holds no state between prompts, so one bot can play any number of seats."""

    @abstractmethod
    def play(self, position: Position, options: Cards) -> Card: ...

    @abstractmethod
    def pass_cards(self, position: Position, count: int) -> Sequence[Card]: ...

    @abstractmethod
    def bury(self, position: Position, count: int) -> Sequence[Card]: ...

    @abstractmethod
    def moon(self, position: Position) -> str: ...

    def answer(self, view: View, prompt: Prompt) -> tuple[str, ...]:
        position = Position(view)
        match prompt.kind:
            case Kind.PLAY:
                return (self.play(position, tuple(map(Card, prompt.options))),)
            case Kind.PASS:
                return tuple(self.pass_cards(position, prompt.count))
            case Kind.BURY:
                return tuple(self.bury(position, prompt.count))
            case Kind.MOON:
                return (self.moon(position),)
        return prompt.first_options
