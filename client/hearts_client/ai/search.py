"""Weighing choices by playing them out in deals that fit what a seat has seen.

Every choice is played to the end in the same deals, with the policy in all the seats.
"""

from collections.abc import Sequence
from random import Random

import numpy as np
from attrs import frozen

from hearts_client.ai.bits import Array
from hearts_client.ai.dealing import Dealer
from hearts_client.ai.from_view import as_seen
from hearts_client.ai.policy import Policy
from hearts_client.ai.simulator import Step
from hearts_client.ai.stakes import reckon
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import DECK, Cards, in_order


@frozen
class Weighed:
    """As [choice, deal]: what `reckon` gives, and whether each of the hand's great events came about."""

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


def likely_choices(position: Situation, policy: Policy, most: int, among: Cards) -> dict[Cards, float]:
    """The policy's favourites `among` some options, best first, each with the logarithm of its chance."""
    batch, allowed = as_seen(position.view), [card.place for card in among]
    found: dict[Cards, float] = {(): 0.0}
    for pick in range(position.count):
        longer: dict[Cards, tuple[float, int, int]] = {}
        for row, (chances, (cards, so_far)) in enumerate(
            zip(policy.log_chances(batch), found.items(), strict=True)
        ):
            for place in (place for place in allowed if DECK[place] not in cards):
                more = in_order([*cards, DECK[place]])
                before = longer[more][0] if more in longer else -np.inf
                longer[more] = float(np.logaddexp(before, so_far + chances[place])), row, place
        best = sorted(longer.items(), key=lambda item: -item[1][0])[:most]
        found = {cards: chance for cards, (chance, _, _) in best}
        if pick + 1 < position.count:
            batch = batch.pick(np.array([row for _, (_, row, _) in best]))
            batch.move(np.array([place for _, (_, _, place) in best]))
    return found


class Search:
    def __init__(self, position: Situation, policy: Policy, chance: Random) -> None:
        self._position, self._policy = position, policy
        self._dealer, self._chance = Dealer(position, policy), np.random.default_rng(chance.getrandbits(64))

    def weigh(self, choices: Sequence[Cards], size: int) -> Weighed:
        """One round, on that many fresh deals."""
        batch = self._dealer.deal(size, self._chance).pick(np.tile(np.arange(size), len(choices)))
        for cards in zip(*choices, strict=True):
            batch.move(np.repeat([card.place for card in cards], size))
        while batch.step is not Step.DONE:
            batch.move(self._policy.logits(batch).argmax(1))
        view, seat = self._position.view, self._position.seat
        points, penalties = batch.with_buried()
        moons = batch.by_side((penalties == view.rules.moon_points) & (view.rules.moon != "off"))
        moon = moons[:, seat]
        queen, jack = (batch.queen_taker == seat) & ~moon, points[:, seat] < penalties[:, seat]
        reckoned = *reckon(batch, view, seat), moon, moons.any(1) & ~moon, queen, jack
        return Weighed(*(each.reshape(len(choices), size) for each in reckoned))
