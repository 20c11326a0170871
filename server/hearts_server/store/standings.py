"""Reading players' figures: the leaderboard, and one player's trend and rivals."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.results import Figures
from hearts_protocol.text import keyword, quote
from hearts_protocol.wire import commands
from hearts_protocol.wire.players import Anchor, Profile, RatedGame, Rival, Standing, Standings
from hearts_server.names import likeness
from hearts_server.rating.model import ANCHORS, Rating
from hearts_server.rating.outcomes import HOUSE
from hearts_server.store import schema
from hearts_server.store.database import FILE_NAME, Read, reader, reading
from hearts_server.store.migrations import migrate

_A_PAGE, _PAGES = 20, 500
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


class Statistics:
    """The `asker` is a player, or nobody. Periods are in UTC, as `today` is."""

    def __init__(self, read: Read) -> None:
        self._read = read

    def standings(self, asked: commands.Leaderboard, asker: str, today: date) -> Standings:
        period, page = _period(asked.period, today), min(max(asked.page, 0), _PAGES - 1)
        own = self._standing(asker, "")
        who = asked.who or ("bots" if own and own.kind == "bot" else "people")
        board = "board != ''" + (f" AND board = '{who}'" if who != "all" else "")
        order = "ORDER BY tier DESC, mu DESC, wins DESC LIMIT ? OFFSET ?"
        rows = self._read(
            f"{_FIGURES} WHERE period = ? AND {board} {order}", period, _A_PAGE + 1, page * _A_PAGE
        )
        rows[:_A_PAGE] = sorted(rows[:_A_PAGE], key=_order_on_a_page)
        leaders = [
            evolve(_standing(row, period), place=at) for at, row in enumerate(rows, page * _A_PAGE + 1)
        ]
        you = self._standing(asker, period) if period else own
        you = next((each for each in leaders if evolve(each, place=None) == you), you)
        anchors = tuple(Anchor(*each) for each in ANCHORS.items())
        more = len(leaders) > _A_PAGE and page + 1 < _PAGES
        return Standings(tuple(leaders[:_A_PAGE]), you, page, more, who, period, anchors)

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
    """Whether or not the folder's server is running. An older store is read through a migrated copy."""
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
    """It is the query's order, with ties going to fewer points a hand, which no index could give."""
    each = _standing(row, "")
    return (
        each.rating is None,
        each.provisional,
        -(each.rating or 0),
        -each.wins,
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
