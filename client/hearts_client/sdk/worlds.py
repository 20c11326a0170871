"""Many worlds at once, for search at numpy's speed."""

import random

import numpy as np

from hearts_client.ai.observations import BatchedPolicy, ObservedBatch, mover_for
from hearts_client.ai.simulator import Array, HandStep, planes
from hearts_client.ai.totals import hand_scores
from hearts_protocol.game.cards import Card
from hearts_protocol.game.scoring import MOON_CHOICES
from hearts_protocol.game.state import Phase, read_choice
from hearts_protocol.game.view import View


def fresh_chance() -> np.random.Generator:
    """Return a numpy generator that is seeded from the `random` module, which the arena seeds."""
    return np.random.default_rng(random.getrandbits(64))


class Worlds:
    """Ways that the hand might be, from `Position.samples`. They never change: moving gives new ones."""

    def __init__(self, batch: ObservedBatch, view: View, moon: str | None = None) -> None:
        self._batch = batch
        self._view = view
        self._moon = moon
        if view.phase == Phase.MOON:
            batch.step = HandStep.DONE

    def __len__(self) -> int:
        return len(self._batch.rows)

    @property
    def hands(self) -> Array:
        """An array of [world, seat, card], true where a card is held. Cards are numbered as in `ACTIONS`."""
        return planes(self._batch.hands) > 0

    def after(self, *choice: str) -> "Worlds":
        """Return the worlds after the seat on turn makes that choice.

        Raises ValueError unless the choice is legal in every world.
        """
        batch = self._batch.pick(self._batch.rows)
        picks = read_choice(choice)
        if self._view.phase == Phase.MOON and not self._moon and len(picks) == 1 and picks[0] in MOON_CHOICES:
            return Worlds(batch, self._view, picks[0])
        if batch.step is HandStep.DONE:
            raise ValueError("The cards have all been played.")
        count = {HandStep.PASS: batch.rules.pass_count, HandStep.BURY: batch.rules.kitty_size}.get(
            batch.step, 1
        )
        if len(picks) != count:
            raise ValueError(f"Choose {count}, not {len(picks)}.")
        for pick in picks:
            if (
                not isinstance(pick, Card)
                or not (batch.legal()[:, pick.place // 13] >> pick.place % 13 & 1).all()
            ):
                raise ValueError(f"{pick} is not a legal choice in every world.")
            batch.move(np.full(len(self), pick.place))
        return Worlds(batch, self._view)

    def play_out(self, policy: str | BatchedPolicy = "random") -> Array:
        """Finish the hand with the policy in every seat, and return the scores as [world, seat].

        A policy is "random", "strong", a weights file, or a function from observations and masks to actions.
        """
        batch = self._batch.pick(self._batch.rows)
        move = mover_for(policy, fresh_chance())
        while batch.step is not HandStep.DONE:
            batch.move(move(batch))
        scores = batch.scores(self._moon == "subtract") if self._moon else hand_scores(batch)
        return scores.astype(np.int64)
