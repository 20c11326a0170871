"""Adding up a match between pairs. One deal, in all its seatings, is one sample."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from hearts_client.ai.simulator import Array
from hearts_client.arena.match import Match, Pair
from hearts_client.arena.referee import DealOutcome, PairStats
from hearts_protocol.game.rules import Rules

NINETY_FIVE = 1.96  # standard errors
# Student's t for 95%, by the number of samples less one. Past these, a formula is close enough.
_FEW = (math.inf, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)
# The shares of its wealth that each of several gamblers stakes on every sample.
_STAKES = (0.9, 0.5, 0.25, 0.1, 0.03)


class Mean:
    def __init__(self) -> None:
        self.count = 0
        self.mean = 0.0
        self._squares = 0.0

    def add(self, sample: float) -> None:
        self.count += 1
        step = sample - self.mean
        self.mean += step / self.count
        self._squares += step * (sample - self.mean)

    @property
    def stderr(self) -> float | None:
        return math.sqrt(self._squares / (self.count - 1) / self.count) if self.count > 1 else None

    @property
    def excludes_zero(self) -> bool:
        """Whether its 95% interval does. That is a fair test only for a fixed number of samples."""
        free = max(self.count - 1, 0)
        errors = _FEW[free] if free < len(_FEW) else NINETY_FIVE + 2.372 / free + 3.2 / free**2
        return self.stderr is not None and abs(self.mean) > errors * self.stderr


class BettingTest:
    """Tests by betting whether the mean of samples within ±`bound` is zero.

    Half the gamblers bet that it is above, and half below. If it is zero the bets are fair, and by Ville's
    inequality their mean wealth *ever* reaches 1/α with a chance of at most α. So stopping the moment that it
    does is sound.
    """

    def __init__(self, bound: float, alpha: float, signs: tuple[int, ...] = (1, -1)) -> None:
        """With one of the `signs`, it tests only whether the mean is on that side."""
        self._bound, self._goal = bound, 1 / alpha
        self._wealth = dict.fromkeys((sign * stake for stake in _STAKES for sign in signs), 1.0)
        self.settled = False

    def add(self, sample: float) -> None:
        if not self.settled:
            self._wealth = {
                stake: had * (1 + stake * sample / self._bound) for stake, had in self._wealth.items()
            }
            self.settled = sum(self._wealth.values()) / len(self._wealth) >= self._goal


class MarginTest:
    """Tests whether the mean is within ±`margin`, by one wager against each end of that."""

    def __init__(self, bound: float, alpha: float, margin: float) -> None:
        self._wagers = {sign * margin: BettingTest(bound + margin, alpha, (sign,)) for sign in (1, -1)}

    def add(self, sample: float) -> None:
        for shift, wager in self._wagers.items():
            wager.add(sample + shift)

    @property
    def settled(self) -> bool:
        return all(wager.settled for wager in self._wagers.values())


ALPHA = 0.05


def _widest_gap(rules: Rules) -> int:
    """No two seats' scores for a hand can differ by more."""
    most = max(rules.moon_points, rules.sun)
    return most - rules.jack_of_diamonds - 2 * rules.no_trick_bonus


class PairTally:
    def __init__(self, match: Match, out: Collection[int], worst: int, margin: float | None = None) -> None:
        """The bots that are `out` are left out, with every pair that they are in."""
        self._match, self._keep = match, worst
        self._bots = [bot for bot in range(len(match.bots)) if bot not in out]
        self._pairs = [pair for pair in match.pairs if {*pair} <= {*self._bots}]
        self.deals = 0
        self.deals_needed: int | None = None  # A wager gives no estimate of when it will be settled.
        self._means: defaultdict[tuple[str, object], Mean] = defaultdict(Mean)
        self._totals = [PairStats() for _ in match.bots]
        self._tables = [0] * len(match.bots)  # hands played at tables where the bot sat
        gap, alpha = _widest_gap(match.rules), ALPHA / max(len(self._pairs), 1)
        self._wagers = {pair: BettingTest(1 if match.whole_games else gap, alpha) for pair in self._pairs}
        self._margin = margin
        self._margins = {pair: MarginTest(gap, alpha, margin) for pair in self._pairs if margin}
        self._worst: list[tuple[float, int, int]] = []

    @property
    def settled(self) -> bool:
        return all(wager.settled or self._is_close(pair) for pair, wager in self._wagers.items())

    def _is_close(self, pair: Pair) -> bool:
        return pair in self._margins and self._margins[pair].settled

    def add(self, outcome: DealOutcome) -> None:
        if not self._pairs:
            return
        match, bots = self._match, self._bots
        pair_stats = {pair: outcome.pair_stats[pair] for each in self._pairs for pair in (each, each[::-1])}
        points = {pair: each.points / each.hands for pair, each in pair_stats.items()}
        wins = {pair: each.wins / len(match.seatings(pair)) for pair, each in pair_stats.items()}
        gaps: dict[Pair, float] = {pair: points[pair] - points[pair[::-1]] for pair in points}
        for pair, wager in self._wagers.items():
            contested = wins[pair] - wins[pair[::-1]] if match.whole_games else gaps[pair]
            self._means["gap", pair].add(gaps[pair])
            self._means["contested", pair].add(contested)
            wager.add(contested)
            if pair in self._margins:
                self._margins[pair].add(gaps[pair])
        for bot in bots:
            own = [(bot, other) for other in bots if (bot, other) in points]
            self._means["points", bot].add(fmean(points[pair] for pair in own))
            self._means["wins", bot].add(fmean(wins[pair] for pair in own))
            # The least-squares fit to all the pairs' differences.
            rating = -sum(gaps[pair] for pair in own) / len(bots)
            if match.gauntlet and bot:
                rating = gaps[0, bot] - sum(gaps[0, other] for other in bots[1:]) / len(bots)
            self._means["rating", bot].add(rating)
            for pair in own:
                self._totals[bot].moons += pair_stats[pair].moons
                self._totals[bot].moons_allowed += pair_stats[pair].moons_allowed
                self._tables[bot] += (
                    pair_stats[pair].hands + pair_stats[pair[::-1]].hands
                ) // match.rules.players
        if self._keep and bots[0] == 0:
            loss = fmean(gaps[0, other] for other in bots[1:])
            self._worst = heapq.nlargest(
                self._keep, [*self._worst, (loss, -outcome.number, outcome.worst_seating)]
            )
        self.deals += 1

    def results(self, until_settled: bool = False) -> dict[str, Any]:
        """A match that stops once it is settled goes by the wager, and any other by its interval."""
        pairs = [
            {
                "first": self._bots.index(pair[0]),
                "second": self._bots.index(pair[1]),
                **self._figure("gap", pair),
            }
            | {"settled": wager.settled if until_settled else self._means["contested", pair].excludes_zero}
            | ({"within": self._margin} if self._is_close(pair) else {})
            for pair, wager in self._wagers.items()
        ]
        results: dict[str, Any] = {
            "deals": self.deals,
            "bots": list(map(self._bot, self._bots)),
            "pairs": pairs,
        }
        if len(pairs) == 1:
            results["difference"] = {
                name: value for name, value in pairs[0].items() if name not in ("first", "second")
            }
        if self._keep:
            results["worst"] = [
                {"deal": -number, "seating": seating, "difference": loss}
                for loss, number, seating in self._worst
            ]
        return results

    def _figure(self, what: str, whose: object) -> dict[str, Any]:
        mean = self._means[what, whose]
        return {"mean": mean.mean, "stderr": mean.stderr}

    def _bot(self, bot: int) -> dict[str, Any]:
        points = self._means["points", bot]
        return {
            "name": self._match.bots[bot].label,
            "points_per_hand": points.mean,
            "stderr": points.stderr,
            "rating": self._figure("rating", bot),
            **({"win_rate": self._figure("wins", bot)} if self._match.whole_games else {}),
            "hands": self._tables[bot],
            "moons": self._totals[bot].moons,
            "moons_allowed": self._totals[bot].moons_allowed,
        }


_LEAST_DEALS = 30  # for each bot, before the errors are trusted. With fewer they come out too small.
_LOOK_EVERY = 100  # deals
_TO_SPARE = 1.05  # One more batch costs more than a few deals too many.


class MixedTally:
    def __init__(self, match: Match, out: Collection[int], margin: float | None) -> None:
        """The bots that are `out` are left out, with every deal that they sat in."""
        self._match, self._margin = match, margin
        self._in = [bot for bot in range(len(match.bots)) if bot not in out]
        self._outcomes: list[DealOutcome] = []
        self._tables: list[list[int]] = []
        self._points: list[list[float]] = []
        self.settled = False
        self.deals_needed: int | None = None  # an estimate of how many it takes to reach the margin

    @property
    def deals(self) -> int:
        return len(self._outcomes)

    def add(self, outcome: DealOutcome) -> None:
        table = [bot for bot, _ in outcome.pair_stats]
        if not table or not {*table} <= {*self._in}:
            return
        self._outcomes.append(outcome)
        self._tables.append(table)
        self._points.append([each.points / each.hands for each in outcome.pair_stats.values()])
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
        pair_stats = [
            each for outcome in self._outcomes for (own, _), each in outcome.pair_stats.items() if own == bot
        ]
        points, wins, sides = Mean(), Mean(), len(self._match.rules.sides)
        for each in pair_stats:
            points.add(each.points / each.hands)
            wins.add(each.wins / sides)
        return {
            "name": self._match.bots[bot].label,
            "points_per_hand": points.mean,
            "stderr": points.stderr,
            **({"win_rate": {"mean": wins.mean, "stderr": wins.stderr}} if self._match.whole_games else {}),
            "hands": sum(each.hands for each in pair_stats) * sides // self._match.rules.players,
            "moons": sum(each.moons for each in pair_stats),
            "moons_allowed": sum(each.moons_allowed for each in pair_stats),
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
