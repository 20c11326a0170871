"""Players' statistics: crediting hands and games to them, and reading the leaderboard and profiles.

The functions that credit results run inside a commit.
"""

import logging
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.results import Figures, Result
from hearts_protocol.text import keyword, quote
from hearts_protocol.wire import commands
from hearts_protocol.wire.players import (
    LEADERS_A_PAGE,
    PAGES_OF_LEADERS,
    Anchor,
    Profile,
    RatedGame,
    Rival,
    Standing,
    Standings,
)
from hearts_server.names import likeness
from hearts_server.ratings import (
    ANCHORS,
    HOUSE,
    NEWCOMER,
    GameOutcome,
    Rating,
    after_game,
    anchor,
    mean,
    no_gain,
)
from hearts_server.store import schema
from hearts_server.store.database import FILE_NAME, Read, reader, reading
from hearts_server.store.identity import current_id
from hearts_server.store.migrations import migrate

_TREND_GAMES, _RIVALS, _RIVALRY_GAMES = 30, 10, 200
_FIGURES = f"""SELECT name, kind, board, mu, sigma, change, {", ".join(Figures._fields)}
    FROM figures CROSS JOIN players ON id = player"""
_RIVALRIES = f"""
    WITH mine AS (
        SELECT game, place FROM results WHERE player = ?1 AND date >= ?2 AND date < ?2 || '~'
        ORDER BY date DESC LIMIT {_RIVALRY_GAMES}
    )
    SELECT name, count(*), sum(mine.place < theirs.place), sum(mine.place > theirs.place)
    FROM mine CROSS JOIN results AS theirs USING (game) CROSS JOIN players ON id = theirs.player
    WHERE id != ?1 AND id = coalesce(?3, id) GROUP BY id ORDER BY count(*) DESC, name LIMIT {_RIVALS}"""

log = logging.getLogger(__name__)


class Statistics:
    """The queries about players' figures. An `asker` is a player's id, or empty. Periods are in UTC."""

    def __init__(self, read: Read) -> None:
        self._read = read

    def standings(self, asked: commands.Leaderboard, asker: str, today: date) -> Standings:
        period = _period(asked.period, today)
        page = min(max(asked.page, 0), PAGES_OF_LEADERS - 1)
        own = self._standing(asker, "")
        who = asked.who or ("bots" if own and own.kind == "bot" else "people")
        board = "board != ''" + (f" AND board = '{who}'" if who != "all" else "")
        order = "ORDER BY tier DESC, mu DESC, wins DESC LIMIT ? OFFSET ?"
        rows = self._read(
            f"{_FIGURES} WHERE period = ? AND {board} {order}",
            period,
            LEADERS_A_PAGE + 1,
            page * LEADERS_A_PAGE,
        )
        rows[:LEADERS_A_PAGE] = sorted(rows[:LEADERS_A_PAGE], key=_order_on_a_page)
        leaders = [
            evolve(_standing(row, period), place=at) for at, row in enumerate(rows, page * LEADERS_A_PAGE + 1)
        ]
        you = self._standing(asker, period) if period else own
        you = next((each for each in leaders if evolve(each, place=None) == you), you)
        anchors = tuple(Anchor(*each) for each in ANCHORS.items())
        more = len(leaders) > LEADERS_A_PAGE and page + 1 < PAGES_OF_LEADERS
        return Standings(tuple(leaders[:LEADERS_A_PAGE]), you, page, more, who, period, anchors)

    def profile(self, asked: commands.Profile, asker: str, today: date) -> Profile:
        period = _period(asked.period, today)
        player = asker if asked.name is None else self._called(asked.name)
        if not (standing := self._standing(player, period)):
            whose = "You have" if asked.name is None else f"{asked.name} has"
            raise Refusal(
                Code.NO_SUCH_PLAYER, f"{whose} not played here {f'in {period}' if period else 'yet'}."
            )
        rated = "player = ?1 AND rating IS NOT NULL AND date >= ?2 AND date < ?2 || '~'"
        latest = "ORDER BY date DESC, rowid DESC LIMIT ?3"
        query = f"SELECT game, date, rating, change FROM results WHERE {rated} {latest}"
        trend = [RatedGame(*row) for row in self._read(query, player, period, _TREND_GAMES)]
        rival = None if asked.against is None else self._called(asked.against)
        rivals = tuple(Rival(*row) for row in self._read(_RIVALRIES, player, period, rival))
        return Profile(standing, period, tuple(reversed(trend)), rivals)

    def _standing(self, player: str, period: str) -> Standing | None:
        rows = self._read(f"{_FIGURES} WHERE player = ? AND period = ?", player, period)
        return _standing(rows[0], period) if rows else None

    def _called(self, name: str) -> str:
        lately = "name = ? COLLATE NOCASE AND kind != 'house' ORDER BY seen DESC LIMIT 1"
        for where, value in (
            ("id = ?", HOUSE + name),
            ("reserved = ?", likeness(name)),
            (lately, name.strip()),
        ):
            for (player,) in self._read(f"SELECT id FROM players WHERE {where}", value):
                return str(player)
        raise Refusal(Code.NO_SUCH_PLAYER, f"Nobody called {quote(name)} has played here.")


@contextmanager
def open_statistics(folder: Path) -> Iterator[Statistics]:
    """Open a folder's statistics, whether or not its server is running.

    An older store is read through a migrated copy.
    """
    with (
        reading(file := folder / FILE_NAME) as db,
        closing(sqlite3.connect("", isolation_level=None)) as copy,
    ):
        if older := schema.version_of(db) < len(schema.MIGRATIONS):
            db.backup(copy)
            migrate(copy)
        yield Statistics(reader(copy if older else db, file))


def _period(text: str, today: date) -> str:
    last_month = today.replace(day=1) - timedelta(days=1)
    named = {"": "", "all": "", "all_time": "", "month": f"{today:%Y-%m}", "year": f"{today:%Y}"}
    named |= {"last_month": f"{last_month:%Y-%m}", "last_year": str(today.year - 1)}
    if (word := keyword(text).removeprefix("this_")) in named:
        return named[word]
    if found := re.fullmatch(r"([0-9]{4})(?:[_/](0?[1-9]|1[0-2]))?", word):
        return f"{found[1]}-{found[2]:0>2}" if found[2] else found[1]
    ways = f"month, year, last-month, last-year, all, or one like {today:%Y-%m} or {today:%Y}"
    raise Refusal(Code.MALFORMED, f"A period is {ways}, not {quote(text)}.", "bad_field")


def _order_on_a_page(row: Any) -> tuple[float, ...]:
    """Return a sort key in the query's order, with the ties broken in a way that no index could."""
    each = _standing(row, "")
    return (
        each.rating is None,
        each.provisional,
        -(each.rating or 0),
        -each.wins,
        not each.games,
        each.points / max(each.hands, 1),
    )


def _standing(row: Any, period: str) -> Standing:
    name, kind, board, mu, sigma, change, *figures = row
    kind = kind if kind == "house" or not board else "human" if board == "people" else "bot"
    unrated = Standing(name, kind, **Figures(*figures)._asdict(), rating=None)
    if mu is None:
        return unrated
    rating = Rating(mu, sigma)
    return evolve(
        unrated, rating=rating.shown, provisional=rating.provisional, change=change if period else None
    )


def credit_hands(db: sqlite3.Connection, date: str, before: GameOutcome, after: GameOutcome) -> None:
    """Add to each player's figures whatever the later outcome has that the earlier did not."""
    earlier = before.figures
    for player, figures in after.figures.items():
        gained = figures.minus(earlier.get(player, Figures()))
        if any(gained) and (known := _player(db, player)):
            db.execute("UPDATE players SET has_played = 1 WHERE id = ? AND NOT has_played", (known,))
            _add(db, date, known, **gained._asdict())


def credit_game(db: sqlite3.Connection, date: str, outcome: GameOutcome) -> None:
    """Rate a game that has ended or been given up, and put its players on the leaderboard."""
    by_player: defaultdict[str, list[Result]] = defaultdict(list)
    for each in outcome.results:
        if player := _player(db, outcome.player_of(each)):
            by_player[player].append(each)
    earned = _ratings_earned(db, outcome)
    finished = any(each.place for each in outcome.results)
    behind_everyone = 1 + sum(each.began for each in outcome.results)
    for player, own in by_player.items():
        kind = own[0].kind
        if any(each.hands for each in own):
            _rank(db, date, player, _board(db, player, kind), _rating(db, player))
        new = [earned[each] for each in own if each in earned]
        moved = _rate(db, date, player, kind, mean(new)) if new else (None, None)
        if placed := [each for each in own if each.place or each.forfeits or (finished and each.gone)]:
            place = fmean(
                each.place if each.place and not each.forfeits else behind_everyone for each in placed
            )
            row = player, outcome.game, date, place, *moved
            db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)


def _ratings_earned(db: sqlite3.Connection, outcome: GameOutcome) -> dict[Result, Rating]:
    if any(each.rated for each in outcome.results):
        starters = (_player(db, outcome.player_of(each)) for each in outcome.results if each.began)
        before = [_rating(db, player or "") or NEWCOMER for player in starters]
        try:
            return after_game(outcome.results, before)
        except Exception:  # This commit also saves every table's moves.
            log.exception("fault in rating a game, which is left unrated")
    return {}


def _rate(db: sqlite3.Connection, date: str, player: str, kind: str, earned: Rating) -> tuple[int, int]:
    """Save a player's new rating. Return it as it is shown, and the change."""
    before = _rating(db, player) or NEWCOMER
    board = _board(db, player, kind)
    if board == "people" and kind != "human":  # A program has played with a person's token.
        earned = no_gain(before, earned)
    after = anchor(player) or earned
    _add(db, date, player, change=after.shown - before.shown)
    _rank(db, date, player, board, after)
    return after.shown, after.shown - before.shown


def _player(db: sqlite3.Connection, player: str) -> str | None:
    """Return who that id means now, if anyone. A house bot becomes a player when it first has a result."""
    if player.startswith(HOUSE):
        insert = (
            "INSERT OR IGNORE INTO players (id, name, kind, seen, seen_at_age) VALUES (?, ?, 'house', 0, 0)"
        )
        db.execute(insert, (player, player.removeprefix(HOUSE)))
        return player
    return current_id(db, player)


def _rating(db: sqlite3.Connection, player: str) -> Rating | None:
    query = "SELECT mu, sigma FROM figures WHERE player = ? AND period = '' AND mu IS NOT NULL"
    return anchor(player) or next(map(Rating._make, db.execute(query, (player,))), None)


def _board(db: sqlite3.Connection, player: str, kind: str) -> str:
    """Return the leaderboard that a player is on, for people or for bots. Their first game settles that."""
    query = "SELECT board FROM figures WHERE player = ? AND period = '' AND board != ''"
    return next(
        (str(row[0]) for row in db.execute(query, (player,))), "people" if kind == "human" else "bots"
    )


def _add(db: sqlite3.Connection, date: str, player: str, **counts: int) -> None:
    db.executemany(_adding(*counts), [(player, period, *counts.values()) for period in _periods(date)])


@cache
def _adding(*columns: str) -> str:
    """Return the statement that adds to these columns of a player's figures for one period."""
    insert = f"INSERT INTO figures (player, period, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})"
    update = ", ".join(f"{name} = {name} + excluded.{name}" for name in columns)
    return f"{insert} ON CONFLICT (player, period) DO UPDATE SET {update}"


def _rank(db: sqlite3.Connection, date: str, player: str, board: str, rating: Rating | None) -> None:
    tier = 0 if rating is None else 1 if rating.provisional else 2
    rows = [(board, tier, *(rating or (None, None)), player, period) for period in _periods(date)]
    db.executemany(
        "UPDATE figures SET (board, tier, mu, sigma) = (?, ?, ?, ?) WHERE player = ? AND period = ?", rows
    )


def _periods(date: str) -> tuple[str, str, str]:
    """Return the periods that a date counts in: all time, its year and its month."""
    return "", date[:4], date[:7]
