"""The notebook, in which the coach keeps a player's mistakes, results and puzzles between games."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import filelock
import orjson
from attrs import Factory, define, frozen

from hearts_client.reasoning.situation import Situation
from hearts_io.files import FOLDERS, private_folder, read_text, replace_bytes, writing
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.view import View
from hearts_protocol.wire.converter import from_json, structure, to_json
from hearts_protocol.wire.messages import Prompt

BOOK = Path(__file__).with_name("puzzles.jsonl")  # made by `python -m tests.benchmarks.puzzles make`
THEMES = {
    "stop": "Stop the moon.",
    "shoot": "Shoot the moon.",
    "queen": "Keep clear of the queen.",
    "pass": "Choose the pass.",
    "jack": "Win the jack.",
    "game": "Play for the game.",
    "": "Find the best card.",
}


@frozen
class Puzzle:
    """A position with one answer that is clearly best, going by what the seat can know.

    Puzzles are saved, so a new field needs a default.
    """

    theme: str
    view: View
    prompt: Prompt
    given: Cards  # Where several cards are chosen together, all but one of them are given.
    answers: Cards  # There are several only if they have the same effect.
    why: str

    @property
    def position(self) -> Situation:
        return Situation(self.view, self.prompt)

    @property
    def id(self) -> int:
        return zlib.crc32(" ".join((*self.view.hand, *self.position.played)).encode())


@cache
def book() -> list[Puzzle]:
    """Return the puzzles that come with Hearts."""
    return [from_json(line, Puzzle) for line in BOOK.read_bytes().splitlines()]


VERSION = 1
# The notebook keeps this many of the latest hands, games and puzzles.
_HANDS = 2000
_GAMES = 100
_PUZZLES = 60
_BACK_AFTER = 3  # A failed puzzle comes back after this many others.
_PATIENCE_SECONDS = 10


@frozen
class StudiedHand:
    id: int
    started: str  # when its game started
    lost: dict[str, float]  # the points that mistakes cost, by area of the game


@frozen
class GameResult:
    id: int
    level: str  # the bot that all the opponents were
    won: bool
    last: bool


@frozen
class Attempt:
    puzzle: int
    solved: bool


@define
class Notes:
    """The contents of the notebook. They are saved, so a new field needs a default."""

    version: int = VERSION
    hands: list[StudiedHand] = Factory(list)
    results: list[GameResult] = Factory(list)
    puzzles: list[Puzzle] = Factory(list)  # from their own mistakes
    attempts: list[Attempt] = Factory(list)  # the latest at each puzzle, oldest first

    def next_puzzle(self) -> Puzzle:
        """Choose a puzzle that was failed a few puzzles ago, if there is one.

        Failing that, choose a new one, with those from the player's own games first; and failing that, the
        one that was tried longest ago.
        """
        by_id = {each.id: each for each in (*self.puzzles[::-1], *book())}
        tried = [each for each in self.attempts if each.puzzle in by_id]
        due = [each.puzzle for each in tried[:-_BACK_AFTER] if not each.solved]
        stale = [each.puzzle for each in tried]
        return by_id[[*due, *(each for each in by_id if each not in stale), *stale][0]]

    def note_attempt(self, puzzle: Puzzle, solved: bool) -> None:
        self.attempts = [*(e for e in self.attempts if e.puzzle != puzzle.id), Attempt(puzzle.id, solved)]


class Notebook:
    def __init__(self, file: Path | None = None) -> None:
        self.file = file or FOLDERS.user_data_path / "notebook.json"

    def read(self) -> Notes:
        """Return the saved notes, or empty ones if there are none. Raises `Failure` at a bad file."""
        try:
            fields = orjson.loads(read_text(self.file).strip() or "{}")
            notes = structure(fields, Notes)
        except (FileNotFoundError, NotADirectoryError):
            return Notes()
        except (OSError, ValueError, Failure) as error:
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise Failure(f"Cannot read {self.file}: {cause}. Mend it or delete it.") from None
        if notes.version > VERSION:
            raise Failure(f"{self.file} is from a newer Hearts. Upgrade to use it.")
        return notes

    @contextmanager
    def changing(self) -> Iterator[Notes]:
        """Yield the notes, and save them after the block. Other threads and clients wait meanwhile.

        Raises `Failure` if they cannot be read or saved.
        """
        with ExitStack() as held:
            with writing(self.file):
                private_folder(self.file.parent)
                held.enter_context(filelock.FileLock(self.file.with_suffix(".lock"), _PATIENCE_SECONDS))
            yield (notes := self.read())
            notes.hands = sorted(notes.hands, key=lambda each: each.started)[-_HANDS:]
            del notes.results[:-_GAMES], notes.puzzles[:-_PUZZLES], notes.attempts[:-_HANDS]
            replace_bytes(self.file, to_json(notes))
