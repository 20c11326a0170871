"""The tournament that the player has entered, is running, or is looking at."""

import math
from collections.abc import Callable

from hearts_client.history.replay import Replay
from hearts_client.net.requests import Requests
from hearts_client.session.records import fetch_record
from hearts_protocol.errors import Failure
from hearts_protocol.wire import commands
from hearts_protocol.wire.tournaments import Board, Results, Stage, TableResult

ROWS = 100  # This many lines of the standings are fetched at a time.


class FollowedTournament:
    """The `board` is None while no tournament is followed. Otherwise the server keeps it up to date."""

    def __init__(self, requests: Requests, clock: Callable[[], float]) -> None:
        self.board: Board | None = None
        self._requests = requests
        self._clock = clock
        self._heard_at = 0.0
        self._closed = 0  # The player has closed the tournament of this number, whose board may still come.

    @property
    def shown(self) -> Board:
        if self.board is None:
            raise Failure("You are not at a tournament.")
        return self.board

    @property
    def key(self) -> str:
        """What commands call it. Its number is safer than its name, which may be used again."""
        return f"#{self.shown.bill.number}"

    @property
    def entered(self) -> bool:
        return self.board is not None and _is_entered(self.board)

    @property
    def has_more_rounds(self) -> bool:
        """Whether the player has entered, and there is a round that has not begun."""
        return self.entered and self.shown.bill.round < self.shown.bill.rounds + self.shown.bill.final

    @property
    def is_awaited(self) -> bool:
        """Whether the player has yet to say that they are ready for a round that may have a seat for them."""
        if not self.has_more_rounds:
            return False
        board = self.shown
        return not board.ready and (board.bill.stage != Stage.BREAK or board.placing is not None)

    @property
    def seconds_left(self) -> int | None:
        """The time that is left of the round, or of the break."""
        if self.board is None or self.board.time_left_ms is None:
            return None
        passed = 0 if self.board.bill.paused else self._clock() - self._heard_at
        return max(0, math.ceil(self.board.time_left_ms / 1000 - passed - 1e-6))

    def hear(self, board: Board) -> None:
        if board.bill.number == self._closed and not _is_entered(board):
            return
        self.board = board
        self._heard_at = self._clock()
        if len(board.standings) < min(ROWS, board.bill.entrants - board.skip):
            self.scroll_to(board.skip)

    def look_at(self, name: str) -> None:
        if self.entered:
            own = self.shown.bill.tournament
            raise Failure(f"You are playing in {own}, so that is the one that you follow.")
        self._closed = 0
        self.board = None
        self._requests.send(commands.Board(name, count=ROWS, follow=True))

    def scroll_to(self, skip: int) -> None:
        self._requests.send(commands.Board(self.key, skip, ROWS, follow=True))

    def close(self) -> None:
        self._closed = self.board.bill.number if self.board else 0
        self.board = None

    def ask_results(self, round: int, show: Callable[[list[TableResult]], None]) -> None:
        key = self.key
        self._requests.ask_pages(
            lambda pages: commands.Results(key, round, len(pages)),
            Results,
            lambda pages: show([table for page in pages for table in page.tables]),
        )

    def ask_replay(self, table: TableResult, hand: int, show: Callable[[Replay], None]) -> None:
        """Fetch a table's game, and show it from the start of that hand."""
        if len(table.hands) < max(hand, 1):
            raise Failure(f"{table.table} did not finish that hand.")

        def fetched(lines: bytes) -> None:
            replay = Replay(lines)
            for _ in range(hand - 1):
                replay.go(1, "hand")
            show(replay)

        fetch_record(self._requests, table.game, fetched)


def _is_entered(board: Board) -> bool:
    return board.you is not None and not board.you.withdrawn and not board.bill.ended
