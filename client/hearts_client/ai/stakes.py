"""What a finished hand is worth to a seat: its points and, near the end, what they do to the game."""

import numpy as np

from hearts_client.ai.bits import Array
from hearts_client.ai.simulator import Batch
from hearts_protocol.game.view import View

_GAME_IN_MOONS = 5  # What winning the game is worth, beside the hand's own points.


def may_end_within(view: View, hands: int) -> bool:
    """Whether the game could be over after that many hands, counting this one."""
    rules = view.rules
    if rules.hands:
        return rules.hands - view.hand_number < hands
    return max(view.totals) + hands * rules.moon_points >= rules.target


def reckon(batch: Batch, view: View, seat: int) -> tuple[Array, Array, Array, Array]:
    """By hand: the seat's score, its lead over the others, its chance of the game, and the cost of it all."""
    rules, scores = view.rules, _scores(batch, view)
    sides = len(rules.sides)
    lead = batch.leads(scores)[:, seat]
    winning = _chances(view, scores)[0][:, seat % sides] if may_end_within(view, 2) else 0 * lead
    return scores[:, seat], lead, winning, -lead - _GAME_IN_MOONS * rules.moon_points * winning


def _scores(batch: Batch, view: View) -> Array:
    """A shooter who may choose is taken to do as `moon=auto` does."""
    rules = view.rules
    scores = batch.scores(subtract=rules.moon == "subtract")
    if rules.moon not in ("auto", "choose"):
        return scores
    shooters = batch.by_side(batch.with_buried()[1] == rules.moon_points)[:, : len(rules.sides)]
    chances, over = _chances(view, scores)
    would_lose = over & ((chances * shooters).sum(1) == 0)
    return np.where(would_lose[:, None], batch.scores(subtract=True), scores)


def _chances(view: View, scores: Array) -> tuple[Array, Array]:
    """[hand, side]: the chance of winning the game after these scores; and by hand, whether it is over."""
    rules = view.rules
    totals = (np.array(view.totals) + scores)[:, : len(rules.sides)]
    if rules.exact_reset:
        totals = np.where(totals == rules.target, totals // 2, totals)
    behind = totals - totals.min(1, keepdims=True)
    if rules.hands:
        over, hands_left = (
            np.full(len(totals), view.hand_number >= rules.hands),
            rules.hands - view.hand_number,
        )
    else:
        reached = (totals.max(1) >= rules.target) | any(
            max(line.totals) >= rules.target for line in view.sheet
        )
        over = reached & (((behind == 0).sum(1) == 1) | (rules.ties == "shared"))
        hands_left = (
            np.maximum(rules.target - totals.max(1, keepdims=True), 0) * len(rules.sides) / rules.moon_points
        )
    # A lead is worth more the fewer hands there are left in which to lose it.
    spread = rules.moon_points / 5 * np.sqrt(np.maximum(hands_left, 1))
    odds = np.where(over[:, None], behind == 0, np.exp(-behind / spread))
    return odds / odds.sum(1, keepdims=True), over
