"""Past games and their records. A hand still in play is never read here.

Each query goes straight to its rows by an index, so none is slower in a larger store. Those that name no
player also work on every older schema, which lets `hearts history` read a store without migrating it.
"""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.wire.converter import from_json
from hearts_protocol.wire.messages import PastGame
from hearts_server.store.database import FILE_NAME, Read, reader, reading

log = logging.getLogger(__name__)


class Archive:
    """The queries about past games. They raise `StoreFailure` if they come upon a damaged page."""

    def __init__(self, read: Read) -> None:
        self._read = read

    def latest_games(self, count: int) -> list[PastGame]:
        """Return everyone's latest games, newest first."""
        return _past_games(
            self._read("SELECT number, summary FROM games ORDER BY number DESC LIMIT ?", count)
        )

    def games_of(self, player: str, count: int, skip: int) -> tuple[list[PastGame], bool]:
        """Return a page of a player's games, newest first, and whether there are older ones."""
        ((played,),) = self._read("SELECT coalesce(max(nth), 0) FROM played WHERE player = ?", player)
        source = "played JOIN games ON number = game WHERE player = ? AND nth <= ?"
        query = f"SELECT number, summary FROM {source} ORDER BY nth DESC LIMIT ?"
        return _past_games(self._read(query, player, played - skip, count)), played > skip + count

    def record(self, game: int, player: str | None, hands: range = range(1, 1 << 30)) -> tuple[bytes, int]:
        """Return the record of those hands, and how many hands the game has scored.

        The header comes before the first hand. With a `player`, the game must be one of theirs.
        """
        header = 0 < game < 1 << 63 and self._read("SELECT header FROM games WHERE number = ?", game)
        mine = "SELECT 1 FROM played WHERE player = ? AND game = ?"
        if not header or (player is not None and not self._read(mine, player, game)):
            raise Refusal(Code.NO_SUCH_GAME, f"You have no game {game} here.")
        query = "SELECT lines FROM hands WHERE game = ? AND number >= ? AND number < ? ORDER BY number"
        try:
            lines = [zlib.decompress(blob) for (blob,) in self._read(query, game, hands.start, hands.stop)]
        except zlib.error:
            raise Refusal(Code.NO_SUCH_GAME, f"The record of game {game} is damaged.", "damaged") from None
        ((scored,),) = self._read("SELECT coalesce(max(number), 0) FROM hands WHERE game = ?", game)
        return b"".join(([header[0][0]] if hands.start == 1 else []) + lines), scored


@contextmanager
def open_archive(folder: Path) -> Iterator[Archive]:
    """Open a folder's past games for reading, whether or not its server is running."""
    with reading(folder / FILE_NAME) as db:
        yield Archive(reader(db, folder / FILE_NAME))


def _past_games(rows: list[Any]) -> list[PastGame]:
    found = []
    for number, summary in rows:
        try:
            found.append(from_json(summary, PastGame))
        except (Failure, ValueError):
            log.warning("game %d cannot be read", number)
    return found
