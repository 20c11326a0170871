"""The two neural networks, in numpy, and the features that they are given.

The policy network chooses a card. The card-reading network guesses where the unseen cards are, from how the
others have passed and played. Every feature is known to the seat on turn: other hands are never read here.

Seats are counted clockwise from that seat, and points are in half moons, so one network serves every table.
Clubs and diamonds play alike, so the policy is always shown first the one of which the seat holds less.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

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
from hearts_protocol.game.rules import Rules

SEATS = 6
_BELOW: Array = (1 << np.arange(15)) - 1  # by rank, the mask of the lower ranks
_STEPS = (HandStep.PASS, HandStep.BURY)
_SUIT_ORDERS: Array = np.array([[CLUBS, DIAMONDS, HEARTS, SPADES], [DIAMONDS, CLUBS, HEARTS, SPADES]])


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


def shared_features(batch: Batch) -> list[float]:
    """Return the features that are the same for every hand in the batch."""
    rules = batch.rules
    playing = batch.step is HandStep.PLAY
    left = rules.hand_size - batch.tricks_done
    behind = rules.players - 1 - batch.in_trick
    picks_left = (rules.pass_count if batch.step is HandStep.PASS else rules.kitty_size) - batch.picks
    return [
        *_rules_row(rules),
        *(batch.step is step for step in _STEPS),
        *(not playing and picks_left == count for count in (1, 2, 3)),
        *(playing and behind == count for count in (0, 1, 2)),
        *(
            playing and not batch.in_trick,
            playing and not batch.tricks_done,
            left / rules.hand_size,
            1 / left,
        ),
        *(batch.offset == offset for offset in (0, 1, rules.players - 1)),
    ]


def side_by_side(size: int, *blocks: Array) -> Array:
    """Flatten each block to one row for each of `size` hands, and join the rows end to end."""
    return np.concatenate([block.reshape(size, -1) for block in blocks], axis=1, dtype=np.float32)


def for_every_seat(block: Array, seats: int = SEATS) -> Array:
    """Pad the second axis with zeros for the seats that this table lacks."""
    padded = np.zeros((len(block), seats, *block.shape[2:]), np.float32)
    padded[:, : block.shape[1]] = block
    return padded


class Features:
    """The policy network's inputs for the next decision in each hand of a batch."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        rows = batch.rows
        me = batch.turn
        players = batch.rules.players
        self.half = batch.rules.moon_points / 2
        self.order = (me[:, None] + np.arange(players)) % players
        hand = batch.hands[rows, me]
        length = COUNT[hand] + hand / (1 << 13)
        self._swapped = (length[:, CLUBS] > length[:, DIAMONDS]) & (not batch.rules.jack_of_diamonds)
        self._suits = _SUIT_ORDERS[self._swapped * 1]
        unseen = batch.unseen()
        received = batch.passed[rows, (me - batch.offset) % players] * (batch.step is not HandStep.PASS)
        mine = np.array([hand, unseen, batch.passed[rows, me] & unseen, received])
        self._hand, self._unseen, self._given, self._received = mine[:, rows[:, None], self._suits]
        others = (rows[:, None, None] * players + self.order[:, 1:, None]) * 4 + self._suits[:, None]
        self._shown, self._voids, self._led, self._discarded = (
            each.take(others) for each in (batch.played, batch.voids, batch.led, batch.discarded)
        )
        self._points, self._penalties = (each[rows[:, None], self.order] for each in batch.with_buried(me))
        self._scorers = (self._penalties > 0).sum(1)

    def table(self) -> Array:
        """Return a row for each hand, which describes the position as a whole."""
        batch = self._batch
        hand = self._hand
        unseen = self._unseen
        size = len(self._hand)
        scorers = self._scorers
        given = self._given
        received = self._received
        rows = batch.rows
        mine = (scorers == 1) & (self._penalties[:, 0] > 0)
        theirs = (scorers == 1) & (self._penalties[:, 0] == 0)
        taken = self._penalties.sum(1) / self.half
        open_trick = bool(batch.in_trick)
        held = COUNT[hand]
        winning = (batch.winning[:, None] == self.order) * open_trick
        tricks = batch.tricks[rows[:, None], self.order]
        partner_winning = winning[:, batch.rules.players // 2] * batch.rules.teams
        seats = [self._points / self.half, self._penalties > 0, winning, tricks > 0, tricks / 4]
        # Low discards and high leads are how a moon gives itself away.
        discards, leads = (np.bitwise_or.reduce(each, axis=2) for each in (self._discarded, self._led))
        tells = [
            (13 - LOWEST[discards]) / 13,
            COUNT[self._discarded[:, :, HEARTS]] / 2,
            COUNT[leads >> 9] / 2,
        ]
        others = [self._voids, COUNT[self._shown] / 3, (13 - LOWEST[self._shown]) / 13, self._led > 0]
        low, high = LOWEST[hand], HIGHEST[hand]
        return side_by_side(
            size,
            *(planes(hand), planes(unseen), COUNT[given] / 2, (HIGHEST[given] + 1) / 13),
            *(given[:, SPADES] & QUEEN_BIT > 0, received[:, SPADES] & QUEEN_BIT > 0),
            *(COUNT[received] / 2, (13 - LOWEST[received]) / 13),
            for_every_seat(np.stack(seats, axis=2)),
            for_every_seat(np.concatenate([*others, np.stack(tells, axis=2)], axis=2), SEATS - 1),
            *(held / 4, held == 0, held == 1, COUNT[unseen] / 6),
            COUNT[unseen & _BELOW[low]] * (held > 0) / 4,
            COUNT[unseen & ~_BELOW[high + 1]] * (held > 0) / 4,
            (batch.top[:, None] // 13 == self._suits) * open_trick,
            *(batch.top % 13 / 12 * open_trick, batch.pot / self.half, batch.pot_penalties > 0, batch.broken),
            *(scorers == 0, scorers > 1, mine, theirs, mine * taken, theirs * taken, partner_winning),
            self._swapped & (not batch.tricks_done),
            np.broadcast_to(row := np.array(shared_features(batch), np.float32), (size, len(row))),
        )

    def cards(self, rows: Array, cards: Array) -> Array:
        """Return a row for each candidate, where candidate `i` is `cards[i]` in the hand `rows[i]`."""
        batch = self._batch
        rank = cards % 13
        top = self._batch.top[rows]
        suit = self._suits[rows, cards // 13]
        below = _BELOW[rank]
        above = ~_BELOW[rank + 1]
        at = rows * 4 + suit
        mine = self._hand.take(at)
        out = self._unseen.take(at)
        given = self._given.take(at)
        out_above = COUNT[out & above]
        out_below = COUNT[out & below]
        out_all = COUNT[out]
        mine_above, mine_below = COUNT[mine & above], COUNT[mine & below]
        follows = (cards // 13 == top // 13) & bool(batch.in_trick)
        takes = follows & (cards > top)
        behind = batch.rules.players - batch.in_trick
        voids_behind = self._voids[:, : behind - 1].sum(1).take(at)
        shooter = (self._penalties[:, 1:, None] > 0) & (self._scorers == 1)[:, None, None]
        queen_behind = (0 < batch.offset < behind) & (self._given[rows, SPADES] & QUEEN_BIT > 0)
        rest = mine & ~(1 << rank)
        columns = [
            *(suit == each for each in range(4)),
            *(
                rank / 12,
                cards == QUEEN,
                cards > QUEEN,
                batch.worth[cards] / self.half,
                batch.worth[cards] < 0,
            ),
            *(out_above / 4, out_below / 4, out_all / 6, out_below / np.maximum(out_all, 1)),
            *(out_above == 0, out_above == 1, out_below == 0, out_below == 1, out_below == 2, out_all == 0),
            *(mine_above / 3, mine_below / 3, mine_above == 0, mine_below == 0, rest == 0),
            *(follows, takes, follows & ~takes & (mine & above & _BELOW[top % 13] == 0)),
            *(takes * batch.pot[rows] / self.half, takes & (behind == 1), takes & (out_above == 0)),
            *(voids_behind / 2, voids_behind > 0, out_all < behind - 1, queen_behind),
            *(COUNT[given & above] / 2, COUNT[given & below] / 2, self._received.take(at) >> rank & 1),
            *(self._voids.sum(1).take(at) / 2, (self._voids * shooter).sum(1).take(at)),
            *(COUNT[self._received.take(at)] / 2, (cards < 13) & (not batch.tricks_done)),
            *(
                (mine_above + mine_below) / 4,
                np.maximum(out_below - mine_below * (batch.rules.players - 1), 0) / 4,
            ),
            COUNT[out & _BELOW[LOWEST[rest]]] * (rest > 0) / 4,
            COUNT[out & ~_BELOW[HIGHEST[rest] + 1]] * (rest > 0) / 4,
            (suit == SPADES) * (mine & QUEEN_BIT > 0),
            (suit == SPADES) * (out & QUEEN_BIT > 0),
        ]
        return np.array(columns, np.float32).T


SHIPPED = Path(__file__).with_name("weights.npz")
_NEVER = 1e9


class Layers:
    """Linear layers, by the names that training gave them."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = {name: np.ascontiguousarray(array.T, np.float32) for name, array in weights.items()}

    def __call__(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs


def relu(values: Array) -> Array:
    return np.maximum(values, np.zeros(values.shape[-1], np.float32), out=values)


class PolicyNetwork:
    """The network that says how good each legal card looks.

    A trunk reads the table once. Its output scales and shifts a small network that is shared by all the
    candidate cards, and that gives each of them a score.
    """

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.layers = Layers(weights)

    def scores(self, table: Array, cards: Array, rows: Array) -> Array:
        """Return a score for each row of `cards`. `rows` says to which row of `table` each belongs."""
        layers = self.layers
        trunk = relu(layers("trunk2", relu(layers("trunk1", table))))
        each = layers("card1", cards)
        each *= (1 + layers("scale", trunk)).take(rows, axis=0)
        each += layers("shift", trunk).take(rows, axis=0)
        return layers("score", relu(layers("card2", relu(each))))[:, 0]

    def logits(self, batch: Batch) -> Array:
        """Return [hand, card] scores. The higher one is, the likelier the seat on turn is to choose it."""
        legal = planes(batch.legal())
        logits: Array = (legal - 1) * np.float32(_NEVER)
        (free,) = np.nonzero(legal.sum(1) > 1)
        if len(free):  # A forced move needs no network.
            rows, cards = np.nonzero(legal[free])
            features = Features(batch if len(free) == len(legal) else batch.pick(free))
            logits[free[rows], cards] = self.scores(features.table(), features.cards(rows, cards), rows)
        return logits

    def log_chances(self, batch: Batch) -> Array:
        logits = self.logits(batch)
        logits -= logits.max(1, keepdims=True)
        chances: Array = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        return chances


@cache
def load_policy(file: Path = SHIPPED) -> PolicyNetwork:
    with np.load(file) as weights:
        return PolicyNetwork(weights)


def other_seats(batch: Batch) -> Array:
    """Return, as [hand, holder], the other seats in clockwise order from the seat on turn."""
    players = batch.rules.players
    return (batch.turn[:, None] + np.arange(1, players)) % players


def reading_features(batch: Batch) -> Array:
    """Return the card-reading network's inputs, as [hand, holder, feature].

    The network is asked about each holder in turn: the `other_seats`, and then whatever lies face down.
    """
    rows = batch.rows[:, None]
    me = batch.turn[:, None]
    seats = other_seats(batch)
    rules = batch.rules
    unseen = batch.unseen()[:, None]
    arrived = batch.step is not HandStep.PASS
    gave_to, got_from = (seats == (me + way * batch.offset) % rules.players for way in (1, -1))
    history = [each[rows, seats] for each in (batch.played, batch.led, batch.discarded)]
    history += [each[rows, seats] & unseen for each in (batch.higher_ducks, batch.ducks_forgone)]
    history += [batch.passed[rows, seats] * (got_from * arrived)[:, :, None]]
    penalties = batch.penalties[rows, seats] / rules.moon_points
    facts = [
        gave_to,
        got_from,
        penalties,
        (penalties > 0) & ((batch.penalties > 0).sum(1, keepdims=True) == 1),
    ]
    facts += [batch.tricks[rows, seats] / 4, seats == batch.kitty_winner[:, None], np.ones_like(seats)]
    theirs = [*map(planes, history), batch.voids[rows, seats], COUNT[history[0]] / 3, np.stack(facts, axis=2)]
    face_down = ((0, 0), (0, 1), (0, 0))
    each = np.pad(np.concatenate(theirs, axis=2, dtype=np.float32), face_down)
    table = np.broadcast_to(row := np.array(shared_features(batch), np.float32), (len(rows), 1, len(row)))
    ours = [planes(unseen), planes(batch.passed[rows, me] & unseen), COUNT[unseen] / 6, table]
    return np.concatenate([each, np.concatenate(ours, axis=2).repeat(rules.players, axis=1)], axis=2)


def holder_logits(layers: Layers, batch: Batch) -> Array:
    """Return, as [hand, holder, card], the logarithm of how likely each holder is to have each card.

    They are not normalised, so only the differences between one card's holders mean anything.
    """
    return layers("read3", relu(layers("read2", relu(layers("read1", reading_features(batch))))))
