"""Cards for numpy. A card is its place in the deck; a set of cards is four 13-bit masks, by suit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_protocol.game.cards import Card

Array = NDArray[Any]
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)

# Indexed by a suit's mask.
BITS: Array = ((np.arange(1 << 13)[:, None] >> np.arange(13)) & 1).astype(np.float32)
COUNT: Array = BITS.sum(1)
LOWEST: Array = np.where(COUNT > 0, BITS.argmax(1), 13)
HIGHEST: Array = np.where(COUNT > 0, 12 - BITS[:, ::-1].argmax(1), -1)


def mask_of(cards: Iterable[Card]) -> Array:
    mask = [0, 0, 0, 0]
    for card in cards:
        mask[card.place // 13] |= 1 << card.place % 13
    return np.array(mask)


def planes(masks: Array) -> Array:
    """From [..., 4] masks to [..., 52] zeros and ones."""
    return np.take(BITS, masks, axis=0).reshape(*masks.shape[:-1], 52)


def masks_of(flags: Array) -> Array:
    """The reverse of `planes`."""
    masks: Array = flags.reshape(*flags.shape[:-1], 4, 13).astype(np.int64) @ (1 << np.arange(13))
    return masks
