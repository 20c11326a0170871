"""A `Position`, which is what a bot can see, and a `World`, which is one guess at all the cards.

They share a module because each makes the other.
"""

import math
import random
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from hearts_client.reasoning import rules_of_thumb
from hearts_client.reasoning.situation import Situation
from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.state import Game
from hearts_protocol.game.view import project
from hearts_protocol.wire.codec import check_choice, decode_message, encode
from hearts_protocol.wire.messages import Prompt, Update

if TYPE_CHECKING:  # These bring numpy, which a simple bot need not wait for.
    from hearts_client.ai.dealer import Dealer
    from hearts_client.sdk.worlds import Worlds


class Position(Situation):
    """A decision to make: a seat's view and prompt, with what any player works out from them."""

    @classmethod
    def from_json(cls, line: str) -> "Position":
        """Read the result of `to_json`, or any `update` line that has a prompt."""
        update = decode_message(line.encode())
        if not isinstance(update, Update) or update.prompt is None:
            raise ValueError("That is not an update with a prompt.")
        return cls(update.view, update.prompt)

    def to_json(self) -> str:
        return encode(Update("", (), self.view, self.prompt)).decode().strip()

    def __str__(self) -> str:
        trick = " ".join(self.trick.cards) if self.trick else "none open"
        asked = f"{self.prompt.kind} {self.count} of {' '.join(self.prompt.options)}"
        return (
            f"seat {self.seat} of {self.rules.players} holds {' '.join(self.hand)}\ntrick: {trick}\n{asked}"
        )

    def allows(self, choice: Sequence[str]) -> bool:
        try:
            return bool(check_choice(choice, self.prompt))
        except Refusal:
            return False

    def sample(self) -> "World":
        """Return one random deal of the hidden cards that fits the voids, our pass and the forced plays."""
        return World(self._even_dealer.deal_game(random.Random(random.getrandbits(64))))

    def samples(self, count: int, likely: bool = False) -> "Worlds":
        """Return `count` random deals that fit everything seen.

        Every such deal has the same chance, unless `likely` is set. They are then weighted by what the
        network of `strong` reads from the play.
        """
        from hearts_client.ai.dealer import Dealer
        from hearts_client.ai.network import load_policy
        from hearts_client.ai.observations import ObservedBatch
        from hearts_client.sdk.worlds import Worlds, fresh_chance

        if count < 1:
            raise ValueError(f"Ask for at least one sample, not {count}.")
        dealer = Dealer(self, load_policy()) if likely else self._even_dealer
        batch = dealer.deal(count, fresh_chance())
        return Worlds(ObservedBatch.of(batch, self.view), self.view)

    def probabilities(self) -> dict[str, float]:
        """Return how likely the network of `strong` is to pick each option, or in a pass to pick it first."""
        from hearts_client.ai.network import load_policy
        from hearts_client.ai.simulator import as_seen

        if not self.options:
            return {option: float(option == rules_of_thumb.moon(self)) for option in self.prompt.options}
        chances = load_policy().log_chances(as_seen(self.view), shared=True)[0]
        return {card: math.exp(chances[card.place]) for card in self.options}

    @cached_property
    def _even_dealer(self) -> "Dealer":
        from hearts_client.ai.dealer import Dealer

        return Dealer(self, None)


class Decider(Protocol):
    """Anything that can answer a prompt, such as a `Bot`."""

    def decide(self, position: Position) -> tuple[str, ...]: ...


class World:
    """One way that the hand might be, with every card known. It never changes: moving gives a new one."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @property
    def hands(self) -> tuple[Cards, ...]:
        return self._game.hands

    @property
    def turn(self) -> int | None:
        """The seat to move, or None once the hand is scored. In a pass, the sampling seat is first."""
        return self._game.turn[0] if self._game.turn else None

    @property
    def scores(self) -> tuple[int, ...] | None:
        """What each seat scored in the hand, or None until the hand is over."""
        return None if self._game.turn else self._game.sheet[-1].scores

    def position(self) -> Position:
        """Return what the seat on turn can see. Raises ValueError if the hand is over."""
        if self.turn is None or (asked := hearts.decision(self._game, self.turn)) is None:
            raise ValueError("The hand is over.")
        return Position(project(self._game, self.turn, ()), Prompt(0, *asked))

    def after(self, *choice: str) -> "World":
        """Return the world after the seat on turn makes that choice. Raises ValueError if it is illegal."""
        if self.turn is None:
            raise ValueError("The hand is over.")
        try:
            return World(hearts.move(self._game, self.turn, choice)[0])
        except Refusal as refusal:
            raise ValueError(refusal.message) from None

    def play_out(self, bot: Decider | None = None) -> tuple[int, ...]:
        """Finish the hand with `bot` in every seat, or else `casual`, and return its scores."""
        world = self
        decide = bot.decide if bot else rules_of_thumb.decide
        while (scores := world.scores) is None:
            world = world.after(*decide(world.position()))
        return scores
