"""Adding hands and games to players' figures. Each of these runs inside a commit."""

import logging
import sqlite3
from collections import defaultdict
from functools import cache
from statistics import fmean

from hearts_protocol.results import Figures, Result
from hearts_server.rating import model
from hearts_server.rating.model import NEWCOMER, Rating
from hearts_server.rating.outcomes import HOUSE, Outcome
from hearts_server.store.identity import current_id

log = logging.getLogger(__name__)


def credit_hands(db: sqlite3.Connection, date: str, before: Outcome, after: Outcome) -> None:
    """Add to each player's figures whatever the later outcome has that the earlier did not."""
    earlier = before.figures
    for player, figures in after.figures.items():
        gained = figures.minus(earlier.get(player, Figures()))
        if any(gained) and (known := _player(db, player)):
            db.execute("UPDATE players SET has_played = 1 WHERE id = ? AND NOT has_played", (known,))
            _add(db, date, known, **gained._asdict())


def credit_game(db: sqlite3.Connection, date: str, outcome: Outcome) -> None:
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
        moved = _rate(db, date, player, kind, model.mean(new)) if new else (None, None)
        if placed := [each for each in own if each.place or each.forfeits or (finished and each.gone)]:
            place = fmean(
                each.place if each.place and not each.forfeits else behind_everyone for each in placed
            )
            row = player, outcome.game, date, place, *moved
            db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)


def _ratings_earned(db: sqlite3.Connection, outcome: Outcome) -> dict[Result, Rating]:
    if any(each.rated for each in outcome.results):
        starters = (_player(db, outcome.player_of(each)) for each in outcome.results if each.began)
        before = [_rating(db, player or "") or NEWCOMER for player in starters]
        try:
            return model.after_game(outcome.results, before)
        except Exception:  # This commit also saves every table's moves.
            log.exception("fault in rating a game, which is left unrated")
    return {}


def _rate(db: sqlite3.Connection, date: str, player: str, kind: str, earned: Rating) -> tuple[int, int]:
    """Returns the new rating as it is shown, and the change."""
    before, board = _rating(db, player) or NEWCOMER, _board(db, player, kind)
    if board == "people" and kind != "human":  # A program has played with a person's token.
        earned = model.no_gain(before, earned)
    after = model.anchor(player) or earned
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
    return model.anchor(player) or next(map(Rating._make, db.execute(query, (player,))), None)


def _board(db: sqlite3.Connection, player: str, kind: str) -> str:
    """Their first game settles it."""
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
    """All time, and the date's year and month."""
    return "", date[:4], date[:7]
