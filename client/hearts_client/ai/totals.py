"""What the game's totals mean for a hand: each side's chance of winning, and the network's inputs about that.

Arrays here have the seats along their last axis, and a partner's figures are those of the side.
"""

import math

import numpy as np

from hearts_client.ai.simulator import Array, Batch
from hearts_protocol.game.rules import Rules

WIN_IN_MOONS = 5  # This is what winning the game is worth, on top of the hand's own points.
# These two were fitted to games of self-play. The spread is in moons, and is shared among the sides.
_SPREAD = 0.8
_EXTRA_HANDS = 1.5
_MOON_SHARE = 0.08  # About this share of hands end in a moon.
_SEAT_FEATURES = 7
_OWN_FEATURES = 6


def win_chances(rules: Rules, totals: Array, hands_left: Array) -> Array:
    """Return each seat's chance of winning the game, once a hand has left it with these totals.

    `hands_left` is as in a `Batch`, and has one axis fewer. Where the game is over, the chance is exact.
    """
    sides = len(rules.sides)
    if rules.exact_reset:
        totals = np.where(totals == rules.target, rules.target // 2, totals)
    behind = totals - totals.min(-1, keepdims=True)
    is_lowest = behind == 0
    left = hands_left[..., None]
    if rules.hands:
        is_over = left <= 0
    else:
        left = np.minimum(left, (rules.target - totals.max(-1, keepdims=True)) * sides / rules.moon_points)
        is_tied = is_lowest[..., :sides].sum(-1, keepdims=True) > 1
        is_over = (left <= 0) & ~(is_tied & (rules.ties != "shared"))
    # A lead is worth more the fewer hands there are left in which to lose it.
    spread = _SPREAD * rules.moon_points / sides * np.sqrt(np.maximum(left, 0) + _EXTRA_HANDS)
    odds = np.where(is_over, is_lowest, np.exp(-behind / spread))
    chances: Array = odds / odds[..., :sides].sum(-1, keepdims=True)
    return chances


def _is_subtracted(rules: Rules, added: Array, is_shooter: Array, hands_left: Array) -> Array:
    """Return whether each moon is subtracted, given the totals if it were `added`. The last axis has size 1.

    A shooter who may choose is taken to do as `moon=auto` does, which is to add unless that loses the game.
    """
    if rules.moon not in ("auto", "choose"):
        return np.full((*added.shape[:-1], 1), rules.moon == "subtract")
    adding_loses: Array = (is_shooter & (win_chances(rules, added, hands_left) == 0)).any(-1, keepdims=True)
    return adding_loses


def hand_scores(batch: Batch) -> Array:
    """Return the [hand, seat] scores of a finished batch, with each moon scored as its totals require."""
    added = batch.scores(subtract=False)
    is_shooter = batch.with_buried()[1] == batch.rules.moon_points
    is_subtracted = _is_subtracted(batch.rules, batch.totals + added, is_shooter, batch.hands_left)
    return np.where(is_subtracted, batch.scores(subtract=True), added)


def _after_a_moon(rules: Rules, totals: Array, is_ours: Array, hands_left: Array) -> Array:
    """Return the totals after the side that `is_ours` marks has taken every penalty."""
    if rules.moon == "off":
        return np.where(is_ours, totals + rules.moon_points, totals)
    added = totals + ~is_ours * rules.moon_points
    after: Array = added - _is_subtracted(rules, added, is_ours, hands_left) * rules.moon_points
    return after


def game_features(batch: Batch, hands: Array, order: Array, points: Array) -> tuple[Array, Array]:
    """Return the inputs about the game, as [seat, feature, hand] and [feature, hand].

    `order` and `points` are [nth from us, hand]: the seat, and what it has taken in this hand. Until someone
    has scored, all the inputs are zeros, so a first hand or a lone one is played for its points.
    """
    rules = batch.rules
    players, moon = rules.players, rules.moon_points
    if not batch.totals.any():
        return np.zeros((players, _SEAT_FEATURES, len(hands))), np.zeros((_OWN_FEATURES, len(hands)))
    before = batch.totals[hands, order].T
    now = before + batch.by_side(points.T)
    left = batch.hands_left[hands]
    to_each_side = batch.by_side(np.eye(players))[:, None] > 0
    # These are the totals as they stand, if each seat took half a moon more, and if each seat shot one.
    cases = [now[None], now + to_each_side * (moon // 2), _after_a_moon(rules, before, to_each_side, left)]
    chances = win_chances(rules, np.concatenate(cases), left)
    ours = chances[0, :, 0]
    if_it_takes, if_it_shoots = (3 * (chances[1:, :, 0] - ours)).reshape(2, players, -1)
    room = np.full(now.T.shape, np.inf) if rules.hands else (rules.target - now.T) / moon
    by_seat = [
        np.clip((now - now[:, :1]).T / moon, -2.5, 2.5),
        *(np.clip(1 - room / 2, 0, 1), room <= 0.5, room <= 0),
        *(2 * chances[0].T, if_it_takes, if_it_shoots),
    ]
    is_winning = (order == batch.winning[hands]) * bool(batch.in_trick)
    own = [
        *(np.ones(len(hands)), 1 / (1 + left), np.clip(1 - room.min(0) / 2, 0, 1)),
        *(now[:, 0] == now.min(1), 4 * ours * (1 - ours), (if_it_takes * is_winning).sum(0)),
    ]
    has_scored = before.any(1)
    return np.array(by_seat).swapaxes(0, 1) * has_scored, np.array(own) * has_scored


def likely_totals(rules: Rules, count: int, chance: np.random.Generator) -> tuple[Array, Array]:
    """Return totals such as games reach, and the hands left, for training. Late ones are the likelier."""
    players, sides, moon = rules.players, len(rules.sides), rules.moon_points
    most = rules.hands or math.ceil(rules.target * sides / moon) + 1
    shape = count, most
    queen = np.eye(players)[chance.integers(players, size=shape)]
    scores = np.round(moon / 2 * (queen + chance.dirichlet(np.full(players, 0.6), shape)))
    scores, is_ours = (
        np.tile(each.reshape(*shape, -1, sides).sum(2), players // sides) for each in (scores, queen)
    )
    if rules.moon != "off":
        if_shot = moon * (-is_ours if rules.moon == "subtract" else 1 - is_ours)
        scores = np.where(chance.random((*shape, 1)) < _MOON_SHARE, if_shot, scores)
    totals = scores.cumsum(1)
    going = np.full(count, most - 1) if rules.hands else (totals.max(2) < rules.target).cumprod(1).sum(1)
    played = np.ceil(np.sqrt(chance.random(count)) * going).astype(np.int64)
    hands_left = rules.hands - 1.0 - played if rules.hands else np.full(count, np.inf)
    return totals[np.arange(count), played - 1] * (played > 0)[:, None], hands_left
