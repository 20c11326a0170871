"""The policy network, in numpy.

A trunk reads the table once. Its output scales and shifts a small network that is shared by all the candidate
cards, and gives each a score.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from hearts_client.ai.bits import Array, planes
from hearts_client.ai.features import Sight
from hearts_client.ai.simulator import Batch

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


class Policy:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.layers = Layers(weights)

    def scores(self, table: Array, cards: Array, rows: Array) -> Array:
        """One for each of `cards`, which belongs to the row of `table` that `rows` gives."""
        layers = self.layers
        trunk = relu(layers("trunk2", relu(layers("trunk1", table))))
        each = layers("card1", cards)
        each *= (1 + layers("scale", trunk)).take(rows, axis=0)
        each += layers("shift", trunk).take(rows, axis=0)
        return layers("score", relu(layers("card2", relu(each))))[:, 0]

    def logits(self, batch: Batch) -> Array:
        """[hand, card]: the higher, the likelier the seat on turn is to choose it."""
        legal = planes(batch.legal())
        logits: Array = (legal - 1) * np.float32(_NEVER)
        (free,) = np.nonzero(legal.sum(1) > 1)
        if len(free):  # A forced move needs no network.
            rows, cards = np.nonzero(legal[free])
            sight = Sight(batch if len(free) == len(legal) else batch.pick(free))
            logits[free[rows], cards] = self.scores(sight.table(), sight.cards(rows, cards), rows)
        return logits

    def log_chances(self, batch: Batch) -> Array:
        logits = self.logits(batch)
        logits -= logits.max(1, keepdims=True)
        chances: Array = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        return chances


@cache
def load_policy(file: Path = SHIPPED) -> Policy:
    with np.load(file) as weights:
        return Policy(weights)
