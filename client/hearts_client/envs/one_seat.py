"""The Gymnasium environment. The agent has seat 0."""

import random
from collections.abc import Sequence
from typing import Any

import gymnasium

from hearts_client.ai.bits import Array
from hearts_client.ai.observing import ACTIONS
from hearts_client.envs.episode import Episode, observation_space
from hearts_client.runners.loading import load_by_name
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import World
from hearts_protocol.game.rules import Rules


class SeatEnv(gymnasium.Env[Any, Any]):
    def __init__(self, rules: Rules, whole_game: bool, opponents: str | Bot | Sequence[str | Bot]) -> None:
        named = [opponents] * (rules.players - 1) if isinstance(opponents, str | Bot) else list(opponents)
        if len(named) != rules.players - 1:
            raise ValueError(f"Name one opponent or {rules.players - 1}, not {len(named)}.")
        self._opponents = [load_by_name(each) if isinstance(each, str) else each for each in named]
        self._rules, self._whole_game = rules, whole_game
        self.observation_space = observation_space(rules)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=None if seed is None else int(seed))
        self._chance = random.Random(int(self.np_random.integers(1 << 62)))
        self._episode, self._cost = Episode(self._rules, self._whole_game, self._chance), 0
        return self._play_on(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """In place of an action that the mask rules out, the lowest legal one is taken."""
        episode = self._episode
        if episode.turn is None:
            raise gymnasium.error.ResetNeeded("The episode is over.")
        if illegal := not episode.act(int(action)):
            episode.act(int(self._mask.argmax()))
        observation, info = self._play_on(illegal)
        taken = sum(episode.game.trick_points[seat] for seat in self._rules.side_of(0)) * (
            episode.turn is not None
        )
        before, self._cost = self._cost, episode.scored[0] + taken
        return observation, float(before - self._cost), episode.turn is None, False, info

    def action_masks(self) -> Array:
        return self._mask.astype(bool)

    def _play_on(self, illegal: bool) -> tuple[Array, dict[str, Any]]:
        """Bots take their chance from the `random` module, which is seeded for them and then put back."""
        episode, theirs = self._episode, random.getstate()
        random.seed(self._chance.getrandbits(64))
        try:
            while episode.turn:
                episode.move(self._opponents[episode.turn - 1].decide(World(episode.game).position()))
        finally:
            random.setstate(theirs)
        observation, self._mask = episode.observe(0)
        return observation, {"action_mask": self._mask, "totals": episode.totals(0), "illegal": illegal}
