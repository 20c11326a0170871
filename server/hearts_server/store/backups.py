"""Copying a store, and putting a copy back. A copy is checked before it takes any file's place.

A restore must not undo bans, mutes, revocations, erasures or the operator's log. They are read from the store
that is replaced, and wait in a table of the backup until that has today's schema. So a backup from an older
Hearts can still be restored in order to go back to that release.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from attrs import frozen

from hearts_io.files import private_folder, read_text, replace_bytes, replacing, writing
from hearts_io.system import copy_owner
from hearts_protocol.errors import Failure
from hearts_protocol.wire.converter import from_json, to_json
from hearts_server.store import identity
from hearts_server.store.database import (
    FILE_NAME,
    REPLACED,
    RESCUED,
    DamagedStore,
    MismatchedLog,
    StoreFailure,
    as_store_failure,
    check_pages,
    connect,
    is_behind,
    lock_folder,
    noted_progress,
    own_files,
    reading,
)
from hearts_server.store.identity import Residue, current_id
from hearts_server.store.schema import MIGRATIONS, version_of

NOTE_NAME = "last-backup.json"

OWN_KEY = "own-key.pem"  # The server's TLS key and certificate.
# The files that players know a server by, under the names of the tables that hold them in a backup.
KEY_FILES = {"own_key": OWN_KEY, "host_key": "ssh/host_key"}

_Rows = list[Any]
_CARRIED = "carried_over"


@frozen
class BackupNote:
    date: str | None = None  # ISO 8601
    file: str | None = None
    trouble: str | None = None


def read_note(folder: Path) -> BackupNote:
    with suppress(OSError, ValueError, Failure):
        return from_json(read_text(folder / NOTE_NAME), BackupNote)
    return BackupNote()


def write_note(folder: Path, note: BackupNote) -> None:
    with suppress(Failure, TypeError):  # The backup is good even if its note cannot be written.
        replace_bytes(folder / NOTE_NAME, to_json(note))


class Restored(NamedTuple):
    games: int
    latest: str  # when the last of them began
    stranger: bool  # It is the backup of a different store from the one that was here.
    replaced: Path | None  # This folder now holds the files of the store that was replaced.
    protected: bool  # Whatever bans, mutes, revocations and erasures came after the backup still hold.


def now_in_a_name() -> str:
    return datetime.now().strftime("%Y-%m-%d-%H%M%S")


def copy_store(db: sqlite3.Connection, to: Path, date: str | None = None) -> None:
    with replacing(to, private=True) as draft:
        _write_copy(db, draft, to, date)


def back_up(folder: Path, to: Path) -> Path | None:
    """Write a backup, which is safe while the server runs.

    If `to` held another store's backup, that is kept, and its new path is returned. This matters when a
    server has lost its store and begun a new one.
    """
    file = folder / FILE_NAME
    kept = None
    reached = noted_progress(folder)
    now = datetime.now(UTC)
    with reading(file) as db:
        check_pages(db, file)  # SQLite copies damaged pages without complaint.
        if to.exists() and is_behind(db, reached):
            raise StoreFailure(f"{file} has lost its latest play, so {to} may be newer. Name a new file.")
        with replacing(to, private=True) as draft:
            _write_copy(db, draft, to, now.strftime("%Y-%m-%d %H:%M UTC"), partial(_pack, folder))
            if (other := _server_of(to)) and other != db.execute("SELECT id FROM server").fetchone()[0]:
                kept = to.resolve().replace(to.resolve().with_stem(f"{to.stem}-{other}"))
    write_note(folder, BackupNote(now.isoformat(timespec="seconds"), str(to.absolute())))
    return kept


def _pack(folder: Path, copy: sqlite3.Connection) -> None:
    """Put the server's keys into a backup, and take its chat and codes out.

    Chat must not outlast its time in a backup, nor a code its one use.
    """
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
    with as_store_failure(draft), closing(connect(draft, "rw")) as db:
        for table, name in KEY_FILES.items():
            if _has_table(db, table):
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
    """Put a backup in the store's place, and set aside what it replaces. The server must be stopped."""
    file = folder / FILE_NAME
    with as_store_failure(backup):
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
            latest = str(orjson.loads(started[0])["started"]) if started else ""
            stranger = noted_progress(folder)[0] not in ("", server)
            protected = (carry_over(file, draft) and not stranger) or backup.match(RESCUED)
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
    except MismatchedLog:  # The log beside it is another file's, and must not be read.
        with as_store_failure(backup), closing(connect(backup, "ro&immutable=1")) as db:
            check_pages(db, backup)
            _write_copy(db, draft, file)


def _write_copy(
    db: sqlite3.Connection,
    draft: Path,
    to: Path,
    date: str | None = None,
    finish: Callable[[sqlite3.Connection], None] = lambda copy: None,
) -> None:
    with as_store_failure(to), closing(connect(draft, "rw")) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        if date and version_of(copy) > 1:
            copy.execute("UPDATE server SET backed_up = ?", (date,))
        finish(copy)
        try:
            check_pages(copy, to)
        except DamagedStore:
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


def carry_over(replaced: Path, draft: Path) -> bool:
    """Copy into the draft whatever can be read of the replaced store. Return whether that was everything."""
    with as_store_failure(draft), closing(connect(draft, "rw")) as new:
        earlier, found, whole = _read_all(replaced, new)
        with new:
            new.execute("BEGIN")
            new.execute(f"CREATE TABLE IF NOT EXISTS {_CARRIED} (body BLOB NOT NULL)")
            new.executemany(f"INSERT INTO {_CARRIED} VALUES (?)", [*earlier, (orjson.dumps(found),)])
            residue = apply_carried_over(new) if version_of(new) == len(MIGRATIONS) else Residue.NONE
        if residue:
            new.execute("VACUUM")
    return whole


def _read_all(replaced: Path, new: sqlite3.Connection) -> tuple[_Rows, dict[str, _Rows], bool]:
    """Read what is to be carried over, and say whether all of it could be read.

    Each part is read by itself, since a store that is being replaced is often damaged somewhere.
    """
    found: dict[str, _Rows] = {}
    parts: dict[str, Callable[[sqlite3.Connection], _Rows]] = {
        "earlier": _carried,
        "sanctions": _sanctions,
        "removals": lambda old: (
            _since(5, old, "SELECT * FROM removals") + _removals_before_schema_5(old, new)
        ),
        "devices": lambda old: _since(4, old, "SELECT * FROM devices"),
        "aliases": lambda old: _since(4, old, "SELECT id, player FROM aliases"),
        "deeds": lambda old: _since(4, old, "SELECT date, text FROM deeds ORDER BY rowid"),
    }
    for name, read in parts.items():
        try:
            with reading(replaced) as old:
                found[name] = read(old)
        except StoreFailure:
            continue
    whole = len(found) == len(parts)
    return found.pop("earlier", []), found, whole


def _since(version: int, db: sqlite3.Connection, query: str) -> _Rows:
    return db.execute(query).fetchall() if version_of(db) >= version else []


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchall())


def _carried(db: sqlite3.Connection) -> _Rows:
    query = f"SELECT body FROM {_CARRIED} ORDER BY rowid"
    return db.execute(query).fetchall() if _has_table(db, _CARRIED) else []


def _sanctions(db: sqlite3.Connection) -> _Rows:
    """Return each sanction with the seconds that it has left, since the two stores' ages differ."""
    if version_of(db) < 4:
        return db.execute("SELECT 'ban', target, name, '', NULL FROM bans").fetchall()
    return db.execute(
        "SELECT kind, target, sanctions.name, reason, until - age FROM sanctions, server"
    ).fetchall()


def _removals_before_schema_5(old: sqlite3.Connection, new: sqlite3.Connection) -> _Rows:
    """Return the removals that an older store did not list: what the backup has and its later self lacks."""
    if not version_of(old) >= 4 == version_of(new):
        return []
    about = "SELECT id, syncs, went_back_at_age FROM server"
    (server, syncs, went_back), (backed_up, then, went_back_then) = (
        db.execute(about).fetchone() for db in (old, new)
    )
    if server != backed_up or syncs < then or went_back != went_back_then:
        return []
    entries = {row[0] for row in old.execute("SELECT text FROM deeds")}
    removals = []
    for device, player, name in new.execute(
        "SELECT devices.id, player, name FROM devices JOIN players ON players.id = player"
    ):
        if not current_id(old, player):
            removals += [("player", player, 0)] if f"{name} has been erased." in entries else []
        elif not old.execute("SELECT 1 FROM devices WHERE id = ?", (device,)).fetchall():
            removals.append(("device", device, 0))
    return removals


def apply_carried_over(db: sqlite3.Connection) -> Residue:
    """Put in force whatever has been carried over to a store of today's schema. It runs in a transaction."""
    residue = Residue.NONE
    for (body,) in _carried(db):
        found = orjson.loads(body)
        db.executemany("INSERT INTO deeds VALUES (?, ?)", _new_log_entries(db, found.get("deeds", [])))
        for kind, target, date in found.get("removals", []):
            if db.execute("INSERT OR IGNORE INTO removals VALUES (?, ?, ?)", (kind, target, date)).rowcount:
                residue = max(residue, _remove(db, kind, target, found))
        for kind, target, name, reason, seconds_left in found.get("sanctions", []):
            # In the backup, those who have since been merged into the target are still players of their own.
            merged = [alias for alias, player in found.get("aliases", []) if player == target]
            for each in {current_id(db, each) or each for each in (target, *merged)}:
                insert = "INSERT OR REPLACE INTO sanctions SELECT ?, ?, ?, ?, age + ? FROM server"
                db.execute(insert, (kind, each, name, reason, seconds_left))
        db.execute("DELETE FROM codes")  # One may have been used, or asked for on a device since revoked.
    db.execute(f"DROP TABLE IF EXISTS {_CARRIED}")
    return residue


def _new_log_entries(db: sqlite3.Connection, entries: _Rows) -> _Rows:
    """Return the log entries that the store lacks. They go by date, since an erasure changes their words."""
    known = {row[0] for row in db.execute("SELECT date FROM deeds")}
    return [(date, text) for date, text in entries if date not in known]


def _remove(db: sqlite3.Connection, kind: str, target: str, found: dict[str, _Rows]) -> Residue:
    if kind == "player":
        return identity.erase(db, target)
    if kind != "device":
        db.execute("DELETE FROM sanctions WHERE kind = ? AND target = ?", (kind, target))
        return Residue.NONE
    for (owner,) in db.execute("SELECT player FROM devices WHERE id = ?", (target,)).fetchall():
        # The device that they have since moved to comes too, or they would be left with none.
        for device, player, _, *details in found.get("devices", []):
            if player == owner:
                number = "(SELECT max(number) + 1 FROM devices WHERE player = ?2)"
                insert = f"INSERT OR IGNORE INTO devices VALUES (?1, ?2, {number}, ?3, ?4, ?5, ?6)"
                db.execute(insert, (device, owner, *details))
    db.execute("DELETE FROM devices WHERE id = ?", (target,))
    return Residue.NONE
