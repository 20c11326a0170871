"""The list of tables, and the people who are looking at it.

They get one page each, at most twice a second and only if it has changed. So what the lobby sends grows with
the number of people looking, and not with the number of tables or moves.
"""

from collections.abc import Collection

from hearts_protocol.wire.messages import Tables
from hearts_server.core.players import Link
from hearts_server.core.room import Room
from hearts_server.core.table import Table

PAGE = 20
_REFRESH_SECONDS = 0.5


class Board:
    def __init__(self, room: Room, tables: Collection[Table]) -> None:
        self._room = room
        self._tables = tables
        self.followers: dict[Link, Tables] = {}  # with the page that each has
        room.tables_changed = self._changed

    def show(self, link: Link, number: int, follow: bool) -> None:
        page = _page(self._listed(), number)
        self._room.send(link, page)
        self.forget(link)
        if follow and not (link.player and link.player.table):
            self.followers[link] = page

    def forget(self, link: Link | None) -> None:
        if link:
            self.followers.pop(link, None)

    def _changed(self) -> None:
        if self.followers and (self, "refresh") not in self._room.timers:
            self._room.timers.set((self, "refresh"), _REFRESH_SECONDS, self._refresh)

    def _refresh(self) -> None:
        listed = self._listed()
        pages = {number: _page(listed, number) for number in {had.page for had in self.followers.values()}}
        for link, had in self.followers.items():
            if pages[had.page] != had:
                self.followers[link] = pages[had.page]
                self._room.send(link, pages[had.page])

    def _listed(self) -> list[Table]:
        public = (table for table in self._tables if not table.customs.code)
        return sorted(public, key=lambda table: (not table.empty_seats, not table.attended))


def _page(tables: list[Table], number: int) -> Tables:
    """A number past either end gives the page at that end."""
    pages = max(1, -(-len(tables) // PAGE))
    number = min(max(number, 0), pages - 1)
    return Tables(tuple(t.listing() for t in tables[number * PAGE : (number + 1) * PAGE]), number, pages)
