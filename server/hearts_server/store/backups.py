"""Copying a store, and putting a copy back. A copy is checked before it takes any file's place."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import orjson

from hearts_io.files import private_folder, replace_bytes, replacing, writing
from hearts_io.system import copy_owner
from hearts_server.store import backup_note, progress, protections
from hearts_server.store.database import (
    FILE_NAME,
    REPLACED,
    RESCUED,
    Damaged,
    Mixed,
    StoreFailure,
    check_pages,
    connect,
    explained,
    lock_folder,
    own_files,
    reading,
)
from hearts_server.store.schema import version_of

OWN_KEY = "own-key.pem"  # The server's TLS key and certificate.
# The files that players know a server by, under the names of the tables that hold them in a backup.
KEY_FILES = {"own_key": OWN_KEY, "host_key": "ssh/host_key"}


class Restored(NamedTuple):
    games: int
    latest: str  # when the last of them began
    stranger: bool  # it is the backup of a different store from the one that was here
    replaced: Path | None  # the folder that now holds that one's files
    protected: bool  # Whatever bans, mutes, revocations and erasures came after the backup still hold.


def now_in_a_name() -> str:
    return datetime.now().strftime("%Y-%m-%d-%H%M%S")


def copy_store(db: sqlite3.Connection, to: Path, date: str | None = None) -> None:
    with replacing(to, private=True) as draft:
        _write_copy(db, draft, to, date)


def back_up(folder: Path, to: Path) -> Path | None:
    """Safe beside a running server. If `to` held another store's backup, returns where that now is.

    Keeping it matters when a server has lost its store and begun a new one.
    """
    file, kept, reached = folder / FILE_NAME, None, progress.noted(folder)
    now = datetime.now(UTC)
    with reading(file) as db:
        check_pages(db, file)  # SQLite copies damaged pages without complaint.
        if to.exists() and progress.is_behind(db, reached):
            raise StoreFailure(f"{file} has lost its latest play, so {to} may be newer. Name a new file.")
        with replacing(to, private=True) as draft:
            _write_copy(db, draft, to, now.strftime("%Y-%m-%d %H:%M UTC"), partial(_pack, folder))
            if (other := _server_of(to)) and other != db.execute("SELECT id FROM server").fetchone()[0]:
                kept = to.resolve().replace(to.resolve().with_stem(f"{to.stem}-{other}"))
    backup_note.write(folder, backup_note.Note(now.isoformat(timespec="seconds"), str(to.absolute())))
    return kept


def _pack(folder: Path, copy: sqlite3.Connection) -> None:
    """Chat must not outlast its time in a backup, nor a code its one use. The server's keys go in."""
    copy.execute("PRAGMA secure_delete = ON")
    for table in ("chat", "codes") if version_of(copy) > 3 else ():
        copy.execute(f"DELETE FROM {table}")
    for table, name in KEY_FILES.items():
        copy.execute(f"DROP TABLE IF EXISTS {table}")
        if (key := folder / name).exists():
            copy.execute(f"CREATE TABLE {table} AS SELECT ? AS bytes", (key.read_bytes(),))


def _unpack(draft: Path, folder: Path) -> dict[Path, bytes]:
    """Take the keys out of a backup's copy, and return those that differ from the folder's."""
    keys: dict[Path, bytes] = {}
    with explained(draft), closing(connect(draft, "rw")) as db:
        for table, name in KEY_FILES.items():
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchall():
                ((keys[folder / name],),) = db.execute(f"SELECT bytes FROM {table}").fetchall()
                db.executescript(f"PRAGMA secure_delete = ON; DROP TABLE {table}")
        return {file: key for file, key in keys.items() if not (file.exists() and file.read_bytes() == key)}


def _put_back(folder: Path, file: Path, key: bytes) -> None:
    with writing(file):
        private_folder(file.parent)
        replace_bytes(file, key, private=True)
        for made in (file.parent, file):
            copy_owner(folder, made)


def restore(backup: Path, folder: Path) -> Restored:
    """The server must be stopped."""
    file = folder / FILE_NAME
    with explained(backup):
        if not backup.is_file():
            raise StoreFailure(f"{backup} is a folder." if backup.is_dir() else f"There is no file {backup}.")
    lock = lock_folder(folder)
    try:
        with replacing(file, private=True) as draft:
            _copy_checked(backup, draft, file)
            for made in (draft, Path(lock.lock_file)):
                copy_owner(folder, made)
            with reading(draft) as db:
                started = db.execute("SELECT summary FROM games ORDER BY number DESC LIMIT 1").fetchone()
                ((server, games),) = db.execute("SELECT id, (SELECT count(*) FROM games) FROM server")
            protected = protections.carry_over(file, draft) or backup.match(RESCUED)
            latest = str(orjson.loads(started[0])["started"]) if started else ""
            stranger = progress.noted(folder)[0] not in ("", server)
            keys = _unpack(draft, folder)
            replaced = _set_aside(folder, list(keys))
            for key_file, key in keys.items():
                _put_back(folder, key_file, key)
            return Restored(games, latest, stranger, replaced, protected)
    finally:
        lock.release()


def _copy_checked(backup: Path, draft: Path, file: Path) -> None:
    try:
        with reading(backup) as db:
            check_pages(db, backup)
            _write_copy(db, draft, file)
    except Mixed:  # The log beside it is another file's, and must not be read.
        with explained(backup), closing(connect(backup, "ro&immutable=1")) as db:
            check_pages(db, backup)
            _write_copy(db, draft, file)


def _write_copy(
    db: sqlite3.Connection,
    draft: Path,
    to: Path,
    date: str | None = None,
    finish: Callable[[sqlite3.Connection], None] = lambda copy: None,
) -> None:
    with explained(to), closing(connect(draft, "rw")) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        if date and version_of(copy) > 1:
            copy.execute("UPDATE server SET backed_up = ?", (date,))
        finish(copy)
        try:
            check_pages(copy, to)
        except Damaged:
            raise StoreFailure(f"The copy for {to} came out damaged, so nothing has been replaced.") from None


def _server_of(backup: Path) -> str | None:
    with suppress(StoreFailure), reading(backup) as db:
        return str(db.execute("SELECT id FROM server").fetchone()[0])
    return None


def _set_aside(folder: Path, more: list[Path]) -> Path | None:
    files = [each for each in (*own_files(folder), *folder.glob(RESCUED), *more) if each.exists()]
    if not files:
        return None
    with writing(folder):
        kept = Path(tempfile.mkdtemp(prefix=f"{REPLACED}{now_in_a_name()}-", dir=folder))
        copy_owner(folder, kept)
        for each in files:
            shutil.move(each, kept)
    return kept
