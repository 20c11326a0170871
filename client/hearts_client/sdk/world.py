"""One way that the hand might be, with every card known, to be played forward."""

from typing import TYPE_CHECKING

from hearts_client.sdk.position import Position
from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.state import Game
from hearts_protocol.game.view import project
from hearts_protocol.wire.messages import Prompt

if TYPE_CHECKING:
    from hearts_client.sdk.bot import Bot


class World:
    """Made by `Position.sample`. It never changes: moving gives a new one."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @property
    def hands(self) -> tuple[Cards, ...]:
        return self._game.hands

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the hand is scored. In a pass, we go first."""
        return self._game.turn[0] if self._game.turn else None

    @property
    def scores(self) -> tuple[int, ...] | None:
        """By seat, what the hand scored; None until it has been."""
        return None if self._game.turn else self._game.sheet[-1].scores

    def position(self) -> Position:
        """What the seat to move can see."""
        if self.turn is None or (asked := hearts.decision(self._game, self.turn)) is None:
            raise ValueError("The hand is over.")
        return Position(project(self._game, self.turn, ()), Prompt(0, *asked))

    def after(self, *choice: str) -> "World":
        """The seat to move makes that choice. Raises ValueError, with the reason, if it is not legal."""
        if self.turn is None:
            raise ValueError("The hand is over.")
        try:
            return World(hearts.move(self._game, self.turn, choice)[0])
        except Refusal as refusal:
            raise ValueError(refusal.message) from None

    def play_out(self, bot: "Bot | None" = None) -> tuple[int, ...]:
        """The hand's scores, with `bot` in every seat: by default the built-in `casual`."""
        from hearts_client.bots.casual import CasualBot

        world, bot = self, bot or CasualBot()
        while (scores := world.scores) is None:
            world = world.after(*bot.decide(world.position()))
        return scores
