"""The batch simulator, which plays many hands in step with numpy, under one set of rules.

It mirrors `hearts_protocol.game`, move for move. Every move is one card, so a pass or a burial is several
moves. A card is its place in the deck, and a set of cards is four 13-bit masks, one for each suit. Docstrings
give an array's axes in brackets, as in [hand, seat, suit].
"""

import copy
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hearts_protocol.game.cards import DECK, QUEEN_OF_SPADES, Card
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import Sheet
from hearts_protocol.game.tricks import Trick, Tricks
from hearts_protocol.game.view import View

Array = NDArray[Any]
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)

# These tables are indexed by a suit's mask. They give its 13 bits, its size, and its end ranks.
BITS: Array = ((np.arange(1 << 13)[:, None] >> np.arange(13)) & 1).astype(np.float32)
COUNT: Array = BITS.sum(1)
LOWEST: Array = np.where(COUNT > 0, BITS.argmax(1), 13)
HIGHEST: Array = np.where(COUNT > 0, 12 - BITS[:, ::-1].argmax(1), -1)


def mask_of(cards: Iterable[Card]) -> Array:
    mask = [0, 0, 0, 0]
    for card in cards:
        mask[card.place // 13] |= 1 << card.place % 13
    return np.array(mask)


def planes(masks: Array) -> Array:
    """Turn [..., 4] masks into [..., 52] zeros and ones."""
    return np.take(BITS, masks, axis=0).reshape(*masks.shape[:-1], 52)


def masks_of(flags: Array) -> Array:
    """Turn [..., 52] zeros and ones into [..., 4] masks."""
    masks: Array = flags.reshape(*flags.shape[:-1], 4, 13).astype(np.int64) @ (1 << np.arange(13))
    return masks


QUEEN = QUEEN_OF_SPADES.place
QUEEN_BIT = 1 << QUEEN % 13
_SUITS = np.arange(4)
# For each card, these give its suit, its bit in that suit's mask, and the masks of the whole suit.
_SUIT = np.arange(len(DECK)) // 13
_BIT = 1 << np.arange(len(DECK)) % 13
_SUIT_OF = (_SUIT[:, None] == _SUITS) * ((1 << 13) - 1)


class HandStep(Enum):
    PASS = auto()
    PLAY = auto()
    BURY = auto()
    DONE = auto()


class Batch:
    """Many hands that are all at the same point of play. Most attributes are arrays with a row for each."""

    def __init__(self, rules: Rules, offset: int, hands: Array, kitty: Array) -> None:
        size, players = hands.shape[:2]
        self.rules = rules
        self.offset = offset
        self.deck = mask_of(rules.deck)
        self.penalty_cards = mask_of(rules.penalties)
        self.worth = np.array([rules.card_points.get(card, 0) for card in DECK], np.float32)
        self.penalty = np.maximum(self.worth, 0)
        self.rows = np.arange(size)
        self.hands = hands.copy()
        self.kitty = kitty
        self.totals = np.zeros((size, players))  # These are the game's, from before this hand.
        self.hands_left = np.full(size, np.inf)  # At most this many hands of the game follow this one.
        self.passed, self.played, self.voids = (np.zeros_like(hands) for _ in range(3))
        self.led, self.discarded = np.zeros_like(hands), np.zeros_like(hands)  # These are in `played` too.
        # A seat probably lacks these cards: the ducks that are higher than one that it played, and the ducks
        # that it could have played when it beat the top card instead.
        self.higher_ducks = np.zeros_like(hands)
        self.ducks_forgone = np.zeros_like(hands)
        self.buried = np.zeros_like(kitty)
        self.kitty_winner = np.full(size, -1)
        self.queen_taker = np.full(size, -1)
        # For each seat, these are the points it has taken face up, the penalties in them, and its tricks.
        self.points, self.penalties, self.tricks = (np.zeros((size, players), np.float32) for _ in range(3))
        self.broken = np.zeros(size, bool)
        self.turn = np.zeros(size, np.int64)
        # These describe the open trick: its top card, who played that, its points and its penalties.
        self.top = np.zeros(size, np.int64)
        self.winning = np.zeros(size, np.int64)
        self.pot = np.zeros(size, np.float32)
        self.pot_penalties = np.zeros(size, np.float32)
        self.step = HandStep.PASS
        self.picks = 0
        self.in_trick = 0
        self.tricks_done = 0
        self.passes_done = 0
        if not offset:
            self.open_play()

    @classmethod
    def dealt(cls, rules: Rules, offset: int, size: int, chance: np.random.Generator) -> Self:
        places = np.array([card.place for card in rules.deck])
        holders = np.full((size, len(DECK)), -1)
        slots = np.minimum(np.arange(len(places)) // rules.hand_size, rules.players)
        holders[:, places] = chance.permuted(np.tile(slots, (size, 1)), axis=1)
        piles = masks_of(holders[:, None, :] == np.arange(rules.players + 1)[:, None])
        return cls(rules, offset, piles[:, :-1], piles[:, -1])

    def pick(self, rows: Array) -> Self:
        """Return a new batch of the hands in these rows. A row may be given more than once."""
        return self._with(lambda name: getattr(self, name)[rows])

    def joined(self, other: Self) -> Self:
        """Return a new batch with the hands of both, which must be at the same `stage`."""
        return self._with(lambda name: np.concatenate([getattr(self, name), getattr(other, name)]))

    @property
    def stage(self) -> tuple[int, ...]:
        """The point of play that all the hands have reached. A later point compares as greater."""
        return (
            self.offset,
            self.passes_done,
            self.tricks_done,
            self.step is HandStep.PLAY,
            self.in_trick,
            self.picks,
        )

    def _with(self, by_hand: Callable[[str], Array]) -> Self:
        """Return a copy in which every array with a row for each hand is replaced by `by_hand(name)`."""
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and name not in ("deck", "penalty_cards", "worth", "penalty"):
                setattr(other, name, by_hand(name))
        other.rows = np.arange(len(other.turn))
        return other

    def unseen(self) -> Array:
        """Return [hand, suit] masks of what the seat on turn does not hold, and has not seen go."""
        own = self.hands[self.rows, self.turn] | self.buried * (self.kitty_winner == self.turn)[:, None]
        unseen: Array = self.deck & ~(own | np.bitwise_or.reduce(self.played, axis=1))
        return unseen

    def top_mask(self) -> Array:
        """Return [hand, suit] masks of the card that is winning the open trick. With none, they are empty."""
        masks: Array = _SUIT_OF.take(self.top, axis=0) & (_BIT.take(self.top) * bool(self.in_trick))[:, None]
        return masks

    def is_settled(self) -> Array:
        """Return, for each hand, whether all its points have been seen to go, so that no choice matters."""
        rules = self.rules
        if rules.no_trick_bonus or rules.sun:
            return np.zeros(len(self.rows), bool)
        settled: Array = (self.points.sum(1) == self.worth.sum()) & (
            self.penalties.sum(1) == rules.moon_points
        )
        return settled

    def legal(self) -> Array:
        """Return [hand, suit] masks of the cards that the seat on turn may choose."""
        rules = self.rules
        hand = self.hands.reshape(-1, 4).take(self._seats_on_turn(), axis=0)
        if self.step is not HandStep.PLAY:
            return hand
        if not self.in_trick:
            if not self.tricks_done:
                return np.where(_SUITS == CLUBS, hand & -hand, 0)
            return (
                _if_any(hand * ((_SUITS != HEARTS) | self.broken[:, None]), hand)
                if rules.must_break_hearts
                else hand
            )
        discards = hand
        if not self.tricks_done and not rules.first_trick_points:
            discards = _if_any(hand & ~self.penalty_cards, hand)
        if rules.forced_queen:
            discards = _if_any(discards & (_SUITS == SPADES) * QUEEN_BIT, discards)
        return _if_any(hand & _SUIT_OF.take(self.top, axis=0), discards)

    def move(self, cards: Array) -> None:
        """Have the seat on turn choose one card in each hand. Each must be legal, as nothing is checked."""
        suit = _SUIT[cards]
        bit = _BIT[cards]
        seat = 4 * self._seats_on_turn()
        self.hands.put(seat + suit, self.hands.take(seat + suit) & ~bit)
        if self.step is HandStep.PLAY:
            _add(self.played, seat + suit, bit)
            self._play(cards, suit, bit, seat)
        elif self.step is HandStep.PASS:
            _add(self.passed, seat + suit, bit)
            self._after_pass_pick()
        else:
            self.buried[self.rows, suit] |= bit
            self.picks = (self.picks + 1) % self.rules.kitty_size
            self.step = HandStep.BURY if self.picks else HandStep.PLAY

    def _seats_on_turn(self) -> Array:
        """Return each seat on turn as a flat index into [hand, seat].

        Numpy is far quicker with one index than with several.
        """
        return self.rows * self.rules.players + self.turn

    def _after_pass_pick(self) -> None:
        self.picks = (self.picks + 1) % self.rules.pass_count
        if not self.picks:
            self.turn = (self.turn + 1) % self.rules.players
            self.passes_done += 1
            if self.passes_done == self.rules.players:
                self.hands |= np.roll(self.passed, self.offset, axis=1)
                self.open_play()

    def open_play(self) -> None:
        self.step = HandStep.PLAY
        self.turn = LOWEST[self.hands[:, :, CLUBS]].argmin(1)

    def _play(self, cards: Array, suit: Array, bit: Array, at: Array) -> None:
        rules, seat = self.rules, self.turn
        if self.in_trick:
            led = _SUIT[self.top]
            ducks = _BIT[self.top] - 1
            follows = suit == led
            beats = follows & (cards > self.top)
            _add(self.voids, at + led, ~follows)
            _add(self.discarded, at + suit, bit * ~follows)
            _add(self.higher_ducks, at + led, (ducks & -bit) * follows)
            _add(self.ducks_forgone, at + led, ducks * beats)
            self.top = np.where(beats, cards, self.top)
            self.winning = np.where(beats, seat, self.winning)
        else:
            self.top = cards
            self.winning = seat
            _add(self.led, at + suit, bit)
            if rules.must_break_hearts:
                only_hearts = np.flatnonzero((suit == HEARTS) & ~self.broken)
                self.voids[only_hearts, seat[only_hearts]] |= _SUITS != HEARTS
        self.pot = self.pot + self.worth[cards]
        self.pot_penalties = self.pot_penalties + self.penalty[cards]
        self.broken = self.broken | (suit == HEARTS) | (rules.queen_breaks_hearts & (cards == QUEEN))
        self.in_trick = (self.in_trick + 1) % rules.players
        self.turn = (seat + 1) % rules.players
        if not self.in_trick:
            self._take_trick()

    def _take_trick(self) -> None:
        rows = self.rows
        self.turn = self.winning
        self.points[rows, self.turn] += self.pot
        self.penalties[rows, self.turn] += self.pot_penalties
        self.tricks[rows, self.turn] += 1
        queen_gone = (self.played[:, :, SPADES] & QUEEN_BIT).any(1)
        self.queen_taker = np.where(queen_gone & (self.queen_taker < 0), self.turn, self.queen_taker)
        self.pot, self.pot_penalties = np.zeros_like(self.pot), np.zeros_like(self.pot)
        self.tricks_done += 1
        if self.tricks_done == self.rules.hand_size:
            self.step = HandStep.DONE
        elif self.tricks_done == 1 and self.rules.kitty_size:
            self.hands[rows, self.turn] |= self.kitty
            self.voids[rows, self.turn] = 0
            self.step = HandStep.BURY
            self.kitty_winner = self.turn

    def with_buried(self, seen_by: Array | None = None) -> tuple[Array, Array]:
        """Return the points and the penalties as [hand, seat], counting the buried cards.

        If `seen_by` gives a seat for each hand, the buried cards count only where that seat buried them.
        """
        if not self.rules.kitty_size:
            return self.points, self.penalties
        owner = self.kitty_winner[:, None] == np.arange(self.rules.players)
        if seen_by is not None:
            owner &= (self.kitty_winner == seen_by)[:, None]
        points, penalties = planes(self.buried) @ self.worth, planes(self.buried) @ self.penalty
        return self.points + owner * points[:, None], self.penalties + owner * penalties[:, None]

    def by_side(self, own: Array) -> Array:
        """Return the [hand, seat] figures with partners' added together."""
        return own + np.roll(own, self.rules.players // 2, axis=1) if self.rules.teams else own

    def leads(self, scores: Array) -> Array:
        """Return, as [hand, seat], how many points better each side did than the mean of the others."""
        sides = len(self.rules.sides)
        leads: Array = (scores.mean(1, keepdims=True) - scores) * sides / (sides - 1)
        return leads

    def scores(self, subtract: bool) -> Array:
        """Return the [hand, seat] scores of a finished batch. `subtract` says which way a moon is scored."""
        rules = self.rules
        points, penalties = self.with_buried()
        shooter = (penalties == rules.moon_points) & (rules.moon != "off")
        moon = shooter.any(1, keepdims=True)
        own = points - shooter * rules.moon_points + (self.tricks == 0) * ~moon * rules.no_trick_bonus
        sun = (self.tricks == rules.hand_size).any(1, keepdims=True) & bool(rules.sun)
        worth = np.where(sun, rules.sun, rules.moon_points) * moon
        ours = self.by_side(shooter * 1)
        scores: Array = self.by_side(own) + worth * (-ours if subtract else 1 - ours)
        return scores


def _if_any(narrowed: Array, otherwise: Array) -> Array:
    """Return each row of `narrowed` that has a card in it, and in place of the rest that of `otherwise`."""
    clubs, diamonds, hearts, spades = narrowed.T
    either: Array = narrowed | otherwise * ((clubs | diamonds | hearts | spades) == 0)[:, None]
    return either


def _add(masks: Array, at: Array, bits: Array) -> None:
    masks.put(at, masks.take(at) | bits)


def hands_left(rules: Rules, sheet: Sheet) -> float:
    """Return the most hands that can follow the next one, ties apart. Short of a target, it is infinite."""
    if rules.hands:
        return rules.hands - len(sheet) - 1
    return 0 if any(max(line.totals) >= rules.target for line in sheet) else np.inf


_ONE_ROW = np.zeros(1, np.int64)


def as_seen(view: View) -> Batch:
    """Return a batch of one hand, with the view's seat on turn and the other seats' hands empty."""
    assert view.seat is not None
    batch = _after(view.rules, view.tricks).pick(_ONE_ROW)
    batch.offset = view.pass_offset
    batch.totals[0] = view.totals
    batch.hands_left[0] = hands_left(view.rules, view.whole_sheet)
    batch.turn[0] = view.seat
    batch.step = {"passing": HandStep.PASS, "burying": HandStep.BURY}.get(view.phase, HandStep.PLAY)
    batch.hands[0, view.seat] = mask_of(view.hand)
    batch.buried[0] = mask_of(view.buried)
    batch.kitty[0] = mask_of(view.kitty)
    batch.passed[0, view.seat] = mask_of(view.passed)
    batch.passed[0, view.seat - view.pass_offset] |= mask_of(view.received)
    return batch


def rewound(batch: Batch, tricks: Tricks) -> Batch:
    """Return the same deals as they stood after these first tricks, which must be whole ones.

    With a kitty there must be at least one, since a burial is not undone.
    """
    earlier = _after(batch.rules, tricks).pick(0 * batch.rows)
    earlier.hands = batch.hands | batch.played & ~earlier.played
    for name in ("offset", "totals", "hands_left", "passed", "kitty", "buried"):
        setattr(earlier, name, getattr(batch, name))
    earlier.open_play()
    if tricks:
        earlier.turn[:] = earlier.winning
    return earlier


@lru_cache(maxsize=4096)  # Playing a hand again from its start would take most of a move's time.
def _after(rules: Rules, tricks: Tricks) -> Batch:
    """Return a batch of one hand with only these tricks in it. It is cached, so it must not be changed."""
    if not tricks:
        return Batch(rules, 0, np.zeros((1, rules.players, 4), np.int64), np.zeros((1, 4), np.int64))
    *earlier, last = tricks
    begun = [Trick(last.leader, last.cards[:-1])] if len(last.cards) > 1 else []
    batch = _after(rules, (*earlier, *begun)).pick(_ONE_ROW)
    batch.step = HandStep.PLAY
    batch.turn[0] = (last.leader + len(last.cards) - 1) % rules.players
    batch.move(np.array([last.cards[-1].place]))
    return batch
