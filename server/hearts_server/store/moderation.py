"""The store's tables for moderation: bans and mutes, the chat log, and the operator's log."""

import sqlite3
from typing import NamedTuple

from hearts_server.store.database import Rows
from hearts_server.store.identity import Residue

_FORGOTTEN_AT_ONCE = 5000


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
