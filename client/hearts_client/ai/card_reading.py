"""Reading the cards: where the unseen ones are likely to be, from how the others have passed and played.

One network is asked about each holder in turn. The holders are the other seats, clockwise from the seat on
turn, and then whatever lies face down.
"""

import numpy as np

from hearts_client.ai.bits import COUNT, Array, planes
from hearts_client.ai.features import common
from hearts_client.ai.policy import Layers, relu
from hearts_client.ai.simulator import Batch, Step


def others(batch: Batch) -> Array:
    """[hand, holder]: the other seats."""
    players = batch.rules.players
    return (batch.turn[:, None] + np.arange(1, players)) % players


def tells(batch: Batch) -> Array:
    """[hand, holder, feature]. It is all known to the seat on turn: other hands are never read here."""
    rows, me, seats, rules = batch.rows[:, None], batch.turn[:, None], others(batch), batch.rules
    unseen, arrived = batch.unseen()[:, None], batch.step is not Step.PASS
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
    table = np.broadcast_to(row := np.array(common(batch), np.float32), (len(rows), 1, len(row)))
    ours = [planes(unseen), planes(batch.passed[rows, me] & unseen), COUNT[unseen] / 6, table]
    return np.concatenate([each, np.concatenate(ours, axis=2).repeat(rules.players, axis=1)], axis=2)


def hunches(layers: Layers, batch: Batch) -> Array:
    """[hand, holder, card]: the logarithm of how likely each holder is, give or take a constant by card."""
    return layers("read3", relu(layers("read2", relu(layers("read1", tells(batch))))))
