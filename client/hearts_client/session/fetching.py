"""Fetching a game's whole record, a page at a time."""

from collections.abc import Callable

from hearts_protocol.wire.commands import Command, Replay
from hearts_protocol.wire.messages import Record


class Fetcher:
    """One record at a time: asking for another gives up the first."""

    def __init__(self, send: Callable[[Command], None]) -> None:
        self._send = send
        self._game = 0
        self._pages: list[bytes] = []
        self._done: Callable[[bytes], None] | None = None

    @property
    def busy(self) -> bool:
        return self._done is not None

    def fetch(self, game: int, done: Callable[[bytes], None]) -> None:
        self._game, self._pages, self._done = game, [], done
        self._send(Replay(game))

    def hear(self, page: Record) -> None:
        if self._done is None or (page.game, page.page) != (self._game, len(self._pages)):
            return
        self._pages.append(page.as_saved)
        if page.more:
            self._send(Replay(page.game, page.page + 1))
        else:
            done, self._done = self._done, None
            done(b"".join(self._pages))
