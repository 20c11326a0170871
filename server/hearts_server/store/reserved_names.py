"""Keeping the keys of reserved names right when the tables of look-alike letters change."""

import itertools
import sqlite3

from hearts_protocol.results import HOUSE_NAMES
from hearts_server.names import likeness, numbered
from hearts_server.rating.model import ANCHORS

_RESERVED = """SELECT id, name, kind, reserved_name, reserved FROM players WHERE reserved IS NOT NULL
    ORDER BY (SELECT min(added) FROM devices WHERE player = players.id), id"""


def remake_keys(db: sqlite3.Connection) -> None:
    """Make every key again. Of two names that have come to be alike, the later player's gets a number."""
    seat_names, levels = set(map(likeness, HOUSE_NAMES)), set(map(likeness, ANCHORS))
    players = db.execute(_RESERVED).fetchall()
    holders = {likeness(wanted): player for player, _, _, wanted, _ in reversed(players)}
    changes = []
    for player, name, kind, wanted, old_key in players:
        for reserved in numbered(wanted, itertools.count(2)):
            key = likeness(reserved)
            of_the_house = key in seat_names or (kind == "human" and key in levels)
            if not of_the_house and holders.setdefault(key, player) == player:
                break
        if key != old_key:
            changes.append((reserved if name == wanted else name, reserved, key, player))
        if reserved != wanted:
            deed = f"{wanted} is now {reserved}, since another player or a house bot has a name like it."
            db.execute("INSERT INTO deeds VALUES (strftime('%s'), ?)", (deed,))
    db.executemany("UPDATE players SET reserved = NULL WHERE id = ?", [each[-1:] for each in changes])
    db.executemany("UPDATE players SET (name, reserved_name, reserved) = (?, ?, ?) WHERE id = ?", changes)
