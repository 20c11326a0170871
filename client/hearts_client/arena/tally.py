"""The statistics of a match: means, their errors, and tests of whether it is settled.

One deal, in all its seatings, is one sample.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from hearts_client.ai.simulator import Array
from hearts_client.arena.match import Match, Pair
from hearts_client.arena.results import (
    BotResult,
    Conduct,
    DealOutcome,
    Estimate,
    MatchResults,
    PairResult,
    PairStats,
    WorstDeal,
)
from hearts_protocol.game.rules import Rules

NINETY_FIVE = 1.96  # standard errors
# These are Student's t for 95%, by the number of samples less one. Past them, a formula is close enough.
_FEW = (math.inf, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)
# Each gambler of a `BettingTest` stakes one of these shares of its wealth on every sample.
_STAKES = (0.9, 0.5, 0.25, 0.1, 0.03)
_ALPHA = 0.05  # The betting tests of all the pairs share this chance of a false verdict.
# The rest are for mixed tables.
_LEAST_DEALS = 30  # Errors are given once each bot has this many deals. With fewer they come out too small.
_LOOK_EVERY = 100  # deals
_TO_SPARE = 1.05  # One more batch costs more than a few deals too many.


class Mean:
    """A running mean, with its standard error."""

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
    def estimate(self) -> Estimate:
        return Estimate(self.mean, self.stderr)

    @property
    def excludes_zero(self) -> bool:
        """True if the 95% interval leaves out 0. That is a fair test only for a fixed number of samples."""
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
        """With only one of the `signs`, it tests only whether the mean is on that side of zero."""
        self._bound = bound
        self._goal = 1 / alpha
        self._wealth = dict.fromkeys((sign * stake for stake in _STAKES for sign in signs), 1.0)
        self.settled = False

    def add(self, sample: float) -> None:
        if not self.settled:
            self._wealth = {
                stake: had * (1 + stake * sample / self._bound) for stake, had in self._wealth.items()
            }
            self.settled = sum(self._wealth.values()) / len(self._wealth) >= self._goal


class MarginTest:
    """Tests whether the mean is within ±`margin`, by one `BettingTest` against each end of that range."""

    def __init__(self, bound: float, alpha: float, margin: float) -> None:
        self._tests = {sign * margin: BettingTest(bound + margin, alpha, (sign,)) for sign in (1, -1)}

    def add(self, sample: float) -> None:
        for shift, test in self._tests.items():
            test.add(sample + shift)

    @property
    def settled(self) -> bool:
        return all(test.settled for test in self._tests.values())


def _widest_gap(rules: Rules) -> int:
    """Return the most by which two seats' scores for one hand can differ."""
    most = max(rules.moon_points, rules.sun)
    return most - rules.jack_of_diamonds - 2 * rules.no_trick_bonus


class PairTally:
    """Adds up a match in which the bots meet in pairs."""

    def __init__(self, match: Match, out: Collection[int], worst: int, margin: float | None) -> None:
        """The bots that are `out` are ignored, and so is every pair that they are in."""
        self._match = match
        self._keep = worst
        self._bots = [bot for bot in range(len(match.bots)) if bot not in out]
        self._pairs = [pair for pair in match.pairs if {*pair} <= {*self._bots}]
        self.deals = 0
        self.deals_needed: int | None = None  # A betting test cannot say when it will be settled.
        self._means: defaultdict[tuple[str, object], Mean] = defaultdict(Mean)
        self._totals = [PairStats() for _ in match.bots]
        self._tables = [0] * len(match.bots)  # hands played at tables where the bot sat
        gap = _widest_gap(match.rules)
        alpha = _ALPHA / max(len(self._pairs), 1)
        self._tests = {pair: BettingTest(1 if match.whole_games else gap, alpha) for pair in self._pairs}
        self._margin = margin
        self._margins = {pair: MarginTest(gap, alpha, margin) for pair in self._pairs if margin}
        self._worst: list[tuple[float, int, int]] = []

    @property
    def settled(self) -> bool:
        return all(test.settled or self._is_close(pair) for pair, test in self._tests.items())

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
        for pair, test in self._tests.items():
            contested = wins[pair] - wins[pair[::-1]] if match.whole_games else gaps[pair]
            self._means["gap", pair].add(gaps[pair])
            self._means["contested", pair].add(contested)
            test.add(contested)
            if pair in self._margins:
                self._margins[pair].add(gaps[pair])
        for bot in bots:
            own = [(bot, other) for other in bots if (bot, other) in points]
            self._means["points", bot].add(fmean(points[pair] for pair in own))
            self._means["wins", bot].add(fmean(wins[pair] for pair in own))
            # The rating is the least-squares fit to all the pairs' differences.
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

    def results(self, conduct: Sequence[Conduct], until_settled: bool) -> MatchResults:
        """Return the figures so far. `conduct` says how each bot has behaved.

        In a match that stops as soon as it is settled, only the betting test can fairly say that a pair is.
        In any other, a pair is settled if its 95% interval leaves out zero.
        """
        pairs = tuple(
            PairResult(
                self._bots.index(pair[0]),
                self._bots.index(pair[1]),
                self._means["gap", pair].estimate,
                settled=test.settled if until_settled else self._means["contested", pair].excludes_zero,
                within=self._margin if self._is_close(pair) else None,
            )
            for pair, test in self._tests.items()
        )
        bots = tuple(self._bot(bot, conduct[bot]) for bot in self._bots)
        worst = tuple(WorstDeal(-number, seating, loss) for loss, number, seating in self._worst)
        return MatchResults(self._match, self.deals, bots, pairs, worst if self._keep else None)

    def _bot(self, bot: int, conduct: Conduct) -> BotResult:
        return BotResult(
            name=self._match.bots[bot].label,
            points=self._means["points", bot].estimate,
            rating=self._means["rating", bot].estimate,
            win_rate=self._means["wins", bot].estimate if self._match.whole_games else None,
            hands=self._tables[bot],
            moons=self._totals[bot].moons,
            moons_allowed=self._totals[bot].moons_allowed,
            conduct=conduct,
        )


class MixedTally:
    """Adds up a match at mixed tables.

    A bot's points, less the mean of its table's, are taken to be the mean rating there less its own. The
    ratings are the least-squares fit, and their errors come from how each deal departs from it.
    """

    def __init__(self, match: Match, out: Collection[int], margin: float | None) -> None:
        """The bots that are `out` are ignored, and so is every deal that they sat in."""
        self._match = match
        self._margin = margin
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

    def results(self, conduct: Sequence[Conduct], until_settled: bool) -> MatchResults:
        """Return the figures so far for the bots that have played. `until_settled` changes nothing here."""
        ratings, spread = self._fit()
        played = sorted({bot for table in self._tables for bot in table})
        known = self._has_enough

        def estimate(mean: float, variance: float) -> Estimate:
            return Estimate(float(mean), float(np.sqrt(max(variance, 0))) if known else None)

        pairs = tuple(
            PairResult(
                first,
                second,
                estimate(ratings[b] - ratings[a], spread[a, a] + spread[b, b] - 2 * spread[a, b]),
            )
            for (first, a), (second, b) in combinations(enumerate(played), 2)
        )
        bots = tuple(self._bot(bot, estimate(ratings[bot], spread[bot, bot]), conduct[bot]) for bot in played)
        return MatchResults(self._match, self.deals, bots, pairs)

    def _bot(self, bot: int, rating: Estimate, conduct: Conduct) -> BotResult:
        pair_stats = [
            each for outcome in self._outcomes for (own, _), each in outcome.pair_stats.items() if own == bot
        ]
        points = Mean()
        wins = Mean()
        sides = len(self._match.rules.sides)
        for each in pair_stats:
            points.add(each.points / each.hands)
            wins.add(each.wins / sides)
        return BotResult(
            name=self._match.bots[bot].label,
            points=points.estimate,
            rating=rating,
            win_rate=wins.estimate if self._match.whole_games else None,
            hands=sum(each.hands for each in pair_stats) * sides // self._match.rules.players,
            moons=sum(each.moons for each in pair_stats),
            moons_allowed=sum(each.moons_allowed for each in pair_stats),
            conduct=conduct,
        )


def fit(tables: Array, points: Array, bots: int) -> tuple[Array, Array]:
    """Return the ratings, which add up to 0, and their covariance.

    `tables` says which bot had each side, and `points` what it took. Both are arrays of [deal, side].
    """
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
