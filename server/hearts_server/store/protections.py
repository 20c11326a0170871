"""What a restore must not undo: bans, mutes, revocations, erasures and the operator's log.

They are read from the store that is replaced, and wait in a table of the backup until that has today's
schema. So a backup from an older Hearts can still be restored in order to go back to that release.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from hearts_server.store import erasing
from hearts_server.store.database import StoreFailure, connect, explained, reading
from hearts_server.store.erasing import Residue
from hearts_server.store.identity import current_id
from hearts_server.store.schema import MIGRATIONS, version_of

Rows = list[Any]
_CARRIED = "carried_over"


def carry_over(replaced: Path, draft: Path) -> bool:
    """Copy into the draft whatever can be read of the replaced store. Return whether that was everything."""
    with explained(draft), closing(connect(draft, "rw")) as new:
        earlier, found, whole = _read_all(replaced, new)
        with new:
            new.execute("BEGIN")
            new.execute(f"CREATE TABLE IF NOT EXISTS {_CARRIED} (body BLOB NOT NULL)")
            new.executemany(f"INSERT INTO {_CARRIED} VALUES (?)", [*earlier, (orjson.dumps(found),)])
            residue = apply(new) if version_of(new) == len(MIGRATIONS) else Residue.NONE
        if residue:
            new.execute("VACUUM")
    return whole


def _read_all(replaced: Path, new: sqlite3.Connection) -> tuple[Rows, dict[str, Rows], bool]:
    """Each part is read by itself, since a store that is being replaced is often damaged somewhere."""
    found: dict[str, Rows] = {}
    parts: dict[str, Callable[[sqlite3.Connection], Rows]] = {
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


def _since(version: int, db: sqlite3.Connection, query: str) -> Rows:
    return db.execute(query).fetchall() if version_of(db) >= version else []


def _carried(db: sqlite3.Connection) -> Rows:
    has_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_CARRIED,)).fetchall()
    return db.execute(f"SELECT body FROM {_CARRIED} ORDER BY rowid").fetchall() if has_table else []


def _sanctions(db: sqlite3.Connection) -> Rows:
    """Return each with the seconds that it has left, since the two stores' ages differ."""
    if version_of(db) < 4:
        return db.execute("SELECT 'ban', target, name, '', NULL FROM bans").fetchall()
    return db.execute(
        "SELECT kind, target, sanctions.name, reason, until - age FROM sanctions, server"
    ).fetchall()


def _removals_before_schema_5(old: sqlite3.Connection, new: sqlite3.Connection) -> Rows:
    """An older store kept no list of removals, so find what the backup has and its later self lacks."""
    if not version_of(old) >= 4 == version_of(new):
        return []
    about = "SELECT id, syncs, went_back_at_age FROM server"
    (server, syncs, went_back), (backed_up, then, went_back_then) = (
        db.execute(about).fetchone() for db in (old, new)
    )
    if server != backed_up or syncs < then or went_back != went_back_then:
        return []
    deeds = {row[0] for row in old.execute("SELECT text FROM deeds")}
    removals = []
    for device, player, name in new.execute(
        "SELECT devices.id, player, name FROM devices JOIN players ON players.id = player"
    ):
        if not current_id(old, player):
            removals += [("player", player, 0)] if f"{name} has been erased." in deeds else []
        elif not old.execute("SELECT 1 FROM devices WHERE id = ?", (device,)).fetchall():
            removals.append(("device", device, 0))
    return removals


def apply(db: sqlite3.Connection) -> Residue:
    """Put in force whatever has been carried over to a store of today's schema. It runs in a transaction."""
    residue = Residue.NONE
    for (body,) in _carried(db):
        found = orjson.loads(body)
        db.executemany("INSERT INTO deeds VALUES (?, ?)", _new_deeds(db, found.get("deeds", [])))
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


def _new_deeds(db: sqlite3.Connection, deeds: Rows) -> Rows:
    """They are told apart by date, since an erasure changes the words of earlier ones."""
    known = {row[0] for row in db.execute("SELECT date FROM deeds")}
    return [(date, text) for date, text in deeds if date not in known]


def _remove(db: sqlite3.Connection, kind: str, target: str, found: dict[str, Rows]) -> Residue:
    if kind == "player":
        return erasing.erase(db, target)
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
