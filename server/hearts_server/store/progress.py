"""A note beside the store of how far it has got, by which we can tell that it has gone back.

SQLite cannot: it reads a damaged log only as far as the damage, and an older copy of the file is a good one.
The note is written after the disk has the store, so not even a power cut puts it ahead.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from hearts_server.store.schema import version_of

NOTE_NAME = "progress"


def noted(folder: Path) -> tuple[str, int]:
    """The server's id, and the count of its syncs. Read it before the store, which may be moving on."""
    with suppress(OSError, ValueError), (folder / NOTE_NAME).open("rb") as file:
        server, syncs = file.read(100).decode().split()
        return server, int(syncs)
    return "", 0


def note(folder: Path, server: str, syncs: int) -> None:
    (folder / NOTE_NAME).write_text(f"{server} {syncs}\n")


def is_behind(db: sqlite3.Connection, reached: tuple[str, int]) -> bool:
    server, syncs = db.execute(f"SELECT id, {'syncs' if version_of(db) > 1 else 0} FROM server").fetchone()
    return bool(server == reached[0] and syncs < reached[1])


def earlier_point(backup_date: str) -> str:
    """What a store has gone back to, in words."""
    return f"its backup of {backup_date}" if backup_date else "an earlier state"
