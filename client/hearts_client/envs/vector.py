"""The vector environment, which plays many one-seat tables at once on the batch simulator.

A batch's hands are all at one stage, but the agent's turn comes at any place in a trick. So the hands are
kept in a few batches. A batch is split when the agent is on turn in only some of its hands, and batches are
joined again when they reach the same stage.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from hearts_client.ai.observations import (
    ACTIONS,
    BatchedPolicy,
    ObservedBatch,
    allowed,
    mover_for,
    observation_size,
)
from hearts_client.ai.simulator import Array, HandStep, hands_left
from hearts_client.ai.totals import hand_scores
from hearts_client.envs.single import is_a_game, observation_space
from hearts_protocol.game.rules import PASS_CYCLE, Rules
from hearts_protocol.game.scoring import Sheet, next_line, winners_of

_SUBTRACT = ACTIONS.index("subtract")


class _Hands(ObservedBatch):
    envs: Array  # the number of the environment in which each hand is played


def _split(hands: _Hands, by_env: Array) -> tuple[list[_Hands], list[_Hands]]:
    """Return the hands of the environments that are picked, and the rest, each as one batch or none."""
    picked = by_env[hands.envs]
    if picked.all() or not picked.any():
        return ([hands], []) if picked.any() else ([], [hands])
    return [hands.pick(np.flatnonzero(picked))], [hands.pick(np.flatnonzero(~picked))]


def _one_seed(seed: int | Sequence[int | None] | None) -> int | None:
    seeds = [int(each) for each in np.ravel(np.array(seed, object)) if each is not None]
    return int(np.random.SeedSequence(seeds).generate_state(1)[0]) if seeds[1:] else next(iter(seeds), None)


def _autoreset_mode(asked: AutoresetMode | str) -> AutoresetMode:
    for mode in (AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP):
        if asked in (mode, mode.value, mode.name, mode.name.lower()):
            return mode
    raise ValueError(f'autoreset_mode must be "same_step" or "next_step", not {asked!r}.')


class SeatVectorEnv(VectorEnv[Any, Any, Any]):
    """Many tables, at each of which the agent has seat 0.

    A table's next episode is dealt as soon as one ends. With next-step autoreset, the table is then held for
    one step.
    """

    def __init__(
        self,
        count: int,
        rules: Rules,
        whole_game: bool,
        opponents: str | BatchedPolicy,
        mode: AutoresetMode | str,
    ) -> None:
        if count < 1:
            raise ValueError(f"Ask for at least one environment, not {count}.")
        self._mode = _autoreset_mode(mode)
        self.metadata = {"autoreset_mode": self._mode}
        self.num_envs = count
        self._rules = rules
        self._whole_game = is_a_game(rules, whole_game)
        self._opponents = opponents
        self._move = mover_for(opponents, self.np_random)
        self.single_observation_space = observation_space(rules)
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._waiting: list[_Hands] = []
        self._sheets: list[Sheet] = [()] * count
        self._totals = np.zeros((count, rules.players), np.int32)
        self._paid = np.zeros(count)  # how much of this hand's score has been given as rewards
        self._held = np.zeros(count, bool)  # The next step ignores these tables' actions.
        self._last_seen = np.zeros((count, observation_size(rules.players)), np.int8)
        self._last_totals = np.zeros_like(self._totals)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Deal every table afresh, or only those that the option `reset_mask` picks.

        All the tables share one source of chance, so a list of seeds is taken together as one.
        """
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise ValueError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if not (self._waiting or chosen.all()):
            raise ResetNeeded("Reset every table before resetting some of them.")
        super().reset(seed=_one_seed(seed))
        self._move = mover_for(self._opponents, self.np_random)
        for env in (envs := np.flatnonzero(chosen)):
            self._sheets[env] = ()
        self._totals[envs] = 0
        self._paid[envs] = 0
        self._held[envs] = False
        self._begin_step()
        kept = [part for hands in self._waiting for part in _split(hands, ~chosen)[0]]
        dealt = self._dealt(envs) if len(envs) else []
        return self._shown(self._play_on(kept + dealt), np.zeros(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """In place of an action that the mask rules out, the lowest legal one is taken."""
        if not self._waiting:
            raise ResetNeeded("Call reset before step.")
        legal = allowed(actions := np.asarray(actions), self._masks) | self._held
        actions = np.where(legal, actions, self._masks.argmax(1)).astype(np.int64)
        going = []
        self._begin_step()
        for waiting in self._waiting:
            held, moving = _split(waiting, self._held)
            going += held
            for hands in moving:
                if hands.step is HandStep.DONE:
                    subtracts = actions[hands.envs, None] == _SUBTRACT
                    scores = np.where(subtracts, hands.scores(subtract=True), hands.scores(subtract=False))
                    going += self._score(hands, scores)
                else:
                    hands.move(actions[hands.envs])
                    going.append(hands)
        observations = self._play_on(going)
        ended = self._ended
        if self._mode is AutoresetMode.NEXT_STEP:
            self._held = ended.copy()
            self._last_seen[ended] = self._final[ended]
            self._last_totals[ended] = self._final_totals[ended]
        observations, info = self._shown(observations, ~legal)
        if self._mode is AutoresetMode.SAME_STEP and ended.any():
            info |= {"final_obs": self._final, "_final_obs": ended.copy(), "_final_info": ended.copy()}
            info["final_info"] = {"totals": self._final_totals, "_totals": ended.copy()}
        return observations, self._rewards, ended, np.zeros_like(ended), info

    def _shown(self, observations: Array, illegal: Array) -> tuple[Array, dict[str, Any]]:
        """Return the observations and the info, in which a held table shows the end of its last episode.

        Each entry of the info comes with the mask that Gymnasium expects.
        """
        held = self._held
        totals = self._totals.copy()
        observations[held] = self._last_seen[held]
        totals[held] = self._last_totals[held]
        self._masks[held] = 0
        info = {"action_mask": self._masks, "totals": totals, "illegal": illegal}
        return observations, info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}

    def _begin_step(self) -> None:
        self._rewards = np.zeros(self.num_envs)
        self._ended = np.zeros(self.num_envs, bool)
        self._final = np.zeros((self.num_envs, observation_size(self._rules.players)), np.int8)
        self._final_totals = np.zeros_like(self._totals)

    def action_masks(self) -> Array:
        return self._masks.astype(bool)

    def _play_on(self, going: list[_Hands]) -> Array:
        self._waiting = []
        while going:
            going.sort(key=lambda each: each.stage, reverse=True)
            hands = going.pop()
            while going and going[-1].stage == hands.stage:
                hands = hands.joined(going.pop())
            going += self._advance(hands)
        observations = np.empty((self.num_envs, observation_size(self._rules.players)), np.int8)
        self._masks = np.empty((self.num_envs, len(ACTIONS)), np.int8)
        for hands in self._waiting:
            observations[hands.envs], self._masks[hands.envs] = hands.observe()
            self._pay(hands.envs, hands.by_side(hands.points)[:, 0])
        return observations

    def _advance(self, hands: _Hands) -> list[_Hands]:
        """Set aside the hands in which it is the agent's turn, and return the rest one move further on."""
        ours = hands.turn == 0
        if hands.step is HandStep.DONE:
            ours = (hands.with_buried()[1][:, 0] == self._rules.moon_points) & (self._rules.moon == "choose")
            hands.turn = np.zeros_like(hands.turn)
        if ours.any():
            self._waiting.append(hands if ours.all() else hands.pick(np.flatnonzero(ours)))
            if ours.all():
                return []
            hands = hands.pick(np.flatnonzero(~ours))
        if hands.step is HandStep.DONE:
            return self._score(hands, hand_scores(hands))
        hands.move(self._move(hands))
        return [hands]

    def _score(self, hands: _Hands, scores: Array) -> list[_Hands]:
        """Book the scores of these finished hands, and return the hands that are dealt in their place."""
        scores = scores.astype(int)
        self._pay(hands.envs, scores[:, 0])
        self._paid[hands.envs] = 0
        self._ended[hands.envs] = True
        self._final[hands.envs] = hands.observe()[0]
        self._final_totals[hands.envs] = scores
        for env, line in zip(hands.envs, scores.tolist(), strict=True) if self._whole_game else ():
            sheet = (*self._sheets[env], next_line(self._rules, self._sheets[env], line, None))
            self._ended[env] = over = bool(winners_of(self._rules, sheet))
            self._final_totals[env] = sheet[-1].totals
            self._sheets[env], self._totals[env] = ((), 0) if over else (sheet, sheet[-1].totals)
        return self._dealt(hands.envs)

    def _pay(self, envs: Array, points: Array) -> None:
        self._rewards[envs] += self._paid[envs] - points
        self._paid[envs] = points

    def _dealt(self, envs: Array) -> list[_Hands]:
        """Deal at these tables. Single hands dealt together pass the same way, to stay in one batch."""
        rules = self._rules
        chance = self.np_random
        dealt = []
        offsets = np.full(len(envs), rules.pass_offset(1 + int(chance.integers(PASS_CYCLE))))
        if self._whole_game:
            offsets = np.array([rules.pass_offset(1 + len(self._sheets[env])) for env in envs])
        for offset in np.unique(offsets).tolist():
            hands = _Hands.dealt(rules, offset, int((offsets == offset).sum()), chance)
            hands.envs = envs[offsets == offset]
            if self._whole_game:
                hands.totals[:] = self._totals[hands.envs]
                hands.hands_left[:] = [hands_left(rules, self._sheets[env]) for env in hands.envs]
            dealt.append(hands)
        return dealt
