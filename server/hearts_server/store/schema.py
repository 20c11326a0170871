"""The store's tables, as the scripts that make them. `migrations.py` runs those that a file lacks."""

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
    """
    -- A player's figures for all time (the period ''), for each year and for each month. The rating is the
    -- last in that period. Those on no board have finished no game. Tiers: unrated, provisional, settled.
    CREATE TABLE figures (
        player TEXT,
        period TEXT,
        games INTEGER NOT NULL DEFAULT 0,
        wins INTEGER NOT NULL DEFAULT 0,
        hands INTEGER NOT NULL DEFAULT 0,
        points INTEGER NOT NULL DEFAULT 0,
        queens INTEGER NOT NULL DEFAULT 0,
        moons INTEGER NOT NULL DEFAULT 0,
        change INTEGER NOT NULL DEFAULT 0,
        board TEXT NOT NULL DEFAULT '',
        tier INTEGER NOT NULL DEFAULT 0,
        mu REAL,
        sigma REAL,
        PRIMARY KEY (player, period)
    ) WITHOUT ROWID;
    -- Every kind of game went into the older ratings, so they are only a start.
    INSERT INTO figures SELECT id, '', games, wins, hands, points, queens, moons, 0,
        CASE WHEN games = 0 THEN '' WHEN kind = 'human' THEN 'people' ELSE 'bots' END,
        mu IS NOT NULL, mu, CASE WHEN mu IS NOT NULL THEN 25 / 3.0 END
        FROM players WHERE hands > 0;
    CREATE INDEX each_board ON figures (period, board, tier, mu, wins) WHERE board != '';
    CREATE INDEX both_boards ON figures (period, tier, mu, wins) WHERE board != '';
    -- One row for each player of a finished game, and for each forfeit.
    CREATE TABLE results (
        player TEXT NOT NULL, game INTEGER NOT NULL, date TEXT NOT NULL, place REAL NOT NULL,
        rating INTEGER, change INTEGER
    );
    CREATE INDEX results_by_player ON results (player, date);
    CREATE INDEX rated_results ON results (player, date) WHERE rating IS NOT NULL;
    CREATE INDEX results_by_game ON results (game);

    -- The id is the hash of a token. `asked` is the name that it last came with.
    CREATE TABLE devices (
        id TEXT PRIMARY KEY, player TEXT NOT NULL, number INTEGER NOT NULL, label TEXT NOT NULL,
        asked TEXT NOT NULL, added REAL NOT NULL, seen REAL NOT NULL
    ) WITHOUT ROWID;
    INSERT INTO devices SELECT id, id, 1, '', name, seen, seen FROM players WHERE kind != 'house';
    CREATE INDEX devices_by_player ON devices (player, number);
    CREATE TABLE codes (player TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, until REAL NOT NULL);
    -- Players who have been merged into others. A game in play may still know them by the old id.
    CREATE TABLE aliases (id TEXT PRIMARY KEY, player TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX aliases_by_player ON aliases (player);
    ALTER TABLE played ADD COLUMN name TEXT NOT NULL DEFAULT '';  -- what the game's record calls them
    UPDATE played SET name = coalesce((SELECT name FROM players WHERE id = player), '');

    CREATE TABLE slimmer (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        seen REAL NOT NULL,
        seen_at_age REAL NOT NULL,
        missed_restore INTEGER NOT NULL DEFAULT 0,
        has_played INTEGER NOT NULL DEFAULT 0,
        came_back INTEGER NOT NULL DEFAULT 0,
        reserved TEXT  -- the name's likeness
    ) WITHOUT ROWID;
    INSERT INTO slimmer
        SELECT id, name, kind, seen, seen_at_age, missed_restore, hands > 0, games > 1, NULL FROM players;
    DROP TABLE players;
    ALTER TABLE slimmer RENAME TO players;
    CREATE INDEX players_by_age ON players (seen_at_age) WHERE kind != 'house';
    CREATE INDEX strangers_by_age ON players (seen_at_age) WHERE kind != 'house' AND NOT has_played;
    CREATE INDEX players_by_name ON players (name COLLATE NOCASE, seen) WHERE kind != 'house';
    CREATE UNIQUE INDEX reserved_names ON players (reserved) WHERE reserved IS NOT NULL;

    -- Bans and mutes. The target is a player or an origin, and `until` an age, or null for ever.
    CREATE TABLE sanctions (
        kind TEXT, target TEXT, name TEXT NOT NULL, reason TEXT NOT NULL, until REAL,
        PRIMARY KEY (kind, target)
    ) WITHOUT ROWID;
    INSERT INTO sanctions SELECT 'ban', target, name, '', NULL FROM bans;
    DROP TABLE bans;
    CREATE TABLE chat (
        age REAL NOT NULL, date REAL NOT NULL, player TEXT NOT NULL, name TEXT NOT NULL, place TEXT,
        text TEXT NOT NULL
    );
    CREATE TABLE deeds (date REAL NOT NULL, text TEXT NOT NULL);  -- the operator's
    """,
    """
    -- The name that `reserved` is the likeness of, so that the key can be made again.
    ALTER TABLE players ADD COLUMN reserved_name TEXT;

    ALTER TABLE tournaments ADD COLUMN organiser TEXT NOT NULL DEFAULT '';
    UPDATE tournaments SET organiser = coalesce(json_extract(CAST(body AS TEXT), '$.organiser'), '')
        WHERE json_valid(CAST(body AS TEXT));
    CREATE INDEX tournaments_by_organiser ON tournaments (organiser);
    CREATE INDEX entrants_by_player ON entrants (player);

    -- What has been taken out of the store on purpose, and must stay out if it goes back to a backup.
    -- The kind is device, player, ban or mute.
    CREATE TABLE removals (
        kind TEXT, target TEXT, date REAL, PRIMARY KEY (kind, target, date)
    ) WITHOUT ROWID;
    """,
]


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
