"""Where everything goes on the table, for a window's size and a number of seats."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from attrs import frozen

from hearts_client.tui.canvas import Box
from hearts_protocol.game.cards import Cards


class CardSize(NamedTuple):
    width: int
    height: int

    def at(self, x: int, y: int) -> Box:
        return Box(x, y, self.width, self.height)


TINY = CardSize(5, 3)
SMALL = CardSize(6, 4)
MEDIUM = CardSize(7, 5)
LARGE = CardSize(9, 7)

PLATE_WIDTH = 22
_ROWS_BESIDES_CARDS = 8
_LEAST_STEP = 4  # A card in the hand needs this many columns, for its index and one edge.
_WIDEST_SUIT_GAP = 3
_WIDEST_COLUMN = 16
_MOST_ROOM = 120, 38  # In a larger window the table stays together in the middle.

# These are each seat's column and row, from -1 to 1, going clockwise from the bottom.
_COMPASS = {
    3: ((0, 1), (-1, -1), (1, -1)),
    4: ((0, 1), (-1, 0), (0, -1), (1, 0)),
    5: ((0, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)),
    6: ((0, 1), (-1, 1), (-1, -1), (0, -1), (1, -1), (1, 1)),
}


class Place(NamedTuple):
    card: Box
    plate: Box
    bubble: Box  # The seat's remarks go somewhere in here.


@frozen
class TableLayout:
    felt: Box
    size: CardSize
    places: tuple[Place, ...]  # These go clockwise from the bottom.
    message: Box
    hand: Box  # This has a row above the cards to lift them into and, if there is room, one below for marks.
    in_a_row: bool = False  # The seats are in a row, and not around the table.

    def fan(self, hand: Cards) -> list[Box]:
        """Return a box for each card. Neighbours share an edge, and the suits stand apart.

        The cards get narrower to fit and, in a narrow window, take two rows.
        """
        rows = [hand] if _fits(len(hand), self.hand.width) else _in_two_rows(hand, self.hand.width)
        longest = max(*map(len, rows), 1)
        step = max(_LEAST_STEP, min(self.size.width - 1, (self.hand.width - 1 - 3 * 2) // longest))
        boxes = []
        for number, row in enumerate(rows):
            is_new_suit = [before.suit != card.suit for before, card in pairwise(row)]
            gap = min(_WIDEST_SUIT_GAP, (self.hand.width - 1 - step * len(row)) // max(1, sum(is_new_suit)))
            offsets = list(accumulate((step + gap * each for each in is_new_suit), initial=0))
            left = self.hand.x + (self.hand.width - offsets[-1] - step - 1) // 2
            y = self.hand.y + 1 + number * self.size.height
            boxes += [Box(left + offset, y, step + 1, self.size.height) for offset in offsets[: len(row)]]
        return boxes


def _fits(count: int, width: int) -> bool:
    return _LEAST_STEP * count + 1 <= width


def _in_two_rows(hand: Cards, width: int) -> list[Cards]:
    """Split a hand as evenly as can be, and between two suits if both rows then fit."""
    cuts = [at for at in range(1, len(hand)) if _fits(max(at, len(hand) - at) + 1, width)]
    between_suits = [at for at in cuts if hand[at - 1].suit != hand[at].suit]
    half = -(-len(hand) // 2)
    at = min(between_suits, key=lambda each: abs(each - half), default=half)
    return [hand[:at], hand[at:]]


@lru_cache(maxsize=64)
def lay_out(felt: Box, players: int) -> TableLayout:
    if felt.width < 80 or felt.height < 3 * SMALL.height + _ROWS_BESIDES_CARDS:
        return _in_a_row(felt, players)
    room = felt.centred(min(felt.width, _MOST_ROOM[0]), min(felt.height, _MOST_ROOM[1]))
    size = next((s for s in (LARGE, MEDIUM) if 3 * s.height + _ROWS_BESIDES_CARDS <= room.height), SMALL)
    gap = max(0, room.height - 3 * size.height - _ROWS_BESIDES_CARDS) // 5
    room = room.centred(room.width, 3 * size.height + _ROWS_BESIDES_CARDS + 4 * gap)
    middle_x = room.x + room.width // 2
    middle_y = room.y + 3 + gap + size.height
    spare = max(0, min(3 * gap, room.width // 2 - PLATE_WIDTH - size.width * 3 // 2 - 6))
    spread = size.width + 2 + spare // 3
    reach = spread + size.width // 2 + 3 + spare * 2 // 3
    below = middle_y + size.height + (gap + 1) // 2

    def place(column: int, row: int) -> Place:
        apart = 1 if column and row < 0 and players > 4 else 0  # This keeps it clear of the card below.
        top = middle_y + (row - 1) * size.height // 2 - apart
        card = size.at(middle_x - size.width // 2 + column * spread, top)
        if column:
            x = middle_x + reach if column > 0 else middle_x - reach - PLATE_WIDTH + size.width % 2
            plate = Box(x, card.y + (size.height - 2) // 2, PLATE_WIDTH, 2)
            left, right = (plate.x, room.right - 1) if column > 0 else (room.x + 1, plate.right)
            rows = 2 if players > 4 else 3
            return Place(card, plate, Box(left, plate.y - rows, right - left, rows))
        if row < 0:
            plate = Box(middle_x - PLATE_WIDTH // 2, room.y + gap // 2, PLATE_WIDTH, 2)
            beside = Box(plate.right + 1, plate.y, room.right - plate.right - 2, 1 if players > 4 else 3)
            return Place(card, plate, beside)
        plate = Box(middle_x - PLATE_WIDTH, below, 2 * PLATE_WIDTH, 1)
        return Place(card, plate, Box(room.x + 1, plate.bottom, room.width - 2, 1))

    hand = Box(room.x + 1, room.bottom - size.height - 2, room.width - 2, size.height + 2)
    message = Box(room.x + 1, hand.y - 1 - gap // 2, room.width - 2, 1)
    return TableLayout(felt, size, tuple(place(*point) for point in _COMPASS[players]), message, hand)


def _in_a_row(felt: Box, players: int) -> TableLayout:
    """Lay out a small window, with a column for each seat in the order of play. The viewer's is the last."""
    most_cards = -(-52 // players)
    width = felt.width - 2
    column = min(felt.width // players, _WIDEST_COLUMN)
    message = 1 if felt.width >= 80 else 2

    def height_with(size: CardSize) -> int:
        """Add up the plates, the trick, what has been taken, the message, a row for lifting, and the hand."""
        return 2 + size.height + 1 + message + 1 + size.height * (1 if _fits(most_cards, width) else 2)

    fitting = (s for s in (MEDIUM, SMALL) if s.width < column)
    size = next((each for each in fitting if height_with(each) <= felt.height), TINY)
    spare = max(0, felt.height - height_with(size))
    top = felt.y + spare // 3
    left = felt.x + (felt.width - column * players + 1) // 2

    def place(step: int) -> Place:
        x = left + column * ((step - 1) % players)
        card = size.at(x + (column - 1 - size.width) // 2, top + 2)
        return Place(card, Box(x, top, column - 1, 2), Box(felt.x, top - 1, felt.width, 1))

    below = top + 3 + size.height + spare // 3
    hand = Box(felt.x + 1, below + message, width, felt.bottom - below - message)
    return TableLayout(
        felt, size, tuple(map(place, range(players))), Box(felt.x + 1, below, width, message), hand, True
    )
