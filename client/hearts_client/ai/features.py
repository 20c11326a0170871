"""What the policy network is told: a row about the table, one about each suit, and one about each choice.

Every feature is known to the seat on turn, since other hands are never read here. Seats are counted clockwise
from that seat, and points are in half moons, so that one network serves every table. Unless one of their
cards scores, clubs and diamonds play alike, so the one of which the seat holds less comes first.

Features are gathered by name, with the hands along their last axis, because numpy is quickest that way round.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from hearts_client.ai.simulator import (
    CLUBS,
    COUNT,
    DIAMONDS,
    HEARTS,
    HIGHEST,
    LOWEST,
    QUEEN,
    QUEEN_BIT,
    SPADES,
    Array,
    Batch,
    HandStep,
    planes,
)
from hearts_client.ai.totals import game_features
from hearts_protocol.game.rules import Rules

SEATS = 6
Named = dict[str, Array]

_SUIT_ORDERS: Array = np.array([[CLUBS, DIAMONDS], [DIAMONDS, CLUBS], [HEARTS, HEARTS], [SPADES, SPADES]])
_SUITS: Array = np.arange(4)[:, None]
_RANKS: Array = np.arange(13, dtype=np.int16)
BELOW: Array = (1 << np.arange(15)) - 1  # For each rank, this is the mask of the lower ranks.
# These tables are indexed by a suit's mask, and give 0 for an empty one.
_HOW_LOW: Array = ((13 - LOWEST) / 13).astype(np.float32)
_HOW_HIGH: Array = ((HIGHEST + 1) / 13).astype(np.float32)
UNDER_LOWEST: Array = BELOW[LOWEST] * (COUNT > 0)
OVER_HIGHEST: Array = BELOW[13] & ~BELOW[HIGHEST + 1] * (COUNT > 0)
_WHOLE_COUNT: Array = COUNT.astype(np.int64)


def _packing_table() -> Array:
    """Return `packed` for every pair of 7-bit masks, indexed by 128 * live + cards."""
    live, cards = np.divmod(np.arange(128 * 128), 128)
    moved = [((cards & live) >> rank & 1) << _WHOLE_COUNT[live & BELOW[rank]] for rank in range(7)]
    table: Array = np.sum(moved, axis=0)
    return table


_PACKED = _packing_table()


def packed(cards: Array, live: Array) -> Array:
    """Renumber cards by their order among the `live` ones of their suit. The lowest of those is bit 0."""
    low = _PACKED.take((live & 127) << 7 | cards & 127)
    high = _PACKED.take(live & ~127 | cards >> 7)
    both: Array = low | high << _WHOLE_COUNT.take(live & 127)
    return both


def from_the_top(packed_cards: Array, live: Array, count: int) -> Array:
    """Return, as a mask of `count` bits, which of the highest `count` live cards are among these."""
    top: Array = packed_cards << 13 - _WHOLE_COUNT.take(live) >> 13 - count
    return top


def bits(masks: Array, count: int = 13) -> Array:
    """Turn masks into zeros and ones, along a new first axis."""
    ones: Array = masks.astype(np.int16) >> _RANKS[:count].reshape(-1, *[1] * masks.ndim) & 1
    return ones


def for_every_seat(by_seat: Array, seats: int = SEATS) -> Array:
    """Pad the first axis with zeros for the seats that this table lacks."""
    padded = np.zeros((seats, *by_seat.shape[1:]), by_seat.dtype)
    padded[: len(by_seat)] = by_seat
    return padded


def as_rows(features: Mapping[str, Array], rows: int) -> Array:
    """Join features into one array of [row, feature]."""
    return np.concatenate([each.reshape(-1, rows) for each in features.values()], dtype=np.float32).T


@cache
def _rules_row(rules: Rules) -> tuple[float, ...]:
    half = rules.moon_points / 2
    return (
        *(rules.players == count for count in (3, 5, 6)),
        *(rules.scoring == name for name in ("spot", "british")),
        *(bool(rules.kitty_size), rules.queen_breaks_hearts, rules.forced_queen, rules.moon == "off"),
        *(rules.first_trick_points, not rules.must_break_hearts, rules.teams),
        *(rules.jack_of_diamonds / half, 2 * rules.no_trick_bonus / half),
        min(rules.sun / rules.moon_points, 4) - 1 if rules.sun else 0,
    )


def shared_features(batch: Batch) -> Array:
    """Return the features that are the same for every hand in the batch."""
    rules = batch.rules
    playing = batch.step is HandStep.PLAY
    left = rules.hand_size - batch.tricks_done
    behind = rules.players - 1 - batch.in_trick
    picks_left = (rules.pass_count if batch.step is HandStep.PASS else rules.kitty_size) - batch.picks
    row = [
        *_rules_row(rules),
        *(batch.step is step for step in (HandStep.PASS, HandStep.BURY)),
        *(not playing and picks_left == count for count in (1, 2, 3)),
        *(playing and behind == count for count in (0, 1, 2)),
        *(playing and not batch.in_trick, playing and not batch.tricks_done),
        *(left / rules.hand_size, 1 / left),
        *(batch.offset == offset for offset in (0, 1, rules.players - 1)),
    ]
    return np.array(row, np.float32)


class Choices(NamedTuple):
    """The different things that the seat on turn could do, in every hand of a batch.

    Legal cards that score the same and have no live card between them are one choice, which is called a run.
    """

    hands: Array  # For each legal card, this is its hand's row in the batch.
    cards: Array  # The legal cards are in order within each hand.
    starts: Array  # For each choice, this is where its run starts in `cards`.
    sizes: Array

    @classmethod
    def of(cls, batch: Batch, in_runs: bool = True) -> "Choices":
        legal = batch.legal()
        hands, cards = np.nonzero(planes(legal))
        if not in_runs:
            return cls(hands, cards, np.arange(len(cards)), np.ones(len(cards), np.int64))
        between = (batch.unseen() | batch.hands[batch.rows, batch.turn] | batch.top_mask()) & ~legal
        suit_of_hand = 4 * hands + cards // 13
        gap = 16 * suit_of_hand + _WHOLE_COUNT.take(between.take(suit_of_hand) & BELOW.take(cards % 13))
        worth = batch.worth.take(cards)
        starts = np.flatnonzero(np.concatenate([[True], (gap[1:] != gap[:-1]) | (worth[1:] != worth[:-1])]))
        return cls(hands, cards, starts, np.diff(starts, append=len(cards)))


class Features:
    """The inputs for the next decision in some of the hands of a batch.

    Masks here are [suit, hand], and those about the other seats are [seat, suit, hand].
    """

    def __init__(self, batch: Batch, hands: Array) -> None:
        self.batch = batch
        self.hands = hands  # These are the rows of the batch that are described.
        players = batch.rules.players
        me = batch.turn.take(hands)
        self.half = batch.rules.moon_points / 2
        self.order = (me + np.arange(players)[:, None]) % players  # This is [nth from us, hand]: the seat.
        self._seats = hands * players + self.order
        minors = batch.hands.take(4 * self._seats[0] + _SUITS[:2])
        length = COUNT.take(minors) + minors / (1 << 13)
        self._swapped = (length[CLUBS] > length[DIAMONDS]) & (not batch.worth[: 13 * HEARTS].any())
        self.suits = _SUIT_ORDERS.take(self._swapped * 1, axis=1)
        self._places = 4 * self._seats[:, None] + self.suits
        self._hand = batch.hands.take(self._places[0])
        self._unseen = batch.unseen().take(4 * hands + self.suits)
        self.top = batch.top.take(hands)
        self.top_mask = batch.top_mask().take(4 * hands + self.suits)
        self._given = batch.passed.take(self._places[0]) & self._unseen
        self._received = batch.passed.take(self._places[-batch.offset]) * (batch.step is not HandStep.PASS)
        self.voids = self.by_seat_and_suit(batch.voids)
        self._points, self._penalties = map(self.by_seat, batch.with_buried(batch.turn))
        self._scorers = (self._penalties > 0).sum(0)
        self._shooter = (self._penalties > 0) & (self._scorers == 1)  # It is the only seat with penalties.
        self._pot = batch.pot.take(hands)

    def by_seat(self, figures: Array) -> Array:
        """Turn a batch's [hand, seat] array into [nth from us, hand]."""
        taken: Array = figures.take(self._seats)
        return taken

    def by_seat_and_suit(self, masks: Array) -> Array:
        """Turn a batch's [hand, seat, suit] array into [nth from us, suit, hand]."""
        taken: Array = masks.take(self._places)
        return taken

    def table(self) -> Named:
        batch = self.batch
        size = len(self.hands)
        scorers = self._scorers
        shooter = self._shooter
        is_open = bool(batch.in_trick)
        winning = (batch.winning.take(self.hands) == self.order) * is_open
        tricks = self.by_seat(batch.tricks)
        taken = self._penalties.sum(0) / self.half
        theirs = shooter[1:].any(0)
        discarded = self.by_seat_and_suit(batch.discarded)[1:]
        leads = np.bitwise_or.reduce(self.by_seat_and_suit(batch.led)[1:], axis=1)
        seats = [self._points / self.half, self._penalties > 0, winning, tricks > 0, tricks / 4]
        # Low discards and high leads are how a moon gives itself away.
        tells = [
            _HOW_LOW.take(np.bitwise_or.reduce(discarded, axis=1)),
            COUNT.take(discarded[:, HEARTS]) / 2,
            COUNT.take(leads >> 9) / 2,
        ]
        trick = [
            self.top % 13 / 12 * is_open,
            self._pot / self.half,
            batch.pot_penalties.take(self.hands) > 0,
        ]
        moon = [scorers == 0, scorers > 1, shooter[0], theirs, shooter[0] * taken, theirs * taken]
        behind = batch.rules.players - batch.in_trick
        totals, game = game_features(batch, self.hands, self.order, self._points)
        return {
            "queen passed": np.array([self._given[SPADES], self._received[SPADES]]) & QUEEN_BIT > 0,
            "seats": for_every_seat(np.array(seats, np.float32).swapaxes(0, 1)),
            "tells": for_every_seat(np.array(tells).swapaxes(0, 1), SEATS - 1),
            "trick": np.array([*trick, batch.broken.take(self.hands)], np.float32),
            "moon": np.array(moon, np.float32),
            "partner is winning": winning[batch.rules.players // 2] * batch.rules.teams,
            "clubs are second": self._swapped & (not batch.tricks_done),
            "shared": shared_features(batch)[:, None].repeat(size, axis=1),
            "queen": np.array([self._hand[SPADES], self._unseen[SPADES]]) & QUEEN_BIT > 0,
            "shooter": for_every_seat(shooter[1:] * taken, SEATS - 1),
            "shooter's place": np.array([(shooter & winning).any(0), shooter[1:behind].any(0)]),
            "large pot": self._pot >= self.half,
            "totals": for_every_seat(totals),
            "game": game,
        }

    def suit_features(self) -> Named:
        batch = self.batch
        hand = self._hand
        unseen = self._unseen
        top = self.top_mask
        live = hand | unseen | top
        in_order = packed(np.array([hand, unseen, self._given]), live)
        held = COUNT.take(hand)
        under_top = UNDER_LOWEST.take(top)
        over_top = OVER_HIGHEST.take(top)
        played, led, discarded, higher_ducks, ducks_forgone = map(
            self.by_seat_and_suit,
            (batch.played, batch.led, batch.discarded, batch.higher_ducks, batch.ducks_forgone),
        )
        given = COUNT.take(self._given) / 2
        others = [
            self.voids[1:],
            COUNT.take(played[1:]) / 3,
            _HOW_LOW.take(played[1:]),
            led[1:] > 0,
            _HOW_HIGH.take(led[1:]),
            COUNT.take(discarded[1:]) / 2,
            _HOW_LOW.take(discarded[1:]),
            COUNT.take(higher_ducks[1:] & unseen) / 2,
            COUNT.take(ducks_forgone[1:] & unseen) / 2,
            (np.arange(1, batch.rules.players) == batch.offset)[:, None, None] * given,
        ]
        kinds = [
            *(np.broadcast_to(each == _SUITS, hand.shape) for each in (1, HEARTS, SPADES)),
            (self.suits == CLUBS) & (not batch.tricks_done),
            (self.suits == DIAMONDS) & bool(batch.rules.jack_of_diamonds),
        ]
        return {
            "hand": bits(hand),
            "unseen": bits(unseen),
            "from the bottom": bits(in_order[:2]),
            "from the top": bits(from_the_top(in_order, live, 7), 7),
            "kind": np.array(kinds),
            "given": np.array([given, _HOW_HIGH.take(self._given), _HOW_LOW.take(self._given)]),
            "received": np.array([COUNT.take(self._received) / 2, _HOW_LOW.take(self._received)]),
            "length": np.array(
                [held / 4, held == 0, held == 1, COUNT.take(unseen) / 6, held == 2, unseen == 0]
            ),
            "ends": COUNT.take(unseen & np.array([UNDER_LOWEST.take(hand), OVER_HIGHEST.take(hand)])) / 4,
            "led": np.array([top, hand & under_top, hand & over_top]) > 0,
            "around the top": COUNT.take(unseen & np.array([under_top, over_top])) / 4,
            "own past": COUNT.take(np.array([played[0], led[0], discarded[0]])) / 3,
            "others": for_every_seat(np.array(others, np.float32).swapaxes(0, 1), SEATS - 1),
        }

    def suit_places(self, rows: Array, cards: Array) -> Array:
        """Return where each card's suit comes in a flattened [suit, hand] array. `rows` index our hands."""
        places: Array = self.suits[cards // 13, rows] * len(self.hands) + rows
        return places

    def choice_features(self, rows: Array, cards: Array, highest: Array) -> Named:
        """Describe runs, each by its place among our hands, its lowest card and its highest."""
        batch = self.batch
        at = self.suit_places(rows, cards)
        suit = at // len(self.hands)
        rank = cards % 13
        below = BELOW.take(rank)
        above = ~BELOW.take(rank + 1)
        above_run = ~BELOW.take(highest % 13 + 1)
        mine, out, given, received, top = (
            each.take(at) for each in (self._hand, self._unseen, self._given, self._received, self.top_mask)
        )
        out_above, out_below, out_all = COUNT.take(out & above), COUNT.take(out & below), COUNT.take(out)
        mine_above, mine_below = COUNT.take(mine & above), COUNT.take(mine & below)
        follows = top > 0
        takes = top & below > 0
        ducks = follows & ~takes
        under_top = UNDER_LOWEST.take(top)
        pot = self._pot.take(rows)
        behind = batch.rules.players - batch.in_trick
        voids_behind = self.voids[1:behind].sum(0).take(at)
        queen_behind = (self._given[SPADES] & QUEEN_BIT > 0).take(rows) & (0 < batch.offset < behind)
        rest = mine & ~(1 << rank)
        worth = batch.worth.take(cards)
        is_spade = suit == SPADES
        card = [
            *(suit == _SUITS),
            *(rank / 12, cards == QUEEN, cards > QUEEN, worth / self.half, worth < 0),
            *(out_above / 4, out_below / 4, out_all / 6, out_below / np.maximum(out_all, 1)),
            *(out_above == 0, out_above == 1, out_below == 0, out_below == 1, out_below == 2, out_all == 0),
            *(mine_above / 3, mine_below / 3, mine_above == 0, mine_below == 0, rest == 0),
            *(follows, takes, ducks & (mine & above & under_top == 0)),
            *(takes * pot / self.half, takes & (behind == 1), takes & (out_above == 0)),
            *(voids_behind / 2, voids_behind > 0, out_all < behind - 1, queen_behind),
            *(COUNT.take(given & above) / 2, COUNT.take(given & below) / 2, received >> rank & 1),
            *(self.voids[1:].sum(0).take(at) / 2, (self.voids[1:] * self._shooter[1:, None]).sum(0).take(at)),
            *(
                COUNT.take(received) / 2,
                (cards < 13) & (not batch.tricks_done),
                (mine_above + mine_below) / 4,
            ),
            np.maximum(out_below - mine_below * (batch.rules.players - 1), 0) / 4,
            *(COUNT.take(out & UNDER_LOWEST.take(rest)) / 4, COUNT.take(out & OVER_HIGHEST.take(rest)) / 4),
            *(is_spade & (mine & QUEEN_BIT > 0), is_spade & (out & QUEEN_BIT > 0)),
        ]
        mine_above_run = COUNT.take(mine & above_run)
        run = [
            *(
                (mine_above - mine_above_run + 1) / 3,
                cards == highest,
                mine_above_run / 3,
                mine_above_run == 0,
            ),
            *(
                ducks & (mine & above_run & under_top == 0),
                takes & (mine & below & OVER_HIGHEST.take(top) == 0),
            ),
            *(out_above == 2, mine_below == 1, takes & (pot > 0), received & ~below & ~above_run & mine > 0),
            COUNT.take(rest & ~BELOW.take(HIGHEST.take(out) + 1)) / 2,
        ]
        return {"card": np.array(card, np.float32), "run": np.array(run, np.float32)}


class Decisions:
    """The network's inputs for those hands of a batch in which the seat on turn has a choice that matters."""

    def __init__(self, batch: Batch, in_runs: bool = True) -> None:
        self.choices = choices = Choices.of(batch, in_runs)
        hand_of_choice = choices.hands.take(choices.starts)
        counts = np.bincount(hand_of_choice, minlength=len(batch.rows))
        is_open = (counts > 1) & ~batch.is_settled()
        self.firsts = counts.cumsum() - counts  # For every hand, this is the number of its first choice.
        self.hands = np.flatnonzero(is_open)
        self.counts = counts.take(self.hands)
        self.scored = np.flatnonzero(is_open.take(hand_of_choice))  # These are the choices in those hands.
        if size := len(self.hands):
            self.features = features = Features(batch, self.hands)
            self.rows = np.arange(size).repeat(self.counts)  # This is each of those choices' decision.
            starts = choices.starts.take(self.scored)
            lowest = choices.cards.take(starts)
            highest = choices.cards.take(starts + choices.sizes.take(self.scored) - 1)
            self.table = as_rows(features.table(), size)
            self.suits = as_rows(features.suit_features(), 4 * size)
            self.cards = as_rows(features.choice_features(self.rows, lowest, highest), len(lowest))
            self.suit_places = features.suit_places(self.rows, lowest)
