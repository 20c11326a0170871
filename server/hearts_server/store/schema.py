"""The store's tables, and the steps that bring an older file up to date."""

import secrets
import sqlite3

APPLICATION_ID = int.from_bytes(b"Hrts")

# Script n takes version n to n + 1. A released script is never edited: add another.
MIGRATIONS = [
    """
    CREATE TABLE server (id TEXT NOT NULL, last_game INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE players (
        id TEXT PRIMARY KEY,  -- the hash of the token, or house:NAME
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        seen REAL NOT NULL,
        games INTEGER NOT NULL DEFAULT 0,
        wins INTEGER NOT NULL DEFAULT 0,
        hands INTEGER NOT NULL DEFAULT 0,
        points INTEGER NOT NULL DEFAULT 0,
        queens INTEGER NOT NULL DEFAULT 0,
        moons INTEGER NOT NULL DEFAULT 0,
        mu REAL,
        sigma REAL
    ) WITHOUT ROWID;
    CREATE INDEX players_by_rating ON players (mu - 3 * sigma) WHERE mu IS NOT NULL;
    CREATE TABLE bans (target TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE tables (id INTEGER PRIMARY KEY, seating BLOB NOT NULL);
    CREATE TABLE games (number INTEGER PRIMARY KEY, header BLOB NOT NULL, summary BLOB NOT NULL);
    CREATE TABLE played (player TEXT, game INTEGER, PRIMARY KEY (player, game)) WITHOUT ROWID;
    -- Lines of the record. A hand's move from open_hands to hands, deflated, when it is scored.
    CREATE TABLE open_hands (
        game INTEGER, step INTEGER, line BLOB NOT NULL, PRIMARY KEY (game, step)
    ) WITHOUT ROWID;
    CREATE TABLE hands (game INTEGER, number INTEGER, score BLOB NOT NULL, lines BLOB NOT NULL);
    CREATE UNIQUE INDEX hands_by_game ON hands (game, number);
    """,
    """
    -- Seconds for which a server has run on this store. Whatever expires goes by this, and not by the date.
    ALTER TABLE server ADD COLUMN age REAL NOT NULL DEFAULT 0;
    ALTER TABLE server ADD COLUMN running INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE server ADD COLUMN stamp TEXT NOT NULL DEFAULT '';  -- pairs the file with its -wal
    ALTER TABLE server ADD COLUMN backed_up TEXT NOT NULL DEFAULT '';  -- the date, if this is a backup
    ALTER TABLE server ADD COLUMN syncs INTEGER NOT NULL DEFAULT 0;  -- see progress.py
    -- When it was last found to have lost play, and the date of the backup if that was why.
    ALTER TABLE server ADD COLUMN went_back_at_age REAL;
    ALTER TABLE server ADD COLUMN went_back_to TEXT NOT NULL DEFAULT '';
    ALTER TABLE server ADD COLUMN last_series INTEGER NOT NULL DEFAULT 0;  -- of prompt ids
    UPDATE server SET last_series = last_game, stamp = '.' || lower(hex(randomblob(8)));

    ALTER TABLE players ADD COLUMN seen_at_age REAL NOT NULL DEFAULT 0;
    ALTER TABLE players ADD COLUMN missed_restore INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX players_by_age ON players (seen_at_age) WHERE kind != 'house';
    CREATE INDEX strangers_by_age ON players (seen_at_age) WHERE kind != 'house' AND hands = 0;
    CREATE INDEX players_by_name ON players (name COLLATE NOCASE, seen) WHERE kind != 'house';

    -- A player's games are numbered from 1 with no gaps, so any page of them is found without counting.
    CREATE TABLE numbered (
        player TEXT, game INTEGER, nth INTEGER NOT NULL, PRIMARY KEY (player, game)
    ) WITHOUT ROWID;
    INSERT INTO numbered
        SELECT player, game, row_number() OVER (PARTITION BY player ORDER BY game) FROM played;
    DROP TABLE played;
    ALTER TABLE numbered RENAME TO played;
    CREATE INDEX played_in_order ON played (player, nth);
    """,
    """
    -- The bodies are JSON, of the classes in core/tournaments/state.py.
    CREATE TABLE tournaments (
        number INTEGER PRIMARY KEY, key TEXT NOT NULL, ended INTEGER NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX tournaments_by_key ON tournaments (key, number);
    CREATE INDEX tournaments_going_on ON tournaments (number) WHERE NOT ended;
    CREATE TABLE entrants (tournament INTEGER, player TEXT, body BLOB NOT NULL);
    CREATE UNIQUE INDEX entrants_by_tournament ON entrants (tournament, player);
    CREATE TABLE fixtures (game INTEGER PRIMARY KEY, tournament INTEGER NOT NULL, body BLOB NOT NULL);
    CREATE INDEX fixtures_by_tournament ON fixtures (tournament, game);
    """,
]


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction, so one that fails leaves the version before it."""
    version = version_of(db)
    for reached, script in enumerate(MIGRATIONS[version:], version + 1):
        with db:
            db.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}")
            if reached == 1:
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                db.execute("INSERT INTO server (id) VALUES (?)", (secrets.token_hex(8),))
