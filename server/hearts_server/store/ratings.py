"""Rating the players of a finished game, with OpenSkill's Plackett-Luce model."""

import logging
import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

Rating = tuple[float, float]  # mu and sigma
Side = tuple[Rating, ...]

NEWCOMER: Rating = (25, 25 / 3)

log = logging.getLogger(__name__)


def shown(rating: Rating) -> int:
    mu, sigma = rating
    return round(1000 + 40 * (mu - 3 * sigma))


def rated(sides: Sequence[Side], totals: Sequence[int]) -> list[Side]:
    """The sides' new ratings. Those who tie take each of the tied places in turn, and get the mean.

    The model's own ties can pay a worse total more, and its versions differ on them, so it is shown none.
    """
    from openskill.models import PlackettLuce  # Not needed before a game ends, so not worth a slower start.

    model, results = PlackettLuce(*NEWCOMER), list(zip(totals, sides, strict=True))
    ties = [sorted(each for each in results if each[0] == total) for total in sorted(set(totals))]
    # By total and rating, not by seat, so that equals come out alike.
    outcomes: defaultdict[tuple[int, Side], list[Side]] = defaultdict(list)
    for turn in range(math.lcm(*map(len, ties))):
        order = [tie[(place + turn) % len(tie)] for tie in ties for place in range(len(tie))]
        teams = model.rate([[model.rating(*rating) for rating in side] for _, side in order])
        for result, team in zip(order, teams, strict=True):
            outcomes[result].append(tuple((each.mu, each.sigma) for each in team))
    return [tuple(map(_mean, zip(*outcomes[result], strict=True))) for result in results]


def rate(
    db: sqlite3.Connection, players: Sequence[str], sides: Sequence[Sequence[int]], totals: Sequence[int]
) -> None:
    """Players and totals are by seat. A house bot with several seats moves by the mean of their changes."""
    query = "SELECT mu, sigma FROM players WHERE id = ? AND mu IS NOT NULL"
    before = [db.execute(query, (player,)).fetchone() or NEWCOMER for player in players]
    try:
        teams = rated([tuple(before[s] for s in side) for side in sides], [totals[side[0]] for side in sides])
    except Exception:  # This runs inside the commit that saves every table's moves.
        log.exception("fault in rating a game, which is left unrated")
        return
    after: defaultdict[str, list[Rating]] = defaultdict(list)
    for side, team in zip(sides, teams, strict=True):
        for seat, rating in zip(side, team, strict=True):
            after[players[seat]].append(rating)
    for player, own in after.items():
        db.execute("UPDATE players SET mu = ?, sigma = ? WHERE id = ?", (*_mean(own), player))


def _mean(ratings: Sequence[Rating]) -> Rating:
    return fmean(mu for mu, _ in ratings), fmean(sigma for _, sigma in ratings)
