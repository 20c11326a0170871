"""Which player an id means, and which players must not be forgotten.

Linking merges one player into another, but games and tournaments keep the id that they were given. So an id
means the player who has it or, failing that, the player whom its holder was merged into.
"""

import sqlite3

_CURRENT = "SELECT id FROM players WHERE id = coalesce((SELECT player FROM aliases WHERE id = ?1), ?1)"
# Every id that means the player ?1.
IDS_OF = "SELECT ?1 UNION ALL SELECT id FROM aliases WHERE player = ?1"
# Gives a row if something stored refers to the player ?1. Games count only for someone who has never had a
# hand scored, and would otherwise go after a day. Everyone else has the operator's `identity_days`.
REFERENCES = f"""
    SELECT 1 FROM tournaments WHERE organiser IN ({IDS_OF})
    UNION ALL SELECT 1 FROM entrants WHERE player IN ({IDS_OF})
    UNION ALL SELECT 1 FROM sanctions WHERE kind IN ('ban', 'mute') AND target = ?1
    UNION ALL SELECT 1 FROM players JOIN played ON player = id WHERE id = ?1 AND NOT has_played
    LIMIT 1"""


def current_id(db: sqlite3.Connection, player: str) -> str | None:
    """Return the id of the player that this one means, or None if they have been forgotten or erased."""
    return next((str(row[0]) for row in db.execute(_CURRENT, (player,))), None)
