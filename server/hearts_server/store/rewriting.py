"""Merging a player's past into another's, or forgetting it. Each of these runs inside a commit."""

import sqlite3

from hearts_protocol.results import Figures

_PLAYERS_OWN = ("figures", "results", "played", "devices", "codes", "aliases")


def merge(db: sqlite3.Connection, gone: str, kept: str) -> None:
    """Counts are added up. Of two ratings, the one that is known better stays."""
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
    """Their games stay, in the others' histories."""
    db.execute("DELETE FROM players WHERE id = ?", (player,))
    for table in _PLAYERS_OWN:
        db.execute(f"DELETE FROM {table} WHERE player = ?", (player,))
