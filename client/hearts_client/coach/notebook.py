"""The notebook, which keeps a player's mistakes, results and puzzles, and what it says of them."""

import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from statistics import fmean, stdev

import filelock
import orjson
from attrs import Factory, define, frozen

from hearts_client.reasoning.situation import Situation
from hearts_io.files import FOLDERS, private_folder, read_text, replace_bytes, writing
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.view import View
from hearts_protocol.text import counted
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


def position_id(position: Situation) -> int:
    return zlib.crc32(" ".join((*position.hand, *position.played)).encode())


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
        return position_id(self.position)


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
    helped: bool = False  # The player had a hint in it, or took a move back.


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
    helped: list[int] = Factory(list)  # the ids of the positions in which the player lately had help

    @property
    def own_hands(self) -> list[StudiedHand]:
        """The hands that were played with no help. Only these say how well the player plays."""
        return [each for each in self.hands if not each.helped]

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
            del (
                notes.results[:-_GAMES],
                notes.puzzles[:-_PUZZLES],
                notes.attempts[:-_HANDS],
                notes.helped[:-_HANDS],
            )
            replace_bytes(self.file, to_json(notes))

    def note_help(self, position: Situation) -> None:
        with self.changing() as notes:
            notes.helped.append(position_id(position))


LEVELS = ("casual", "keen", "strong", "expert")
# Release 0.2.0 put the mistakes that it had no topic for under this name, which notebooks still have.
_RENAMED = {"the rest": "other cards played"}
_LATELY = 50  # At most this many hands count as recent.
_A_BAR = 10  # Each bar of the trend stands for this many hands.
# Another level is suggested to a player who won, or was last in, `_TELLING` of their `_GAMES_JUDGED`.
_GAMES_JUDGED = 4
_TELLING = 3


def _span(notes: Notes) -> int:
    """Return how many of the latest hands count as recent."""
    return min(_LATELY, max(len(notes.own_hands) // 2, _A_BAR))


def _lost(hands: list[StudiedHand]) -> list[float]:
    return [sum(each.lost.values()) for each in hands]


def progress_in_words(notes: Notes) -> list[str]:
    if not notes.own_hands:
        return ["Nothing yet. Your mistakes are counted here, in hands played with no hint or undo."]
    span = _span(notes)
    now = _lost(notes.own_hands[-span:])
    before = _lost(notes.own_hands[-2 * span : -span])
    hands = counted(len(now), "hand")
    lines = [f"Mistakes cost you {fmean(now):.1f} points a hand against your rivals, over {hands}."]
    if len(before) >= _A_BAR:
        gain = fmean(before) - fmean(now)
        error = sum(stdev(x) ** 2 / len(x) for x in (before, now)) ** 0.5
        verdict = (
            "too close to tell apart"
            if abs(gain) <= 2 * error
            else "clearly " + ("more" if gain > 0 else "less")
        )
        lines.append(f"In the {len(before)} before, it was {fmean(before):.1f}, which is {verdict}.")
    return lines


def losses_over_time(notes: Notes) -> list[float]:
    """Return the mean points lost a hand in each run of ten hands, with the latest last."""
    lost = _lost(notes.own_hands)
    return [fmean(lost[at : at + _A_BAR]) for at in range(len(lost) % _A_BAR, len(lost), _A_BAR)]


def losses_by_area(notes: Notes) -> list[tuple[str, float]]:
    """Return the mean points lost in each area of the game over the recent hands, with the worst first."""
    hands = notes.own_hands[-_span(notes) :]
    lost = Counter[str]()
    for each in hands:
        lost.update(each.lost)
    return [(_RENAMED.get(area, area), points / len(hands)) for area, points in lost.most_common()]


def puzzles_in_words(notes: Notes) -> str:
    solved = sum(each.solved for each in notes.attempts)
    tried = {each.puzzle for each in notes.attempts}
    more = {
        "to come back": len(tried) - solved,
        "new from your own games": sum(p.id not in tried for p in notes.puzzles),
    }
    return f"Puzzles: {solved} solved{''.join(f', {n} {what}' for what, n in more.items() if n)}."


def suggested_level(notes: Notes) -> str:
    """Suggest harder or easier opponents, or return "" if the level last played suits the player."""
    if not notes.results or (level := notes.results[-1].level) not in LEVELS:
        return ""
    games = [each for each in notes.results if each.level == level][-_GAMES_JUDGED:]
    at = LEVELS.index(level)
    won, last = sum(each.won for each in games), sum(each.last for each in games)
    against = f"of your last {len(games)} against {level}"
    if won >= _TELLING and LEVELS[at + 1 :]:
        return f"You have won {won} {against}. Try {LEVELS[at + 1]}."
    return f"You were last in {last} {against}. Try {LEVELS[at - 1]}." if last >= _TELLING and at else ""
