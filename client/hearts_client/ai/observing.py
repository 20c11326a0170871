"""The observation that learning agents get, for one seat's view or for a whole batch. The two must agree.

Rows of 52 cards: the hand, those picked so far, passed, received, the kitty, buried; then for each seat from
our own, its card in this trick, its plays, its leads and what it took. Last come the pass offset, the kind
of prompt, and whether hearts are broken.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from hearts_client.ai.bits import BITS, Array, mask_of
from hearts_client.ai.simulator import Batch, Step
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import MOON_CHOICES, piles
from hearts_protocol.game.state import Kind
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import View

ACTIONS: tuple[str, ...] = (*DECK, *MOON_CHOICES)
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_KINDS = list(Kind)
_OWN_ROWS, _ROWS_A_SEAT = 6, 4
_BITS: Array = BITS.astype(np.int8)


def observation_size(players: int) -> int:
    return (_OWN_ROWS + _ROWS_A_SEAT * players) * len(DECK) + players + len(Kind) + 1


def of_view(
    view: View, kind: str | None, options: Sequence[str], picked: Sequence[str]
) -> tuple[Array, Array]:
    """The observation, and the mask of the legal actions."""
    players, seat = view.rules.players, view.seat or 0
    own = view.hand, picked, view.passed, view.received, view.kitty, view.buried
    lit = [row * len(DECK) + _NUMBERS[card] for row, cards in enumerate(own) for card in cards]
    starts = [(_OWN_ROWS + _ROWS_A_SEAT * ((other - seat) % players)) * len(DECK) for other in range(players)]
    for trick in view.tricks:
        lit.append(starts[trick.leader] + 2 * len(DECK) + trick.cards[0].place)
        for player, card in enumerate(trick.cards, trick.leader):
            start = starts[player % players] + card.place
            taken = start if trick.winner is None else starts[trick.winner] + 3 * len(DECK) + card.place
            lit += start + len(DECK), taken
    facts = (_OWN_ROWS + _ROWS_A_SEAT * players) * len(DECK)
    lit += [facts + view.pass_offset, *([facts + players + _KINDS.index(Kind(kind))] if kind else [])]
    observation, mask = np.zeros(observation_size(players), np.int8), np.zeros(len(ACTIONS), np.int8)
    observation[lit], observation[-1] = 1, view.hearts_broken
    mask[[_NUMBERS[option] for option in options if option not in picked]] = 1
    return observation, mask


class Observed(Batch):
    """A batch that also keeps the cards of the open trick, and each seat's pile."""

    def __init__(self, rules: Rules, offset: int, hands: Array, kitty: Array) -> None:
        super().__init__(rules, offset, hands, kitty)
        self.on_table, self.taken = np.zeros_like(hands), np.zeros_like(hands)

    @classmethod
    def of(cls, batch: Batch, view: View) -> Self:
        """For a batch whose hands all stand as in this view."""
        made, trick, size = cls.__new__(cls), open_trick(view.tricks), len(batch.rows)
        vars(made).update(vars(batch))
        plays = dict(trick.plays(view.rules.players)) if trick else {}
        on_table = [mask_of([plays[seat]] if seat in plays else []) for seat in range(view.rules.players)]
        made.on_table = np.tile(on_table, (size, 1, 1))
        made.taken = np.tile([mask_of(pile) for pile in piles(view.rules, view.tricks, ())], (size, 1, 1))
        return made

    def _play(self, cards: Array, suit: Array, bit: Array, at: Array) -> None:
        self.on_table[self.rows, self.turn, suit] = bit
        super()._play(cards, suit, bit, at)

    def _take_trick(self) -> None:
        self.taken[self.rows, self.winning] |= self.on_table.sum(1)
        self.on_table = np.zeros_like(self.on_table)
        super()._take_trick()

    def observe(self) -> tuple[Array, Array]:
        """[hand, ...] for the seat on turn. In a batch that is done, that seat is to score its moon."""
        rows, me, players, size = self.rows, self.turn, self.rules.players, len(self.rows)
        passing, burying, none = self.step is Step.PASS, self.step is Step.BURY, np.zeros_like(self.kitty)
        passed, has_kitty = self.passed[rows, me], (self.kitty_winner == me)[:, None]
        picked = passed if passing else self.buried if burying else none
        cards = np.empty((size, _OWN_ROWS + _ROWS_A_SEAT * players, 4), np.int64)
        cards[:, 0] = self.hands[rows, me] | picked
        cards[:, 1] = picked
        cards[:, 2] = none if passing else passed
        cards[:, 3] = none if passing else self.passed[rows, (me - self.offset) % players]
        cards[:, 4], cards[:, 5] = self.kitty * has_kitty, none if burying else self.buried * has_kitty
        order = rows[:, None], (me[:, None] + np.arange(players)) % players
        for row, by_seat in enumerate((self.on_table, self.played, self.led, self.taken), _OWN_ROWS):
            cards[:, row::_ROWS_A_SEAT] = by_seat[order]
        observation = np.zeros((size, observation_size(players)), np.int8)
        mask = np.zeros((size, len(ACTIONS)), np.int8)
        facts = cards.shape[1] * len(DECK)
        observation[:, :facts] = _BITS.take(cards, axis=0).reshape(size, facts)
        kind = Kind.MOON if self.step is Step.DONE else Kind[self.step.name]
        observation[:, [facts + self.offset, facts + players + _KINDS.index(kind)]] = 1
        observation[:, -1] = self.broken
        if self.step is Step.DONE:
            mask[:, len(DECK) :] = 1
        else:
            mask[:, : len(DECK)] = _BITS.take(self.legal(), axis=0).reshape(size, len(DECK))
        return observation, mask
