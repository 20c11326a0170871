"""Keeping each deal's outcome as it comes, so that a match can be resumed. It is only a cache."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import filelock
import orjson
from attrs import asdict, astuple, evolve

from hearts_client.arena.entrants import digest_of
from hearts_client.arena.match import Match
from hearts_client.arena.referee import Conduct, Outcome, Showing
from hearts_io.files import private_folder
from hearts_io.folders import FOLDERS
from hearts_protocol.errors import Failure

_KEPT = 20  # matches


class Journal:
    """The first line is the seed, and each other is an outcome. The caller closes it."""

    def __init__(self, match: Match, any_seed: bool, resume: bool, ask: Callable[[int], bool]) -> None:
        """With `any_seed`, the match is the same whatever its seed, and a resumed one has its old one.

        Before the deals of a run that was cut short are thrown away, we `ask` whether to resume it after all.
        """
        folder = FOLDERS.user_cache_path / "arena"
        same = evolve(match, seed=-any_seed or match.seed, echo=False, keep_records=False)
        key = repr((version("hearts"), same, [digest_of(each) for each in match.bots]))
        file = folder / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:24]}.jsonl"
        self.seed, self._held = match.seed, ExitStack()
        self._unfinished = file.with_suffix(".unfinished")
        self._lines: list[bytes] = []
        self._file: BinaryIO | None = None
        try:
            private_folder(folder)
            self._held.enter_context(filelock.FileLock(file.with_suffix(".lock"), blocking=False))
            if not resume and self._unfinished.exists() and (deals := file.read_bytes().count(b"\n") - 1) > 0:
                resume = ask(deals)
            if resume:
                seed, *self._lines, _ = file.read_bytes().split(b"\n")  # The last may have been cut short.
                self.seed = int(seed)
            self._file = self._held.enter_context(file.open("r+b" if resume else "wb", 0))
            self._file.truncate(
                self._file.write(b"%d\n" % self.seed) + sum(len(each) + 1 for each in self._lines)
            )
            self._file.seek(0, 2)
            self._unfinished.touch()
            _forget_the_oldest(folder)
        except (OSError, ValueError) as error:
            if resume:
                self.close()
                why = (
                    "It is running now."
                    if isinstance(error, filelock.Timeout)
                    else "Its options and its bots' files must be unchanged."
                )
                raise Failure(f"There is no such match to resume. {why}") from None

    def note_finished(self) -> None:
        with suppress(OSError):
            self._unfinished.unlink()

    def close(self) -> None:
        self._held.close()

    def earlier(self) -> Iterator[Outcome]:
        for line in self._lines:
            try:
                number, showings, conducts, worst_seating = orjson.loads(line)
                conduct = {
                    bot: Conduct(**each | {"faults": Counter(each["faults"])}) for bot, each in conducts
                }
                shown = {tuple(pair): Showing(*each) for pair, each in showings}
                yield Outcome(number, shown, conduct, worst_seating)
            except (ValueError, TypeError, KeyError):
                raise Failure(
                    "What was kept of this match is damaged. Run it again without --resume."
                ) from None

    def add(self, outcome: Outcome) -> None:
        showings = [(pair, astuple(each)) for pair, each in outcome.showings.items()]
        conduct = [(bot, asdict(each, recurse=False)) for bot, each in outcome.conduct.items()]
        line = orjson.dumps([outcome.number, showings, conduct, outcome.worst_seating])
        try:
            if self._file:
                self._file.write(line + b"\n")
        except OSError:  # A full disk must not end the match.
            self._file = None


def _forget_the_oldest(folder: Path) -> None:
    with suppress(OSError):
        for file in sorted(folder.glob("*.jsonl"), key=lambda each: each.stat().st_mtime)[:-_KEPT]:
            for each in folder.glob(f"{file.stem}.*"):
                each.unlink()
