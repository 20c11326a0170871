"""The hands that the policy plays against itself, and what training records of them. It needs no torch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import frozen

from hearts_client.ai.network import (
    SEATS,
    Features,
    PolicyNetwork,
    for_every_seat,
    shared_features,
    side_by_side,
)
from hearts_client.ai.simulator import (
    BITS,
    COUNT,
    HIGHEST,
    LOWEST,
    QUEEN_BIT,
    SPADES,
    Array,
    Batch,
    HandStep,
    planes,
)
from hearts_protocol.errors import Refusal
from hearts_protocol.game.rules import OPTIONS, PRESETS, Rules, resolve_rules

# A round plays these batches. Each is given by whether it has the standard rules, and its size.
_BATCHES = ((True, 288), (True, 288), (False, 96), (False, 96))
DEALS_A_ROUND = sum(size for _, size in _BATCHES)
# These are the options that change how a hand should be played.
_VARIED = (
    *("odd_cards", "queen_breaks_hearts", "jack_of_diamonds", "forced_queen", "moon", "scoring", "sun"),
    *("no_trick_bonus", "first_trick_points", "must_break_hearts", "pass_count", "teams"),
)
_RANK_SUM: Array = BITS @ np.arange(13, dtype=np.float32)


def _varied_rules(chance: np.random.Generator) -> Rules:
    """Return a random preset at a random table size, now and then with other options on top."""

    def any_of(values: Any) -> Any:
        return values[chance.integers(len(values))]

    while True:
        asked = {"preset": any_of(list(PRESETS)), "players": any_of([3, 4, 4, 4, 5, 6])}
        asked |= {name: any_of(OPTIONS[name].values.stops) for name in _VARIED if chance.random() < 0.1}
        try:
            return resolve_rules(asked)
        except Refusal:
            continue


def deals(chance: np.random.Generator) -> Iterator[Batch]:
    """Yield the freshly dealt batches for one round of training."""
    for standard, size in _BATCHES:
        rules = Rules() if standard else _varied_rules(chance)
        yield Batch.dealt(rules, rules.pass_offset(1 + int(chance.integers(12))), size, chance)


def edge(batch: Batch, scores: Array) -> Array:
    """Return each side's lead over the others as [hand, seat], in half moons."""
    return batch.leads(scores) / (batch.rules.moon_points / 2)


def critic_features(batch: Batch, features: Features) -> Array:
    """Return the critic's inputs, which show every seat's cards. Only training uses them."""
    rows = batch.rows[:, None]
    order = features.order
    hands = batch.hands
    if batch.step is HandStep.PASS:  # Show the cards picked so far in the hands that will get them.
        hands = hands | np.roll(batch.passed, batch.offset, axis=1)
    hands = hands[rows, order]
    others = np.bitwise_or.reduce(hands, axis=1)[:, None] & ~hands
    held = COUNT[hands]
    points, penalties = (each[rows, order] for each in batch.with_buried())
    scorers = (penalties > 0).sum(1, keepdims=True)
    open_trick = bool(batch.in_trick)
    winning = (batch.winning[:, None] == order) * open_trick
    led = hands[batch.rows, :, batch.top // 13]
    top = (batch.top % 13)[:, None]
    queen = hands[:, :, SPADES] & QUEEN_BIT > 0
    by_suit = [
        *(held / 4, held == 0),
        COUNT[others & (1 << LOWEST[hands]) - 1] * (held > 0) / 4,
        COUNT[others & (1 << LOWEST[hands & hands - 1]) - 1] * (held > 1) / 4,
        _RANK_SUM[hands] / 24,
        COUNT[others >> HIGHEST[hands] + 1] * (held > 0) / 4,
        COUNT[hands >> HIGHEST[others] + 1] / 2,
    ]
    by_seat = [
        *(
            points / features.half,
            penalties > 0,
            (scorers == 1) * penalties / features.half,
            batch.tricks[rows, order] > 0,
        ),
        *(winning, winning * batch.pot[:, None] / features.half, queen, queen * held[:, :, SPADES] / 4),
        *((led == 0) * open_trick, (LOWEST[led] < top) * open_trick, (HIGHEST[led] > top) * open_trick),
    ]
    # These cards are shown one by one: the jack, the hearts, and the spades around the queen.
    top_cards = planes(hands)[:, :, [22, *range(26, 39), *range(48, 52)]]
    seats = np.concatenate([*by_suit, np.stack(by_seat, axis=2), top_cards], axis=2, dtype=np.float32)
    return side_by_side(
        len(hands),
        for_every_seat(seats),
        *(
            scorers == 0,
            scorers > 1,
            batch.broken,
            batch.pot / features.half,
            (batch.top[:, None] // 13 == np.arange(4)) * open_trick,
        ),
        np.broadcast_to(
            np.array(shared_features(batch), np.float32), (len(hands), len(shared_features(batch)))
        ),
    )


@frozen
class Turn:
    """The record of one move in every hand of a batch.

    A hand is `free` if there was a choice in it. The fields after `free` cover only those hands.
    """

    order: Array  # [hand, nth from the mover]: the seat
    seen_by_critic: Array
    so_far: Array  # [hand, seat]: the edge if nobody took any more
    free: Array
    table: Array
    cards: Array
    options: Array  # by free hand, how many of `cards` are its
    chosen: Array  # by free hand, which of its options
    log_chance: Array


def play(batch: Batch, policy: PolicyNetwork, chance: np.random.Generator) -> tuple[list[Turn], Array]:
    """Play the batch out, and return each turn that had a choice in it, and each seat's final `edge`."""
    turns = []
    while batch.step is not HandStep.DONE:
        legal = planes(batch.legal())
        options = legal.sum(1).astype(np.int64)
        moves = legal.argmax(1)
        (free,) = np.nonzero(options > 1)
        if len(free):
            features = Features(batch)
            rows, cards = np.nonzero(legal[free])
            table = features.table()[free]
            candidates = features.cards(free[rows], cards)
            scores = policy.scores(table, candidates, rows)
            starts = np.cumsum(options[free]) - options[free]
            noisy = scores + chance.gumbel(size=len(scores))
            (picked,) = np.nonzero(noisy == np.maximum.reduceat(noisy, starts)[rows])
            moves[free] = cards[picked]
            log_chance = scores[picked] - np.logaddexp.reduceat(scores, starts)
            so_far = edge(batch, batch.by_side(batch.with_buried()[0]))
            seen = critic_features(batch, features)
            turns.append(
                Turn(
                    features.order,
                    seen,
                    so_far,
                    free,
                    table,
                    candidates,
                    options[free],
                    picked - starts,
                    log_chance,
                )
            )
        batch.move(moves)
    return turns, edge(batch, batch.scores(subtract=False))


def advantages_and_targets(
    turns: list[Turn], values: list[Array], result: Array, decay: float
) -> tuple[list[Array], list[Array]]:
    """Return, for each turn, the mover's advantage in each free hand, and the critic's targets.

    They are worked out by TD(λ), with λ = `decay`. `values` and the targets are [hand, nth from the mover],
    and leave out the points that have been taken so far.
    """
    advantages = []
    targets = []
    ahead = result
    for turn, value in zip(turns[::-1], values[::-1], strict=True):
        rows = np.arange(len(ahead))[:, None]
        players = ahead.shape[1]
        target = (ahead - turn.so_far)[rows, turn.order]
        advantages.append((target[:, 0] - value[:, 0])[turn.free])
        targets.append(for_every_seat(target, SEATS))
        expected = turn.so_far.copy()
        expected[rows, turn.order] += value[:, :players]
        ahead = decay * ahead + (1 - decay) * expected
    return advantages[::-1], targets[::-1]
