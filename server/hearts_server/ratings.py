"""Which players a game's results belong to, and how the game moves their ratings.

The ratings follow OpenSkill's Plackett-Luce model, on a scale that the house bots fix. There is no I/O here.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from attrs import frozen

from hearts_protocol.results import Figures, Result, Results, figures_by, owners

HOUSE = "house:"  # A house bot's player id begins with this.

_MIDDLE, _SHOWN_MIDDLE = 25, 1500
# Each of the model's points is shown as this many. As in chess, a lead of 400 is then odds of about ten to
# one.
_POINTS = 20
# A lead of this many points multiplies the odds by e, among four whose ratings are sure.
POINTS_FOR_ODDS = _POINTS * _MIDDLE / 3
_DRIFT = 0.2  # Each game adds this much doubt, so that a rating can follow a player who improves.
_SETTLED_SIGMA = 4
# Measured by `python -m tests.benchmarks.ratings anchors`. They never move, and so fix the scale.
ANCHORS = {"random": 770, "casual": 1500, "keen": 1600, "strong": 1710, "expert": 1700}


@frozen
class GameOutcome:
    """A game's results, with the players that they belong to on this server.

    It is saved with tables and tournaments, so a new field needs a default.
    """

    game: int = 0
    results: Results = ()
    people: tuple[str, ...] = ()  # players' ids, by their numbers in the record; empty for a house bot's seat

    def player_of(self, result: Result) -> str:
        return f"{HOUSE}{result.bot}" if result.person is None else self.people[result.person]

    @property
    def figures(self) -> dict[str, Figures]:
        return figures_by(self.results, self.player_of)


class Rating(NamedTuple):
    mu: float
    sigma: float

    @property
    def shown(self) -> int:
        return round(_SHOWN_MIDDLE + _POINTS * (self.mu - _MIDDLE))

    @property
    def provisional(self) -> bool:
        return self.sigma > _SETTLED_SIGMA


NEWCOMER = Rating(_MIDDLE, _MIDDLE / 3)


def anchor(player: str) -> Rating | None:
    shown = ANCHORS.get(player.removeprefix(HOUSE)) if player.startswith(HOUSE) else None
    return None if shown is None else Rating(_MIDDLE + (shown - _SHOWN_MIDDLE) / _POINTS, 0.5)


def after_game(results: Results, before: Sequence[Rating]) -> dict[Result, Rating]:
    """Return the new rating of everyone whom the game counts for, given who began in each seat.

    The places are the seats', whoever finished in them, so one player's forfeit moves nobody else's rating.
    """
    places = [each.place for each in owners(results) if each.place]
    earned = by_place(before, places) if places else []
    after = {each: earned[each.seat] for each in results if each.rated and each.place}
    return after | {each: _worst(before, each.seat) for each in results if each.forfeits}


def _worst(before: Sequence[Rating], seat: int) -> Rating:
    """Return a seat's rating if it came last alone, behind the others in order of strength.

    No other result costs as much.
    """
    ranked = sorted(range(len(before)), key=lambda each: (each == seat, -before[each].mu))
    return by_place(before, [ranked.index(each) for each in range(len(before))])[seat]


def no_gain(before: Rating, after: Rating) -> Rating:
    return before if after.mu > before.mu else after


def by_place(before: Sequence[Rating], order: Sequence[int]) -> list[Rating]:
    """Return the ratings after a game. Those who tie take each tied place in turn, and get the mean.

    The model's own ties can pay a worse total more, and its versions differ on them, so it is shown none.
    """
    from openskill.models import PlackettLuce  # It is slow to import, and is not needed until a game ends.

    # Its usual gamma is slow to grow sure, which would leave a rating jumpy after hundreds of games.
    model = PlackettLuce(tau=_DRIFT, gamma=lambda *_: 1.0)
    results = list(zip(order, before, strict=True))
    ties = [sorted(each for each in results if each[0] == place) for place in sorted(set(order))]
    # These go by place and rating, not by seat, so that equals come out alike.
    outcomes: defaultdict[tuple[int, Rating], list[Rating]] = defaultdict(list)
    for turn in range(math.lcm(*map(len, ties))):
        ranked = [tie[(at + turn) % len(tie)] for tie in ties for at in range(len(tie))]
        teams = model.rate([[model.rating(*rating)] for _, rating in ranked])
        for result, (rated,) in zip(ranked, teams, strict=True):
            outcomes[result].append(Rating(rated.mu, rated.sigma))
    return [mean(outcomes[result]) for result in results]


def mean(ratings: Sequence[Rating]) -> Rating:
    return Rating(fmean(each.mu for each in ratings), fmean(each.sigma for each in ratings))
