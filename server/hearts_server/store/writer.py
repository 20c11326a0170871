"""The one writer of a store's file: it opens it, commits to it, and stops if the file cannot be trusted.

Writes only queue up, and `commit` makes all of them or none. So the core never meets a disk error halfway
through a move, and the file always holds a state that the core was really in.
"""

import logging
import secrets
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from hearts_io.files import replacing
from hearts_protocol.errors import Failure
from hearts_server.store import schema
from hearts_server.store.backups import copy_store
from hearts_server.store.checkpoints import Checkpointer, Wait
from hearts_server.store.database import (
    FILE_NAME,
    PUT_BACK,
    StoreFailure,
    check_pages,
    connect,
    explained,
    has_log,
    is_backup,
    lock_folder,
    reading,
)
from hearts_server.store.watch import FileWatch, Loss

# In writes since the last: when a checkpoint is worth its steps, and when it can wait for them no longer.
_CHECKPOINT_DUE, _CHECKPOINT_OVERDUE = 1000, 30_000
_RESCUED = "rescued-*.sqlite3"

log = logging.getLogger(__name__)


class Opening(Enum):
    """How the file was found."""

    CLEAN = auto()
    AFTER_CRASH = auto()  # If it was a power cut, the last commits may be gone.
    WENT_BACK = auto()  # It is a backup, or its log has been lost.


class Writer:
    """It has the folder to itself until it is closed. Opening and every method raise `StoreFailure`."""

    def __init__(self, folder: Path, durable: bool) -> None:
        self.file = folder / FILE_NAME
        self.queue: list[tuple[str | Callable[..., object], tuple[object, ...]]] = []
        self._in_log = 0
        self._synced = True
        self._failure: StoreFailure | None = None
        with ExitStack() as stack, explained(self.file):
            lock = lock_folder(folder)
            stack.callback(lock.release)
            if not self.file.exists():
                self._create()
            with reading(self.file) as db:
                check_pages(db, self.file)
                if (version := schema.version_of(db)) < len(schema.MIGRATIONS):
                    copy_store(db, self.file.with_suffix(f".v{version}.sqlite3"))
            restored, logged = is_backup(self.file), has_log(self.file)
            closed_last = stack.enter_context(ExitStack())
            self.db = stack.enter_context(closing(connect(self.file, "rw")))
            self.opening = self._start(restored, logged)
            self._watch = FileWatch(self.file, Path(lock.lock_file))
            self._checkpoints = Checkpointer(self.file, self.db, self._watch)
            closed_last.callback(self._checkpoints.close)
            self._checkpoints.at_once()
            self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._release = stack.pop_all().close

    def _create(self) -> None:
        folder = self.file.parent
        if has_log(self.file) or self.file.is_symlink() or any(folder.glob(_RESCUED)):
            raise StoreFailure(
                f"{self.file} is missing, though a server has been using it. Put it back, or move the whole "
                f"folder away to start afresh. {PUT_BACK}"
            )
        log.info("making a new store, %s", self.file)
        try:
            with replacing(self.file, private=True) as draft, closing(connect(draft, "rw")) as db:
                db.execute("PRAGMA synchronous = OFF")  # The finished draft is synced.
                schema.migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
        except Failure as failure:
            raise StoreFailure(str(failure)) from None

    def _start(self, restored: bool, logged: bool) -> Opening:
        db = self.db
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA wal_autocheckpoint = 0")
        schema.migrate(db)
        crashed, backed_up, last_series = db.execute(
            "SELECT running, backed_up, last_series FROM server"
        ).fetchone()
        opening = Opening.AFTER_CRASH if crashed or logged else Opening.CLEAN
        if restored:
            log.warning("games have gone back to a backup%s", backed_up and f" of {backed_up}")
            # Before the switch to WAL mode, after which it no longer looks like a backup.
            marks = "UPDATE server SET restored_at_age = age; UPDATE players SET missed_restore = 1"
            db.executescript(f"BEGIN; {marks}; COMMIT")
            opening = Opening.WENT_BACK
        elif crashed and not logged:
            log.warning("%s-wal has gone since the last crash: the latest moves may be lost", self.file)
            opening = Opening.WENT_BACK
        series = _past_lost_series(last_series, opening)
        db.execute("UPDATE server SET running = 1, last_series = ?", (series,))
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT id FROM server").fetchall()  # The log is made when it is first needed.
        return opening

    def close(self) -> None:
        """Whatever has not been committed is dropped. After a failure the files are left as they are."""
        try:
            if not self._failure:
                with self._guarded():
                    self.db.execute("UPDATE server SET running = 0")
                    self._checkpoints.reader.close()
        finally:
            self._failure = self._failure or StoreFailure(f"{self.file} has been closed.")
            self._release()

    def commit(self) -> None:
        if not self.queue:
            return
        queue, self.queue, db = self.queue, [], self.db
        with self._guarded():
            with db:
                db.execute("BEGIN")
                for write, values in queue:
                    if isinstance(write, str):
                        db.execute(write, values)
                    else:
                        write(db, *values)
            self._in_log += len(queue)
            self._synced = False
            if self._in_log >= _CHECKPOINT_OVERDUE:
                self._in_log = 0
                self._checkpoints.at_once()

    def upkeep(self) -> Generator[Wait, None, None]:
        """To be run twice a second. Call each wait in another thread, and go on committing meanwhile."""
        self._check()
        if self._in_log >= _CHECKPOINT_DUE:
            self._in_log = 0
            with self._guarded(), closing(self._checkpoints.in_steps()) as steps:
                for wait in steps:
                    yield wait
                    self._check()
        elif not self._synced:
            self._synced = True
            yield self._checkpoints.sync

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        self._check()
        try:
            with explained(self.file):
                yield
        except StoreFailure as failure:
            self._failure = failure
            raise

    def _check(self) -> None:
        if not self._failure and (loss := self._watch.loss()):
            self._failure = StoreFailure(f"{loss} {self._rescue(loss)}")
        if self._failure:
            raise self._failure

    def _rescue(self, loss: Loss) -> str:
        """Save what our open handles can still reach. Returns what the operator should do next."""
        if loss.overwritten:
            return "It has been left as it is, and will be checked when the server is started again."
        try:
            with explained(self.file):
                if loss.file != self.file:
                    self.db.execute("UPDATE server SET running = 0")
                    if self._checkpoints.at_once():
                        return f"Every move has been saved in {self.file}. Start the server again."
                name = _RESCUED.replace("*", datetime.now().strftime("%Y-%m-%d-%H%M%S"))
                self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
                copy_store(self.db, rescued := self.file.with_name(name))
        except Failure as failure:
            return f"The latest moves could not be saved elsewhere. {failure}"
        return f"Every move has been saved in a copy. To go on from it, run: hearts admin restore {rescued}"


def _past_lost_series(last: int, opening: Opening) -> int:
    """Where to go on numbering series of prompt ids, so as to miss those that the file has forgotten."""
    if opening is Opening.WENT_BACK:
        # The same backup can be restored twice, so nothing in it can say how far to go.
        return 10**9 + secrets.randbelow(8 * 10**10)
    return last + 100_000 * (opening is Opening.AFTER_CRASH)
