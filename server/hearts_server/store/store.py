"""What a running server saves and reads back. Every write waits for the next `commit`."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hearts_server.ratings import GameOutcome
from hearts_server.store import identity, standings
from hearts_server.store.archive import Archive
from hearts_server.store.database import Rows, reader
from hearts_server.store.players import ModerationRows, PlayerRows
from hearts_server.store.standings import Statistics
from hearts_server.store.writer import Writer

R = TypeVar("R", bound=Rows)


class Store(Writer):
    def __init__(self, folder: Path, durable: bool = False) -> None:
        super().__init__(folder, durable)
        self._read = reader(self.queries, self.file)
        self.archive = Archive(self._read)
        self.statistics = Statistics(self._read)
        self.players = PlayerRows(self._read, self._write)
        self.moderation = ModerationRows(self._read, self._write)
        columns = "age, last_game, last_series, went_back_at_age, went_back_to"
        (row,) = self._read(f"SELECT {columns} FROM server")
        self.age_at_opening: float = row[0]
        self.last_game: int = row[1]
        self.last_series: int = row[2]
        self.went_back_at_age: float | None = row[3]
        self.went_back_to: str = row[4]  # the date of the backup, if it was one

    def rows(self, kind: type[R]) -> R:
        """Return a group of tables that is looked after outside this package."""
        return kind(self._read, self._write)

    def _write(self, statement: str | Callable[..., object], *values: object) -> None:
        self.queue.append((statement, values))

    def erase_from_earlier_stores(self, players: Iterable[str]) -> list[Path]:
        """Erase a player's ids from the folder's other stores, and return those that could not be changed."""
        folder = self.file.parent
        return sorted({file for each in players for file in identity.erase_from_earlier_stores(folder, each)})

    def save_age(self, age: float) -> None:
        self._write("UPDATE server SET age = ?", age)

    def tables(self) -> list[tuple[int, bytes]]:
        return self._read("SELECT id, seating FROM tables ORDER BY id")

    def save_table(self, table: int, seating: bytes) -> None:
        self._write("INSERT OR REPLACE INTO tables VALUES (?, ?)", table, seating)

    def drop_table(self, table: int) -> None:
        self._write("DELETE FROM tables WHERE id = ?", table)

    def next_game(self) -> int:
        self.last_game += 1
        self._write("UPDATE server SET last_game = ?", self.last_game)
        return self.last_game

    def next_series(self) -> int:
        """Return the number of a block of prompt ids that has never been used."""
        self.last_series += 1
        self._write("UPDATE server SET last_series = ?", self.last_series)
        return self.last_series

    def begin_game(self, game: int, header: bytes, summary: bytes) -> None:
        self._write("INSERT INTO games VALUES (?, ?, ?)", game, header, summary)

    def drop_game(self, game: int, players: Iterable[str]) -> None:
        """Forget a game that was given up before anything in it counted."""
        self._drop_open_hand(game)
        self._write("DELETE FROM games WHERE number = ?", game)
        for player in players:
            self._write(_unlist_game, player, game)

    def cut_short(self, game: int, hands_scored: int, lines: Sequence[bytes], summary: bytes) -> None:
        """End the record of a game that was given up with these lines, in place of the hand in play."""
        self._drop_open_hand(game)
        self._write(_end_record, game, hands_scored, b"".join(lines))
        self._save_summary(game, summary)

    def note_player(self, game: int, player: str, name: str) -> None:
        self._write(_list_game, player, game, name)

    def add_line(self, game: int, step: int, line: bytes) -> None:
        self.queue.append(("INSERT INTO open_hands VALUES (?, ?, ?)", (game, step, line)))

    def rewind(self, game: int, steps: int, header: bytes, summary: bytes) -> None:
        self._write("DELETE FROM open_hands WHERE game = ? AND step > ?", game, steps)
        self._write("UPDATE games SET header = ?, summary = ? WHERE number = ?", header, summary, game)

    def _drop_open_hand(self, game: int) -> None:
        self._write("DELETE FROM open_hands WHERE game = ?", game)

    def _save_summary(self, game: int, summary: bytes) -> None:
        self._write("UPDATE games SET summary = ? WHERE number = ?", summary, game)

    def close_hand(self, game: int, number: int, lines: Sequence[bytes], summary: bytes) -> None:
        """Move a scored hand from the open hands to the record. The last of its lines is its score."""
        self._drop_open_hand(game)
        self._write(
            "INSERT INTO hands VALUES (?, ?, ?, ?)", game, number, lines[-1], _deflated(b"".join(lines))
        )
        self._save_summary(game, summary)

    def game_so_far(self, game: int) -> tuple[bytes, list[bytes], list[bytes]]:
        """Return a game's header, the scores of the hands before the latest, and the lines of the latest."""
        ((header,),) = self._read("SELECT header FROM games WHERE number = ?", game)
        scores = [
            row[0] for row in self._read("SELECT score FROM hands WHERE game = ? ORDER BY number", game)
        ]
        rows = self._read("SELECT step, line FROM open_hands WHERE game = ? ORDER BY step", game)
        if rows:
            if rows[-1][0] != len(rows):
                raise ValueError("a move is missing")
            return header, scores, [line for _, line in rows]
        ((deflated,),) = self._read(
            "SELECT lines FROM hands WHERE game = ? AND number = ?", game, len(scores)
        )
        return header, scores[:-1], zlib.decompress(deflated).splitlines(keepends=True)

    def credit_hands(self, date: str, before: GameOutcome, after: GameOutcome) -> None:
        self._write(standings.credit_hands, date, before, after)

    def credit_game(self, date: str, outcome: GameOutcome) -> None:
        self._write(standings.credit_game, date, outcome)


def _deflated(hand: bytes) -> bytes:
    """Compress a hand. It is about 3 kB, so zlib's usual tables would take longer to set up than to use."""
    packer = zlib.compressobj(wbits=12, memLevel=4)
    return packer.compress(hand) + packer.flush()


def _end_record(db: sqlite3.Connection, game: int, hands_scored: int, lines: bytes) -> None:
    """Add lines after the last scored hand, or after the header if there is none."""
    if not hands_scored:
        db.execute("UPDATE games SET header = CAST(header || ? AS BLOB) WHERE number = ?", (lines, game))
        return
    last = "SELECT rowid, lines FROM hands WHERE game = ? AND number = ?"
    for row, deflated in db.execute(last, (game, hands_scored)).fetchall():
        with suppress(zlib.error):  # A damaged record must not stop the commit, which has others' moves.
            whole = zlib.compress(zlib.decompress(deflated) + lines)
            db.execute("UPDATE hands SET lines = ? WHERE rowid = ?", (whole, row))


def _list_game(db: sqlite3.Connection, player: str, game: int, name: str) -> None:
    """Add a game to a player's history. A latecomer's may be older than others of theirs, which move up."""
    before = "SELECT nth FROM played WHERE player = ?1 AND game < ?2 ORDER BY game DESC LIMIT 1"
    insert = f"INSERT OR IGNORE INTO played VALUES (?1, ?2, coalesce(({before}), 0) + 1, ?3)"
    if db.execute(insert, (player, game, name)).rowcount:
        db.execute("UPDATE played SET nth = nth + 1 WHERE player = ? AND game > ?", (player, game))


def _unlist_game(db: sqlite3.Connection, player: str, game: int) -> None:
    player = identity.current_id(db, player) or player
    if db.execute("DELETE FROM played WHERE player = ? AND game = ?", (player, game)).rowcount:
        db.execute("UPDATE played SET nth = nth - 1 WHERE player = ? AND game > ?", (player, game))
