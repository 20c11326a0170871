"""The search behind `expert`, hints, reviews and puzzles.

A few candidate choices are picked, and each is played to the end of the hand in the same deals, with the
policy network in every seat. A finished hand is worth its points and, near the end of a game, what they do to
the chance of winning it. Amounts "in moons" are fractions of the points in one hand.
"""

import zlib
from collections.abc import Mapping, Sequence
from random import Random

import numpy as np
from attrs import astuple, frozen

from hearts_client.ai.dealer import Dealer
from hearts_client.ai.network import PolicyNetwork
from hearts_client.ai.simulator import Array, Batch, HandStep, as_seen
from hearts_client.ai.totals import WIN_IN_MOONS, hand_scores, win_chances
from hearts_client.reasoning.situation import Situation, equal_cards
from hearts_protocol.game.cards import DECK, Cards, in_order
from hearts_protocol.game.view import View

_LEAST_LIKED = -10.0  # No choice's chance counts as less than this, as a logarithm.


def may_end_within(view: View, hands: int) -> bool:
    """Return whether the game could be over after that many hands, counting this one.

    A game of one hand is practice, or one deal of many, and so is played for its points alone.
    """
    rules = view.rules
    if rules.hands:
        return rules.hands > 1 and rules.hands - view.hand_number < hands
    return max(view.totals) + hands * rules.moon_points >= rules.target


def hand_worth(batch: Batch, view: View, seat: int) -> tuple[Array, Array, Array, Array]:
    """Return, for each finished hand, the seat's score, its lead, its chance of the game, and the cost.

    The cost combines the lead and the chance, and is what the search tries to make small.
    """
    rules = view.rules
    scores = hand_scores(batch)
    lead = batch.leads(scores)[:, seat]
    winning = 0 * lead
    if may_end_within(view, 2):
        winning = win_chances(rules, scores + batch.totals, batch.hands_left)[:, seat]
    return scores[:, seat], lead, winning, -lead - WIN_IN_MOONS * rules.moon_points * winning


@frozen
class Playouts:
    """How each choice turned out in each deal. Every field is an array of [choice, deal].

    The first four are what `hand_worth` returns. The others say whether a notable event happened.
    """

    points: Array
    lead: Array
    winning: Array
    cost: Array
    moon: Array  # shot by the seat's side
    moon_against: Array
    queen: Array  # taken by the seat, and not for a moon
    jack: Array  # taken by the seat, where it scores


def mean_and_error(by_deal: Array) -> tuple[float, float]:
    return float(by_deal.mean()), float(by_deal.std(ddof=1) / np.sqrt(len(by_deal)))


def candidates(position: Situation, policy: PolicyNetwork, most: int) -> dict[Cards, float]:
    """Return the `most` choices that the policy likes best, best first.

    Each comes with the logarithm of its chance. A choice of several cards is built up one card at a time.
    Choices that differ only by equal cards count as one, which is named by the highest.
    """
    batch = as_seen(position.view)
    equals = {card.place: equal_cards(position, card, position.options) for card in position.options}
    found: dict[Cards, float] = {(): 0.0}
    for pick in range(position.count):
        longer: dict[Cards, tuple[float, int, int]] = {}
        for row, (chances, (cards, so_far)) in enumerate(
            zip(policy.log_chances(batch, shared=True), found.items(), strict=True)
        ):
            for place in (place for place in equals if DECK[place] not in cards):
                card = max(set(equals[place]).difference(cards))
                more = in_order([*cards, card])
                before = longer[more][0] if more in longer else -np.inf
                longer[more] = float(np.logaddexp(before, so_far + chances[place])), row, card.place
        best = sorted(longer.items(), key=lambda item: -item[1][0])[:most]
        found = {cards: chance for cards, (chance, _, _) in best}
        if pick + 1 < position.count:
            batch = batch.pick(np.array([row for _, (_, row, _) in best]))
            batch.move(np.array([place for _, (_, _, place) in best]))
    return {cards: max(chance, _LEAST_LIKED) for cards, chance in found.items()}


class Search:
    def __init__(self, position: Situation, policy: PolicyNetwork, chance: Random) -> None:
        self._position = position
        self._policy = policy
        self._dealer = Dealer(position, policy)
        self._chance = np.random.default_rng(chance.getrandbits(64))

    def weigh(self, choices: Sequence[Cards], size: int) -> Playouts:
        """Play each choice out in the same `size` fresh deals."""
        view, seat = self._position.view, self._position.seat
        deals = self._dealer.plausible_deals(size, self._chance)
        batch = deals.pick(np.tile(np.arange(size), len(choices)))
        for cards in zip(*choices, strict=True):
            batch.move(np.repeat([card.place for card in cards], size))
        while batch.step is not HandStep.DONE:
            batch.move(self._policy.best_cards(batch))
        points, penalties = batch.with_buried()
        moons = batch.by_side((penalties == view.rules.moon_points) & (view.rules.moon != "off"))
        moon = moons[:, seat]
        queen = (batch.queen_taker == seat) & ~moon
        jack = points[:, seat] < penalties[:, seat]
        reckoned = *hand_worth(batch, view, seat), moon, moons.any(1) & ~moon, queen, jack
        return Playouts(*(each.reshape(len(choices), size) for each in reckoned))


_CLEAR = 2  # standard errors
# A choice must gain this much, in moons, for each factor of e by which the policy likes it less.
_TRUST = 0.12 / 26
# A choice is worth more deals if it stands to gain this much, in moons, allowing for `_DOUBT`.
_WORTH_IT = 0.2 / 26
_DOUBT = 1.5  # standard errors
LEAST_CHANCE = 0.01  # A smaller gain in the chance of winning the game does not outrank points.


def _is_clear(gains: Array, least: float = 1e-9) -> bool:
    """Return whether the mean of these gains, one for each deal, is over `least` and beyond doubt."""
    gain, error = mean_and_error(gains)
    return gain > max(least, _CLEAR * error)


class Judgement:
    """A comparison of some choices, which grows more exact as they are played out in more deals.

    `liked` gives each choice with the logarithm of its chance under the policy. The deals are seeded from the
    position, so the verdict is the same each time; a different `purpose` gets different deals. Methods refer
    to a choice by its place in `choices`.
    """

    def __init__(
        self, position: Situation, policy: PolicyNetwork, liked: Mapping[Cards, float], purpose: str = ""
    ) -> None:
        view = position.view
        self._liked = liked
        self.choices = list(liked)
        self._moon = position.rules.moon_points
        self._may_end = may_end_within(view, 1)
        seed = zlib.crc32(" ".join((purpose, *view.hand, *view.passed, *position.played)).encode())
        self._search = Search(position, policy, Random(seed))
        self._so_far = list[Array]()

    @property
    def playouts(self) -> Playouts:
        return Playouts(*self._so_far)

    def weigh(self, deals: int) -> "Judgement":
        """Play each choice out in `deals` more deals."""
        more = astuple(self._search.weigh(self.choices, deals), recurse=False)
        both = zip(self._so_far, more, strict=False)
        self._so_far = [np.hstack(each) for each in both] or list(more)
        return self

    def gain(self, better: int, worse: int) -> tuple[float, float]:
        """Return how many points the `better` choice saves, and the standard error of that.

        The points include what the choice does to the chance of winning the game.
        """
        return mean_and_error(self.playouts.cost[worse] - self.playouts.cost[better])

    def wins_more_games(self, better: int, worse: int) -> bool:
        """Return whether this hand can end the game, and the `better` choice clearly wins that more often."""
        return self._may_end and self._raises_the_chance(better, worse)

    def _raises_the_chance(self, better: int, worse: int) -> bool:
        return _is_clear(self.playouts.winning[better] - self.playouts.winning[worse], LEAST_CHANCE)

    def is_for_the_game(self, better: int, worse: int) -> bool:
        """Return whether the `better` choice clearly gains in the chance of the game, but not in points."""
        leads = self.playouts.lead
        return self._raises_the_chance(better, worse) and not _is_clear(leads[better] - leads[worse])

    def is_clear(self, better: int, worse: int) -> bool:
        """Return whether one choice is clearly the better. A clear gain in games won outranks any points."""
        if self.wins_more_games(worse, better):
            return False
        cost = self.playouts.cost
        return self.wins_more_games(better, worse) or _is_clear(cost[worse] - cost[better])

    def gains_without_moons(self, better: int, worse: int) -> bool:
        """Return whether the `better` choice also gains in the deals where neither leads to a moon."""
        playouts = self.playouts
        has_moon = (playouts.moon + playouts.moon_against)[[better, worse]].any(0)
        return bool((playouts.cost[worse] - playouts.cost[better])[~has_moon].sum() > 0)

    def at_stake(self, better: int, worse: int) -> str:
        """Name the event that most of the `better` choice's gain comes from, or return "" if there is none.

        Each deal's gain is put down to the first of the events on which the two choices differ in it.
        """
        playouts = self.playouts
        gains = playouts.cost[worse] - playouts.cost[better]
        if self.is_for_the_game(better, worse):
            gains = playouts.winning[better] - playouts.winning[worse]
        welcome = {
            "shoot": playouts.moon * 1,
            "stop": playouts.moon_against * -1,
            "queen": playouts.queen * -1,
            "jack": playouts.jack * 1,
        }
        parts = {}
        for event, by_choice in welcome.items():
            difference = by_choice[better] - by_choice[worse]
            if difference.sum() > 0 and _is_clear(gains * (difference != 0)):
                parts[event] = gains[difference != 0].sum()
            gains = gains * (difference == 0)
        parts["shoot" if not parts and playouts.moon[better].mean() > 0.5 else ""] = gains.sum()
        return max(parts, key=parts.__getitem__)

    @property
    def best(self) -> int:
        """The choice to make. Between choices that the deals cannot tell apart, the policy decides."""
        best = int(self._tempered.mean(1).argmin())
        for other in np.argsort(-self.playouts.cost.mean(1)).tolist():
            best = other if self.is_clear(other, best) else best
        for other in np.argsort(self.playouts.winning.mean(1)).tolist():
            best = other if self.wins_more_games(other, best) else best
        return best

    def narrow(self) -> bool:
        """Drop the choices that cannot catch up, and put the best first. Return whether any other is left."""
        gains = self._tempered[best := self.best] - self._tempered
        hopes = gains.mean(1) + _DOUBT * gains.std(1) / np.sqrt(gains.shape[1])
        winning = self.playouts.winning.mean(1)
        may_win_more = self._may_end & (winning > winning[best] + LEAST_CHANCE)
        kept = [best, *np.flatnonzero((hopes > _WORTH_IT * self._moon) | may_win_more)]
        self.choices = [self.choices[n] for n in kept]
        self._so_far = [each[kept] for each in self._so_far]
        return len(kept) > 1

    @property
    def _tempered(self) -> Array:
        """The [choice, deal] costs, with a penalty on the choices that the policy dislikes."""
        liked = np.array([[self._liked[each]] for each in self.choices])
        costs: Array = self.playouts.cost - _TRUST * self._moon * liked
        return costs
