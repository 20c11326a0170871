"""The one writer of a store's file: it opens it, commits to it, and stops if the file cannot be trusted.

Writes only queue up, and `commit` makes all of them or none. So the core never meets a disk error halfway
through a move, and the file always holds a state that the core was really in.

A commit does not wait for the disk. Whoever is about to tell of one first runs `sync` in a thread, and the
next commit gathers all that happens meanwhile.
"""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from enum import Enum, auto
from functools import partial
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path

from hearts_io.files import private_folder, replacing
from hearts_protocol.errors import Failure
from hearts_server.store import identity, schema
from hearts_server.store.backups import apply_carried_over, copy_store, now_in_a_name
from hearts_server.store.checkpoints import Checkpointer, DiskStep, FileLoss, FileWatch
from hearts_server.store.database import (
    FILE_NAME,
    REPLACED,
    RESCUED,
    StoreFailure,
    as_store_failure,
    beside,
    check_pages,
    connect,
    earlier_point,
    has_log,
    is_backup,
    is_behind,
    lock_folder,
    note_progress,
    noted_progress,
    reading,
    restore_command,
)
from hearts_server.store.identity import Residue
from hearts_server.store.migrations import migrate

# After this many writes a checkpoint is worth making in steps, and after this many it is made at once.
_CHECKPOINT_DUE, _CHECKPOINT_OVERDUE = 4000, 30_000
_NOTHING_LOST = "rescued"  # A rescued copy has this in place of a backup's date.

log = logging.getLogger(__name__)


class _Found(Enum):
    """How the file was found."""

    CLEAN = auto()
    AFTER_CRASH = auto()  # If it was a power cut, the last commits may be gone.
    WENT_BACK = auto()  # It is a backup or an older copy, or some of its log has been lost.


class Writer:
    """The store's writer, which has the folder to itself until it is closed.

    Opening it, and every method, may raise `StoreFailure`.
    """

    def __init__(self, folder: Path, durable: bool) -> None:
        self.file = folder / FILE_NAME
        self.queue: list[tuple[str | Callable[..., object], tuple[object, ...]]] = []
        self.durable = durable
        self.needs_sync = False  # Nobody may hear of the latest commit until `sync` has returned.
        self._writing = threading.Lock()  # It is held by a commit, or by a step of upkeep in its thread.
        self._in_log = 0
        self._synced = True
        self._syncs = 0
        self._residue = Residue.NONE
        self.server_id = ""
        self._failure: StoreFailure | None = None
        with ExitStack() as stack, as_store_failure(self.file):
            lock = lock_folder(folder)
            stack.callback(lock.release)
            self._check_before_opening()
            restored = is_backup(self.file)
            logged = has_log(self.file)
            closed_last = stack.enter_context(ExitStack())
            self.db = stack.enter_context(closing(connect(self.file, "rw")))
            self.went_back = self._start(restored, logged) is _Found.WENT_BACK
            self._watch = FileWatch(self.file, Path(lock.lock_file))
            self._checkpoints = Checkpointer(self.file, self.db, self._watch)
            closed_last.callback(self._checkpoints.close)
            self._checkpoints.checkpoint()
            self._clear_residue()
            identity.drop_chat_from_earlier_stores(folder)
            self.db.execute("PRAGMA synchronous = NORMAL")
            # Queries have a connection of their own, so that they never wait for a checkpoint.
            self.queries = stack.enter_context(closing(connect(self.file, "ro")))
            self._release = stack.pop_all().close

    def _check_before_opening(self) -> None:
        file, folder = self.file, self.file.parent
        if rescued := max(folder.glob(RESCUED), default=None):
            command = restore_command(folder, rescued)
            raise StoreFailure(f"The latest moves are in {rescued}. To go on from it, run: {command}")
        if not file.exists():
            self._create()
        elif beside(file, "-journal").exists():  # A start was cut short. Only a writer can roll that back.
            with closing(connect(file, "rw")) as db:
                schema.version_of(db)
        with reading(file) as db:
            check_pages(db, file)
            if (version := schema.version_of(db)) < len(schema.MIGRATIONS):
                names = (file.with_suffix(f".v{version}{f'-{n}' if n > 1 else ''}.sqlite3") for n in count(1))
                copy_store(db, kept := next(name for name in names if not name.exists()))
                log.info("migrating %s; the older form is kept as %s", file, kept)

    def _create(self) -> None:
        folder = self.file.parent
        if has_log(self.file) or self.file.is_symlink() or any(folder.glob(f"{REPLACED}*")):
            raise StoreFailure(
                f"{self.file} is missing, though a server has been using it. Put it back, move the whole "
                f"folder away to start afresh, or run: {restore_command(folder)}"
            )
        log.info("making a new store, %s", self.file)
        try:
            with replacing(self.file, private=True) as draft, closing(connect(draft, "rw")) as db:
                db.execute("PRAGMA synchronous = OFF")  # The finished draft is synced.
                migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
        except Failure as failure:
            raise StoreFailure(str(failure)) from None

    def _start(self, restored: bool, logged: bool) -> _Found:
        db = self.db
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # On macOS, nothing less reaches the disk.
        db.execute("PRAGMA wal_autocheckpoint = 0")
        db.execute("PRAGMA secure_delete = ON")  # What is erased or expires must not linger in a free page.
        migrate(db)
        row = db.execute("SELECT id, syncs, running, backed_up, last_series FROM server").fetchone()
        self.server_id, syncs, crashed, backed_up, last_series = row
        found = _Found.AFTER_CRASH if crashed or logged else _Found.CLEAN
        reached = noted_progress(self.file.parent)
        with db:  # This comes before the switch to WAL mode, after which a backup no longer looks like one.
            db.execute("BEGIN")
            self._residue = max(apply_carried_over(db), Residue.IN_LOG if logged else Residue.NONE)
            if (restored and backed_up != _NOTHING_LOST) or is_behind(db, reached):
                found = _Found.WENT_BACK
                why = "a backup" if restored else "older, or its -wal is damaged or gone"
                log.warning("games have gone back, and players will be told: %s is %s", self.file, why)
                _note_going_back(db, "" if backed_up == _NOTHING_LOST else backed_up)
            self._syncs = max(syncs, reached[1])
            values = _past_lost_series(last_series, found), self._syncs
            db.execute("UPDATE server SET running = 1, backed_up = '', last_series = ?, syncs = ?", values)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT id FROM server").fetchall()  # The log is made when it is first needed.
        return found

    def close(self) -> None:
        """Close the store, dropping what has not been committed. After a failure the files are left alone."""
        try:
            if not self._failure:
                with self._guarded():
                    self._finish()
                    self._checkpoints.let_go_of_log()
        finally:
            self._failure = self._failure or StoreFailure(f"{self.file} has been closed.")
            self._release()

    def _finish(self) -> bool:
        """Mark the store as stopped, and empty its log into it.

        Return whether the file now has everything.
        """
        self._count_sync()
        self.db.execute("UPDATE server SET running = 0")
        # It is done twice, so that the file's stamp moves on past any copy of the last log.
        if whole := self._checkpoints.checkpoint() and self._checkpoints.checkpoint():
            note_progress(self.file.parent, self.server_id, self._syncs)
        return whole

    def _count_sync(self) -> None:
        self._syncs += 1
        self.db.execute("UPDATE server SET syncs = ?", (self._syncs,))

    def commit(self) -> None:
        if not self.queue and not self._failure:
            return
        queue, self.queue, db = self.queue, [], self.db
        with self._writing, self._guarded():
            with db:
                db.execute("BEGIN")
                for write, alike in groupby(queue, itemgetter(0)):
                    if isinstance(write, str):
                        db.executemany(write, map(itemgetter(1), alike))
                        continue
                    for _, values in alike:
                        if isinstance(left := write(db, *values), Residue):
                            self._residue = max(self._residue, left)
            if self._residue is Residue.IN_PAGES:  # An erasure is finished before it is reported.
                self._clear_residue()
            self._in_log += len(queue)
            self._synced = False
            self.needs_sync = self.durable
            if self._in_log >= _CHECKPOINT_OVERDUE:
                self._in_log = 0
                self._checkpoints.checkpoint()

    def sync(self) -> DiskStep:
        """Return the step that waits until the disk has every commit so far."""
        self.needs_sync = False
        return self._checked(DiskStep(self._checkpoints.sync_log))

    def _clear_residue(self) -> None:
        """Leave no trace of what has been deleted. A reader can keep the log, and then it is tried later."""
        if self._residue is Residue.IN_PAGES:
            self.db.execute("VACUUM")
            self._residue = Residue.IN_LOG
        if self._residue and self._checkpoints.checkpoint(empty_log=True):
            self._residue = Residue.NONE

    def upkeep(self) -> Generator[DiskStep, None, None]:
        """Yield the steps that are due. It is to be called twice a second."""
        with self._guarded(), closing(self._steps_due()) as steps:
            for step in steps:
                yield self._checked(step)
                self._check()

    def _steps_due(self) -> Generator[DiskStep, None, None]:
        if self._residue:
            yield DiskStep(self._clear_residue, holds_up_commits=True)
        if self._synced:
            return
        self._synced = True
        if self._in_log >= _CHECKPOINT_DUE:
            self._in_log = 0
            yield from self._checkpoints.in_steps(self._count_sync)
        else:
            self._count_sync()
            yield DiskStep(self._checkpoints.sync)
        yield DiskStep(partial(note_progress, self.file.parent, self.server_id, self._syncs))

    def _checked(self, step: DiskStep) -> DiskStep:
        """Make the step keep commits out if it must, and make its failure the store's."""

        def run() -> None:
            try:
                with self._writing if step.holds_up_commits else nullcontext(), as_store_failure(self.file):
                    step.run()
            except StoreFailure as failure:
                self._failure = failure
            if self._failure:  # After one failed sync, the system may report success for the same pages.
                raise self._failure

        return step._replace(run=run)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        self._check()
        try:
            with as_store_failure(self.file):
                yield
        except StoreFailure as failure:
            self._failure = failure
            raise

    def _check(self) -> None:
        if not self._failure and (loss := self._watch.loss()):
            self._failure = StoreFailure(f"{loss} {self._rescue(loss)}")
        if self._failure:
            raise self._failure

    def _rescue(self, loss: FileLoss) -> str:
        """Save what our open handles can still reach, and return what the operator should do next."""
        if loss.overwritten:
            return "It has been left as it is, and will be checked when the server is started again."
        try:
            with as_store_failure(self.file):
                self._checkpoints.reader.rollback()
                if loss.file != self.file and self._finish():
                    return f"Every move has been saved in {self.file}. Start the server again."
                self.db.execute("UPDATE server SET syncs = ?", (self._syncs + 1,))
                rescued = self.file.with_name(RESCUED.replace("*", now_in_a_name()))
                private_folder(self.file.parent)
                copy_store(self.db, rescued, _NOTHING_LOST)
        except Failure as failure:
            return f"The latest moves could not be saved elsewhere. {failure}"
        command = restore_command(self.file.parent, rescued)
        return f"Every move has been saved in a copy. To go on from it, run: {command}"


def _note_going_back(db: sqlite3.Connection, backup_date: str) -> None:
    """Record that the store has gone back, for the players to be told and in the operator's log."""
    db.execute("UPDATE server SET went_back_at_age = age, went_back_to = ?", (backup_date,))
    db.execute("UPDATE players SET missed_restore = 1")
    entry = f"The store went back to {earlier_point(backup_date)}."
    db.execute("INSERT INTO deeds VALUES (strftime('%s'), ?)", (entry,))


def _past_lost_series(last: int, found: _Found) -> int:
    """Return where to go on numbering series of prompt ids, so as to skip any that the file has forgotten."""
    if found is _Found.WENT_BACK:
        # The same backup can be restored twice, so nothing in it can say how far to go.
        return 10**9 + secrets.randbelow(8 * 10**10)
    return last + 100_000 * (found is _Found.AFTER_CRASH)
