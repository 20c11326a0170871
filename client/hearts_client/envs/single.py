"""The environments that play one table at a time, by the real rules: Gymnasium's and PettingZoo's."""

import random
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from hearts_client.ai.observations import ACTIONS, observation_size, of_view
from hearts_client.ai.simulator import Array
from hearts_client.runners.python_bots import load_by_name
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import World
from hearts_protocol.game import state as hearts
from hearts_protocol.game.rules import PASS_CYCLE, Rules
from hearts_protocol.game.state import Game, shuffle_and_deal
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import project

_MOST_TOTAL = 1 << 20


def flags(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


def observation_space(rules: Rules) -> spaces.Box:
    return flags(observation_size(rules.players))


def is_a_game(rules: Rules, whole_game: bool) -> bool:
    """Return whether an episode has several hands.

    `hands=1` counts as no `hands` at all, so that the one hand can have any pass direction.
    """
    return whole_game or (rules.hands or 1) > 1


class Episode:
    """A hand or a whole game, played one action at a time."""

    def __init__(self, rules: Rules, whole_game: bool, chance: Random) -> None:
        self._chance = chance
        self._whole_game = is_a_game(rules, whole_game)
        self.game = Game(rules, hand_number=0 if self._whole_game else chance.randrange(PASS_CYCLE))
        self.scored = [0] * rules.players  # each seat's score in the hands that have ended
        self._picked: list[str] = []
        self._deal()

    @property
    def turn(self) -> int | None:
        return self.game.turn[0] if self.game.turn else None

    def observe(self, seat: int) -> tuple[Array, Array]:
        asked = hearts.decision(self.game, seat) if seat == self.turn else None
        view = project(self.game, seat, ())
        return (
            of_view(view, asked.kind, asked.options, self._picked) if asked else of_view(view, None, (), ())
        )

    def totals(self, seat: int) -> Array:
        """Return the game's totals, clockwise from the seat's own."""
        return np.roll(np.array(project(self.game, seat, ()).totals, np.int32), -seat)

    def act(self, action: int | None) -> bool:
        """Take an action for the seat on turn. If it is not legal, do nothing and return False."""
        asked = hearts.decision(self.game, self.game.turn[0])
        choice = ACTIONS[action] if action is not None and 0 <= action < len(ACTIONS) else None
        if asked is None or choice is None or choice not in asked.options or choice in self._picked:
            return False
        self._picked.append(choice)
        if len(self._picked) == asked.count:
            self.move(tuple(self._picked))
        return True

    def move(self, choice: tuple[str, ...]) -> None:
        self.game = hearts.move(self.game, self.game.turn[0], choice)[0]
        self._picked = []
        if not self.game.turn:
            self.scored = [
                had + more for had, more in zip(self.scored, self.game.sheet[-1].scores, strict=True)
            ]
            if self._whole_game and self.game.needs_deal:
                self._deal()

    def _deal(self) -> None:
        self.game = hearts.deal(self.game, shuffle_and_deal(self.game.rules, self._chance))[0]


class SeatEnv(gymnasium.Env[Any, Any]):
    """The Gymnasium environment, in which the agent has seat 0."""

    def __init__(self, rules: Rules, whole_game: bool, opponents: str | Bot | Sequence[str | Bot]) -> None:
        named = [opponents] * (rules.players - 1) if isinstance(opponents, str | Bot) else list(opponents)
        if len(named) != rules.players - 1:
            raise ValueError(f"Name one opponent or {rules.players - 1}, not {len(named)}.")
        self._opponents = [load_by_name(each) if isinstance(each, str) else each for each in named]
        self._rules = rules
        self._whole_game = whole_game
        self.observation_space = observation_space(rules)
        self.action_space = spaces.Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=None if seed is None else int(seed))
        self._chance = random.Random(int(self.np_random.integers(1 << 62)))
        self._episode = Episode(self._rules, self._whole_game, self._chance)
        self._cost = 0
        return self._play_on(illegal=False)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """In place of an action that the mask rules out, the lowest legal one is taken."""
        episode = self._episode
        if episode.turn is None:
            raise gymnasium.error.ResetNeeded("The episode is over.")
        if illegal := not episode.act(int(action)):
            episode.act(int(self._mask.argmax()))
        observation, info = self._play_on(illegal)
        is_over = episode.turn is None
        taken = 0 if is_over else sum(episode.game.trick_points[seat] for seat in self._rules.side_of(0))
        before = self._cost
        self._cost = episode.scored[0] + taken
        return observation, float(before - self._cost), is_over, False, info

    def action_masks(self) -> Array:
        return self._mask.astype(bool)

    def _play_on(self, illegal: bool) -> tuple[Array, dict[str, Any]]:
        """Play the opponents' moves up to the agent's turn, and return its observation and info.

        Bots take their chance from the `random` module, so that is seeded for them and then put back.
        """
        episode = self._episode
        theirs = random.getstate()
        random.seed(self._chance.getrandbits(64))
        try:
            while episode.turn:
                episode.move(self._opponents[episode.turn - 1].decide(World(episode.game).position()))
        finally:
            random.setstate(theirs)
        observation, self._mask = episode.observe(0)
        return observation, {"action_mask": self._mask, "totals": episode.totals(0), "illegal": illegal}


class HeartsEnv(AECEnv):  # type: ignore[misc]
    """The PettingZoo environment, in which every seat is an agent."""

    metadata: ClassVar = {"name": "hearts_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, rules: Rules, whole_game: bool, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._rules = rules
        self._whole_game = is_a_game(rules, whole_game)
        self._chance = Random()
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
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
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
        """Do nothing, as the environment holds nothing that needs closing."""
