"""Weighing choices by playing them out in deals that fit what a seat has seen.

Deals are sampled, weighted by how likely the policy finds the others' pass and plays in them, and drawn again
by those weights. Every choice is then played to the end in the same deals, with the policy in all the seats.
"""

from collections.abc import Sequence
from random import Random

import numpy as np
from attrs import astuple, frozen

from hearts_client.brain.batch import Batch, Step
from hearts_client.brain.bits import Array, mask_of, planes
from hearts_client.brain.policy import Policy
from hearts_client.brain.positions import as_seen, at_first_trick, replay_card
from hearts_client.brain.stakes import reckon
from hearts_client.sdk.position import Position
from hearts_client.sdk.sampling import Sampler
from hearts_protocol.cards import DECK, Cards, in_order

_SAMPLED, _KEPT = 160, 48
_DOUBT = 0.03  # The others are not the policy, so no play of theirs is taken to be impossible.


@frozen
class Weighed:
    """What `reckon` gives, as [choice, deal]."""

    points: Array
    lead: Array
    cost: Array

    def __add__(self, more: "Weighed") -> "Weighed":
        return Weighed(
            *map(np.hstack, zip(astuple(self, recurse=False), astuple(more, recurse=False), strict=True))
        )


def likely_choices(position: Position, policy: Policy, most: int, among: Cards) -> dict[Cards, float]:
    """The policy's favourites `among` some options, best first, each with the logarithm of its chance."""
    batch, allowed = (
        as_seen(position.view),
        [card.place for card in among],
    )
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
    def __init__(self, position: Position, policy: Policy, chance: Random) -> None:
        self._view, self._seat = position.view, position.seat
        self._policy, self._chance = policy, chance
        self._sampler = Sampler(position.view, position.seat)

    def weigh(self, choices: Sequence[Cards]) -> Weighed:
        """One round, on fresh deals."""
        deals = self._likely_deals()
        batch = deals.pick(np.tile(deals.rows, len(choices)))
        for cards in zip(*choices, strict=True):
            batch.move(np.repeat([card.place for card in cards], len(deals.rows)))
        while batch.step is not Step.DONE:
            batch.move(self._policy.log_chances(batch).argmax(1))
        return Weighed(*(each.reshape(len(choices), -1) for each in reckon(batch, self._view, self._seat)))

    def _likely_deals(self) -> Batch:
        view, passing = self._view, self._view.phase == "passing"
        games = [self._sampler.sample(self._chance) for _ in range(_KEPT if passing else _SAMPLED)]
        batch, buried = at_first_trick(view, games)
        if passing:
            return batch
        evidence = self._of_the_pass(batch) if view.received else np.zeros(len(games))
        for card in (card for trick in view.tricks for card in trick.cards):
            if batch.turn[0] != self._seat:
                evidence += np.log(np.exp(self._policy.log_chances(batch)[:, card.place]) + _DOUBT)
            replay_card(batch, card.place, buried, view)
        return batch.pick(_draw(evidence, self._chance))

    def _of_the_pass(self, batch: Batch) -> Array:
        """How likely, as a logarithm, the hand that passed to us was to pass what it did."""
        before = batch.hands & ~np.roll(batch.passed, batch.offset, axis=1) | batch.passed
        passing, evidence = Batch(batch.rules, batch.offset, before, batch.kitty), np.zeros(len(before))
        passing.turn[:] = (self._seat - batch.offset) % batch.rules.players
        for _ in self._view.received:
            left = planes(passing.legal() & mask_of(self._view.received))
            chances = (np.exp(self._policy.log_chances(passing)) + _DOUBT) * left
            evidence += np.log(chances.sum(1))
            passing.move(chances.argmax(1))
        return evidence


def _draw(evidence: Array, chance: Random) -> Array:
    """Rows, in proportion to their weights. These are softened until they no longer rest on a few deals."""
    weights = np.exp(evidence - evidence.max())
    while weights.sum() ** 2 / (weights**2).sum() < _KEPT / 2:
        weights **= 0.8
    marks = (np.arange(_KEPT) + chance.random()) / _KEPT * weights.sum()
    rows: Array = np.minimum(np.searchsorted(weights.cumsum(), marks), len(weights) - 1)
    return rows
