"""From a seat's view to a batch."""

from functools import lru_cache

import numpy as np

from hearts_client.ai.bits import mask_of
from hearts_client.ai.simulator import Batch, Step
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.tricks import Trick, Tricks
from hearts_protocol.game.view import View

_ONE_ROW = np.zeros(1, np.int64)


def as_seen(view: View) -> Batch:
    """A batch of one, for the seat on turn, in which the other hands are empty."""
    assert view.seat is not None
    batch = _after(view.rules, view.tricks).pick(_ONE_ROW)
    batch.offset, batch.turn[0] = view.pass_offset, view.seat
    batch.step = {"passing": Step.PASS, "burying": Step.BURY}.get(view.phase, Step.PLAY)
    batch.hands[0, view.seat], batch.buried[0] = mask_of(view.hand), mask_of(view.buried)
    batch.kitty[0] = mask_of(view.kitty)
    batch.passed[0, view.seat] = mask_of(view.passed)
    batch.passed[0, view.seat - view.pass_offset] |= mask_of(view.received)
    return batch


@lru_cache(maxsize=4096)  # Playing a hand again from its start would take most of a move's time.
def _after(rules: Rules, tricks: Tricks) -> Batch:
    """With only what the whole table has seen. It is shared, so it must not be changed."""
    if not tricks:
        return Batch(rules, 0, np.zeros((1, rules.players, 4), np.int64), np.zeros((1, 4), np.int64))
    *earlier, last = tricks
    begun = [Trick(last.leader, last.cards[:-1])] if len(last.cards) > 1 else []
    batch = _after(rules, (*earlier, *begun)).pick(_ONE_ROW)
    batch.step, batch.turn[0] = Step.PLAY, (last.leader + len(last.cards) - 1) % rules.players
    batch.move(np.array([last.cards[-1].place]))
    return batch
