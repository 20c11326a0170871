"""Hearts as a PettingZoo AEC environment. It needs the `learning` extra.

An episode is one hand. An action is a card, numbered by suit (CDHS) and then rank from the two, or 52 and 53
to add or subtract a moon. A pass or a burial is several actions in a row. At the end each agent's reward is
minus its score.
"""

from random import Random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.deal import shuffle_and_deal
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.game.rules.options import PASS_CYCLE
from hearts_protocol.game.rules.scoring import MOON_CHOICES, piles
from hearts_protocol.game.state import Game, Kind
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import project

__all__ = ["env"]

ACTIONS = (*DECK, *MOON_CHOICES)
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}

Observation = dict[str, np.ndarray[Any, Any]]


def env(render_mode: str | None = None, **rules: Any) -> AECEnv:
    """`rules` are a `preset` and any rule options."""
    return OrderEnforcingWrapper(HeartsEnv(render_mode, **rules))


class HeartsEnv(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "hearts_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, render_mode: str | None = None, **rules: Any) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._rules, self._chance = resolve_rules(rules), Random()
        players = self._rules.players
        self.possible_agents = [f"seat_{seat}" for seat in range(players)]
        sizes = {
            "observation": (6 + 4 * players) * len(DECK) + players + len(Kind) + 1,
            "action_mask": len(ACTIONS),
        }
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict({name: spaces.Box(0, 1, (size,), np.int8) for name, size in sizes.items()})
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._chance = Random(seed)
        before = Game(self._rules, hand_number=self._chance.randrange(PASS_CYCLE))
        self._game, _ = hearts.deal(before, shuffle_and_deal(self._rules, self._chance))
        self._picked: list[str] = []
        self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = (
            dict.fromkeys(self.agents, False),
            dict.fromkeys(self.agents, False),
        )
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._game.turn[0]]

    def observe(self, agent: str) -> Observation:
        """Rows of 52: hand, picked so far, passed, received, kitty, buried; then for each seat from our own
        its card in this trick, its plays, its leads and what it took. Last come the pass offset, the kind of
        prompt, and whether hearts are broken.
        """
        seat, players = self.possible_agents.index(agent), self._rules.players
        view = project(self._game, seat, ())
        asked = hearts.decision(self._game, seat) if agent == self.agent_selection else None
        picked, trick = self._picked if asked else [], open_trick(view.tricks)
        rows: list[Any] = [view.hand, picked, view.passed, view.received, view.kitty, view.buried]
        for other in ((seat + step) % players for step in range(players)):
            rows += [
                [card for player, card in (trick.plays(players) if trick else ()) if player == other],
                [card for each in view.tricks for player, card in each.plays(players) if player == other],
                [each.cards[0] for each in view.tricks if each.leader == other],
                piles(self._rules, view.tricks, ())[other],
            ]
        cards = np.zeros((len(rows), len(DECK)), np.int8)
        for number, row in enumerate(rows):
            cards[number, [_NUMBERS[card] for card in row]] = 1
        facts = [offset == view.pass_offset for offset in range(players)]
        facts += [bool(asked and asked.kind is kind) for kind in Kind] + [view.hearts_broken]
        mask = np.zeros(len(ACTIONS), np.int8)
        mask[[_NUMBERS[option] for option in (asked.options if asked else ()) if option not in picked]] = 1
        return {"observation": np.concatenate([cards.ravel(), np.array(facts, np.int8)]), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Raises ValueError at an action that the mask rules out."""
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        seat = self._game.turn[0]
        asked = hearts.decision(self._game, seat)
        assert asked
        choice = ACTIONS[action] if action is not None and 0 <= action < len(ACTIONS) else None
        if choice is None or choice not in asked.options or choice in self._picked:
            raise ValueError(f"Action {action} is not legal for {agent} now. See its action_mask.")
        self._picked.append(choice)
        if len(self._picked) == asked.count:
            self._game, _ = hearts.move(self._game, seat, self._picked)
            self._picked = []
        if self._game.turn:
            self.agent_selection = self.possible_agents[self._game.turn[0]]
        else:
            self.rewards = {
                each: -score for each, score in zip(self.agents, self._game.sheet[-1].scores, strict=True)
            }
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()

    def render(self) -> str:
        trick = open_trick(self._game.tricks)
        hands = [
            f"{agent}: {' '.join(hand)}"
            for agent, hand in zip(self.possible_agents, self._game.hands, strict=True)
        ]
        return "\n".join([*hands, f"trick: {' '.join(trick.cards if trick else ())}"])

    def close(self) -> None:
        """It holds nothing that needs closing."""
