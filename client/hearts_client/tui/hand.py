"""The player's own cards."""

from collections.abc import Callable
from functools import lru_cache, partial

from hearts_client.session.picking import Picker
from hearts_client.tui.canvas import Canvas
from hearts_client.tui.cards import Look, draw_card
from hearts_client.tui.layout import TableLayout
from hearts_protocol.game.cards import Card, Cards
from hearts_protocol.game.view import View

_SUIT_ORDER = "CDSH"  # Red and black take turns.


@lru_cache(maxsize=256)
def arranged(hand: Cards) -> Cards:
    return tuple(sorted(hand, key=lambda card: (_SUIT_ORDER.index(card.suit), card.rank)))


def draw_hand(
    canvas: Canvas, layout: TableLayout, view: View, picker: Picker | None, clicked: Callable[[Card], None]
) -> None:
    hand = arranged(view.hand)
    new = view.kitty if not view.buried and view.kitty else view.received if len(view.tricks) < 2 else ()
    for card, box in zip(hand, layout.fan(len(hand)), strict=True):
        look, mark = Look.PLAIN, "new" if card in new else ""
        marks_row = box.bottom
        if picker and card not in picker.prompt.options:
            look = Look.BARRED
        elif picker:
            if card in picker.marked if picker.marks else card == picker.cursor:
                look, box = Look.CHOSEN, box._replace(y=box.y - 1)
            if card == picker.cursor:
                mark = "▲" + (mark if mark and not layout.in_a_row else "▲▲")
        draw_card(canvas, box, card, look)
        if layout.in_a_row:  # There is no row to spare, so it goes on the card's lower edge.
            canvas.text(box.x + 1, box.bottom - 1, mark[:3], "lit")
        else:
            canvas.text(box.x + 1, marks_row, mark, "felt.accent")
        canvas.on_click(box, partial(clicked, card))
