"""From the real engine's states to batches."""

from collections.abc import Sequence

import numpy as np

from hearts_client.brain.batch import Batch, Step
from hearts_client.brain.bits import Array, mask_of
from hearts_protocol.game import Game
from hearts_protocol.view import View


def _catch_up(batch: Batch, view: View, buried: Array) -> None:
    """Make the view's plays in a batch that stands just after the pass."""
    for card in (card for trick in view.tricks for card in trick.cards):
        replay_card(batch, card.place, buried, view)


def replay_card(batch: Batch, place: int, buried: Array, view: View) -> None:
    batch.move(np.full(len(batch.rows), place))
    if batch.step is Step.BURY and view.phase != "burying":
        batch.hands[batch.rows, batch.turn] &= ~buried
        batch.buried, batch.step = buried, Step.PLAY


def _after_pass(view: View, hands: Array, passed: Array, kitty: Array) -> Batch:
    assert view.seat is not None
    batch = Batch(view.rules, view.pass_offset, hands, kitty)
    if view.phase == "passing":
        batch.turn[:] = view.seat
    else:
        batch.passed, batch.step = passed, Step.PLAY
        batch.turn[:] = view.tricks[0].leader if view.tricks else view.seat
    return batch


def as_seen(view: View) -> Batch:
    """A batch of one, for the seat on turn, in which the other hands are empty."""
    assert view.seat is not None
    hands, passed = np.zeros((2, 1, view.rules.players, 4), np.int64)
    hands[0, view.seat] = mask_of(view.hand)
    passed[0, view.seat] = mask_of(view.passed)
    passed[0, view.seat - view.pass_offset] |= mask_of(view.received)
    # The kitty's cards are in the hand already, if they are still there at all.
    batch = _after_pass(view, hands, passed, np.zeros((1, 4), np.int64))
    _catch_up(batch, view, mask_of(view.buried)[None])
    return batch


def at_first_trick(view: View, games: Sequence[Game]) -> tuple[Batch, Array]:
    """Deals that were sampled for the view, taken back to before the first card; and what each has buried."""
    players = view.rules.players
    hands = np.array([[mask_of(hand) for hand in game.hands] for game in games])
    passed = np.array([[mask_of(cards) for cards in game.passed] for game in games])
    kitty, buried = (
        np.array([mask_of(getattr(game, name)) for game in games]) for name in ("kitty", "buried")
    )
    if (winner := games[0].kitty_winner) is not None:
        hands[:, winner] |= buried
    for seat, card in (play for trick in view.tricks for play in trick.plays(players)):
        hands[:, seat] |= mask_of([card])
    if winner is not None:
        hands[:, winner] &= ~kitty
    return _after_pass(view, hands, passed, kitty), buried
