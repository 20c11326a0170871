"""Rating the players of a finished game, with OpenSkill's Plackett-Luce model."""

import sqlite3
from collections.abc import Sequence
from statistics import fmean


def rate(db: sqlite3.Connection, players: Sequence[str], totals: Sequence[int]) -> None:
    """Both are by seat. A house bot that had several seats moves by the mean of their changes."""
    from openskill.models import PlackettLuce  # Not needed before a game ends, so not worth a slower start.

    model, query = PlackettLuce(), "SELECT mu, sigma FROM players WHERE id = ? AND mu IS NOT NULL"
    before = [[model.rating(*db.execute(query, (player,)).fetchone() or ())] for player in players]
    after = model.rate(before, ranks=[float(sorted(totals).index(total)) for total in totals])
    for player in set(players):
        own = [team[0] for each, team in zip(players, after, strict=True) if each == player]
        change = fmean(rating.mu for rating in own), fmean(rating.sigma for rating in own), player
        db.execute("UPDATE players SET mu = ?, sigma = ? WHERE id = ?", change)
