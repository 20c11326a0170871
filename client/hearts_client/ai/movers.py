"""Ways to choose a card in every hand of a batch at once."""

from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from hearts_client.ai.bits import BITS, COUNT, Array
from hearts_client.ai.observing import Observed
from hearts_client.ai.policy import SHIPPED, load_policy

# Observations and masks in, one row a hand; an action for each out.
BatchedPolicy = Callable[[Array, Array], Any]
Mover = Callable[[Observed], Array]

_NTH: Array = np.argsort(-BITS, axis=1, kind="stable").astype(np.int8)  # by a suit's mask, its ranks in order
_COUNT: Array = COUNT.astype(np.int64)


def mover_for(policy: str | BatchedPolicy, chance: np.random.Generator) -> Mover:
    """Raises ValueError if there is no such policy."""
    if callable(policy):
        return lambda batch: _asked(policy, batch)
    if policy == "random":
        return lambda batch: _any_card(batch, chance)
    if policy == "strong" or str(policy).endswith(".npz"):
        network = load_policy(SHIPPED if policy == "strong" else Path(policy))
        return lambda batch: network.logits(batch).argmax(1)
    raise ValueError(f'A batched policy is "random", "strong", a weights file or a function, not {policy!r}.')


def _any_card(batch: Observed, chance: np.random.Generator) -> Array:
    legal = batch.legal()
    counts = _COUNT[legal.T]
    ends = np.array(list(accumulate(counts)))  # Several times quicker than `cumsum`, for so few rows.
    nth = (chance.random(len(legal)) * ends[-1]).astype(np.int64)
    suit = (ends <= nth).sum(0)
    at = suit * len(legal) + batch.rows
    cards: Array = 13 * suit + _NTH[legal.take(4 * batch.rows + suit), nth - ends.take(at) + counts.take(at)]
    return cards


def _asked(policy: BatchedPolicy, batch: Observed) -> Array:
    observations, masks = batch.observe()
    actions = np.asarray(policy(observations, masks))
    if not allowed(actions, masks).all():
        raise ValueError("The policy chose an action that its mask rules out.")
    return actions.astype(np.int64)


def allowed(actions: Array, masks: Array) -> Array:
    """By row. Raises ValueError unless there is one whole number for each."""
    if actions.shape != masks.shape[:1] or actions.dtype.kind not in "iu":
        raise ValueError(
            f"Give {len(masks)} whole numbers, one for each hand, not {actions.dtype}{actions.shape}."
        )
    inside = (actions >= 0) & (actions < masks.shape[1])
    legal: Array = inside & (masks[np.arange(len(masks)), actions * inside] > 0)
    return legal
