"""What a finished hand is worth to a seat: its points and, near the end, what they do to the game."""

import numpy as np

from hearts_client.ai.bits import Array
from hearts_client.ai.simulator import Batch
from hearts_protocol.game.scoring import adding_loses, next_line, winners_of
from hearts_protocol.game.view import View

_GAME_IN_MOONS = 5  # What winning the game is worth, beside the hand's own points.


def may_end_within(view: View, hands: int) -> bool:
    """Whether the game could be over after that many hands, counting this one.

    A lone hand is practice, or one deal of many, and so is played for its points.
    """
    rules = view.rules
    if rules.hands:
        return rules.hands > 1 and rules.hands - view.hand_number < hands
    return max(view.totals) + hands * rules.moon_points >= rules.target


def reckon(batch: Batch, view: View, seat: int) -> tuple[Array, Array, Array, Array]:
    """By hand: the seat's score, its lead over the others, its chance of the game, and the cost of it all."""
    rules, scores = view.rules, hand_scores(batch, view)
    sides = len(rules.sides)
    lead = batch.leads(scores)[:, seat]
    winning = _chances(view, scores)[:, seat % sides] if may_end_within(view, 2) else 0 * lead
    return scores[:, seat], lead, winning, -lead - _GAME_IN_MOONS * rules.moon_points * winning


def hand_scores(batch: Batch, view: View) -> Array:
    """A shooter who may choose is taken to do as `moon=auto` does."""
    rules, sheet = view.rules, view.whole_sheet
    scores = batch.scores(subtract=rules.moon == "subtract")
    if rules.moon in ("auto", "choose"):
        subtracted = batch.scores(subtract=True)
        for hand, shooter in np.argwhere(batch.with_buried()[1] == rules.moon_points).tolist():
            if adding_loses(rules, sheet, next_line(rules, sheet, scores[hand].tolist(), shooter)):
                scores[hand] = subtracted[hand]
    return scores


def _chances(view: View, scores: Array) -> Array:
    """[hand, side]: the chance of winning the game after these scores."""
    rules, sheet, sides = view.rules, view.whole_sheet, len(view.rules.sides)
    distinct, which = np.unique(scores.astype(np.int64), axis=0, return_inverse=True)
    lines = [next_line(rules, sheet, each, None) for each in distinct.tolist()]
    winners = [winners_of(rules, (*sheet, line)) for line in lines]
    won = np.array([[side in each for side in range(sides)] for each in winners])
    totals = np.array([line.totals[:sides] for line in lines])
    points_left = np.maximum(rules.target - totals.max(1, keepdims=True), 0)
    hands_left = rules.hands - view.hand_number if rules.hands else points_left * sides / rules.moon_points
    # A lead is worth more the fewer hands there are left in which to lose it.
    spread = rules.moon_points / 5 * np.sqrt(np.maximum(hands_left, 1))
    odds = np.where(won.any(1, keepdims=True), won, np.exp((totals.min(1, keepdims=True) - totals) / spread))
    chances: Array = (odds / odds.sum(1, keepdims=True))[which.ravel()]
    return chances
