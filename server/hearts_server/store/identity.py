"""Which player an id means, and merging, forgetting and erasing players. Each change runs inside a commit.

Linking merges one player into another, but games and tournaments keep the id that they were given. So an id
means the player who has it or, failing that, the player whom its holder was merged into.

To erase a name, or chat that is past its time, deleting a row is not enough. Its bytes stay in the
write-ahead log, and SQLite may have left copies of it in the unused parts of pages. The data folder also
holds whole earlier stores, from upgrades and restores.
"""

import logging
import re
import sqlite3
import zlib
from collections.abc import Callable, Collection
from contextlib import closing
from enum import IntEnum, auto
from pathlib import Path
from typing import Any

import orjson

from hearts_protocol.results import Figures
from hearts_server.names import likeness
from hearts_server.store.database import (
    FILE_NAME,
    REPLACED,
    StoreFailure,
    as_store_failure,
    check_pages,
    connect,
    reading,
)
from hearts_server.store.schema import version_of

_CURRENT = "SELECT id FROM players WHERE id = coalesce((SELECT player FROM aliases WHERE id = ?1), ?1)"
# This gives every id that means the player ?1.
IDS_OF = "SELECT ?1 UNION ALL SELECT id FROM aliases WHERE player = ?1"
# This gives a row if something stored refers to the player ?1, who must then not be forgotten. A game counts
# only for a player who has never had a hand scored, and so would go after a day. The others have the
# operator's `identity_days`.
REFERENCES = f"""
    SELECT 1 FROM tournaments WHERE organiser IN ({IDS_OF})
    UNION ALL SELECT 1 FROM entrants WHERE player IN ({IDS_OF})
    UNION ALL SELECT 1 FROM sanctions WHERE kind IN ('ban', 'mute') AND target = ?1
    UNION ALL SELECT 1 FROM players JOIN played ON player = id WHERE id = ?1 AND NOT has_played
    LIMIT 1"""

_PLAYERS_OWN = ("figures", "results", "played", "devices", "codes", "aliases")

ERASED = "(erased)"
_NAME_FIELDS = ("name", "names", "left", "paused_by", "departed", "players", "organiser_name", "admitted")
_FIRST_WITH_NAMES = 4  # Before this schema a store kept no chat, and did not know whose a name in a game was.

log = logging.getLogger(__name__)


def current_id(db: sqlite3.Connection, player: str) -> str | None:
    """Return the id of the player that this one means, or None if they have been forgotten or erased."""
    return next((str(row[0]) for row in db.execute(_CURRENT, (player,))), None)


def merge(db: sqlite3.Connection, gone: str, kept: str) -> None:
    """Give one player's past to another. Counts are added up, and of two ratings the surer one stays."""
    both = {"gone": gone, "kept": kept}
    sums = ", ".join(f"{each} = {each} + excluded.{each}" for each in (*Figures._fields, "change"))
    rated = "SELECT player FROM figures WHERE player IN (:gone, :kept) AND period = '' AND mu IS NOT NULL"
    for dropped in db.execute(f"{rated} ORDER BY sigma, mu", both).fetchall()[1:]:
        db.execute(
            "UPDATE figures SET (change, tier, mu, sigma) = (0, 0, NULL, NULL) WHERE player = ?", dropped
        )
        db.execute("UPDATE results SET (rating, change) = (NULL, NULL) WHERE player = ?", dropped)
    rating = ", ".join(
        f"{each} = CASE WHEN mu IS NULL THEN excluded.{each} ELSE {each} END"
        for each in ("tier", "mu", "sigma")
    )
    board = "board = max(board, excluded.board)"
    columns = ", ".join((*Figures._fields, "change", "board", "tier", "mu", "sigma"))
    ((devices,),) = db.execute("SELECT coalesce(max(number), 0) FROM devices WHERE player = :kept", both)
    for statement in (
        f"INSERT INTO figures (player, period, {columns}) SELECT :kept, period, {columns} FROM figures "
        f"WHERE player = :gone ON CONFLICT (player, period) DO UPDATE SET {sums}, {rating}, {board}",
        f"UPDATE devices SET player = :kept, number = number + {devices} WHERE player = :gone",
        "UPDATE results SET player = :kept WHERE player = :gone",
        "UPDATE aliases SET player = :kept WHERE player = :gone",
        "UPDATE OR IGNORE played SET player = :kept WHERE player = :gone",
        "UPDATE players SET came_back = 1, has_played = has_played "
        "OR EXISTS (SELECT 1 FROM figures WHERE player = :kept) WHERE id = :kept",
    ):
        db.execute(statement, both)
    games = db.execute("SELECT game FROM played WHERE player = ? ORDER BY game", (kept,)).fetchall()
    numbers = [(nth, kept, game) for nth, (game,) in enumerate(games, 1)]
    db.executemany("UPDATE played SET nth = ? WHERE player = ? AND game = ?", numbers)
    forget(db, gone)
    db.execute("INSERT INTO aliases VALUES (:gone, :kept)", both)


def forget(db: sqlite3.Connection, player: str) -> None:
    """Delete a player and all that is theirs alone. Their games stay in the other players' histories."""
    db.execute("DELETE FROM players WHERE id = ?", (player,))
    for table in _PLAYERS_OWN:
        db.execute(f"DELETE FROM {table} WHERE player = ?", (player,))


class Residue(IntEnum):
    """Where deleted text may linger. A write returns one to have the `Writer` clear it away."""

    NONE = 0
    IN_LOG = auto()
    IN_PAGES = auto()


def erase(db: sqlite3.Connection, player_id: str) -> Residue:
    """Forget the player, and take their names out of all that stays. It works on schema 4 too."""
    if not (player := current_id(db, player_id)):
        return Residue.NONE
    ids = [row[0] for row in db.execute(IDS_OF, (player,))]
    names = {row[0] for row in db.execute("SELECT name FROM players WHERE id = ?", (player,))}
    for game, name in db.execute("SELECT game, name FROM played WHERE player = ?", (player,)).fetchall():
        try:
            names |= _erase_from_game(db, game, name)
        except (ValueError, LookupError, zlib.error):
            log.warning("game %d cannot be read, so no name has been erased from it", game)
    for each in ids:
        names |= _erase_from_tournaments(db, each)
        db.execute("DELETE FROM chat WHERE player = ?", (each,))
    names -= {"", ERASED}
    for each in ids:  # Only a store that no server is running has them at a table.
        for row, seating in db.execute(
            "SELECT id, seating FROM tables WHERE instr(seating, ?)", (each,)
        ).fetchall():
            db.execute("UPDATE tables SET seating = ? WHERE id = ?", (_without(seating, names), row))
    db.executemany("UPDATE sanctions SET name = ? WHERE name = ?", [(ERASED, name) for name in names])
    _erase_from_sentences(db, names)
    forget(db, player)
    return Residue.IN_PAGES


def _erase_from_game(db: sqlite3.Connection, game: int, first_name: str) -> set[str]:
    """Erase a player from one game, and return the names that they had in it.

    Someone who left and came back may have had several.
    """
    ((header, summary),) = db.execute("SELECT header, summary FROM games WHERE number = ?", (game,))
    stored = db.execute("SELECT rowid, lines FROM hands WHERE game = ?", (game,))
    hands = {row: lines for row, deflated in stored if b'"seated"' in (lines := zlib.decompress(deflated))}
    first, *rest = map(orjson.loads, b"".join([header, *hands.values()]).splitlines())
    people = [
        *enumerate(first["players"]),
        *((each["person"], each["name"]) for each in rest if "person" in each),
    ]
    numbers = {number for number, name in people if name == first_name}
    names = {first_name} | {name for number, name in people if number in numbers}

    def clean(lines: bytes) -> bytes:
        return b"".join(_without(line, names) + b"\n" for line in lines.splitlines())

    update = "UPDATE games SET header = ?, summary = ? WHERE number = ?"
    db.execute(update, (clean(header), _without(summary, names), game))
    for row, lines in hands.items():
        db.execute("UPDATE hands SET lines = ? WHERE rowid = ?", (zlib.compress(clean(lines)), row))
    for step, line in db.execute("SELECT step, line FROM open_hands WHERE game = ?", (game,)).fetchall():
        db.execute("UPDATE open_hands SET line = ? WHERE game = ? AND step = ?", (clean(line), game, step))
    return names


def _erase_from_tournaments(db: sqlite3.Connection, player: str) -> set[str]:
    """Erase a player from tournaments, and return the names under which they entered or organised."""
    text = "CAST(body AS TEXT)"
    entered = f"SELECT tournament, json_extract({text}, '$.name') FROM entrants WHERE player = ?1"
    organiser = f"json_extract({text}, '$.organiser')"
    ran = f"SELECT number, json_extract({text}, '$.organiser_name') FROM tournaments WHERE {organiser} = ?1"
    valid = f"AND json_valid({text})"
    found = db.execute(f"{entered} {valid} UNION {ran} {valid}", (player,)).fetchall()
    for number, name in found:
        for table, column in (
            ("tournaments", "number"),
            ("entrants", "tournament"),
            ("fixtures", "tournament"),
        ):
            rows = db.execute(f"SELECT rowid, body FROM {table} WHERE {column} = ? {valid}", (number,))
            for row, body in rows.fetchall():
                fields = orjson.loads(body)
                listed = [*fields.get("admitted", ()), *fields.get("plan", {}).get("names", ())]
                spellings = {name, *(each for each in listed if likeness(each) == likeness(name))}
                db.execute(f"UPDATE {table} SET body = ? WHERE rowid = ?", (_without(body, spellings), row))
    return {name for _, name in found}


def _erase_from_sentences(db: sqlite3.Connection, names: Collection[str]) -> None:
    """Erase the names from free text, but not from a longer name, such as one of them with a number."""
    if not names:
        return
    every_name = "SELECT name FROM players UNION ALL SELECT name FROM sanctions"
    longer = f"SELECT name FROM ({every_name}) WHERE instr(name, ?)"
    known = {*names, *(row[0] for name in names for row in db.execute(longer, (name,)))}
    any_name = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)({any_name})(?!\w| \d)")
    for table, column in (("deeds", "text"), ("sanctions", "reason"), ("chat", "place")):
        for (text,) in db.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} != ''").fetchall():
            clean = pattern.sub(lambda found: ERASED if found[0] in names else found[0], text)
            if clean != text:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (clean, text))


def _without(stored: bytes, names: Collection[str]) -> bytes:
    """Return a JSON object with their name replaced wherever it stands for a player, or names their table."""
    their_tables = tuple(f"{name[:16]}'s " for name in names)  # Our client names a table after its maker.

    def clean(value: Any, field: str) -> Any:
        if isinstance(value, dict):
            return {name: clean(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [clean(each, field) for each in value]
        if not isinstance(value, str):
            return value
        is_theirs = field in _NAME_FIELDS and value in names
        is_their_table = field in ("table", "name") and value.startswith(their_tables)
        return ERASED if is_theirs or is_their_table else value

    return orjson.dumps(clean(orjson.loads(stored), ""))


def earlier_stores(folder: Path) -> list[Path]:
    """Return the copies that upgrades and restores have left in a data folder."""
    return sorted([*folder.glob("hearts.v*.sqlite3"), *folder.glob(f"{REPLACED}*/{FILE_NAME}")])


def erase_from_earlier_stores(folder: Path, player: str) -> list[Path]:
    """Erase a player from the folder's earlier stores. Return those too old or damaged to be changed."""
    known = "SELECT 1 FROM players WHERE id = ?1 UNION SELECT 1 FROM aliases WHERE id = ?1"
    return [
        file
        for file in earlier_stores(folder)
        if not _rewrite(file, known, (player,), lambda db: erase(db, player))
    ]


def drop_chat_from_earlier_stores(folder: Path) -> None:
    """Delete all chat from the folder's earlier stores, where no server would ever expire it."""
    for file in earlier_stores(folder):
        _rewrite(file, "SELECT 1 FROM chat", (), lambda db: db.execute("DELETE FROM chat"))


def _rewrite(
    file: Path, needed: str, values: tuple[str, ...], change: Callable[[sqlite3.Connection], object]
) -> bool:
    """Make a change, if the query `needed` gives a row. Return False if the file had to be left as it is."""
    try:
        with reading(file) as db:
            if version_of(db) < _FIRST_WITH_NAMES:
                return False
            if not db.execute(needed, values).fetchone():
                return True
            check_pages(db, file)
        with as_store_failure(file), closing(connect(file, "rw")) as db:
            with db:
                db.execute("BEGIN")
                change(db)
            db.execute("VACUUM")
    except StoreFailure:
        return False
    return True
