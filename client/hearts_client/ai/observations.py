"""What a learning agent observes, and the batched policies that act on it.

An observation is made from one seat's view or from a whole batch, and the two must agree. It begins with rows
of 52 cards: the hand, those picked so far, passed, received, the kitty, and buried. Then, for each seat from
our own, come its card in this trick, its plays, its leads and what it took. Last come the pass offset, the
kind of prompt, and whether hearts are broken.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np

from hearts_client.ai.network import SHIPPED, load_policy
from hearts_client.ai.simulator import BITS, COUNT, Array, Batch, HandStep, mask_of
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import MOON_CHOICES, piles
from hearts_protocol.game.state import Kind
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import View

ACTIONS: tuple[str, ...] = (*DECK, *MOON_CHOICES)
_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_KINDS = list(Kind)
_OWN_ROWS = 6
_ROWS_A_SEAT = 4
_BITS: Array = BITS.astype(np.int8)


def observation_size(players: int) -> int:
    return (_OWN_ROWS + _ROWS_A_SEAT * players) * len(DECK) + players + len(Kind) + 1


def of_view(
    view: View, kind: str | None, options: Sequence[str], picked: Sequence[str]
) -> tuple[Array, Array]:
    """Return the observation of a view, and the mask of the legal actions."""
    players = view.rules.players
    seat = view.seat or 0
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
    observation[lit] = 1
    observation[-1] = view.hearts_broken
    mask[[_NUMBERS[option] for option in options if option not in picked]] = 1
    return observation, mask


class ObservedBatch(Batch):
    """A batch that also keeps what observations need: the open trick's cards, and each seat's pile."""

    def __init__(self, rules: Rules, offset: int, hands: Array, kitty: Array) -> None:
        super().__init__(rules, offset, hands, kitty)
        self.on_table = np.zeros_like(hands)
        self.taken = np.zeros_like(hands)

    @classmethod
    def of(cls, batch: Batch, view: View) -> Self:
        """Convert a plain batch, in every hand of which the tricks so far are those of this view."""
        made = cls.__new__(cls)
        trick = open_trick(view.tricks)
        size = len(batch.rows)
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
        """Return the observation and the action mask of the seat on turn, with a row for each hand.

        In a batch that is done, that seat is taken to be choosing how to score its moon.
        """
        rows = self.rows
        me = self.turn
        players = self.rules.players
        size = len(self.rows)
        passing = self.step is HandStep.PASS
        burying = self.step is HandStep.BURY
        none = np.zeros_like(self.kitty)
        passed = self.passed[rows, me]
        has_kitty = (self.kitty_winner == me)[:, None]
        picked = passed if passing else self.buried if burying else none
        cards = np.empty((size, _OWN_ROWS + _ROWS_A_SEAT * players, 4), np.int64)
        cards[:, 0] = self.hands[rows, me] | picked
        cards[:, 1] = picked
        cards[:, 2] = none if passing else passed
        cards[:, 3] = none if passing else self.passed[rows, (me - self.offset) % players]
        cards[:, 4] = self.kitty * has_kitty
        cards[:, 5] = none if burying else self.buried * has_kitty
        order = rows[:, None], (me[:, None] + np.arange(players)) % players
        for row, by_seat in enumerate((self.on_table, self.played, self.led, self.taken), _OWN_ROWS):
            cards[:, row::_ROWS_A_SEAT] = by_seat[order]
        observation = np.zeros((size, observation_size(players)), np.int8)
        mask = np.zeros((size, len(ACTIONS)), np.int8)
        facts = cards.shape[1] * len(DECK)
        observation[:, :facts] = _BITS.take(cards, axis=0).reshape(size, facts)
        kind = Kind.MOON if self.step is HandStep.DONE else Kind[self.step.name]
        observation[:, [facts + self.offset, facts + players + _KINDS.index(kind)]] = 1
        observation[:, -1] = self.broken
        if self.step is HandStep.DONE:
            mask[:, len(DECK) :] = 1
        else:
            mask[:, : len(DECK)] = _BITS.take(self.legal(), axis=0).reshape(size, len(DECK))
        return observation, mask


# It takes observations and masks, with a row for each hand, and returns an action for each hand.
BatchedPolicy = Callable[[Array, Array], Any]
Mover = Callable[[ObservedBatch], Array]

_NTH: Array = np.argsort(-BITS, axis=1, kind="stable").astype(np.int8)  # by a suit's mask, its ranks in order
_COUNT: Array = COUNT.astype(np.int64)


def mover_for(policy: str | BatchedPolicy, chance: np.random.Generator) -> Mover:
    """Return a function that picks a card in each hand of a batch. Raises ValueError at an unknown policy."""
    if callable(policy):
        return lambda batch: _asked(policy, batch)
    if policy == "random":
        return lambda batch: _any_card(batch, chance)
    if policy == "strong" or str(policy).endswith(".npz"):
        network = load_policy(SHIPPED if policy == "strong" else Path(policy))
        return network.best_cards
    raise ValueError(f'A batched policy is "random", "strong", a weights file or a function, not {policy!r}.')


def _any_card(batch: ObservedBatch, chance: np.random.Generator) -> Array:
    legal = batch.legal()
    counts = _COUNT[legal.T]
    ends = np.array(list(accumulate(counts)))  # For so few rows, `cumsum` is several times slower.
    nth = (chance.random(len(legal)) * ends[-1]).astype(np.int64)
    suit = (ends <= nth).sum(0)
    at = suit * len(legal) + batch.rows
    cards: Array = 13 * suit + _NTH[legal.take(4 * batch.rows + suit), nth - ends.take(at) + counts.take(at)]
    return cards


def _asked(policy: BatchedPolicy, batch: ObservedBatch) -> Array:
    observations, masks = batch.observe()
    actions = np.asarray(policy(observations, masks))
    if not allowed(actions, masks).all():
        raise ValueError("The policy chose an action that its mask rules out.")
    return actions.astype(np.int64)


def allowed(actions: Array, masks: Array) -> Array:
    """Return whether each row's mask allows its action. Raises ValueError unless each has one integer."""
    if actions.shape != masks.shape[:1] or actions.dtype.kind not in "iu":
        raise ValueError(
            f"Give {len(masks)} whole numbers, one for each hand, not {actions.dtype}{actions.shape}."
        )
    inside = (actions >= 0) & (actions < masks.shape[1])
    legal: Array = inside & (masks[np.arange(len(masks)), actions * inside] > 0)
    return legal
