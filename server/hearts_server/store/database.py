"""Opening the store's file, and telling whether it can be trusted. Nothing here changes that file.

A note beside the store says how far it has got, so that we can tell when it has gone back. SQLite cannot
tell: it reads a damaged log only as far as the damage, and an older copy of the file is a good one. The note
is written after the disk has the store, so not even a power cut puts it ahead.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from hearts_io.files import private_folder
from hearts_io.system import shell_line
from hearts_protocol.errors import Failure
from hearts_server.store import schema
from hearts_server.store.schema import APPLICATION_ID, version_of

FILE_NAME, LOCK_NAME = "hearts.sqlite3", "lock"
# A server saves a copy under such a name if its store's files are taken from under it.
RESCUED = "rescued-*.sqlite3"
REPLACED = "replaced-"  # A restore keeps what it replaced in a folder whose name begins with this.
_LEAST_BYTES = 512  # SQLite's smallest page
_HEAD_BYTES = 2 * 65536  # This many bytes hold the header and the `server` row, at any page size.

# It takes a query and its values, and returns the rows or raises `StoreFailure`.
Read = Callable[..., list[Any]]

PROGRESS_NAME = "progress"


class StoreFailure(Failure):
    pass


class FolderInUse(StoreFailure):
    pass


class MismatchedLog(StoreFailure):
    def __init__(self, file: Path) -> None:
        super().__init__(
            f"{file} and {file.name}-wal beside it do not belong together: one has been replaced. Both have "
            f"been left as they are. To go on without the -wal, run: {restore_command(file.parent, file)}"
        )


class DamagedStore(StoreFailure):
    def __init__(self, file: Path, how: object) -> None:
        if file.name == FILE_NAME:
            advice = f"To put a backup in its place, run: {restore_command(file.parent)}"
            super().__init__(f"{file} is damaged ({how}), and has been left as it is. {advice}")
        else:
            super().__init__(
                f"{file} is damaged, or is not a Hearts backup ({how}). It has been left as it is."
            )


def restore_command(folder: Path, backup: Path | str = "FILE") -> str:
    return shell_line(["hearts", "admin", "restore", "--data", str(folder), str(backup)])


@contextmanager
def as_store_failure(file: Path) -> Iterator[None]:
    """Turn SQLite's errors, and the system's, into a `StoreFailure` that names the file."""
    try:
        yield
    except OSError as error:
        raise StoreFailure(f"Cannot use {error.filename or file}: {error.strerror}.") from None
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedStore(file, error) from None
        advice = "Check that its disk has space and can be written to. What was saved before is safe."
        raise StoreFailure(f"Cannot use {file}: {error}. {advice}") from None


def reader(db: sqlite3.Connection, file: Path) -> Read:
    def read(query: str, *values: object) -> list[Any]:
        with as_store_failure(file):
            return db.execute(query, values).fetchall()

    return read


def beside(file: Path, suffix: str) -> Path:
    """Return the path of a file such as `-wal`, which SQLite keeps beside the target of any symbolic link."""
    real = file.resolve()
    return real.with_name(real.name + suffix)


def own_files(folder: Path) -> list[Path]:
    """Return the store's file, and those that SQLite keeps beside it."""
    return [beside(folder / FILE_NAME, end) for end in ("", "-wal", "-shm", "-journal")]


def has_log(file: Path) -> bool:
    """Return whether the store's write-ahead log holds anything."""
    log = beside(file, "-wal")
    return log.exists() and log.stat().st_size > 0


def is_backup(file: Path) -> bool:
    """Tell a backup from a live store by byte 18 of its header, which shows whether it is in WAL mode."""
    with file.open("rb") as raw:
        return raw.read(19)[18:] == b"\x01"


def lock_folder(folder: Path) -> filelock.BaseFileLock:
    """Take the lock that lets its holder write to the folder's store. The caller releases it."""
    lock = filelock.FileLock(folder / LOCK_NAME, blocking=False)
    with as_store_failure(folder):
        private_folder(folder)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise FolderInUse(f"Another server is using {folder}. Stop it, or use another --data.") from None
    return lock


def connect(file: Path, mode: str) -> sqlite3.Connection:
    uri = f"{file.resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    """Yield one unchanging view of a store of any known version, whether or not its server is running."""
    with as_store_failure(file):
        if file.parent.is_file():
            raise StoreFailure(
                f"{file.parent} is a file. Put it in a folder as {FILE_NAME}, and name the folder."
            )
        if not file.exists():
            raise StoreFailure(f"There are no saved games in {file.parent}.")
        if (size := file.stat().st_size) < _LEAST_BYTES:  # SQLite may take it for new, and delete its log.
            raise DamagedStore(file, f"it has only {size} bytes" if size else "it is empty")
        if has_log(file) and is_backup(file):
            raise MismatchedLog(file)
        # Closing any handle drops this process's locks on the file, so ours outlasts SQLite's.
        with file.open("rb") as raw, closing(connect(file, "ro")) as db:
            db.execute("BEGIN")
            _check_known(db, file)
            if not _log_fits(db, raw.read(_HEAD_BYTES)):
                raise MismatchedLog(file)
            yield db


def check_pages(db: sqlite3.Connection, file: Path) -> None:
    """Read every page. SQLite itself notices damage only when it comes upon it."""
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise DamagedStore(file, verdict.splitlines()[-1])


def _check_known(db: sqlite3.Connection, file: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise StoreFailure(f"{file} is some other program's database. It has been left as it is.")
    if (version := version_of(db)) > len(schema.MIGRATIONS):
        known = f"this Hearts knows up to {len(schema.MIGRATIONS)}"
        raise StoreFailure(
            f"{file} has schema {version}, and {known}. Upgrade Hearts; the file is unchanged."
        )


def _log_fits(db: sqlite3.Connection, head: bytes) -> bool:
    """Return whether the write-ahead log belongs to this file, as SQLite would apply any log to any file.

    `Checkpointer` writes the stamp that pairs them. The file's own stamp is looked for in its raw bytes,
    since SQLite would give us the log's.
    """
    stamp = db.execute("SELECT stamp FROM server").fetchone()[0] if version_of(db) > 1 else ""
    before, _, latest = stamp.partition(".")
    return not before or any(f".{each}".encode() in head for each in (before, latest))


def noted_progress(folder: Path) -> tuple[str, int]:
    """Return the server's id and its count of syncs, as noted. Call it before reading a live store."""
    with suppress(OSError, ValueError), (folder / PROGRESS_NAME).open("rb") as file:
        server, syncs = file.read(100).decode().split()
        return server, int(syncs)
    return "", 0


def note_progress(folder: Path, server: str, syncs: int) -> None:
    (folder / PROGRESS_NAME).write_text(f"{server} {syncs}\n")


def is_behind(db: sqlite3.Connection, reached: tuple[str, int]) -> bool:
    server, syncs = db.execute(f"SELECT id, {'syncs' if version_of(db) > 1 else 0} FROM server").fetchone()
    return bool(server == reached[0] and syncs < reached[1])


def earlier_point(backup_date: str) -> str:
    """Return, in words, what a store has gone back to."""
    return f"its backup of {backup_date}" if backup_date else "an earlier state"


class Rows:
    """The base of each group of the store's tables. Reads happen now, and writes at the next commit.

    A write is a statement, or a function that is given the connection, followed by its values.
    """

    def __init__(self, read: Read, write: Callable[..., None]) -> None:
        self._read = read
        self._write = write

    def _note_removal(self, kind: str, target: str) -> None:
        """Remember that something was taken away on purpose, so that no restore brings it back."""
        self._write("INSERT OR IGNORE INTO removals VALUES (?, ?, julianday())", kind, target)
