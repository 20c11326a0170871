"""What a running server saves.

Writes only queue up, and `commit` makes all of them or none. So the core never meets a disk error halfway
through a move, and the file always holds a state that the core was really in.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import filelock

from hearts_server.store import database, ratings
from hearts_server.store.archive import Archive
from hearts_server.store.database import FILE_NAME, StoreFailure, explained

_WRITES_A_CHECKPOINT = 500


class FolderInUse(StoreFailure):
    pass


class Store:
    """It has the folder to itself until it is closed. Opening and `commit` raise `StoreFailure`."""

    def __init__(self, folder: Path, durable: bool = False) -> None:
        self.file = folder / FILE_NAME
        self._queue: list[Callable[[], object]] = []
        self._in_log = 0  # writes since the last checkpoint
        self.committed: Callable[[], None] = lambda: None
        self._lock = filelock.FileLock(folder / "lock", blocking=False)
        with explained(self.file):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except filelock.Timeout:
                raise FolderInUse(
                    f"Another server is using {folder}. Stop it, or use another --data."
                ) from None
            try:
                if not self.file.exists():
                    self.file.touch(0o600)
                self._db = database.open_to_write(self.file, durable)
                self.server_id: str = self._db.execute("SELECT id FROM server").fetchone()[0]
            except BaseException:
                self._lock.release()
                raise

    def close(self) -> None:
        """Whatever has not been committed is dropped."""
        self._db.close()
        self._lock.release()

    def commit(self) -> None:
        if self._queue:
            with explained(self.file), self._db:
                self._db.execute("BEGIN")
                for write in self._queue:
                    write()
            self._in_log += len(self._queue)
            self._queue.clear()
            self.committed()

    def settle(self) -> None:
        """Wait until the disk has what has been committed. It is for a thread of its own."""
        with suppress(OSError, sqlite3.Error):  # Any trouble will also stop a commit, which explains it.
            database.sync_log(self.file)
            if (
                self._in_log >= _WRITES_A_CHECKPOINT
            ):  # Not every time: the next commit has to wait for the disk.
                self._in_log = 0
                database.checkpoint(self.file)

    def _write(self, statement: str, *values: object) -> None:
        self._queue.append(partial(self._db.execute, statement, values))

    def _read(self, query: str, *values: object) -> list[Any]:
        with explained(self.file):
            return self._db.execute(query, values).fetchall()

    @property
    def archive(self) -> Archive:
        return Archive(self._db)

    def save_player(self, player: str, name: str, kind: str, seen: float) -> None:
        update = "UPDATE SET name = excluded.name, kind = excluded.kind, seen = excluded.seen"
        insert = "INSERT INTO players (id, name, kind, seen) VALUES (?, ?, ?, ?)"
        self._write(f"{insert} ON CONFLICT (id) DO {update}", player, name, kind, seen)

    def player(self, player: str) -> tuple[str, str] | None:
        """The name and kind."""
        return next(iter(self._read("SELECT name, kind FROM players WHERE id = ?", player)), None)

    def player_called(self, name: str) -> str | None:
        """The one who was here last."""
        named = "name = ? COLLATE NOCASE AND kind != 'house'"
        query = f"SELECT id FROM players WHERE {named} ORDER BY seen DESC LIMIT 1"
        return next((str(row[0]) for row in self._read(query, name)), None)

    def forget_players(self, idle_since: float, strangers_idle_since: float) -> None:
        """Strangers are those who never sat down to a game."""
        stranger = "NOT EXISTS (SELECT 1 FROM played WHERE player = players.id)"
        old = f"kind != 'house' AND (seen < ? OR seen < ? AND {stranger})"
        self._write(f"DELETE FROM players WHERE {old}", idle_since, strangers_idle_since)

    def bans(self) -> dict[str, str]:
        return dict(self._read("SELECT target, name FROM bans"))

    def save_bans(self, bans: dict[str, str]) -> None:
        self._write("DELETE FROM bans")
        for ban in bans.items():
            self._write("INSERT INTO bans VALUES (?, ?)", *ban)

    def tables(self) -> list[tuple[int, bytes]]:
        return self._read("SELECT id, seating FROM tables ORDER BY id")

    def save_table(self, table: int, seating: bytes) -> None:
        self._write("INSERT OR REPLACE INTO tables VALUES (?, ?)", table, seating)

    def drop_table(self, table: int) -> None:
        self._write("DELETE FROM tables WHERE id = ?", table)

    def last_game(self) -> int:
        return int(self._read("SELECT last_game FROM server")[0][0])

    def begin_game(self, game: int, header: bytes, summary: bytes) -> None:
        self._write("INSERT INTO games VALUES (?, ?, ?)", game, header, summary)
        self._write("UPDATE server SET last_game = ?", game)

    def drop_game(self, game: int, players: Iterable[str]) -> None:
        """One in which no hand was scored."""
        self._write("DELETE FROM games WHERE number = ?", game)
        for player in players:
            self._write("DELETE FROM played WHERE player = ? AND game = ?", player, game)

    def note_player(self, game: int, player: str) -> None:
        self._write("INSERT OR IGNORE INTO played VALUES (?, ?)", player, game)

    def add_line(self, game: int, step: int, line: bytes) -> None:
        self._write("INSERT INTO open_hands VALUES (?, ?, ?)", game, step, line)

    def drop_open_hand(self, game: int) -> None:
        self._write("DELETE FROM open_hands WHERE game = ?", game)

    def close_hand(self, game: int, number: int, lines: Sequence[bytes], summary: bytes) -> None:
        """The last of the lines is the score."""
        self.drop_open_hand(game)
        self._write(
            "INSERT INTO hands VALUES (?, ?, ?, ?)", game, number, lines[-1], zlib.compress(b"".join(lines))
        )
        self._write("UPDATE games SET summary = ? WHERE number = ?", summary, game)

    def latest_hand(self, game: int) -> tuple[list[bytes], list[bytes]]:
        """The scores of the hands before it, and its lines."""
        scores = [
            row[0] for row in self._read("SELECT score FROM hands WHERE game = ? ORDER BY number", game)
        ]
        lines = [
            row[0] for row in self._read("SELECT line FROM open_hands WHERE game = ? ORDER BY step", game)
        ]
        if lines:
            if self._read("SELECT max(step) FROM open_hands WHERE game = ?", game) != [(len(lines),)]:
                raise ValueError("a move is missing")
            return scores, lines
        ((deflated,),) = self._read(
            "SELECT lines FROM hands WHERE game = ? AND number = ?", game, len(scores)
        )
        return scores[:-1], zlib.decompress(deflated).splitlines(keepends=True)

    def credit_hand(self, player: str, points: int, queen: bool, moon: bool) -> None:
        counts = "hands = hands + 1, points = points + ?, queens = queens + ?, moons = moons + ?"
        self._write(f"UPDATE players SET {counts} WHERE id = ?", points, queen, moon, player)

    def credit_game(
        self,
        players: Sequence[str],
        sides: Sequence[Sequence[int]],
        totals: Sequence[int],
        winners: Sequence[int],
    ) -> None:
        for seat, player in enumerate(players):
            self._write(
                "UPDATE players SET games = games + 1, wins = wins + ? WHERE id = ?", seat in winners, player
            )
        self._queue.append(lambda: ratings.rate(self._db, players, sides, totals))


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """A look at a folder's database, whether or not its server is running."""
    file = folder / FILE_NAME
    with explained(file), closing(database.open_to_read(file)) as db:
        if database.version_of(db, file) < len(database.MIGRATIONS):
            Store(folder).close()
        yield db
