"""Opening the file, and bringing an older one up to date. Nothing here ever replaces or repairs it."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hearts_protocol.errors import Failure

FILE_NAME = "hearts.sqlite3"
_APPLICATION_ID = int.from_bytes(b"Hrts")
# A commit that finds SQLite's log this long finishes what `checkpoint` has left, and the log starts again.
_LOG_PAGES = 16_000

# Script n takes version n to n + 1. A released script is never edited: add another.
MIGRATIONS = [
    """
    CREATE TABLE server (id TEXT NOT NULL, last_game INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE players (
        id TEXT PRIMARY KEY,  -- the hash of the token, or house:NAME
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        seen REAL NOT NULL,
        games INTEGER NOT NULL DEFAULT 0,
        wins INTEGER NOT NULL DEFAULT 0,
        hands INTEGER NOT NULL DEFAULT 0,
        points INTEGER NOT NULL DEFAULT 0,
        queens INTEGER NOT NULL DEFAULT 0,
        moons INTEGER NOT NULL DEFAULT 0,
        mu REAL,
        sigma REAL
    ) WITHOUT ROWID;
    CREATE INDEX players_by_rating ON players (mu - 3 * sigma) WHERE mu IS NOT NULL;
    CREATE TABLE bans (target TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE tables (id INTEGER PRIMARY KEY, seating BLOB NOT NULL);
    CREATE TABLE games (number INTEGER PRIMARY KEY, header BLOB NOT NULL, summary BLOB NOT NULL);
    CREATE TABLE played (player TEXT, game INTEGER, PRIMARY KEY (player, game)) WITHOUT ROWID;
    -- Lines of the record. A hand's move from open_hands to hands, deflated, when it is scored.
    CREATE TABLE open_hands (
        game INTEGER, step INTEGER, line BLOB NOT NULL, PRIMARY KEY (game, step)
    ) WITHOUT ROWID;
    CREATE TABLE hands (game INTEGER, number INTEGER, score BLOB NOT NULL, lines BLOB NOT NULL);
    CREATE UNIQUE INDEX hands_by_game ON hands (game, number);
    """
]


class StoreFailure(Failure):
    pass


@contextmanager
def explained(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreFailure(f"Cannot use {error.filename or file}: {error.strerror}.") from None
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            advice = "It is damaged, and has been left as it is. Move it away, or put a backup in its place."
        else:
            advice = "Check that its disk has space and can be written to. What was saved before is safe."
        raise StoreFailure(f"Cannot use {file}: {error}. {advice}") from None


def open_to_write(file: Path, durable: bool) -> sqlite3.Connection:
    db = sqlite3.connect(file, isolation_level=None)
    try:
        version = version_of(db, file)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        if 0 < version < len(MIGRATIONS):
            back_up(db, file.with_suffix(f".v{version}.sqlite3"))
        for reached, script in enumerate(MIGRATIONS[version:], version + 1):
            db.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}")
            if reached == 1:
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute("INSERT INTO server (id) VALUES (?)", (secrets.token_hex(8),))
            db.commit()
        db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
    except BaseException:
        db.close()
        raise
    return db


def checkpoint(file: Path) -> None:
    """Copy SQLite's log into the file."""
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True)) as db:
        db.execute("PRAGMA wal_checkpoint(PASSIVE)")


def sync_log(file: Path) -> None:
    """SQLite locks its other two files, which closing a handle would unlock, but not this one."""
    with file.with_name(f"{file.name}-wal").open("r+b") as log:
        os.fsync(log)


def open_to_read(file: Path) -> sqlite3.Connection:
    if file.parent.is_file():
        raise StoreFailure(
            f"{file.parent} is a file. Put it in a folder as {FILE_NAME}, and name the folder."
        )
    if not file.is_file():
        raise StoreFailure(f"There are no saved games in {file.parent}.")
    return sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)


def version_of(db: sqlite3.Connection, file: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
    if not ours and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreFailure(f"{file} is some other program's database. It has been left as it is.")
    if version > len(MIGRATIONS):
        known = f"this Hearts knows up to {len(MIGRATIONS)}"
        raise StoreFailure(
            f"{file} has schema {version}, and {known}. Upgrade Hearts; the file is unchanged."
        )
    return version


def back_up(db: sqlite3.Connection, to: Path) -> None:
    """A whole copy in one file, even while a server is writing. It appears only once it is complete."""
    draft = to.with_name(f"{to.name}.partial")
    to.parent.stat()  # So that a missing folder is named, rather than the draft.
    try:
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        draft.replace(to)
    finally:
        draft.unlink(missing_ok=True)
