"""Hearts for reinforcement learning: PettingZoo and Gymnasium environments. They need the `learning` extra.

An action is a card, numbered by suit (CDHS) and then rank from the two, or 52 and 53 to add or subtract a
moon. A pass or a burial is several actions in a row. Over a hand, a seat's rewards add up to minus its score.
An episode is one hand, unless the rules have `hands`, or `whole_game` is set.

Each function takes the rules as keywords, as in `seat_env("strong", players=3)`.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from hearts_client.ai.observations import BatchedPolicy
from hearts_client.envs.single import HeartsEnv, SeatEnv
from hearts_client.envs.vector import SeatVectorEnv
from hearts_client.sdk.bot import Bot
from hearts_protocol.game.rules import resolve_rules

__all__ = ["env", "seat_env", "vector_env"]


def env(render_mode: str | None = None, *, whole_game: bool = False, **rules: Any) -> AECEnv:
    """Make a PettingZoo environment, in which every seat is an agent.

    `rules` are a `preset` and any rule options. The seats are called `seat_0`, `seat_1` and so on. An action
    that the mask rules out raises ValueError.
    """
    return OrderEnforcingWrapper(HeartsEnv(resolve_rules(rules), whole_game, render_mode))


def seat_env(
    opponents: str | Bot | Sequence[str | Bot] = "casual", *, whole_game: bool = False, **rules: Any
) -> "gymnasium.Env[Any, Any]":
    """Make a Gymnasium environment, in which the agent has seat 0 and bots have the others.

    `opponents` is one bot for all the other seats, or one for each of them, clockwise. A bot is given as a
    `Bot`, or by its name on the command line, and runs in this process. In place of an action that the mask
    rules out, the lowest legal one is taken.
    """
    return SeatEnv(resolve_rules(rules), whole_game, opponents)


def vector_env(
    count: int,
    opponents: str | BatchedPolicy = "random",
    *,
    whole_game: bool = False,
    autoreset_mode: AutoresetMode | str = "same_step",
    **rules: Any,
) -> "VectorEnv[Any, Any, Any]":
    """Make `count` tables like that of `seat_env`, which are all stepped together on numpy arrays.

    The opponents are a policy, as for `Worlds.play_out`. Gymnasium's wrappers for observations need
    `autoreset_mode="next_step"`.
    """
    return SeatVectorEnv(count, resolve_rules(rules), whole_game, opponents, autoreset_mode)
