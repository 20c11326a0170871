"""Adding up a match at mixed tables. One table's deal, in all its turnings, is one sample.

A bot's points, less the mean of its table's, are taken to be the mean rating there less its own. The ratings
are the least-squares fit, and their errors come from how each deal departs from it.
"""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np

from hearts_client.ai.bits import Array
from hearts_client.arena.match import Match
from hearts_client.arena.referee import Outcome
from hearts_client.arena.statistics import NINETY_FIVE, Mean

_LEAST_DEALS = 30  # for each bot, before the errors are trusted. With fewer they come out too small.
_LOOK_EVERY = 100  # deals
_TO_SPARE = 1.05  # One more batch costs more than a few deals too many.


class MixedTally:
    def __init__(self, match: Match, out: Collection[int], margin: float | None) -> None:
        """The bots that are `out` are left out, with every deal that they sat in."""
        self._match, self._margin = match, margin
        self._in = [bot for bot in range(len(match.bots)) if bot not in out]
        self._outcomes: list[Outcome] = []
        self._tables: list[list[int]] = []
        self._points: list[list[float]] = []
        self.settled = False
        self.deals_needed: int | None = None  # an estimate of how many it takes to reach the margin

    @property
    def deals(self) -> int:
        return len(self._outcomes)

    def add(self, outcome: Outcome) -> None:
        table = [bot for bot, _ in outcome.showings]
        if not table or not {*table} <= {*self._in}:
            return
        self._outcomes.append(outcome)
        self._tables.append(table)
        self._points.append([each.points / each.hands for each in outcome.showings.values()])
        if self._margin and not self.deals % _LOOK_EVERY:
            widest = NINETY_FIVE * np.sqrt(self._fit()[1].diagonal().max())
            self.settled = self._has_enough and widest <= self._margin
            if self._has_enough:
                self.deals_needed = round(_TO_SPARE * self.deals * (widest / self._margin) ** 2) + _LOOK_EVERY

    @property
    def _has_enough(self) -> bool:
        played = np.bincount(np.ravel(self._tables), minlength=len(self._match.bots))
        return bool(played[self._in].min() >= _LEAST_DEALS)

    def _fit(self) -> tuple[Array, Array]:
        return fit(np.array(self._tables), np.array(self._points), len(self._match.bots))

    def results(self, until_settled: bool = False) -> dict[str, Any]:
        """A bot that has not played yet is left out."""
        (ratings, spread), played = self._fit(), sorted({bot for table in self._tables for bot in table})
        known = self._has_enough

        def figure(mean: float, variance: float) -> dict[str, float | None]:
            return {"mean": float(mean), "stderr": float(np.sqrt(max(variance, 0))) if known else None}

        pairs = [
            {"first": first, "second": second}
            | figure(ratings[b] - ratings[a], spread[a, a] + spread[b, b] - 2 * spread[a, b])
            for (first, a), (second, b) in combinations(enumerate(played), 2)
        ]
        bots = [self._bot(bot) | {"rating": figure(ratings[bot], spread[bot, bot])} for bot in played]
        return {"deals": self.deals, "bots": bots, "pairs": pairs}

    def _bot(self, bot: int) -> dict[str, Any]:
        showings = [
            each for outcome in self._outcomes for (own, _), each in outcome.showings.items() if own == bot
        ]
        points, wins, sides = Mean(), Mean(), len(self._match.rules.sides)
        for each in showings:
            points.add(each.points / each.hands)
            wins.add(each.wins / sides)
        return {
            "name": self._match.bots[bot].label,
            "points_per_hand": points.mean,
            "stderr": points.stderr,
            **({"win_rate": {"mean": wins.mean, "stderr": wins.stderr}} if self._match.whole_games else {}),
            "hands": sum(each.hands for each in showings) * sides // self._match.rules.players,
            "moons": sum(each.moons for each in showings),
            "moons_allowed": sum(each.moons_allowed for each in showings),
        }


def fit(tables: Array, points: Array, bots: int) -> tuple[Array, Array]:
    """From [deal, side]: the ratings, which add up to 0, and their covariance."""
    deals, sides = tables.shape
    gains = points.mean(1, keepdims=True) - points
    design = np.zeros((bots, bots))
    np.add.at(design, (tables[:, :, None], tables[:, None, :]), np.eye(sides) - 1 / sides)
    inverse = np.linalg.pinv(design, 1e-9, hermitian=True)
    ratings = inverse @ np.bincount(tables.ravel(), gains.ravel(), bots)
    misses = gains - (ratings[tables] - ratings[tables].mean(1, keepdims=True))
    scatter = np.zeros((bots, bots))
    np.add.at(scatter, (tables[:, :, None], tables[:, None, :]), misses[:, :, None] * misses[:, None, :])
    free = deals * (sides - 1)
    return ratings, inverse @ scatter @ inverse * free / max(free - bots + 1, 1)
