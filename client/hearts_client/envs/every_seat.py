"""The PettingZoo environment."""

from random import Random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from hearts_client.ai.bits import Array
from hearts_client.ai.observing import ACTIONS
from hearts_client.envs.episode import Episode, flags, is_a_game, observation_space
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.tricks import open_trick

_MOST_TOTAL = 1 << 20


class HeartsEnv(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "hearts_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, rules: Rules, whole_game: bool, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._rules, self._whole_game, self._chance = rules, is_a_game(rules, whole_game), Random()
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._space() for agent in self.possible_agents}

    def _space(self) -> spaces.Dict:
        totals = spaces.Box(-_MOST_TOTAL, _MOST_TOTAL, (self._rules.players,), np.int32)
        parts = {"observation": observation_space(self._rules), "action_mask": flags(len(ACTIONS))}
        return spaces.Dict({**parts, "totals": totals} if self._whole_game else {**parts})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = Random(int(seed))
        self._episode = Episode(self._rules, self._whole_game, self._chance)
        self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._episode.game.turn[0]]

    def observe(self, agent: str) -> dict[str, Array]:
        seat = self.possible_agents.index(agent)
        seen = dict(zip(("observation", "action_mask"), self._episode.observe(seat), strict=True))
        return seen | {"totals": self._episode.totals(seat)} if self._whole_game else seen

    def step(self, action: int | None) -> None:
        """Raises ValueError at an action that the mask rules out."""
        agent, episode = self.agent_selection, self._episode
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        before = episode.scored
        if not episode.act(action):
            raise ValueError(f"Action {action} is not legal for {agent} now. See its action_mask.")
        self._cumulative_rewards[agent] = 0
        self.rewards = {
            each: was - now for each, was, now in zip(self.agents, before, episode.scored, strict=True)
        }
        self._accumulate_rewards()
        if episode.turn is None:
            self.terminations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = self.possible_agents[episode.turn]

    def render(self) -> str:
        game = self._episode.game
        trick = open_trick(game.tricks)
        hands = [
            f"{agent}: {' '.join(hand)}" for agent, hand in zip(self.possible_agents, game.hands, strict=True)
        ]
        return "\n".join([*hands, f"trick: {' '.join(trick.cards if trick else ())}"])

    def close(self) -> None:
        """It holds nothing that needs closing."""
