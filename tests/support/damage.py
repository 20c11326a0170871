"""Spoiling a store's file, and looking into one."""

import sqlite3
from contextlib import closing


def zero_root_of(name, file):
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with file.open("r+b") as opened:
        opened.seek((page - 1) * size)
        opened.write(bytes(size))


def contents(file):
    """Each table's rows, as dictionaries."""
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        names = [row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: list(map(dict, db.execute(f"SELECT * FROM {name}"))) for name in names}
