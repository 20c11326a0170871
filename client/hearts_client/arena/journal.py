"""The journal that keeps each deal's outcome as it comes, so that a match can be resumed."""

import hashlib
import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import filelock
import orjson
from attrs import asdict, astuple, evolve

from hearts_client.arena.match import Match
from hearts_client.arena.results import Conduct, DealOutcome, FaultExample, PairStats, WorstPlay
from hearts_client.bots import BUILT_IN
from hearts_client.runners.bot_files import digests, files_of
from hearts_client.runners.catalog import NamedBot
from hearts_io.files import FOLDERS, private_folder
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import OPTIONS

_KEPT = 20  # The journals of this many matches are kept.
_LONGEST_LINE = 64 << 20
_OPTIONS = ("whole_games", "mixed", "gauntlet", "timeout", "fresh", "sandbox")
_RULES_IN_0_2_0 = (
    *("players", "target", "hands", "passing", "odd_cards", "remove", "queen_breaks_hearts"),
    *("jack_of_diamonds", "forced_queen", "moon", "ties", "scoring", "sun", "no_trick_bonus", "exact_reset"),
    *("first_trick_points", "must_break_hearts", "pass_count", "teams"),
)
_DAMAGED = "What was kept of this match is damaged. Run it again without --resume."


class MatchJournal:
    """A file in the cache, which is found again by the match's bots, rules and options.

    Its first line has the seed and the hashes of the bots' files, and each other line is a deal's outcome.
    The caller closes it.
    """

    def __init__(
        self, match: Match, files: dict[str, str], any_seed: bool, resume: bool, ask: Callable[[int], bool]
    ) -> None:
        """Open the match's journal. Raises `Failure` if it is to be resumed and cannot be.

        With `any_seed`, the seed plays no part in finding the journal, and a resumed match gets its old seed
        back. Before the deals of a run that was cut short are thrown away, `ask` is called with their number,
        and returns whether to resume after all.
        """
        folder = FOLDERS.user_cache_path / "arena"
        seed = -1 if any_seed else match.seed
        self._path = folder / f"{_name(match, seed)}.jsonl"
        self._unfinished = self._path.with_suffix(".unfinished")
        self.seed = match.seed
        self.deals = 0
        self._held = ExitStack()
        self.files = files
        self._file: BinaryIO | None = None
        self._lock = filelock.FileLock(self._path.with_suffix(".lock"), blocking=False)
        try:
            private_folder(folder)
            self._held.enter_context(self._lock)
            if not self._path.exists():
                self._take_over(match, folder / f"{_name_in_0_2_0(match, seed)}.jsonl")
            if not resume and self._unfinished.exists():
                with suppress(Failure):
                    _, deals, _ = self._survey()
                    resume = deals > 0 and ask(deals)
            if resume:
                self.seed, self.deals, whole = self._survey()
                self._file = self._held.enter_context(self._path.open("r+b", 0))
                self._file.seek(self._file.truncate(whole))
            else:
                self._file = self._held.enter_context(self._path.open("wb", 0))
                self._file.write(_header(self.seed, files))
            self._unfinished.touch()
            _forget_the_oldest(folder)
        except (OSError, Failure) as error:
            if resume:  # Otherwise the match goes on without a journal.
                self.close()
                if isinstance(error, Failure):
                    raise
                why = (
                    "It is running now."
                    if isinstance(error, filelock.Timeout)
                    else "Its options, and the bots that can play, must be the same."
                )
                raise Failure(f"There is no such match to resume. {why}") from None

    def _take_over(self, match: Match, older: Path) -> None:
        """Convert the journal that release 0.2.0 kept of this match, if there is one.

        That release began a journal with only the seed, and had the hashes in the journal's name. Its
        built-in bots played by another network, so their weights are left out, and count as having changed.
        """
        weights = {str(file) for each in match.bots if each.built_in for file in files_of(each)}
        files = {path: digest for path, digest in self.files.items() if path not in weights}
        with suppress(FileNotFoundError, ValueError):
            with older.open("rb") as lines:
                header = _header(int(lines.readline(_LONGEST_LINE)), files)
                with self._path.open("wb") as copy:
                    copy.write(header)
                    shutil.copyfileobj(lines, copy)
            older.unlink()
            older.with_suffix(".unfinished").rename(self._unfinished)

    def _survey(self) -> tuple[int, int, int]:
        """Return the seed, the number of deals, and the length in bytes of the complete lines.

        Raises `Failure` if the journal is damaged, or if a bot's file has changed.
        """
        lines = self._lines()
        first = next(lines, b"")
        now = _by_safe_name(self.files)
        try:
            header = orjson.loads(first)
            seed, then = int(header["seed"]), dict(header["files"])
        except (ValueError, TypeError, KeyError):
            raise Failure(_DAMAGED) from None
        for path in sorted({*then, *now}):
            if then.get(path) != now.get(path):
                raise Failure(f"There is no such match to resume. {path} has changed since it began.")
        lengths = [len(line) for line in lines]
        return seed, len(lengths), len(first) + sum(lengths)

    def _lines(self) -> Iterator[bytes]:
        """Yield the complete lines, leaving out a last one that was cut short."""
        with self._path.open("rb") as opened:
            while (line := opened.readline(_LONGEST_LINE)).endswith(b"\n"):
                yield line
            if len(line) == _LONGEST_LINE:
                raise Failure(_DAMAGED)

    def note_finished(self) -> None:
        if self._lock.is_locked:  # Otherwise the journal is that of another run of the same match.
            with suppress(OSError):
                self._unfinished.unlink()

    def close(self) -> None:
        self._held.close()

    def earlier(self) -> Iterator[DealOutcome]:
        """Yield the outcomes that were in the journal when it was opened."""
        for line in islice(self._lines(), 1, 1 + self.deals) if self.deals else ():
            try:
                number, pair_stats, conducts, worst_seating, *more = orjson.loads(line)
                shown = {tuple(pair): PairStats(*each) for pair, each in pair_stats}
                # A line that release 0.2.0 wrote has no worst plays.
                plays = {bot: WorstPlay(*each) for bot, each in (more[0] if more else ())}
                yield DealOutcome(
                    number, shown, {bot: _conduct(each) for bot, each in conducts}, worst_seating, plays
                )
            except (ValueError, TypeError, KeyError):
                raise Failure(_DAMAGED) from None

    def add(self, outcome: DealOutcome) -> None:
        pair_stats = [(pair, astuple(each)) for pair, each in outcome.pair_stats.items()]
        conduct = [(bot, asdict(each)) for bot, each in outcome.conduct.items()]
        plays = [(bot, tuple(each)) for bot, each in outcome.worst_plays.items()]
        line = orjson.dumps([outcome.number, pair_stats, conduct, outcome.worst_seating, plays])
        try:
            if self._file:
                self._file.write(line + b"\n")
        except OSError:  # A full disk must not end the match.
            self._file = None


def _header(seed: int, files: dict[str, str]) -> bytes:
    return orjson.dumps({"seed": seed, "files": _by_safe_name(files)}) + b"\n"


def _conduct(fields: dict[str, Any]) -> Conduct:
    examples = [FaultExample(**each) for each in fields.get("examples", ())]
    return evolve(Conduct(**fields), faults=Counter(fields["faults"]), examples=examples)


def _by_safe_name(files: dict[str, str]) -> dict[str, str]:
    """Escape whatever in the paths is not UTF-8, since JSON cannot hold it."""
    return {path.encode(errors="backslashreplace").decode(): digest for path, digest in files.items()}


def _name(match: Match, seed: int) -> str:
    """Name a journal only by what was asked for, so that a later release finds the same one."""
    bots = [
        (each.label, str(each.hand_in or _lasting_source(each) or each.command), each.parameters)
        for each in match.bots
    ]
    rules = {
        name: value
        for name, option in OPTIONS.items()
        if (value := getattr(match.rules, name)) != option.default
    }
    return _hashed((bots, rules, seed, [getattr(match, name) for name in _OPTIONS]))


def _name_in_0_2_0(match: Match, seed: int) -> str:
    """Name a journal as release 0.2.0 did: by how Python printed the match, and by its files' hashes."""

    def printed(named: NamedBot) -> str:
        command = named.command
        if named.source:
            command = sys.executable, "-P", "-m", "hearts_client", "engine", command[-1]
        fields = f"{command=}, source={_lasting_source(named)!r}, parameters={named.parameters!r}"
        return f"Named(label={named.label!r}, {fields}, is_renamed={named.is_renamed})"

    def digest(named: NamedBot) -> str:
        files = [named.script, *(() if named.source else named.given)] if named.script else named.given
        return hashlib.sha256(bytes.fromhex("".join(digests(files).values()))).hexdigest()

    bots, entries = (", ".join(map(printed, each)) for each in (match.bots, match.entries))
    options = ", ".join(f"{name}={getattr(match, name)!r}" for name in _OPTIONS)
    rules = ", ".join(f"{name}={getattr(match.rules, name)!r}" for name in _RULES_IN_0_2_0)
    fields = f"bots=({bots}), entries=({entries}), rules=Rules({rules}), {seed=}, {options}"
    text = f"('0.2.0', Match({fields}, echo=False, keep_records=False), {list(map(digest, match.bots))})"
    return _hashed(text)


def _lasting_source(named: NamedBot) -> str | None:
    """Return the bot's source as journals' names have always spelled it, wherever a built-in bot now is."""
    for name, source in BUILT_IN.items():
        if named.source == source:
            return f"hearts_client.bots.{name}:{name.title()}Bot"
    return named.source


def _hashed(key: object) -> str:
    return hashlib.sha256(str(key).encode(errors="replace")).hexdigest()[:24]


def _forget_the_oldest(folder: Path) -> None:
    with suppress(OSError):
        for file in sorted(folder.glob("*.jsonl"), key=lambda each: each.stat().st_mtime)[:-_KEPT]:
            for each in folder.glob(f"{file.stem}.*"):
                each.unlink()
