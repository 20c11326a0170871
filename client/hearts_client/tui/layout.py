"""Where everything goes on the table, for a window's size and a number of seats."""

from functools import lru_cache

from attrs import frozen

from hearts_client.tui.canvas import Box
from hearts_client.tui.cards import LARGE, MEDIUM, SMALL, CardSize

PLATE_WIDTH = 22
_ROWS_BESIDES_CARDS = 8
MOST_ROOM = 120, 38  # Beyond this the table stays together in the middle.

# Clockwise from the bottom: each seat's column (left, middle, right) and row (top, between, bottom).
_COMPASS = {
    3: ((0, 1), (-1, -1), (1, -1)),
    4: ((0, 1), (-1, 0), (0, -1), (1, 0)),
    5: ((0, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)),
    6: ((0, 1), (-1, 1), (-1, -1), (0, -1), (1, -1), (1, 1)),
}


@frozen
class Place:
    card: Box
    plate: Box


@frozen
class TableLayout:
    size: CardSize
    places: tuple[Place, ...]  # clockwise from the bottom
    message: Box
    hand: Box  # with a row above the cards to lift them into, and one below for marks

    def fan(self, count: int) -> list[Box]:
        """The hand's cards, overlapping as little as they can."""
        width = self.size.width
        step = min(width + 1, (self.hand.width - width) // max(count - 1, 1))
        left = self.hand.x + (self.hand.width - step * (count - 1) - width) // 2
        return [self.size.at(left + step * number, self.hand.y + 1) for number in range(count)]


@lru_cache(maxsize=64)
def lay_out(felt: Box, players: int) -> TableLayout:
    room = felt.centred(min(felt.width, MOST_ROOM[0]), min(felt.height, MOST_ROOM[1]))
    size = next((s for s in (LARGE, MEDIUM) if 3 * s.height + _ROWS_BESIDES_CARDS <= room.height), SMALL)
    gap = max(0, room.height - 3 * size.height - _ROWS_BESIDES_CARDS) // 5
    room = room.centred(room.width, 3 * size.height + _ROWS_BESIDES_CARDS + 4 * gap)
    middle_x, middle_y = room.x + room.width // 2, room.y + 3 + gap + size.height
    spare = max(0, min(3 * gap, room.width // 2 - PLATE_WIDTH - size.width * 3 // 2 - 6))
    spread = size.width + 2 + spare // 3
    reach = spread + size.width // 2 + 3 + spare * 2 // 3
    below = middle_y + size.height + (gap + 1) // 2

    def place(column: int, row: int) -> Place:
        apart = 1 if column and row < 0 and players > 4 else 0  # from the card below it
        top = middle_y + (row - 1) * size.height // 2 - apart
        card = size.at(middle_x - size.width // 2 + column * spread, top)
        if column:
            x = middle_x + reach if column > 0 else middle_x - reach - PLATE_WIDTH + size.width % 2
            return Place(card, Box(x, card.y + (size.height - 2) // 2, PLATE_WIDTH, 2))
        if row < 0:
            return Place(card, Box(middle_x - PLATE_WIDTH // 2, room.y + gap // 2, PLATE_WIDTH, 2))
        return Place(card, Box(middle_x - PLATE_WIDTH, below, 2 * PLATE_WIDTH, 1))

    hand = Box(room.x + 1, room.bottom - size.height - 2, room.width - 2, size.height + 2)
    message = Box(room.x + 1, hand.y - 1 - gap // 2, room.width - 2, 1)
    return TableLayout(size, tuple(place(*point) for point in _COMPASS[players]), message, hand)
