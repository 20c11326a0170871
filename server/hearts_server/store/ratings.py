"""Rating the players of a finished game, with OpenSkill's Plackett-Luce model."""

import sqlite3
from collections.abc import Sequence
from itertools import chain
from statistics import fmean


def rate(
    db: sqlite3.Connection, players: Sequence[str], sides: Sequence[Sequence[int]], totals: Sequence[int]
) -> None:
    """Players and totals are by seat. A house bot with several seats moves by the mean of their changes."""
    from openskill.models import PlackettLuce  # Not needed before a game ends, so not worth a slower start.

    model, query = PlackettLuce(), "SELECT mu, sigma FROM players WHERE id = ? AND mu IS NOT NULL"
    before = [model.rating(*db.execute(query, (player,)).fetchone() or ()) for player in players]
    results = [totals[side[0]] for side in sides]
    ranks = [float(sorted(results).index(total)) for total in results]
    teams = model.rate([[before[seat] for seat in side] for side in sides], ranks=ranks)
    after = dict(zip(chain(*sides), chain(*teams), strict=True))
    for player in set(players):
        own = [after[seat] for seat, each in enumerate(players) if each == player]
        change = fmean(rating.mu for rating in own), fmean(rating.sigma for rating in own), player
        db.execute("UPDATE players SET mu = ?, sigma = ? WHERE id = ?", change)
