"""Adding up a match between pairs. One deal, in all its seatings, is one sample."""

import heapq
from collections import defaultdict
from statistics import fmean
from typing import Any

from hearts_client.arena.match import Match, Pair
from hearts_client.arena.referee import Conduct, Outcome, Showing
from hearts_client.arena.statistics import Margin, Mean, Wager
from hearts_protocol.game.rules import Rules

ALPHA = 0.05


def _widest_gap(rules: Rules) -> int:
    """No two seats' scores for a hand can differ by more."""
    most = max(rules.moon_points, rules.sun)
    return most - rules.jack_of_diamonds - 2 * rules.no_trick_bonus


class Tally:
    def __init__(self, match: Match, worst: int, margin: float | None = None) -> None:
        self._match, self._keep = match, worst
        self.deals = 0
        self._means: defaultdict[tuple[str, object], Mean] = defaultdict(Mean)
        self._totals = [Showing() for _ in match.bots]
        self._tables = [0] * len(match.bots)  # hands played at tables where the bot sat
        self.conduct = [Conduct() for _ in match.bots]
        gap, alpha = _widest_gap(match.rules), ALPHA / len(match.pairs)
        self._wagers = {pair: Wager(1 if match.whole_games else gap, alpha) for pair in match.pairs}
        self._margin = margin
        self._margins = {pair: Margin(gap, alpha, margin) for pair in match.pairs if margin}
        self.out: dict[int, str] = {}  # Nobody is disqualified once play has begun.
        self._worst: list[tuple[float, int, int]] = []

    @property
    def settled(self) -> bool:
        return all(wager.settled or self._is_close(pair) for pair, wager in self._wagers.items())

    def _is_close(self, pair: Pair) -> bool:
        return pair in self._margins and self._margins[pair].settled

    def add(self, outcome: Outcome) -> None:
        match, bots = self._match, range(len(self._match.bots))
        points = {pair: each.points / each.hands for pair, each in outcome.showings.items()}
        wins = {pair: each.wins / len(match.seatings(pair)) for pair, each in outcome.showings.items()}
        gaps: dict[Pair, float] = {pair: points[pair] - points[pair[::-1]] for pair in points}
        for pair, wager in self._wagers.items():
            self._means["gap", pair].add(gaps[pair])
            wager.add(wins[pair] - wins[pair[::-1]] if match.whole_games else gaps[pair])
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
                self._totals[bot].moons += outcome.showings[pair].moons
                self._totals[bot].moons_allowed += outcome.showings[pair].moons_allowed
                self._tables[bot] += (
                    outcome.showings[pair].hands + outcome.showings[pair[::-1]].hands
                ) // match.rules.players
            self.conduct[bot].add(outcome.conduct[bot])
        loss = fmean(gaps[0, other] for other in bots[1:])
        self._worst = heapq.nlargest(
            self._keep, [*self._worst, (loss, -outcome.number, outcome.worst_seating)]
        )
        self.deals += 1

    def results(self) -> dict[str, Any]:
        match = self._match
        pairs = [
            {"first": pair[0], "second": pair[1], **self._figure("gap", pair), "settled": wager.settled}
            | ({"within": self._margin} if self._is_close(pair) else {})
            for pair, wager in self._wagers.items()
        ]
        bots = [self._bot(bot) for bot in range(len(match.bots))]
        results: dict[str, Any] = {"deals": self.deals, "bots": bots, "pairs": pairs}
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
        points, conduct = self._means["points", bot], self.conduct[bot]
        return {
            "name": self._match.bots[bot].label,
            "points_per_hand": points.mean,
            "stderr": points.stderr,
            "rating": self._figure("rating", bot),
            **({"win_rate": self._figure("wins", bot)} if self._match.whole_games else {}),
            "hands": self._tables[bot],
            "moons": self._totals[bot].moons,
            "moons_allowed": self._totals[bot].moons_allowed,
            **conduct.figures(),
        }
