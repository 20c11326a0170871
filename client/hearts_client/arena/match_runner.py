"""A match from start to finish: who can play, the deals in their order, who is out, and when to stop."""

import secrets
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from attrs import evolve, frozen

from hearts_client.arena.journal import MatchJournal
from hearts_client.arena.match import Match
from hearts_client.arena.results import Conduct, DealOutcome, Disqualified, MatchResults
from hearts_client.arena.tally import MixedTally, PairTally
from hearts_client.arena.workers import LocalWorkers, Order, Run, Workers, batches
from hearts_client.runners.bot_files import digests, files_of, first_change, stamp
from hearts_client.runners.catalog import NOTES, NamedBot
from hearts_client.runners.check_positions import first_prompt
from hearts_client.runners.players import Unloadable, find_unloadable
from hearts_client.runners.python_bots import without_the_test
from hearts_client.runners.sandbox import check_sandbox, own_places, sandboxed
from hearts_io.files import writing
from hearts_protocol.errors import Failure

MAKE_UP = "Add casual, as often as it takes, to make up the numbers."


@frozen(kw_only=True)
class MatchPlan:
    """How much of a match to play, and where. None of it changes what happens in a deal."""

    deals: int
    workers: int
    until_settled: bool
    margin: float | None
    worst: int
    cluster: str | None
    records: Path | None


def admit_bots(
    match: Match, at_once: int, say: Callable[[str], None], needed: str | None
) -> tuple[Match, dict[str, Unloadable]]:
    """Return the match without the bots that cannot be loaded, and the reason for each of those by label.

    Raises `Failure` if too few are left, or if the bot labelled `needed` is not among them.
    """
    bots = list(match.bots)
    fewest = match.fewest_bots
    if match.sandbox:
        say(check_sandbox(match.sandbox))
        for each in bots:
            if each.script in own_places(each, bots) and not each.hand_in and files_of(each)[1:]:
                say(f"{each.label} is shown only its own file. For more, name its folder.")
        bots = [sandboxed(each, match.entries, match.sandbox) for each in bots]
    # If no bot can be spared, engines are not tried first. A broken one plays, so its faults are shown.
    out = find_unloadable(bots, say, at_once, first_prompt() if len(bots) > fewest else None)
    left = evolve(match, bots=tuple(each for each in match.bots if each.label not in out))
    if out and (len(left.bots) < fewest or needed in out):
        whys = [f"{name}: {each.reason}" for name, each in out.items()]
        if match.mixed and needed not in out:
            whys.append(f"That leaves fewer than the {fewest} that --mixed needs. {MAKE_UP}")
        raise Failure(" ".join(whys))
    if len(left.bots) < fewest:
        raise Failure(
            f"This needs {fewest} bots or more, as in: hearts arena mybot.py" + " casual" * (fewest - 1)
        )
    for name, found in out.items():
        say(f"{name} is disqualified. {found.reason}")
    return left, out


def bots_files(bots: Iterable[NamedBot], outputs: tuple[Path, ...]) -> dict[str, str]:
    """Return the hash of every file on which these bots' play may depend. The `outputs` are left out."""
    files = (file for each in bots for file in files_of(each))
    return digests(
        file for file in files if not any(file.is_relative_to(each.absolute()) for each in outputs)
    )


class MatchRunner:
    """Hands a match's deals to the workers, and adds up their outcomes as they come back."""

    def __init__(
        self, match: Match, plan: MatchPlan, journal: MatchJournal, say: Callable[[str], None]
    ) -> None:
        self.match = match
        self._plan = plan
        self._journal = journal
        self._say = say
        self.conduct = [Conduct() for _ in match.bots]
        self.out: dict[int, str] = {}  # by bot, why it is disqualified
        self.outcomes: list[DealOutcome] = []
        self.tally = self._new_tally()

    def _new_tally(self) -> PairTally | MixedTally:
        match, plan = self.match, self._plan
        return (
            MixedTally(match, self.out, plan.margin)
            if match.mixed
            else PairTally(match, self.out, plan.worst, plan.margin)
        )

    def play(self) -> Generator[int, None, None]:
        """Play the match, yielding after each deal the change in the number of deals that count.

        Closing the generator ends the match's processes.
        """
        for outcome in self._journal.earlier():
            if self._is_over():
                return
            yield self._count(outcome)
        if self._is_over():
            return
        # Our own weights are a part of the release, and a cluster's workers have them at other paths.
        ours = {str(file) for each in self.match.bots if each.built_in for file in files_of(each)}
        files = {path: digest for path, digest in self._journal.files.items() if path not in ours}
        stamps = {path: stamp(Path(path)) for path in files if self.match.sandbox or not path.endswith(NOTES)}
        numbers = count(self.outcomes[-1].number + 1 if self.outcomes else 1)
        with closing(self._workers(Run(secrets.token_hex(8), self.match, str(Path.cwd()), files))) as workers:

            def next_order(size: int, ordered: int) -> Order | None:
                """Return the next deals to play, or None if enough have been ordered.

                Deals that were lost with a disqualified bot are made up, and the last deals are shared evenly
                among the workers.
                """
                left = min(self._plan.deals, self.tally.deals_needed or self._plan.deals) - self.tally.deals
                size = min(size, left - ordered, -(-left // workers.count))
                playable = (number for number in numbers if self.match.groups(number, self.out))
                return Order(list(islice(playable, size)), frozenset(self.out)) if size > 0 else None

            for batch in batches(workers, next_order):
                # A bot is loaded again for every seating, so a change would make it two bots.
                touched = [path for path, then in stamps.items() if stamp(Path(path)) != then]
                if path := first_change({path: files[path] for path in touched}):
                    raise Failure(
                        f"{path} has changed during the match. Put it back to --resume, or start again."
                    )
                for outcome in batch.outcomes:
                    self._save_records(outcome)
                    self._journal.add(outcome)
                    yield self._count(outcome)
                    if self._is_over():
                        return

    def _workers(self, run: Run) -> Workers:
        if not self._plan.cluster:
            return LocalWorkers(run, self._plan.workers)
        from hearts_client.arena.cluster import ClusterWorkers

        return ClusterWorkers(run, self._plan.cluster, self._say)

    @property
    def too_few(self) -> bool:
        first_is_needed = self.match.gauntlet and 0 in self.out
        return first_is_needed or len(self.match.bots) - len(self.out) < self.match.fewest_bots

    def _is_over(self) -> bool:
        enough = self.tally.deals >= self._plan.deals or (self._plan.until_settled and self.tally.settled)
        return self.too_few or enough

    def _count(self, outcome: DealOutcome) -> int:
        """Add a deal's outcome, and return the change in the number of deals that count."""
        before = self.tally.deals
        for bot, conduct in outcome.conduct.items():
            if conduct.first_fault and not self.conduct[bot].first_fault:
                named = self.match.bots[bot]
                told = without_the_test(conduct.first_fault) if named.hand_in else conduct.first_fault
                self._say(f"\n{named.label} has failed. {told.strip()}\n")
            if bot not in self.out:
                self.conduct[bot].add(conduct)
        self.outcomes.append(evolve(outcome, conduct={}, records=[]))
        self.tally.add(outcome)
        self._disqualify(outcome.conduct)
        return self.tally.deals - before

    def _disqualify(self, bots: Iterable[int]) -> None:
        """Disqualify those of the bots that deserve it, and add everything up again without them."""
        reasons = {bot: self.conduct[bot].why_disqualified(self.match.timeout) for bot in bots}
        if newly_out := {bot: why for bot, why in reasons.items() if why and bot not in self.out}:
            for bot, why in newly_out.items():
                self._say(f"\n{self.match.bots[bot].label} is disqualified. {why}")
            self.out |= newly_out
            self.tally = self._new_tally()
            for outcome in self.outcomes:
                self.tally.add(outcome)

    def _save_records(self, outcome: DealOutcome) -> None:
        if folder := self._plan.records:
            with writing(folder):
                folder.mkdir(parents=True, exist_ok=True)
                for seating, lines in enumerate(outcome.records, 1):
                    (folder / f"{outcome.number}-{seating}.jsonl").write_bytes(lines)

    def results(self, unloadable: dict[str, Unloadable], interrupted: bool) -> MatchResults:
        match = self.match
        out = [Disqualified(name, each.reason) for name, each in unloadable.items()]
        for bot, why in self.out.items():
            out.append(Disqualified(match.bots[bot].label, why, dict(self.conduct[bot].faults)))
        results = MatchResults(match)
        if self.tally.deals:
            results = self.tally.results(self.conduct, self._plan.until_settled)
        accounted_for = {each.name for each in results.bots} | {each.name for each in out}
        unplayed = tuple(each.label for each in match.bots if each.label not in accounted_for)
        return evolve(results, disqualified=tuple(out), unplayed=unplayed, interrupted=interrupted)
