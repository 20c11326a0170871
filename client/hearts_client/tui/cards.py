"""Drawing a card, and the player's own hand."""

from collections.abc import Callable
from enum import Enum
from functools import lru_cache, partial

from hearts_client.session.choices import Picker
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.layout import LARGE, SMALL, TINY, TableLayout
from hearts_protocol.game.cards import ACE, JACK, KING, QUEEN, Card, Cards
from hearts_protocol.game.view import View

CURSOR = "▲▲▲"
_SUIT_ORDER = "CDSH"  # Red and black take turns.


class Look(Enum):
    """A card's style and its edges. The edges alone tell the looks apart, for those who have no colour."""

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


def draw_held_card(canvas: Canvas, layout: TableLayout, box: Box, card: Card, look: Look, mark: str) -> None:
    """Draw a card of a hand, raised if it is chosen, with a mark below it."""
    spot = box._replace(y=box.y - (look is Look.CHOSEN))
    canvas.stamp(spot, _paint_held, card, look, layout.in_a_row)
    if layout.in_a_row:  # There is no row to spare, so the mark goes on the card's lower edge.
        canvas.text(spot.x + 1, spot.bottom - 1, mark, "lit")
    else:
        canvas.centre(box.inset(1, 0), box.bottom, mark, "felt.accent")


def _paint_held(canvas: Canvas, card: Card, look: Look, may_be_under_another: bool) -> None:
    """Paint a card of a hand. In colour its sides are bare felt, which parts it from its neighbours.

    If another row of cards may lie above it, its top edge is bare felt too.
    """
    box = canvas.box
    paper, edges = look.value
    _paint_face(canvas, card, look, False)
    canvas.frame(box, "seam", edges)
    for y in (box.bottom - 1,) if may_be_under_another else (box.y, box.bottom - 1):
        canvas.text(box.x + 1, y, edges[4] * (box.width - 2), f"{paper}.end")


def _paint_face(canvas: Canvas, card: Card, look: Look, led: bool) -> None:
    box = canvas.box
    paper, edges = look.value
    ink = f"{paper},suit-{card.suit.lower()}"
    face = box.inset(1, 1)
    suit = card.suit.symbol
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
    pattern = _PIPS[card.rank] if box[2:] == LARGE else ("*",)
    for row, pips in enumerate(pattern):
        canvas.centre(face, face.y + (face.height - len(pattern)) // 2 + row, pips.replace("*", suit), ink)


def draw_back(canvas: Canvas, box: Box, word: str) -> None:
    """Draw a card that is face down, with a word across it if that fits."""
    canvas.stamp(box, _paint_back, word)


def _paint_back(canvas: Canvas, word: str) -> None:
    box = canvas.box
    canvas.frame(box, "back")
    for y in range(box.y + 1, box.bottom - 1):
        canvas.text(box.x + 1, y, "░" * (box.width - 2), "back")
    if len(word) <= box.width - 2:
        canvas.centre(box, box.y + (box.height - 1) // 2, word, "back")


def draw_place(canvas: Canvas, box: Box, waiting: bool) -> None:
    """Draw the empty spot where a seat's card goes."""
    canvas.frame(box, "felt.accent" if waiting else "felt.faint", "╭╮╰╯╌╎")


@lru_cache(maxsize=256)
def arranged(hand: Cards) -> Cards:
    """Return the cards in the order that they have on screen."""
    return tuple(sorted(hand, key=lambda card: (_SUIT_ORDER.index(card.suit), card.rank)))


def draw_hand(
    canvas: Canvas, layout: TableLayout, view: View, picker: Picker | None, clicked: Callable[[Card], None]
) -> None:
    """Draw the player's cards, with the chosen ones raised, and marks on the new ones and at the cursor."""
    hand = arranged(view.hand)
    new = view.kitty if view.kitty and not view.buried else view.received if len(view.tricks) < 2 else ()
    chosen = [] if picker is None else picker.marked if picker.marks else [picker.cursor]
    # A chosen card is drawn last, so that both its edges show.
    for card, box in sorted(zip(hand, layout.fan(hand), strict=True), key=lambda each: each[0] in chosen):
        is_barred = picker and card not in picker.prompt.options
        look = Look.CHOSEN if card in chosen else Look.BARRED if is_barred else Look.PLAIN
        mark = CURSOR if picker and card == picker.cursor else "new" if card in new else ""
        draw_held_card(canvas, layout, box, card, look, mark)
        canvas.on_click(box._replace(y=box.y - (card in chosen)), partial(clicked, card))
