"""The one sampler of hidden cards, which deals what a seat cannot see in ways that fit all it has seen."""

from itertools import accumulate, compress
from random import Random

import numpy as np

from hearts_client.ai.network import PolicyNetwork, holder_logits, other_seats
from hearts_client.ai.simulator import (
    COUNT,
    Array,
    Batch,
    HandStep,
    as_seen,
    mask_of,
    masks_of,
    planes,
    rewound,
)
from hearts_client.reasoning.inference import FACE_DOWN, HiddenCards
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.state import Game

_BELIEF = 0.85  # The others do not play just as the policy does, so the network is not fully believed.
_TRIES = 1000
_POOL = 4  # This many deals are drawn for each plausible one that is kept.
_ODD_PLAY = 0.07  # This is added to the chance of every play, so that one odd play rules no deal out.
_EVIDENCE = 0.7  # The card-reading network has already allowed for some of what the plays show.
_HIGH_FIRST: Array = np.arange(len(DECK)) % 13 / 2


class Dealer:
    """Deals the unseen cards of one position, as many times as it is asked to.

    Each card has a weight for each holder, and a deal's chance is the product of its cards' weights. With a
    `policy` that reads the cards, the weights come from that. Otherwise all deals that fit are as likely.
    """

    def __init__(self, position: Situation, policy: PolicyNetwork | None) -> None:
        self._view = position.view
        self._policy = policy
        self._seen = as_seen(position.view)
        self._facts = facts = HiddenCards(position.view, position.seat)
        self._seats = other_seats(self._seen)[0]
        self._from_kitty = mask_of(facts.from_kitty)
        holders = [*self._seats.tolist(), FACE_DOWN]
        self._room = np.array([facts.room[holder] for holder in holders])
        self._places = np.array([card.place for card in facts.holders], np.int64)
        allowed = [[holder in each for holder in holders] for each in facts.holders.values()]
        self._weights = np.array(allowed, float).reshape(-1, len(holders))  # [card, holder]
        if policy and policy.reads_cards and self._seen.step is HandStep.PLAY:
            logits = holder_logits(policy.layers, self._seen)[0].T[self._places]
            logits = np.where(self._weights * self._room > 0, logits, -1e4)
            self._weights *= np.exp(_BELIEF * np.maximum(logits - logits.max(1, keepdims=True), -12))
        self._ways = _count_ways(self._weights, self._room)

    def deal(self, size: int, chance: np.random.Generator) -> Batch:
        """Return a batch of `size` copies of the position, each with the hidden cards dealt afresh."""
        piles = self._piles(size, chance)
        batch = self._seen.pick(np.zeros(size, np.int64))
        batch.hands[:, self._seats] = piles[:, :-1]
        if batch.kitty_winner[0] < 0:
            batch.kitty = piles[:, -1]
        elif self._room[-1]:
            batch.buried = batch.kitty = piles[:, -1]
        if batch.step is not HandStep.PASS and batch.offset:
            self._guess_passes(batch, chance)
        return batch

    def plausible_deals(self, size: int, chance: np.random.Generator) -> Batch:
        """Return `size` deals, favouring those in which the others' plays make sense to the policy.

        `deal` weighs each card alone, and so misses what a hand must hold as a whole, such as all the winners
        that a try for the moon needs. Here the hand is played again in each of a larger pool of deals, to see
        how likely the policy was to play as the others did.
        """
        view = self._view
        skipped = 1 if view.rules.kitty_size else 0  # The hands change after the first trick, by the kitty.
        cards = [card for trick in view.tricks[skipped:] for card in trick.cards]
        if not cards or self._policy is None:
            return self.deal(size, chance)
        pool = self.deal(_POOL * size, chance)
        replay = rewound(pool, view.tricks[:skipped])
        # With this noise, the best are a draw without replacement.
        appeal = chance.gumbel(size=len(pool.rows))
        for card in cards:
            if replay.turn[0] != view.seat:
                chances = np.exp(self._policy.log_chances(replay, shared=True)[:, card.place])
                appeal += _EVIDENCE * np.log(chances + _ODD_PLAY)
            replay.move(np.full(len(pool.rows), card.place))
        return pool.pick(np.argsort(-appeal)[:size])

    def deal_game(self, chance: Random) -> Game:
        """Return one deal as a `Game`, which the real rules can play on."""
        piles = planes(self._piles(1, np.random.default_rng(chance.getrandbits(64)))[0])
        dealt = {
            holder: tuple(compress(DECK, pile))
            for holder, pile in zip([*self._seats.tolist(), FACE_DOWN], piles.tolist(), strict=True)
        }
        return self._facts.game_with(dealt, chance)

    def _piles(self, size: int, chance: np.random.Generator) -> Array:
        """Return `size` deals, as [deal, holder, suit] masks.

        Only the kitty can have brought its winner a card that they once lacked. A deal that needs more such
        cards than the kitty holds is thrown away.
        """
        found = np.empty((0, len(self._room), 4), np.int64)
        winner = self._seen.kitty_winner[0]
        for _ in range(_TRIES):
            piles = self._draw(size, chance)
            if winner in self._seats:
                held = piles[:, self._seats.tolist().index(winner)]
                had = held | piles[:, -1] | self._seen.played[0, winner]
                piles = piles[COUNT[had & self._from_kitty].sum(1) <= self._seen.rules.kitty_size]
            if len(found := np.concatenate([found, piles])) >= size:
                return found[:size]
        raise ValueError("No deal fits this position.")

    def _draw(self, size: int, chance: np.random.Generator) -> Array:
        """Deal card by card, choosing each holder in proportion to the ways left to deal the rest."""
        shape = self._ways[0].shape
        strides = np.array([0, *(np.prod(shape[after:], dtype=int) for after in range(1, len(shape) + 1))])
        holders = np.arange(len(self._room))[:, None]
        at = np.zeros(size, np.int64)
        room = np.repeat(self._room[:, None], size, 1)
        piles = np.zeros((4, len(holders), size), np.int64)
        for place, weights, ways in zip(self._places, self._weights, self._ways[1:], strict=True):
            odds = ways.take(at + strides[:, None], mode="clip") * weights[:, None] * (room > 0)
            ends = np.array(list(accumulate(odds)))
            holder = (ends < (1 - chance.random(size)) * ends[-1]).sum(0)
            gets = holder == holders
            piles[place // 13] |= gets << place % 13
            room -= gets
            at += strides[holder]
        return piles.T

    @staticmethod
    def _guess_passes(batch: Batch, chance: np.random.Generator) -> None:
        """Make up the passes that we did not see, mostly of high cards, as a seat knows what it passed."""
        rules = batch.rules
        for seat in np.flatnonzero(~batch.passed[0].any(1)):
            taker = (seat + batch.offset) % rules.players
            had = planes(batch.hands[:, taker] | batch.played[:, taker])
            appeal = np.where(had, _HIGH_FIRST + chance.gumbel(size=had.shape), -np.inf)
            batch.passed[:, seat] = masks_of(appeal >= np.sort(appeal)[:, -rules.pass_count, None])


def _count_ways(weights: Array, room: Array) -> list[Array]:
    """Return, for each card, the total weight of all the ways to deal it and the cards after it.

    Each array is indexed by how many cards every holder but the first has been dealt so far.
    """
    ways = [np.zeros(room[1:] + 1)]
    ways[0][tuple(room[1:])] = 1
    for card in weights[::-1]:
        later = ways[-1]
        now = ways[-1] * card[0]
        for axis, weight in enumerate(card[1:]):
            before = (slice(None),) * axis
            now[(*before, slice(-1))] += weight * later[(*before, slice(1, None))]
        ways.append(now / (now.max() or 1))
    if not ways[-1].flat[0]:
        raise ValueError("No deal fits this position.")
    return ways[::-1]
