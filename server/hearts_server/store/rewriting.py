"""Changing a player's whole past: merging it into another's, forgetting it, or erasing it.

Each of these runs inside a commit.
"""

import logging
import sqlite3
import zlib

import orjson

from hearts_server.store.ledger import COUNTS

ERASED = "(erased)"
_PLAYERS_OWN = ("figures", "results", "played", "devices", "codes", "aliases")

log = logging.getLogger(__name__)


def merge(db: sqlite3.Connection, gone: str, kept: str) -> None:
    """Counts are added up. Of two ratings, the one that is known better stays."""
    both = {"gone": gone, "kept": kept}
    sums = ", ".join(f"{each} = {each} + excluded.{each}" for each in (*COUNTS, "change"))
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
    columns = ", ".join((*COUNTS, "change", "board", "tier", "mu", "sigma"))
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
    """Their games stay, in the others' histories."""
    db.execute("DELETE FROM players WHERE id = ?", (player,))
    for table in _PLAYERS_OWN:
        db.execute(f"DELETE FROM {table} WHERE player = ?", (player,))


def erase(db: sqlite3.Connection, player: str) -> None:
    """As `forget`, and their name goes from those games too."""
    for game, name in db.execute("SELECT game, name FROM played WHERE player = ?", (player,)).fetchall():
        try:
            _unname_in_game(db, game, name)
        except (ValueError, zlib.error):
            log.warning("game %d cannot be read, so no name has been erased from it", game)
    for (each,) in [(player,), *db.execute("SELECT id FROM aliases WHERE player = ?", (player,))]:
        db.execute("DELETE FROM chat WHERE player = ?", (each,))
        db.execute(f"UPDATE entrants SET body = {_unnamed('name')} WHERE player = ?", (each,))
        theirs = "json_extract(CAST(body AS TEXT), '$.organiser') = ?"
        db.execute(f"UPDATE tournaments SET body = {_unnamed('organiser_name')} WHERE {theirs}", (each,))
    forget(db, player)


def _unnamed(field: str) -> str:
    return f"CAST(json_set(CAST(body AS TEXT), '$.{field}', '{ERASED}') AS BLOB)"


def _unname_in_game(db: sqlite3.Connection, game: int, name: str) -> None:
    for row in db.execute("SELECT header, summary FROM games WHERE number = ?", (game,)).fetchall():
        header, summary = (_unname(each, name) for each in row)
        db.execute(
            "UPDATE games SET header = ?, summary = ? WHERE number = ?", (header + b"\n", summary, game)
        )
    for hand, deflated in db.execute("SELECT rowid, lines FROM hands WHERE game = ?", (game,)).fetchall():
        if b'"seated"' in (lines := zlib.decompress(deflated)):
            clean = b"".join(_unname(line, name) + b"\n" for line in lines.splitlines())
            db.execute("UPDATE hands SET lines = ? WHERE rowid = ?", (zlib.compress(clean), hand))


def _unname(line: bytes, name: str) -> bytes:
    fields = orjson.loads(line)
    if "players" in fields:
        fields["players"] = [ERASED if each == name else each for each in fields["players"]]
        if fields.get("table", "").startswith(f"{name[:16]}'s "):  # Our client names a table so.
            fields["table"] = ERASED
    if fields.get("name") == name:
        fields["name"] = ERASED
    return orjson.dumps(fields)
