"""Dealing the cards that a seat cannot see, many times over, each where it is likely to be."""

import numpy as np

from hearts_client.ai.bits import Array, masks_of, planes
from hearts_client.ai.card_reading import hunches, others
from hearts_client.ai.from_view import as_seen
from hearts_client.ai.policy import Policy
from hearts_client.ai.simulator import Batch, Step
from hearts_client.reasoning.sampling import FACE_DOWN, Sampler
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import DECK

_BELIEF = 0.85  # The others are not the policy, so what their play suggests is taken with some salt.
_TRIES = 1000
_HIGH_FIRST: Array = np.arange(len(DECK)) % 13 / 2


class Dealer:
    def __init__(self, position: Situation, policy: Policy) -> None:
        self._seen, facts = as_seen(position.view), Sampler(position.view, position.seat)
        self._seats = others(self._seen)[0]
        holders = [*self._seats.tolist(), FACE_DOWN]
        self._room = np.array([facts.room[holder] for holder in holders])
        # The cards with fewest places to go are dealt first, so dead ends are rare.
        unseen = sorted(facts.holders, key=lambda card: len(facts.holders[card]))
        self._places = np.array([card.place for card in unseen], np.int64)
        chances = np.array(
            [[holder in facts.holders[card] for card in unseen] for holder in holders], float
        ).T
        if self._seen.step is Step.PLAY:
            logits = hunches(policy.layers, self._seen)[0].T[self._places]
            chances *= np.exp(_BELIEF * np.maximum(logits - logits.max(1, keepdims=True), -20))
        for _ in range(20):  # Until each card is in one place, and each hand of the right size, on average.
            chances *= self._room / (chances.sum(0) + 1e-30)
            chances /= chances.sum(1, keepdims=True)
        # By card and holder: its share of what the holder can expect from this card on.
        self._shares = chances / (chances[::-1].cumsum(0)[::-1] + 1e-30)

    def deal(self, size: int, chance: np.random.Generator) -> Batch:
        """The position, `size` times over, with all the hands filled in."""
        piles = masks_of(self._holders(size, chance)[:, None] == np.arange(len(self._room))[:, None])
        batch = self._seen.pick(np.zeros(size, np.int64))
        batch.hands[:, self._seats] = piles[:, :-1]
        if batch.kitty_winner[0] < 0:
            batch.kitty = piles[:, -1]
        else:
            batch.buried |= piles[:, -1]
        if batch.step is not Step.PASS and batch.offset:
            self._guess_passes(batch, chance)
        return batch

    def _holders(self, size: int, chance: np.random.Generator) -> Array:
        """[deal, card]; -1 for a card that has been seen."""
        found = np.empty((0, len(DECK)), np.int64)
        for _ in range(_TRIES):
            rows = np.arange(2 * size)
            holders, room = np.full((len(rows), len(DECK)), -1), np.tile(self._room, (len(rows), 1))
            alive, clocks = (
                np.ones(len(rows), bool),
                chance.exponential(size=(len(self._places), *room.shape)),
            )
            for place, shares, clock in zip(self._places, self._shares, clocks, strict=True):
                race = shares * room / clock
                holder = holders[:, place] = race.argmax(1)
                alive &= race[rows, holder] > 0
                room[rows, holder] -= 1
            found = np.concatenate([found, holders[alive]])
            if len(found) >= size:
                return found[:size]
        raise ValueError("No deal fits this position.")

    @staticmethod
    def _guess_passes(batch: Batch, chance: np.random.Generator) -> None:
        """A seat plays knowing what it passed, so passes that we did not see are made up, of high cards."""
        rules = batch.rules
        for seat in np.flatnonzero(~batch.passed[0].any(1)):
            taker = (seat + batch.offset) % rules.players
            had = planes(batch.hands[:, taker] | batch.played[:, taker])
            appeal = np.where(had, _HIGH_FIRST + chance.gumbel(size=had.shape), -np.inf)
            batch.passed[:, seat] = masks_of(appeal >= np.sort(appeal)[:, -rules.pass_count, None])
