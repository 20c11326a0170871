"""Fetching each game's record as its hands are scored, to be looked at when the server has gone."""

from collections.abc import Callable

from hearts_client.history.deals import Practice, from_a_game
from hearts_client.history.replay import Replay
from hearts_protocol.errors import Failure
from hearts_protocol.game.events import HandScored
from hearts_protocol.record import Seated, write_line
from hearts_protocol.results import HOUSE_NAMES
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Record, Update


class RecordKeeper:
    def __init__(self, send: Callable[[Command], None], keep: Callable[[bytes, int], None]) -> None:
        """`keep` is given the record and our seat."""
        self._send, self._keep = send, keep
        self._game = self._seat = 0
        self._whole_pages: list[bytes] = []
        self.lines, self._kept_seat = b"", 0  # of the latest game that we have had a hand of

    def hear_update(self, update: Update) -> None:
        view, game = update.view, update.setup.game
        if view.seat is None:
            return
        if view.sheet and game != self._game:  # Its first hand is scored, or we have come back to it.
            self._game, self._seat, self._whole_pages = game, view.seat, []
            self.ask()
        elif any(isinstance(event, HandScored) for event in update.events):
            self.ask()

    def ask(self) -> None:
        if self._game:
            self._send(commands.Replay(self._game, len(self._whole_pages)))

    def hear_record(self, page: Record) -> None:
        if (page.game, page.page) != (self._game, len(self._whole_pages)):
            return
        if page.more:
            self._whole_pages.append(page.as_saved)
            self._send(commands.Replay(page.game, page.page + 1))
        else:
            self.lines, self._kept_seat = b"".join([*self._whole_pages, page.as_saved]), self._seat
            self._keep(self.lines, self._seat)

    def after_leaving(self, update: Update, reason: str) -> bytes:
        """Return our copy of this game, if we have one, with the line that the server writes as we go."""
        if not (
            self.lines
            and update.setup.game == self._game
            and update.view.turn
            and update.view.seat is not None
        ):
            return b""
        return self.lines + write_line(Seated(self._seat, HOUSE_NAMES[self._seat], "house", reason=reason))

    def past_hand(self, number: int | None = None, seat: int | None = None) -> Practice:
        """Unless they are given, the last to be scored, from our seat."""
        if not self.lines:
            raise Failure("No hand of this game is finished. For an earlier game, see hearts deal --help.")
        replay = Replay(self.lines)
        return from_a_game(replay, number or replay.hands_scored, self._kept_seat if seat is None else seat)
