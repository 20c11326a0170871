"""Adding up a match. One deal, in all its seatings, is one sample."""

import heapq
from collections import defaultdict
from statistics import fmean
from typing import Any

from hearts_client.arena.match import Match, Pair
from hearts_client.arena.referee import Conduct, Outcome, Showing
from hearts_client.arena.statistics import Mean, Wager
from hearts_protocol.game.rules import Rules

ALPHA = 0.05


def _widest_gap(rules: Rules) -> int:
    """No two seats' scores for a hand can differ by more."""
    most = max(rules.moon_points, rules.sun)
    return most - rules.jack_of_diamonds - 2 * rules.no_trick_bonus


class Tally:
    def __init__(self, match: Match, worst: int) -> None:
        self._match, self._keep = match, worst
        self.deals = 0
        self._means: defaultdict[tuple[str, object], Mean] = defaultdict(Mean)
        self._totals = [Showing() for _ in match.bots]
        self._tables = [0] * len(match.bots)  # hands played at tables where the bot sat
        self.conduct = [Conduct() for _ in match.bots]
        bound = 1 if match.whole_games else _widest_gap(match.rules)
        self._wagers = {pair: Wager(bound, ALPHA / len(match.pairs)) for pair in match.pairs}
        self._worst: list[tuple[float, int]] = []

    @property
    def settled(self) -> bool:
        return all(wager.settled for wager in self._wagers.values())

    def add(self, outcome: Outcome) -> None:
        match, bots = self._match, range(len(self._match.bots))
        points = {pair: each.points / each.hands for pair, each in outcome.showings.items()}
        wins = {pair: each.wins / len(match.seatings(pair)) for pair, each in outcome.showings.items()}
        gaps: dict[Pair, float] = {pair: points[pair] - points[pair[::-1]] for pair in points}
        for pair, wager in self._wagers.items():
            self._means["gap", pair].add(gaps[pair])
            wager.add(wins[pair] - wins[pair[::-1]] if match.whole_games else gaps[pair])
        for bot in bots:
            own = [(bot, other) for other in bots if other != bot]
            self._means["points", bot].add(fmean(points[pair] for pair in own))
            self._means["wins", bot].add(fmean(wins[pair] for pair in own))
            # The least-squares fit to all the pairs' differences.
            self._means["rating", bot].add(-sum(gaps[pair] for pair in own) / len(bots))
            for pair in own:
                self._totals[bot].moons += outcome.showings[pair].moons
                self._totals[bot].moons_allowed += outcome.showings[pair].moons_allowed
                self._tables[bot] += (
                    outcome.showings[pair].hands + outcome.showings[pair[::-1]].hands
                ) // match.rules.players
            self._add_conduct(self.conduct[bot], outcome.conduct[bot])
        loss = fmean(gaps[0, other] for other in bots[1:])
        self._worst = heapq.nlargest(self._keep, [*self._worst, (loss, -outcome.number)])
        self.deals += 1

    @staticmethod
    def _add_conduct(total: Conduct, more: Conduct) -> None:
        total.moves += more.moves
        total.seconds += more.seconds
        total.longest = max(total.longest, more.longest)
        total.faults += more.faults
        total.first_fault = total.first_fault or more.first_fault

    def results(self) -> dict[str, Any]:
        match = self._match
        pairs = [
            {"first": pair[0], "second": pair[1], **self._figure("gap", pair), "settled": wager.settled}
            for pair, wager in self._wagers.items()
        ]
        results = {
            "deals": self.deals,
            "seed": match.seed,
            "whole_games": match.whole_games,
            "rules": match.rules.summary(),
        }
        results |= {"bots": [self._bot(bot) for bot in range(len(match.bots))], "pairs": pairs}
        if len(pairs) == 1:
            results["difference"] = self._figure("gap", (0, 1)) | {"settled": self.settled}
        if self._keep:
            results["worst"] = [{"deal": -number, "difference": loss} for loss, number in self._worst]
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
            "ms_per_move": 1000 * conduct.seconds / max(conduct.moves, 1),
            "longest_ms": 1000 * conduct.longest,
            "faults": dict(conduct.faults),
        }
