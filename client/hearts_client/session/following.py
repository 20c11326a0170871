"""The tournament that the player has entered, is running, or is looking at."""

import math
import re
from collections.abc import Callable

from hearts_client.history.replay import Replay
from hearts_client.session.fetching import Fetcher
from hearts_protocol.errors import Failure
from hearts_protocol.settings import Number
from hearts_protocol.text import quote
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command, OrganiserAction
from hearts_protocol.wire.tournaments import Board, Results, Stage, TableResult

ROWS = 100


class Following:
    def __init__(self, send: Callable[[Command], None], clock: Callable[[], float]) -> None:
        self._send, self._clock, self._fetcher = send, clock, Fetcher(send)
        self.hear_record = self._fetcher.hear
        self.board: Board | None = None
        self.round = 0  # whose results have been asked for
        self.results: list[TableResult] | None = None  # once they have all come
        self._pages: list[TableResult] = []
        self._heard_at = 0.0
        self._closed = 0  # The server goes on sending this one's board.

    @property
    def shown(self) -> Board:
        if self.board is None:
            raise Failure("You are not at a tournament.")
        return self.board

    @property
    def entered(self) -> bool:
        return self.board is not None and _is_in(self.board)

    @property
    def has_more_rounds(self) -> bool:
        return self.entered and self.shown.bill.round < self.shown.bill.rounds + self.shown.bill.final

    @property
    def is_awaited(self) -> bool:
        """Whether the player has yet to say that they are ready for a round that may have a seat for them."""
        board = self.shown if self.has_more_rounds else None
        return (
            board is not None and not board.ready and (board.bill.stage != Stage.BREAK or bool(board.placing))
        )

    @property
    def seconds_left(self) -> int | None:
        if self.board is None or self.board.time_left_ms is None:
            return None
        passed = 0 if self.board.bill.paused else self._clock() - self._heard_at
        return max(0, math.ceil(self.board.time_left_ms / 1000 - passed - 1e-6))

    def hear(self, board: Board) -> None:
        if board.bill.number == self._closed and not _is_in(board):
            return
        if self.board is None or self.board.bill.number != board.bill.number:
            self.round, self.results = 0, None
        fewer = len(board.standings) < min(ROWS, board.bill.entrants - board.skip)
        self.board, self._heard_at = board, self._clock()
        if fewer:
            self.scroll_to(board.skip)

    def hear_results(self, page: Results) -> None:
        if page.round == self.round:
            self._pages = [*self._pages, *page.tables] if page.page else list(page.tables)
            if page.more:
                self._send(commands.Results(self._key, page.round, page.page + 1))
            else:
                self.results = self._pages

    def look_at(self, name: str) -> None:
        if self.entered:
            raise Failure(
                f"You are playing in {self.shown.bill.tournament}, so that is the one that you follow."
            )
        self._closed, self.board = 0, None
        self._send(commands.Board(name, count=ROWS, follow=True))

    def scroll_to(self, skip: int) -> None:
        self._send(commands.Board(self._key, skip, ROWS, follow=True))

    def close(self) -> None:
        self._closed, self.board = self.board.bill.number if self.board else 0, None

    def enter(self) -> None:
        self._send(commands.Join(self.shown.bill.tournament))

    def ask_results(self, round: int | None = None) -> None:
        """Of the last round to have finished, unless another is given."""
        if not self.shown.bill.rounds_finished:
            raise Failure("The results come when a round has finished.")
        self.round, self.results = round or self.shown.bill.rounds_finished, None
        self._send(commands.Results(self._key, self.round))

    def ask_replay(self, table: TableResult, hand: int, show: Callable[[Replay], None]) -> None:
        if len(table.hands) < max(hand, 1):
            raise Failure(f"{table.table} did not finish that hand.")

        def fetched(lines: bytes) -> None:
            replay = Replay(lines)
            for _ in range(hand - 1):
                replay.go(1, "hand")
            show(replay)

        self._fetcher.fetch(table.game, fetched)

    def organise(self, deed: OrganiserAction, text: str = "") -> None:
        """`text` is names with commas between them; a name, a round and a score; or a number of rounds."""
        if deed == "correct":
            self._send(commands.Organise(self._key, deed, *read_correction(text)))
            return
        if deed == "rounds":
            number, no_final = re.subn(r"(?i)[\s,]*(and )?no[ _-]final\s*$", "", text)
            rounds = commands.FORMAT["rounds"].parse(number)
            self._send(commands.Organise(self._key, deed, round=rounds, final=False if no_final else None))
            return
        names = tuple(filter(None, map(str.strip, text.split(","))))
        whole = text.strip().casefold()
        if any(
            whole == name.casefold() for name in (*self.shown.asking, *(e.name for e in self.shown.standings))
        ):
            names = (text.strip(),)
        if deed in ("admit", "withdraw") and not names:
            raise Failure("Give a name.")
        self._send(commands.Organise(self._key, deed, names))

    def deeds(self) -> list[OrganiserAction]:
        """What the player can do just now, as its organiser."""
        bill = self.shown.bill
        by_stage: dict[str, list[OrganiserAction]] = {
            Stage.OPEN: ["start"],
            Stage.PLAYING: ["call_time"],
            Stage.BREAK: ["next"],
        }
        deeds = by_stage.get(bill.stage, [])
        if bill.stage in (Stage.PLAYING, Stage.BREAK):
            deeds.append("resume" if bill.paused else "pause")
        deeds += [] if bill.ended else ["admit", "withdraw"]
        deeds += ["correct"] if bill.rounds_finished else []
        deeds += [] if bill.ended or bill.round > bill.rounds else ["rounds"]
        deeds += [] if bill.ended else ["cancel"]
        if bill.rated and bill.stage == Stage.PLAYING:
            deeds = [each for each in deeds if each not in ("call_time", "pause", "cancel")]
        return deeds if self.shown.organising else []

    @property
    def _key(self) -> str:
        return f"#{self.shown.bill.number}"


def _is_in(board: Board) -> bool:
    return board.you is not None and not board.you.withdrawn and not board.bill.ended


def read_correction(text: str) -> tuple[tuple[str], int, float | None]:
    words = text.rsplit(maxsplit=2)
    try:
        name, round, score = words
        return (name,), Number(1, 1000).parse(round) or 0, read_score(score)
    except ValueError:
        raise Failure("Give a name, a round and a score, such as: Ada 2 +1.5") from None


def read_score(text: str) -> float | None:
    """`played` takes a correction back."""
    if text.strip().casefold() == "played":
        return None
    try:
        if math.isfinite(score := float(text.replace(",", ".").replace("−", "-"))):
            return score
    except ValueError:
        pass
    raise Failure(f"A score is a number such as -1.5, or the word played, not {quote(text)}.")
