"""Adding hands and games to players' figures. Each of these runs inside a commit."""

import logging
import sqlite3
from collections import defaultdict
from statistics import fmean

from hearts_server.rating import model
from hearts_server.rating.model import NEWCOMER, Rating
from hearts_server.rating.outcomes import Outcome

COUNTS = ("games", "wins", "hands", "points", "queens", "moons")

log = logging.getLogger(__name__)


def credit_hand(db: sqlite3.Connection, date: str, player: str, points: int, queen: bool, moon: bool) -> None:
    if known := _known_as(db, player):
        db.execute("UPDATE players SET has_played = 1 WHERE id = ? AND NOT has_played", (known,))
        _add(db, date, known, hands=1, points=points, queens=queen, moons=moon)


def credit_game(db: sqlite3.Connection, date: str, outcome: Outcome) -> None:
    """A house bot may have several seats, and it is one game for it all the same."""
    finishers, starters = defaultdict(list), defaultdict(list)
    for seat, each in enumerate(outcome.seats):
        if outcome.finished:
            finishers[_known_as(db, each.player)].append(each)
        if outcome.has_places or each.conduct == "forfeit":
            starters[_known_as(db, each.starter)].append(seat)
    earned, places = _ratings_earned(db, outcome), model.places(outcome)
    for player, own in finishers.items():
        if player:
            _add(db, date, player, games=1, wins=any(each.won for each in own))
            _rank(db, date, player, _board(db, player, own[0].kind), _rating(db, player))
    for player, seats in starters.items():
        if player:
            new = [rating for seat in seats if (rating := earned[seat])]
            kind = outcome.seats[seats[0]].kind
            moved = _rate(db, date, player, kind, model.mean(new)) if new else (None, None)
            row = player, outcome.game, date, fmean(places[seat] for seat in seats), *moved
            db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)", row)


def _ratings_earned(db: sqlite3.Connection, outcome: Outcome) -> list[Rating | None]:
    if outcome.rated:
        before = [_rating(db, _known_as(db, each.starter) or "") or NEWCOMER for each in outcome.seats]
        try:
            return model.after_game(outcome, before)
        except Exception:  # This commit also saves every table's moves.
            log.exception("fault in rating a game, which is left unrated")
    return [None] * len(outcome.seats)


def _rate(db: sqlite3.Connection, date: str, player: str, kind: str, earned: Rating) -> tuple[int, int]:
    """Returns the new rating as it is shown, and the change."""
    before, board = _rating(db, player) or NEWCOMER, _board(db, player, kind)
    if board == "people" and kind != "human":  # A program has played with a person's token.
        earned = model.no_gain(before, earned)
    after = model.anchor(player) or earned
    _add(db, date, player, change=after.shown - before.shown)
    _rank(db, date, player, board, after)
    return after.shown, after.shown - before.shown


def _known_as(db: sqlite3.Connection, player: str) -> str | None:
    """They may have been merged or erased since the game began."""
    merged = "coalesce((SELECT player FROM aliases WHERE id = ?1), ?1)"
    return next(
        (str(row[0]) for row in db.execute(f"SELECT id FROM players WHERE id = {merged}", (player,))), None
    )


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
    insert = f"INSERT INTO figures (player, period, {', '.join(counts)}) VALUES (?, ?{', ?' * len(counts)})"
    update = ", ".join(f"{name} = {name} + excluded.{name}" for name in counts)
    rows = [(player, period, *counts.values()) for period in _periods(date)]
    db.executemany(f"{insert} ON CONFLICT (player, period) DO UPDATE SET {update}", rows)


def _rank(db: sqlite3.Connection, date: str, player: str, board: str, rating: Rating | None) -> None:
    tier = 0 if rating is None else 1 if rating.provisional else 2
    rows = [(board, tier, *(rating or (None, None)), player, period) for period in _periods(date)]
    db.executemany(
        "UPDATE figures SET (board, tier, mu, sigma) = (?, ?, ?, ?) WHERE player = ? AND period = ?", rows
    )


def _periods(date: str) -> tuple[str, str, str]:
    """All time, and the date's year and month."""
    return "", date[:4], date[:7]
