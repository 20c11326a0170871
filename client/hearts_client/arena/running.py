"""A match from start to finish: who can play, the deals in their order, and when to stop."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from hearts_client.arena.journal import Journal
from hearts_client.arena.match import Match
from hearts_client.arena.mixed import MixedTally
from hearts_client.arena.referee import Outcome
from hearts_client.arena.tally import Tally
from hearts_client.arena.workers import outcomes
from hearts_client.runners.check_positions import first_prompt
from hearts_client.runners.players import why_each_fails
from hearts_client.runners.sandbox import check_sandbox, confined
from hearts_io.files import writing
from hearts_protocol.errors import Failure

MAKE_UP = "Add casual, as often as it takes, to make up the numbers."


@frozen(kw_only=True)
class Plan:
    """How much of a match to play, and where. None of it changes what happens in a deal."""

    deals: int
    workers: int
    until_settled: bool = False
    margin: float | None = None
    worst: int = 0
    cluster: str | None = None
    records: Path | None = None


def admitted(
    match: Match, at_once: int, say: Callable[[str], None], needed: str | None
) -> tuple[Match, dict[str, str]]:
    """The match without the bots that cannot load, and by name why. It cannot go on without the `needed`."""
    bots = list(match.bots)
    if match.sandbox:
        check_sandbox(match.sandbox)
        bots = [evolve(each, command=confined(each, match.entries, match.sandbox)) for each in bots]
    # With none to spare, an engine plays whatever it does, and its author sees its faults.
    reasons = why_each_fails(bots, say, at_once, first_prompt() if len(bots) > _fewest(match) else None)
    out = {each.label: why for each, why in zip(bots, reasons, strict=True) if why}
    left = evolve(match, bots=tuple(each for each in match.bots if each.label not in out))
    if out and (len(left.bots) < _fewest(match) or needed in out):
        whys = [f"{name}: {why}" for name, why in out.items()]
        if match.mixed and needed not in out:
            whys.append(f"That leaves fewer than the {_fewest(match)} that --mixed needs. {MAKE_UP}")
        raise Failure(" ".join(whys))
    if len(left.bots) < _fewest(match):
        raise Failure(
            f"This needs {_fewest(match)} bots or more, as in: hearts arena mybot.py"
            + " casual" * (_fewest(match) - 1)
        )
    for name, why in out.items():
        say(f"{name} is disqualified. {why}")
    return left, out


def _fewest(match: Match) -> int:
    return len(match.rules.sides) if match.mixed else 2


class Running:
    def __init__(self, match: Match, plan: Plan, journal: Journal, say: Callable[[str], None]) -> None:
        self._match, self._plan, self._journal, self._say = match, plan, journal, say
        self.tally = MixedTally(match, plan.margin) if match.mixed else Tally(match, plan.worst, plan.margin)
        self._reached = 0
        self._bots_in = lru_cache(4096)(lambda deal: set(chain(*match.groups(deal))))

    def play(self) -> Generator[int, None, None]:
        """Yields how many deals each step has got further. Close it, and its processes have ended."""
        plan, journal = self._plan, self._journal
        for outcome in journal.earlier():
            if self._is_over():
                return
            yield self._count(outcome)
        numbers = count(self._reached + 1) if self._match.mixed else range(self._reached + 1, plan.deals + 1)
        if not self._is_over():
            with closing(
                outcomes(self._match, numbers, self._is_played, plan.workers, plan.cluster)
            ) as coming:
                for outcome in coming:
                    self._save_records(outcome)
                    journal.add(outcome)
                    yield self._count(outcome)
                    if self._is_over():
                        return

    @property
    def too_few(self) -> bool:
        return len(self._match.bots) - len(self.tally.out) < _fewest(self._match)

    def _is_over(self) -> bool:
        """Deals that are left out with a disqualified bot are made up."""
        enough = self.tally.deals >= self._plan.deals or (self._plan.until_settled and self.tally.settled)
        return self.too_few or enough

    def _is_played(self, number: int) -> bool:
        return not self.tally.out or self.tally.out.keys().isdisjoint(self._bots_in(number))

    def _count(self, outcome: Outcome) -> int:
        bots, was_out, before = self._match.bots, set(self.tally.out), self.tally.deals
        for bot, conduct in outcome.conduct.items():
            if conduct.first_fault and not self.tally.conduct[bot].first_fault:
                self._say(f"\n{bots[bot].label} has failed. {conduct.first_fault}\n")
        self.tally.add(outcome)
        for bot in self.tally.out.keys() - was_out:
            self._say(f"\n{bots[bot].label} is disqualified. {self.tally.out[bot]}")
        self._reached = outcome.number
        return self.tally.deals - before

    def _save_records(self, outcome: Outcome) -> None:
        if folder := self._plan.records:
            with writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
                for seating, lines in enumerate(outcome.records, 1):
                    (folder / f"{outcome.number}-{seating}.jsonl").write_bytes(lines)

    def results(self, unloadable: dict[str, str]) -> dict[str, Any]:
        match = self._match
        out = unloadable | {match.bots[bot].label: why for bot, why in self.tally.out.items()}
        return self.tally.results() | {
            "seed": match.seed,
            "whole_games": match.whole_games,
            "mixed": match.mixed,
            "rules": match.rules.summary(),
            "disqualified": [{"name": name, "reason": why} for name, why in out.items()],
        }
