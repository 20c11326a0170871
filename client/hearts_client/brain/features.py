"""What the network is told. It is all known to the seat on turn: other hands are never read here.

Seats are counted clockwise from that seat, and points are in half moons, so one network serves every table.
"""

from functools import cache

import numpy as np

from hearts_client.brain.batch import QUEEN, QUEEN_BIT, Batch, Step
from hearts_client.brain.bits import COUNT, HIGHEST, LOWEST, SPADES, Array, planes
from hearts_protocol.rules import Rules

SEATS = 6
_BELOW: Array = (1 << np.arange(15)) - 1  # by rank, the mask of the lower ranks
_STEPS = (Step.PASS, Step.BURY)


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


def common(batch: Batch) -> list[float]:
    """What is the same for every hand in the batch."""
    rules, playing = batch.rules, batch.step is Step.PLAY
    left, behind = rules.hand_size - batch.tricks_done, rules.players - 1 - batch.in_trick
    picks_left = (rules.pass_count if batch.step is Step.PASS else rules.kitty_size) - batch.picks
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
    return np.concatenate([block.reshape(size, -1) for block in blocks], axis=1, dtype=np.float32)


def for_every_seat(block: Array, seats: int = SEATS) -> Array:
    """Pad the second axis with zeros for the seats that this table lacks."""
    padded = np.zeros((len(block), seats, *block.shape[2:]), np.float32)
    padded[:, : block.shape[1]] = block
    return padded


class Sight:
    """One decision in each hand of a batch."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        rows, me, players = batch.rows, batch.turn, batch.rules.players
        self.half = batch.rules.moon_points / 2
        self.order = (me[:, None] + np.arange(players)) % players
        self._hand = batch.hands[rows, me]
        self._played = batch.played[rows[:, None], self.order]
        self._voids = batch.voids[rows[:, None], self.order]
        own_buried = batch.buried * (batch.kitty_winner == me)[:, None]
        self._unseen = batch.deck & ~(self._hand | own_buried | np.bitwise_or.reduce(self._played, axis=1))
        self._given = batch.passed[rows, me] & self._unseen
        self._received = batch.passed[rows, (me - batch.offset) % players] * (batch.step is not Step.PASS)
        self._points, self._penalties = (each[rows[:, None], self.order] for each in batch.with_buried(me))

    def table(self) -> Array:
        batch, hand, unseen, size = self._batch, self._hand, self._unseen, len(self._hand)
        scorers = (self._penalties > 0).sum(1)
        mine, theirs = (
            (scorers == 1) & (self._penalties[:, 0] > 0),
            (scorers == 1) & (self._penalties[:, 0] == 0),
        )
        taken = self._penalties.sum(1) / self.half
        open_trick, held, shown = bool(batch.in_trick), COUNT[hand], self._played[:, 1:]
        winning = (batch.winning[:, None] == self.order) * open_trick
        tricks = batch.tricks[batch.rows[:, None], self.order]
        partner_winning = winning[:, batch.rules.players // 2] * batch.rules.teams
        seats = [self._points / self.half, self._penalties > 0, winning, tricks > 0, tricks / 4]
        others = [self._voids[:, 1:], COUNT[shown] / 3, (13 - LOWEST[shown]) / 13]
        low, high = LOWEST[hand], HIGHEST[hand]
        return side_by_side(
            size,
            *(planes(cards) for cards in (hand, unseen, self._given)),
            for_every_seat(np.stack(seats, axis=2)),
            for_every_seat(np.concatenate(others, axis=2), SEATS - 1),
            *(held / 4, held == 0, held == 1, COUNT[unseen] / 6),
            COUNT[unseen & _BELOW[low]] * (held > 0) / 4,
            COUNT[unseen & ~_BELOW[high + 1]] * (held > 0) / 4,
            (batch.top[:, None] // 13 == np.arange(4)) * open_trick,
            *(batch.top % 13 / 12 * open_trick, batch.pot / self.half, batch.pot_penalties > 0, batch.broken),
            *(scorers == 0, scorers > 1, mine, theirs, mine * taken, theirs * taken, partner_winning),
            (self._received[:, SPADES] & QUEEN_BIT) > 0,
            np.broadcast_to(np.array(common(batch), np.float32), (size, len(common(batch)))),
        )

    def cards(self, rows: Array, cards: Array) -> Array:
        """A row for each candidate: the card `cards[i]` in the hand `rows[i]`."""
        batch, suit, rank = self._batch, cards // 13, cards % 13
        below, above = _BELOW[rank], ~_BELOW[rank + 1]
        mine, out, given = self._hand[rows, suit], self._unseen[rows, suit], self._given[rows, suit]
        out_above, out_below, out_all = COUNT[out & above], COUNT[out & below], COUNT[out]
        mine_above, mine_below, top = COUNT[mine & above], COUNT[mine & below], batch.top[rows]
        follows = (suit == top // 13) & bool(batch.in_trick)
        takes = follows & (cards > top)
        behind = batch.rules.players - batch.in_trick
        voids_behind = self._voids[:, 1:behind].sum(1)[rows, suit]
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
            *(COUNT[given & above] / 2, COUNT[given & below] / 2, self._received[rows, suit] >> rank & 1),
            COUNT[out & _BELOW[LOWEST[rest]]] * (rest > 0) / 4,
            COUNT[out & ~_BELOW[HIGHEST[rest] + 1]] * (rest > 0) / 4,
            (suit == SPADES) * (mine & QUEEN_BIT > 0),
            (suit == SPADES) * (out & QUEEN_BIT > 0),
        ]
        return np.array(columns, np.float32).T
