"""The lobby's list of tables, and the people who are following it.

They get one page each, at most twice a second and only if it has changed. So what the lobby sends grows with
the number of people looking, and not with the number of tables or moves.
"""

from collections.abc import Callable

from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Tables
from hearts_server.core.context import Context, Send
from hearts_server.core.directory import LISTED, Directory, OpenTable
from hearts_server.core.players import Connection

PAGE = 20
_REFRESH_SECONDS = 0.5


class TableList:
    def __init__(self, context: Context, directory: Directory) -> None:
        self._directory = directory
        self._outbox = context.outbox
        self._timers = context.timers
        self.followers: dict[Connection, Tables] = {}  # Each has the page that it was last sent.
        # Whoever is built on the core may replace this, to add to the first page.
        self.amend_first_page: Callable[[Tables], Tables] = lambda page: page
        context.announce.connection_closed.listen(self.forget)

    def show(self, connection: Connection, number: int, follow: bool) -> None:
        page = self._page(number)
        self._outbox.send(connection, page)
        self.forget(connection)
        if follow and not (connection.player and connection.player.table_id is not None):
            self.followers[connection] = page

    def forget(self, connection: Connection | None) -> None:
        if connection:
            self.followers.pop(connection, None)

    def may_have_changed(self) -> None:
        if self.followers and self not in self._timers:
            self._timers.set(self, _REFRESH_SECONDS, self._refresh)

    def _refresh(self) -> None:
        pages = {number: self._page(number) for number in {had.page for had in self.followers.values()}}
        lines = {number: encode(page) for number, page in pages.items()}
        for connection, had in self.followers.items():
            if pages[had.page] != had:
                self.followers[connection] = pages[had.page]
                self._outbox.waiting.append(Send(connection, lines[had.page]))

    def _page(self, number: int) -> Tables:
        """Return one page of the list. A number past either end gives the page at that end."""
        directory = self._directory
        pages = max(1, -(-sum(map(directory.count, LISTED)) // PAGE))
        number = min(max(number, 0), pages - 1)
        shown: list[OpenTable] = []
        skip = number * PAGE
        for group in LISTED:
            shown += directory.members(group, skip, skip + PAGE - len(shown))
            skip = max(0, skip - directory.count(group))
        page = Tables(tuple(table.state.listing() for table in shown), number, pages)
        return page if number else self.amend_first_page(page)
