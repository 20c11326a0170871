"""Adding up a match between pairs. One deal, in all its seatings, is one sample."""

import heapq
from collections import defaultdict
from collections.abc import Collection
from statistics import fmean
from typing import Any

from hearts_client.arena.match import Match, Pair
from hearts_client.arena.referee import Outcome, Showing
from hearts_client.arena.statistics import Margin, Mean, Wager
from hearts_protocol.game.rules import Rules

ALPHA = 0.05


def _widest_gap(rules: Rules) -> int:
    """No two seats' scores for a hand can differ by more."""
    most = max(rules.moon_points, rules.sun)
    return most - rules.jack_of_diamonds - 2 * rules.no_trick_bonus


class Tally:
    def __init__(self, match: Match, out: Collection[int], worst: int, margin: float | None = None) -> None:
        """The bots that are `out` are left out, with every pair that they are in."""
        self._match, self._keep = match, worst
        self._bots = [bot for bot in range(len(match.bots)) if bot not in out]
        self._pairs = [pair for pair in match.pairs if {*pair} <= {*self._bots}]
        self.deals = 0
        self.deals_needed: int | None = None  # A wager gives no estimate of when it will be settled.
        self._means: defaultdict[tuple[str, object], Mean] = defaultdict(Mean)
        self._totals = [Showing() for _ in match.bots]
        self._tables = [0] * len(match.bots)  # hands played at tables where the bot sat
        gap, alpha = _widest_gap(match.rules), ALPHA / max(len(self._pairs), 1)
        self._wagers = {pair: Wager(1 if match.whole_games else gap, alpha) for pair in self._pairs}
        self._margin = margin
        self._margins = {pair: Margin(gap, alpha, margin) for pair in self._pairs if margin}
        self._worst: list[tuple[float, int, int]] = []

    @property
    def settled(self) -> bool:
        return all(wager.settled or self._is_close(pair) for pair, wager in self._wagers.items())

    def _is_close(self, pair: Pair) -> bool:
        return pair in self._margins and self._margins[pair].settled

    def add(self, outcome: Outcome) -> None:
        if not self._pairs:
            return
        match, bots = self._match, self._bots
        showings = {pair: outcome.showings[pair] for each in self._pairs for pair in (each, each[::-1])}
        points = {pair: each.points / each.hands for pair, each in showings.items()}
        wins = {pair: each.wins / len(match.seatings(pair)) for pair, each in showings.items()}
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
                self._totals[bot].moons += showings[pair].moons
                self._totals[bot].moons_allowed += showings[pair].moons_allowed
                self._tables[bot] += (
                    showings[pair].hands + showings[pair[::-1]].hands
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
