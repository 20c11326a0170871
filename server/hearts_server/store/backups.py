"""Copying a store, and putting a copy back. A copy is checked before it takes any file's place."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from hearts_io.files import copy_owner, replacing, writing
from hearts_server.store.database import (
    FILE_NAME,
    Damaged,
    StoreFailure,
    beside,
    check_pages,
    connect,
    explained,
    lock_folder,
    reading,
)
from hearts_server.store.schema import version_of


def copy_store(db: sqlite3.Connection, to: Path) -> None:
    """One whole file, dated now."""
    with replacing(to, private=True) as draft:
        _write_copy(db, draft, to, dated=True)


def back_up(folder: Path, to: Path) -> Path | None:
    """Safe beside a running server. If `to` held another server's backup, returns where that now is.

    Keeping it matters when a server has lost its store and begun a new one.
    """
    file, kept = folder / FILE_NAME, None
    with reading(file) as db:
        check_pages(db, file)  # SQLite copies damaged pages without complaint.
        with replacing(to, private=True) as draft:
            _write_copy(db, draft, to, dated=True)
            if (other := _server_of(to)) and other != db.execute("SELECT id FROM server").fetchone()[0]:
                kept = to.resolve().replace(to.resolve().with_stem(f"{to.stem}-{other}"))
    return kept


def restore(backup: Path, folder: Path) -> Path | None:
    """The server must be stopped. Returns the folder that now holds the files replaced, if there were any."""
    file = folder / FILE_NAME
    with explained(backup):
        if not backup.is_file():
            raise StoreFailure(f"There is no file {backup}.")
    lock = lock_folder(folder)
    try:
        with replacing(file, private=True) as draft:
            _copy_checked(backup, draft, file)
            for made in (draft, Path(lock.lock_file)):
                copy_owner(folder, made)
            return _set_aside(file)
    finally:
        lock.release()


def _copy_checked(backup: Path, draft: Path, file: Path) -> None:
    if backup.resolve() != file.resolve():
        with reading(backup) as db:
            check_pages(db, backup)
            _write_copy(db, draft, file, dated=False)
        return
    # It was put there by hand, so the log beside it is another file's and must not be read.
    with explained(backup), closing(connect(backup, "ro&immutable=1")) as db:
        check_pages(db, backup)
        _write_copy(db, draft, file, dated=False)
    with reading(draft):
        pass


def _write_copy(db: sqlite3.Connection, draft: Path, to: Path, dated: bool) -> None:
    with explained(to), closing(connect(draft, "rw")) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        if dated and version_of(copy) > 1:
            now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            copy.execute("UPDATE server SET backed_up = ?", (now,))
        try:
            check_pages(copy, to)
        except Damaged:
            raise StoreFailure(f"The copy for {to} came out damaged, so nothing has been replaced.") from None


def _server_of(backup: Path) -> str | None:
    with suppress(StoreFailure), reading(backup) as db:
        return str(db.execute("SELECT id FROM server").fetchone()[0])
    return None


def _set_aside(file: Path) -> Path | None:
    files = [each for suffix in ("", "-wal", "-shm") if (each := beside(file, suffix)).exists()]
    if not files:
        return None
    with writing(file.parent):
        prefix = datetime.now().strftime("replaced-%Y-%m-%d-")
        kept = Path(tempfile.mkdtemp(prefix=prefix, dir=files[0].parent))
        copy_owner(file.parent, kept)
        for each in files:
            each.replace(kept / each.name)
    return kept
