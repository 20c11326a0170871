"""Where everything goes on the table, for a window's size and a number of seats."""

from functools import lru_cache

from attrs import frozen

from hearts_client.tui.canvas import Box
from hearts_client.tui.cards import LARGE, MEDIUM, SMALL, TINY, CardSize

PLATE_WIDTH = 22
_ROWS_BESIDES_CARDS = 8
_LEAST_STEP = 4  # Of an overlapped card, its edge and its index show.
_WIDEST_COLUMN = 16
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
    hand: Box  # with a row above the cards to lift them into and, if there is room, one below for marks
    in_a_row: bool = False  # The seats are, and not around the table.

    def fan(self, count: int) -> list[Box]:
        """The hand's cards, overlapping as little as they can. In a narrow window they take two rows."""
        width, boxes = self.size.width, []
        rows = 1 if _fits(count, self.size, self.hand.width) else 2
        across = -(-count // rows)
        step = min(width + 1, (self.hand.width - width) // max(across - 1, 1))
        left = self.hand.x + (self.hand.width - step * (across - 1) - width) // 2
        for number in range(count):
            row, column = divmod(number, across)
            boxes.append(self.size.at(left + step * column, self.hand.y + 1 + row * self.size.height))
        return boxes


def _fits(count: int, size: CardSize, width: int) -> bool:
    return _LEAST_STEP * (count - 1) + size.width <= width


@lru_cache(maxsize=64)
def lay_out(felt: Box, players: int) -> TableLayout:
    if felt.width < 80 or felt.height < 3 * SMALL.height + _ROWS_BESIDES_CARDS:
        return _in_a_row(felt, players)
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


def _in_a_row(felt: Box, players: int) -> TableLayout:
    """For a small window: a column for each seat, in the order of play, with the viewer's last."""
    most_cards, width = -(-52 // players), felt.width - 2
    column, message = min(felt.width // players, _WIDEST_COLUMN), 1 if felt.width >= 80 else 2

    def height_with(size: CardSize) -> int:
        """Plates, cards and what has been taken; the message; the hand, and a row to lift it into."""
        return 2 + size.height + 1 + message + 1 + size.height * (1 if _fits(most_cards, size, width) else 2)

    fitting = (s for s in (MEDIUM, SMALL) if s.width < column and _fits(-(-most_cards // 2), s, width))
    size = next((each for each in fitting if height_with(each) <= felt.height), TINY)
    spare = max(0, felt.height - height_with(size))
    top, left = felt.y + spare // 3, felt.x + (felt.width - column * players + 1) // 2

    def place(step: int) -> Place:
        x = left + column * ((step - 1) % players)
        return Place(size.at(x + (column - 1 - size.width) // 2, top + 2), Box(x, top, column - 1, 2))

    below = top + 3 + size.height + spare // 3
    hand = Box(felt.x + 1, below + message, width, felt.bottom - below - message)
    return TableLayout(
        size, tuple(map(place, range(players))), Box(felt.x + 1, below, width, message), hand, True
    )
