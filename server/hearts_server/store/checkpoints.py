"""Moving SQLite's write-ahead log into the file, while play waits for the disk as little as can be.

One connection does every write and every checkpoint, one at a time. Before 3.44.6, 3.50.7 and 3.51.3, SQLite
can lose commits if one connection checkpoints while another writes. So commits wait during a checkpoint. The
files are synced beforehand, while commits go on, so that the checkpoint's own syncs find little to do.

Only a checkpoint may change the main file, so `FileWatch` takes any other change as a sign of trouble.
"""

import os
import secrets
import sqlite3
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hearts_io.system import sync_to_disk
from hearts_server.store.database import as_store_failure, beside, connect


class FileLoss(NamedTuple):
    file: Path
    overwritten: bool  # Otherwise it was deleted, moved or replaced, which leaves our open handles good.

    def __str__(self) -> str:
        how = "written to, touched or cut short" if self.overwritten else "deleted, moved or replaced"
        return f"{self.file} was {how} while the server was running."


class FileWatch:
    def __init__(self, file: Path, lock: Path) -> None:
        self._file = str(file)
        self._log = str(beside(file, "-wal"))
        # These are strings, because they are checked before every commit and `Path.stat` takes twice as long.
        names = (self._file, self._log, str(beside(file, "-shm")), str(lock))
        self._seen = {name: os.stat(name) for name in names}  # noqa: PTH116

    def loss(self) -> FileLoss | None:
        for name, was in self._seen.items():
            try:
                now = os.stat(name)  # noqa: PTH116
            except OSError:
                return FileLoss(Path(name), overwritten=False)
            if now.st_ino != was.st_ino or now.st_dev != was.st_dev:
                return FileLoss(Path(name), overwritten=False)
            if name is self._log:  # It is reused, and only we make it shorter.
                if now.st_size < was.st_size:
                    return FileLoss(Path(name), overwritten=True)
                self._seen[name] = now
            elif name is self._file and (now.st_size != was.st_size or now.st_mtime_ns != was.st_mtime_ns):
                return FileLoss(Path(name), overwritten=True)
        return None

    @contextmanager
    def own_change(self) -> Iterator[None]:
        """Accept what the block does to the files.

        Only a checkpoint writes the main one or empties the log.
        """
        try:
            yield
        finally:
            for name in (self._file, self._log):
                with suppress(OSError):  # The next look reports it.
                    if os.path.samestat(now := Path(name).stat(), self._seen[name]):
                        self._seen[name] = now


class DiskStep(NamedTuple):
    """Something that waits for the disk, and so is to be run in a thread."""

    run: Callable[[], object]
    holds_up_commits: bool = False


class Checkpointer:
    """Makes the checkpoints. Close it after `db`, so that SQLite makes none of its own on closing that.

    SQLite holds back for as long as our reader is open.
    """

    def __init__(self, file: Path, db: sqlite3.Connection, watch: FileWatch) -> None:
        self._file = file
        self._db = db
        self._watch = watch
        with ExitStack() as stack:
            # Closing any handle drops this process's locks on the file, so these stay open to the end.
            self._handles = [stack.enter_context(each.open("r+b")) for each in (file, beside(file, "-wal"))]
            self.reader = stack.enter_context(closing(connect(file, "ro")))
            self._read()
            self.close = stack.pop_all().close

    def let_go_of_log(self) -> None:
        """Close our handles on the log, so that SQLite can delete it on closing.

        Otherwise Windows would refuse, after a second of trying.
        """
        self.reader.close()
        self._handles.pop().close()  # The log has no locks to drop.

    def sync(self) -> None:
        """Wait until the disk has both files. Any thread may call it."""
        with as_store_failure(self._file):
            for handle in self._handles:
                sync_to_disk(handle.fileno())

    def sync_log(self) -> None:
        """Wait until the disk has every commit so far. Any thread may call it."""
        with as_store_failure(self._file):
            sync_to_disk(self._handles[-1].fileno())

    def in_steps(self, write_something: Callable[[], None]) -> Generator[DiskStep, None, None]:
        """Yield the steps of a checkpoint.

        A reader that is one write behind holds the first pass short of the log's end. SQLite then leaves the
        file unsynced, so the long wait for that can come while commits go on.
        """
        with as_store_failure(self._file), self.reader:
            self.reader.execute("BEGIN")
            self._read()
            write_something()
            yield DiskStep(self.sync)
            yield DiskStep(self.checkpoint, holds_up_commits=True)
        yield DiskStep(self.sync)
        yield DiskStep(self.checkpoint, holds_up_commits=True)

    def checkpoint(self, empty_log: bool = False) -> bool:
        """Make a checkpoint in one step.

        Return whether the file has the whole log, which a reader can prevent.

        The log's file is reused and so keeps old pages, unless `empty_log` is asked for.
        """
        with as_store_failure(self._file):
            with self._watch.own_change():
                busy, logged, copied = self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
                if empty_log and not busy and copied == logged:
                    busy = self._empty_log()
            if busy or copied < logged:
                return False
            # A stamp is "previous.latest". A log fits a file whose latest is either half of the log's stamp.
            (stamp,) = self._db.execute("SELECT stamp FROM server").fetchone()
            stamp = f"{stamp.partition('.')[2]}.{secrets.token_hex(8)}"
            self._db.execute("UPDATE server SET stamp = ?", (stamp,))
            return True

    def _empty_log(self) -> bool:
        """Truncate the log, and return whether a reader prevented that.

        SQLite is told not to wait for the reader, since all play would wait with it.
        """
        ((patience,),) = self._db.execute("PRAGMA busy_timeout")
        self._db.execute("PRAGMA busy_timeout = 0")
        ((busy, _, _),) = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._db.execute(f"PRAGMA busy_timeout = {patience}")
        return bool(busy)

    def _read(self) -> None:
        self.reader.execute("SELECT id FROM server").fetchall()
