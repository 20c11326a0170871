"""Players in the store: their devices, link codes, and the bans, mutes and logs of moderation."""

import sqlite3
from typing import NamedTuple

from hearts_server.names import likeness
from hearts_server.store import identity
from hearts_server.store.database import Rows
from hearts_server.store.identity import Residue

_FORGOTTEN_AT_ONCE = 5000  # remarks


class SavedPlayer(NamedTuple):
    name: str
    kind: str
    missed_restore: bool
    reserved: str
    came_back: bool
    seen_at: float  # This is by the server's total uptime.


class SavedDevice(NamedTuple):
    id: str
    player: str
    number: int
    label: str
    asked: str
    added: float
    seen: float


class PlayerRows(Rows):
    def find(self, player: str) -> SavedPlayer | None:
        columns = "name, kind, missed_restore, reserved, came_back, seen_at_age"
        rows = self._read(f"SELECT {columns} FROM players WHERE id = ?", player)
        for name, kind, missed_restore, reserved, came_back, seen_at in rows:
            return SavedPlayer(name, kind, bool(missed_restore), reserved or "", bool(came_back), seen_at)
        return None

    def board(self, player: str) -> str:
        """Return which leaderboard a player is on.

        It is empty until they have had a hand in an ended game.
        """
        rows = self._read("SELECT board FROM figures WHERE player = ? AND period = ''", player)
        return str(rows[0][0]) if rows else ""

    def was_ever(self, player: str) -> bool:
        return bool(self.find(player) or self._read("SELECT 1 FROM aliases WHERE id = ?", player))

    def save(self, player: str, name: str, kind: str, date: float, age: float, came_back: bool) -> None:
        columns = "name, kind, seen, seen_at_age, came_back"
        insert = f"INSERT INTO players (id, {columns}) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        update = f"UPDATE SET ({columns}) = (?2, ?3, ?4, ?5, ?6)"
        self._write(f"{insert} ON CONFLICT (id) DO {update}", player, name, kind, date, age, came_back)

    def ids_of(self, player: str) -> tuple[str, ...]:
        """Return their own id, and then those of the players who have been merged into them."""
        return tuple(row[0] for row in self._read(identity.IDS_OF, player))

    def is_referred_to(self, player: str) -> bool:
        return bool(self._read(identity.REFERENCES, player))

    def keep(self, player: str, age: float) -> None:
        """Count them as seen, so that they are not looked at again until they would next expire."""
        self._write("UPDATE players SET seen_at_age = ? WHERE id = ?", age, player)

    def reserve(self, player: str, name: str) -> None:
        """Reserve a name for a player. They lose any other, and whoever had this one loses it."""
        key = likeness(name)
        self._write("UPDATE players SET (reserved, reserved_name) = (NULL, NULL) WHERE reserved = ?", key)
        self._write("UPDATE players SET (reserved, reserved_name) = (?, ?) WHERE id = ?", key, name, player)

    def holder(self, key: str) -> str | None:
        return next(
            (str(row[0]) for row in self._read("SELECT id FROM players WHERE reserved = ?", key)), None
        )

    def last_called(self, name: str) -> str | None:
        named = "name = ? COLLATE NOCASE AND kind != 'house'"
        query = f"SELECT id FROM players WHERE {named} ORDER BY seen DESC LIMIT 1"
        return next((str(row[0]) for row in self._read(query, name)), None)

    def names_like(self, name: str) -> list[str]:
        """Return the names on either side of this one in the alphabet."""
        query = (
            "SELECT name FROM players WHERE kind != 'house' AND name {} ? COLLATE NOCASE ORDER BY {} LIMIT 9"
        )
        sides = ("<", "name COLLATE NOCASE DESC"), (">=", "name COLLATE NOCASE")
        return [row[0] for side in sides for row in self._read(query.format(*side), name)]

    def note_told_of_restore(self, player: str) -> None:
        self._write("UPDATE players SET missed_restore = 0 WHERE id = ?", player)

    def idle(self, since_age: float, strangers_since_age: float, most: int) -> list[str]:
        """Return players who have not been seen since these times. A stranger has never had a hand scored."""
        idle = "SELECT id FROM players WHERE kind != 'house' AND seen_at_age < ?"
        rows = self._read(f"{idle} LIMIT ?", since_age, most)
        rows += self._read(f"{idle} AND NOT has_played LIMIT ?", strangers_since_age, most)
        return [row[0] for row in rows]

    def forget(self, player: str) -> None:
        self._write(identity.forget, player)

    def erase(self, player: str) -> None:
        for device in self.devices(player):
            self._note_removal("device", device.id)
        for each in self.ids_of(player):
            self._note_removal("player", each)
        self._write(identity.erase, player)

    def merge(self, gone: str, kept: str) -> None:
        self._write(identity.merge, gone, kept)

    def device(self, device: str) -> SavedDevice | None:
        return next(map(SavedDevice._make, self._read("SELECT * FROM devices WHERE id = ?", device)), None)

    def devices(self, player: str) -> list[SavedDevice]:
        rows = self._read("SELECT * FROM devices WHERE player = ? ORDER BY number", player)
        return list(map(SavedDevice._make, rows))

    def save_device(self, device: str, player: str, label: str, asked: str, date: float) -> None:
        """Add or update a device. A new one is always its player's first, since others come by `merge`."""
        insert = "INSERT INTO devices VALUES (?1, ?2, 1, ?3, ?4, ?5, ?5)"
        update = "UPDATE SET label = coalesce(nullif(?3, ''), label), asked = ?4, seen = ?5"
        self._write(f"{insert} ON CONFLICT (id) DO {update}", device, player, label, asked, date)

    def drop_device(self, device: str) -> None:
        self._write("DELETE FROM devices WHERE id = ?", device)
        self._note_removal("device", device)

    def was_removed(self, device: str) -> bool:
        return bool(self._read("SELECT 1 FROM removals WHERE kind = 'device' AND target = ?", device))

    def save_code(self, player: str, hashed: str, until: float) -> None:
        self._write("INSERT OR REPLACE INTO codes VALUES (?, ?, ?)", player, hashed, until)

    def drop_code(self, player: str) -> None:
        self._write("DELETE FROM codes WHERE player = ?", player)

    def owner_of_code(self, hashed: str, age: float) -> str | None:
        rows = self._read("SELECT player FROM codes WHERE hash = ? AND until > ?", hashed, age)
        return str(rows[0][0]) if rows else None


class Sanction(NamedTuple):
    kind: str  # ban or mute
    target: str  # a player or an origin
    name: str  # what the operator called the target
    reason: str
    until: float | None  # This is by the server's total uptime.


class ModerationRows(Rows):
    def sanctions(self) -> list[Sanction]:
        return list(map(Sanction._make, self._read("SELECT * FROM sanctions")))

    def save_sanction(self, sanction: Sanction) -> None:
        self._write("INSERT OR REPLACE INTO sanctions VALUES (?, ?, ?, ?, ?)", *sanction)

    def drop_sanction(self, sanction: Sanction) -> None:
        self._write("DELETE FROM sanctions WHERE kind = ? AND target = ?", sanction.kind, sanction.target)
        self._note_removal(sanction.kind, sanction.target)

    def add_remark(
        self, age: float, date: float, player: str, name: str, table: str | None, text: str
    ) -> None:
        self._write("INSERT INTO chat VALUES (?, ?, ?, ?, ?, ?)", age, date, player, name, table, text)

    def forget_remarks(self, up_to_age: float, up_to_date: float) -> None:
        self._write(_forget_remarks, up_to_age, up_to_date)

    def remarks(self, before: int, count: int) -> list[tuple[int, float, str, str | None, str]]:
        """Return the remarks before the one with this number, newest first. Each begins with its number."""
        query = "SELECT rowid, date, name, place, text FROM chat WHERE rowid < ? ORDER BY rowid DESC LIMIT ?"
        return self._read(query, before, count)

    def add_log_entry(self, date: float, text: str) -> None:
        self._write("INSERT INTO deeds VALUES (?, ?)", date, text)

    def log_entries(self, before: int, count: int) -> list[tuple[int, float, str]]:
        query = "SELECT rowid, date, text FROM deeds WHERE rowid < ? ORDER BY rowid DESC LIMIT ?"
        return self._read(query, before, count)


def _forget_remarks(db: sqlite3.Connection, up_to_age: float, up_to_date: float) -> Residue:
    oldest = "SELECT rowid FROM chat ORDER BY rowid LIMIT ?"
    delete = f"DELETE FROM chat WHERE rowid IN ({oldest}) AND (age <= ? OR date <= ?)"
    deleted = db.execute(delete, (_FORGOTTEN_AT_ONCE, up_to_age, up_to_date)).rowcount
    return Residue.IN_LOG if deleted else Residue.NONE
