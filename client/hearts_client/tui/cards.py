"""Drawing a card."""

from enum import Enum
from typing import NamedTuple

from hearts_client.tui.canvas import Box, Canvas
from hearts_protocol.game.cards import ACE, JACK, KING, QUEEN, Card


class CardSize(NamedTuple):
    width: int
    height: int

    def at(self, x: int, y: int) -> Box:
        return Box(x, y, self.width, self.height)


TINY, SMALL, MEDIUM, LARGE = CardSize(5, 3), CardSize(6, 4), CardSize(7, 5), CardSize(9, 7)


class Look(Enum):
    """A style and an edge: each look can be told from the others without colour."""

    PLAIN = "card", "╭╮╰╯─│"
    BARRED = "barred", "╭╮╰╯╌╎"
    CHOSEN = "chosen", "┏┓┗┛━┃"


_PIPS = {
    2: ("*", "", "*"),
    3: ("*", "*", "*"),
    4: ("*   *", "", "*   *"),
    5: ("*   *", "*", "*   *"),
    6: ("*   *", "*   *", "*   *"),
    7: ("*   *", "* * *", "*   *"),
    8: ("* * *", "*   *", "* * *"),
    9: ("* * *", "* * *", "* * *"),
    10: ("* * *", "* * * *", "* * *"),
    JACK: ("┌───┐", "│ J │", "└───┘"),
    QUEEN: ("┌───┐", "│ Q │", "└───┘"),
    KING: ("┌───┐", "│ K │", "└───┘"),
    ACE: ("", "*", ""),
}


def draw_card(canvas: Canvas, box: Box, card: Card, look: Look = Look.PLAIN, led: bool = False) -> None:
    canvas.stamp(box, _paint_face, card, look, led)


def _paint_face(canvas: Canvas, card: Card, look: Look, led: bool) -> None:
    box, (paper, edges) = canvas.box, look.value
    ink, face, suit = f"{paper},suit-{card.suit.lower()}", box.inset(1, 1), card.suit.symbol
    canvas.fill(box, paper)
    canvas.frame(box, f"{paper},edge", edges)
    if led:
        canvas.centre(face, box.y, "led", f"{paper},edge")
    canvas.text(face.x, face.y, card.label, ink)
    if box.height == TINY.height:
        return
    if box.height == SMALL.height:
        canvas.text(face.right - 1, face.bottom - 1, suit, ink)
        return
    canvas.text(face.right - len(card.label), face.bottom - 1, card.label, ink)
    for row, pips in enumerate(_PIPS[card.rank] if box.height == LARGE.height else ("*",)):
        canvas.centre(face, face.y + 1 + row, pips.replace("*", suit), ink)


def draw_back(canvas: Canvas, box: Box, word: str) -> None:
    canvas.stamp(box, _paint_back, word)


def _paint_back(canvas: Canvas, word: str) -> None:
    box = canvas.box
    canvas.frame(box, "back")
    for y in range(box.y + 1, box.bottom - 1):
        canvas.text(box.x + 1, y, "░" * (box.width - 2), "back")
    canvas.centre(box, box.y + (box.height - 1) // 2, word if box.width > TINY.width else "ok", "back")


def draw_place(canvas: Canvas, box: Box, waiting: bool) -> None:
    """The spot where a seat's card goes."""
    canvas.frame(box, "felt.accent" if waiting else "felt.faint", "╭╮╰╯╌╎")
