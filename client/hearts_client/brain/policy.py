"""The policy network, in numpy.

A trunk reads the table once. Its output scales and shifts a small network that is shared by all the candidate
cards, and gives each a score.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from hearts_client.brain.batch import Batch
from hearts_client.brain.bits import Array, planes
from hearts_client.brain.features import Sight

SHIPPED = Path(__file__).with_name("weights.npz")
_NEVER = -1e9


class Policy:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = {name: np.ascontiguousarray(array.T, np.float32) for name, array in weights.items()}

    def _layer(self, name: str, inputs: Array) -> Array:
        outputs: Array = inputs @ self._weights[f"{name}.weight"]
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def scores(self, table: Array, cards: Array, rows: Array) -> Array:
        """One for each of `cards`, which belongs to the row of `table` that `rows` gives."""
        trunk = _relu(self._layer("trunk2", _relu(self._layer("trunk1", table))))
        scale, shift = self._layer("scale", trunk)[rows], self._layer("shift", trunk)[rows]
        each = _relu(self._layer("card1", cards) * (1 + scale) + shift)
        return self._layer("score", _relu(self._layer("card2", each)))[:, 0]

    def log_chances(self, batch: Batch) -> Array:
        """[hand, card]: how likely the seat on turn is to choose each card, as a logarithm."""
        legal = planes(batch.legal())
        logits = np.where(legal, np.float32(0), np.float32(_NEVER))
        (free,) = np.nonzero(legal.sum(1) > 1)
        if len(free):  # A forced move needs no network.
            rows, cards = np.nonzero(legal[free])
            sight = Sight(batch if len(free) == len(legal) else batch.pick(free))
            logits[free[rows], cards] = self.scores(sight.table(), sight.cards(rows, cards), rows)
        logits -= logits.max(1, keepdims=True)
        chances: Array = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        return chances


def _relu(values: Array) -> Array:
    return np.maximum(values, 0, out=values)


@cache
def load_policy(file: Path = SHIPPED) -> Policy:
    with np.load(file) as weights:
        return Policy(weights)
