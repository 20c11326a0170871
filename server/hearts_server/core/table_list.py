"""The lobby's list of tables, and the people who are following it.

They get one page each, at most twice a second and only if it has changed. So what the lobby sends grows with
the number of people looking, and not with the number of tables or moves.
"""

from collections.abc import Callable

from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Tables
from hearts_protocol.wire.tournaments import Bill
from hearts_server.core.directory import LISTED, Directory, OpenTable
from hearts_server.core.outbox import Outbox, Send
from hearts_server.core.players import Link
from hearts_server.core.timers import Timers

PAGE = 20
_REFRESH_SECONDS = 0.5


class TableList:
    def __init__(self, directory: Directory, outbox: Outbox, timers: Timers) -> None:
        self._directory, self._outbox, self._timers = directory, outbox, timers
        self.followers: dict[Link, Tables] = {}  # with the page that each has
        self.bills: Callable[[], tuple[Bill, ...]] = tuple  # of the tournaments

    def show(self, link: Link, number: int, follow: bool) -> None:
        page = self._page(number)
        self._outbox.send(link, page)
        self.forget(link)
        if follow and not (link.player and link.player.table_id is not None):
            self.followers[link] = page

    def forget(self, link: Link | None) -> None:
        if link:
            self.followers.pop(link, None)

    def may_have_changed(self) -> None:
        if self.followers and self not in self._timers:
            self._timers.set(self, _REFRESH_SECONDS, self._refresh)

    def _refresh(self) -> None:
        pages = {number: self._page(number) for number in {had.page for had in self.followers.values()}}
        lines = {number: encode(page) for number, page in pages.items()}
        for link, had in self.followers.items():
            if pages[had.page] != had:
                self.followers[link] = pages[had.page]
                self._outbox.waiting.append(Send(link, lines[had.page]))

    def _page(self, number: int) -> Tables:
        """A number past either end gives the page at that end."""
        directory = self._directory
        pages = max(1, -(-sum(map(directory.count, LISTED)) // PAGE))
        number = min(max(number, 0), pages - 1)
        shown: list[OpenTable] = []
        skip = number * PAGE
        for group in LISTED:
            shown += directory.members(group, skip, skip + PAGE - len(shown))
            skip = max(0, skip - directory.count(group))
        return Tables(
            tuple(table.state.listing() for table in shown), number, pages, () if number else self.bills()
        )
