"""Bringing an older store up to date: the schema's scripts, and the steps that SQL alone cannot take."""

import itertools
import logging
import secrets
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import orjson
from attrs import evolve

from hearts_protocol import record, results
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules, why_unrated
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.results import HOUSE_NAMES, Result
from hearts_protocol.wire.converter import converter, from_json
from hearts_server.names import likeness, numbered
from hearts_server.ratings import ANCHORS, HOUSE, GameOutcome, anchor
from hearts_server.store import schema

Json = dict[str, Any]
_STAND_IN = "strong"  # Stores before schema 5 do not name their stand-in, and every release used this one.

_RESERVED = """SELECT id, name, kind, reserved_name, reserved FROM players WHERE reserved IS NOT NULL
    ORDER BY (SELECT min(added) FROM devices WHERE player = players.id), id"""

log = logging.getLogger(__name__)


def migrate(db: sqlite3.Connection) -> None:
    """Bring the store to today's schema. Each step is a transaction, so a failure leaves the one before."""
    version = schema.version_of(db)
    for reached, script in enumerate(schema.MIGRATIONS[version:], version + 1):
        with db:
            db.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}")
            if reached == 1:
                db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                db.execute("INSERT INTO server (id) VALUES (?)", (secrets.token_hex(8),))
            elif reached == 4:
                _reserve_names(db)
            elif reached == 5:
                _find_reserved_names(db)
                _convert_each(db, "tables", "seating", _convert_table)
                _convert_each(db, "fixtures", "body", _convert_fixture)
                _convert_each(db, "tournaments", "body", _convert_tournament)
    with db:
        db.execute("BEGIN")
        remake_name_keys(db)
        _anchor_house_bots(db)


def _reserve_names(db: sqlite3.Connection) -> None:
    """Reserve players' names. Of namesakes, the one with most games keeps it, and the others get numbers."""
    source = "players JOIN figures ON player = id WHERE kind != 'house' AND games > 0"
    players = db.execute(f"SELECT id, name FROM {source} ORDER BY games DESC, seen DESC").fetchall()
    holders = {likeness(name): player for player, name in reversed(players)}
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(2))
    for player, had in players:
        names = numbered(had, numbers[likeness(had)])
        name = next(each for each in names if holders.setdefault(likeness(each), player) == player)
        db.execute("UPDATE players SET name = ?, reserved = ? WHERE id = ?", (name, likeness(name), player))
        if name != had:
            entry = f"One of the players called {had} is now {name}."
            db.execute("INSERT INTO deeds VALUES (strftime('%s'), ?)", (entry,))


def _anchor_house_bots(db: sqlite3.Connection) -> None:
    """Give each rated house bot its fixed rating, which a release may have measured again."""
    for player in (HOUSE + name for name in ANCHORS):
        row = *(anchor(player) or ()), player
        db.execute("UPDATE figures SET tier = 2, mu = ?, sigma = ? WHERE player = ? AND mu IS NOT NULL", row)


def _find_reserved_names(db: sqlite3.Connection) -> None:
    """Work out each reserved name from its key, which is all that schema 4 kept.

    The key is that of the player's present name, or of one that they played under.
    """
    reserved = db.execute("SELECT id, name, reserved FROM players WHERE reserved IS NOT NULL").fetchall()
    for player, name, key in reserved:
        query = "SELECT name FROM played WHERE player = ? AND name != '' ORDER BY nth DESC"
        earlier = (row[0] for row in db.execute(query, (player,)))
        fitting = (each for each in itertools.chain([name], earlier) if likeness(each) == likeness(key))
        db.execute("UPDATE players SET reserved_name = ? WHERE id = ?", (next(fitting, name), player))


def _convert_each(
    db: sqlite3.Connection, table: str, column: str, convert: Callable[[sqlite3.Connection, Json], Json]
) -> None:
    """Convert the JSON in each row. One that cannot be read is left as it is, and holds up no other."""
    for row, body in db.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
        try:
            converted = orjson.dumps(convert(db, orjson.loads(body)))
        except (Failure, ValueError, LookupError, TypeError, AttributeError, zlib.error) as error:
            log.warning("row %d of %s cannot be read, so it has not been migrated: %r", row, table, error)
        else:
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (converted, row))


def _convert_table(db: sqlite3.Connection, saved: Json) -> Json:
    """Move what a table knew of its seats into its game's record, and work its results out from that."""
    if customs := saved.get("customs"):  # Schema 1 had one flat object, with the policy and opening in this.
        policy = customs | {"in_charge": "anyone" if customs["quick"] else "first"}
        flat = saved | {"policy": policy, "prompt_ids": {"series": saved["game"]}}
        saved = {"table": flat, "opening": customs, "saved_at": saved["saved_at"]}
    table = saved["table"]
    policy, seats = table["policy"], table["seats"]
    for seat in seats:
        seat["left"] = seat["credit"]["name"] if seat["left"] else ""
        seat["stake"] = seat.get("stake") or _stake_before_schema_4(db, seat)
    if table["game"]:
        table["why_unrated_at_deal"] = _why_unrated(table)
        table["outcome"] = converter.unstructure(_complete_record(db, table))
    for seat in seats:
        del seat["credit"], seat["stake"]
    if policy.get("rated", True):  # True was the default, and so was not asked for.
        policy["rated"] = None
    policy["private"] = bool(policy.get("code"))
    saved["opening"]["group"] = saved["opening"].pop("tournament", 0)
    return saved


def _stake_before_schema_4(db: sqlite3.Connection, seat: Json) -> Json:
    player = seat["credit"]["player"]
    kinds = db.execute("SELECT kind FROM players WHERE id = ?", (player,)).fetchall()
    return {"starter": player, "kind": "house" if player.startswith(HOUSE) else (kinds or [["human"]])[0][0]}


def _why_unrated(table: Json) -> str:
    """Return why an old game in play is now unrated, or nothing if it stays rated.

    It stays rated only if it would be today, and nobody has undone a move or steered a player.
    """
    policy = table["policy"]
    stakes = [seat["stake"] for seat in table["seats"]]
    alone = [stake["kind"] for stake in stakes if stake["kind"] != "house"] == ["human"]
    friendly = policy.get("among_friends") or (alone and policy.get("in_charge") != "nobody")
    steered = table.get("undone") or any(stake.get("excused") for stake in stakes)
    if policy.get("set_deal"):
        return "its deal was chosen"
    if why := why_unrated(resolve_rules(table["rules"])):
        return why
    if policy.get("hints"):
        return "hints are on"
    return "it is a friendly" if friendly or steered or not policy.get("rated", True) else ""


def _complete_record(db: sqlite3.Connection, table: Json) -> GameOutcome:
    game, seats = table["game"], table["seats"]
    ((line,),) = db.execute("SELECT header FROM games WHERE number = ?", (game,))
    stakes = [seat["stake"] for seat in seats]
    bots = tuple(each["starter"].removeprefix(HOUSE) if each["kind"] == "house" else None for each in stakes)
    header = evolve(
        from_json(line, record.Header),
        bots=bots if any(bots) else (),
        kinds=tuple(each["kind"] for each in stakes),
        stand_in=_STAND_IN,
        rated=not table["why_unrated_at_deal"],
        chosen_deal=bool(table["policy"].get("set_deal")),
    )
    scored = db.execute("SELECT lines FROM hands WHERE game = ? ORDER BY number", (game,)).fetchall()
    in_play = db.execute("SELECT line FROM open_hands WHERE game = ? ORDER BY step", (game,)).fetchall()
    lines = [
        record.write_line(header),
        *(zlib.decompress(row[0]) for row in scored),
        *(r[0] for r in in_play),
    ]
    _, moments = record.replay(b"".join(lines))

    people = ["" if each["kind"] == "house" else each["starter"] for each in stakes]
    latecomers = [each.entry for each in moments if isinstance(each.entry, record.Seated)]
    for latecomer in latecomers:
        credit = seats[latecomer.seat]["credit"]
        named = "SELECT player FROM played WHERE game = ? AND name = ?"
        if credit["name"] == latecomer.name:
            people.append(credit["player"])
        else:
            people.append(next((row[0] for row in db.execute(named, (game, latecomer.name))), ""))

    db.execute("UPDATE games SET header = ? WHERE number = ?", (lines[0], game))
    step = len(in_play)
    for number, seat in enumerate(seats if in_play else ()):
        if not seat["player"] and not seat["credit"]["player"].startswith(HOUSE):
            gone = record.Seated(number, HOUSE_NAMES[number], "house", bot=seat["bot"], reason="left")
            step += 1
            db.execute("INSERT INTO open_hands VALUES (?, ?, ?)", (game, step, record.write_line(gone)))
    while moments and not isinstance(moments[-1].entry, HandScore):
        moments.pop()
    so_far = results.results(header, moments)
    if not in_play:  # The game has been counted already, for those whom the table credited with it.
        so_far = tuple(
            evolve(each, name=seats[each.seat]["credit"]["name"]) if each.total is not None else each
            for each in so_far
        )
    return GameOutcome(game, so_far, tuple(people))


def _convert_fixture(db: sqlite3.Connection, fixture: Json) -> Json:
    """Give a tournament's game the results that it was scored by, so that no standing changes."""
    hands = fixture["hands"]
    old = fixture["outcome"]
    winners = fixture.pop("winners")
    own = "SELECT CAST(tournaments.body AS TEXT) FROM fixtures JOIN tournaments ON number = tournament"
    ((course,),) = db.execute(f"{own} WHERE game = ?", (fixture["game"],))
    filler = orjson.loads(course)["plan"]["bot"]
    converted = []
    totals = [each["total"] for each in old["seats"]] if old else []
    for seat, player in enumerate(fixture["players"]):
        moves, missed = (
            sum(hand[name][seat] for hand in hands) * bool(player) for name in ("moves", "stood_in")
        )
        conduct = old["seats"][seat].get("conduct", "played") if old else ""
        rated = bool(old and old["rated"]) and conduct != "excused"
        result = Result(
            seat,
            "",
            old["seats"][seat]["kind"] if old else "human" if player else "house",
            person=seat if player else None,
            bot=None if player else filler,
            began=True,
            rated=rated,
            forfeits=rated and conduct == "forfeit",
            gone="away" if 4 * missed > moves else "",
            moves=moves,
            missed=missed,
            hands=len(hands),
            points=sum(hand["scores"][seat] for hand in hands),
            queens=sum(hand["queen"] == seat for hand in hands),
            moons=sum(hand["moon"] == seat for hand in hands),
            won=seat in winners and not missed,
        )
        if totals:
            result = evolve(result, total=totals[seat], place=1 + sum(each < totals[seat] for each in totals))
        converted.append(result)
    outcome = GameOutcome(fixture["game"], tuple(converted), tuple(each or "" for each in fixture["players"]))
    hands = [{"scores": hand["scores"], "stood_in": hand["stood_in"]} for hand in hands]
    return fixture | {"hands": hands, "outcome": converter.unstructure(outcome)}


def _convert_tournament(db: sqlite3.Connection, course: Json) -> Json:
    """Take off a tournament's list the admissions that have been used, which earlier schemas kept."""
    entrants = db.execute("SELECT body FROM entrants WHERE tournament = ?", (course["number"],))
    used = {each["name"].casefold() for (body,) in entrants if not (each := orjson.loads(body))["barred"]}
    return course | {"admitted": [name for name in course["admitted"] if name not in used]}


def remake_name_keys(db: sqlite3.Connection) -> None:
    """Make the key of each reserved name again, since the tables of look-alike letters may have changed.

    Of two names that have come to be alike, the later player's gets a number.
    """
    seat_names = set(map(likeness, HOUSE_NAMES))
    levels = set(map(likeness, ANCHORS))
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
            entry = f"{wanted} is now {reserved}, since another player or a house bot has a name like it."
            db.execute("INSERT INTO deeds VALUES (strftime('%s'), ?)", (entry,))
    db.executemany("UPDATE players SET reserved = NULL WHERE id = ?", [each[-1:] for each in changes])
    db.executemany("UPDATE players SET (name, reserved_name, reserved) = (?, ?, ?) WHERE id = ?", changes)
