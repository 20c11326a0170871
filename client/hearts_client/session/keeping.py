"""Fetching each game's record as its hands are scored, to be looked at when the server has gone."""

from collections.abc import Callable

from hearts_protocol.game.events import HandScored
from hearts_protocol.wire.commands import Command, Replay
from hearts_protocol.wire.messages import Record, Update


class RecordKeeper:
    def __init__(self, send: Callable[[Command], None], keep: Callable[[bytes, int], None]) -> None:
        """`keep` is given the record and our seat."""
        self._send, self._keep = send, keep
        self._game = self._seat = 0
        self._whole_pages: list[bytes] = []

    def hear_update(self, update: Update) -> None:
        resumed = update.view.sheet and update.setup.game != self._game
        if update.view.seat is not None and (
            resumed or any(isinstance(e, HandScored) for e in update.events)
        ):
            if update.setup.game != self._game:
                self._game, self._seat, self._whole_pages = update.setup.game, update.view.seat, []
            self.ask()

    def ask(self) -> None:
        if self._game:
            self._send(Replay(self._game, len(self._whole_pages)))

    def hear_record(self, page: Record) -> None:
        if (page.game, page.page) != (self._game, len(self._whole_pages)):
            return
        if page.more:
            self._whole_pages.append(page.as_saved)
            self._send(Replay(page.game, page.page + 1))
        else:
            self._keep(b"".join([*self._whole_pages, page.as_saved]), self._seat)
