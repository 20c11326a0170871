"""The card tracker, drawn."""

from hearts_client.session import tracker
from hearts_client.text.columns import width_of
from hearts_client.text.wording import taken_by
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.layout import TableLayout
from hearts_protocol.game.view import View


def draw_unseen(canvas: Canvas, box: Box, view: View, suits: slice) -> Box:
    """Returns what is left of the line."""
    x = canvas.text(box.x, box.y, "out ", "page.dim")
    for suit, ranks in list(tracker.runs(view).items())[suits]:
        x = 1 + canvas.text(x, box.y, f"{suit.symbol} {ranks or 'none'}", f"card,suit-{suit.lower()}")
    return box._replace(x=x + 1, width=box.right - x - 1)


def draw_voids(canvas: Canvas, layout: TableLayout, view: View) -> None:
    voids, players = tracker.voids(view), view.rules.players
    for step, place in enumerate(layout.places[1:], 1):
        if suits := voids[((view.seat or 0) + step) % players]:
            plate = place.plate
            x, y = (plate.right + 1, plate.y) if 2 * step == players else (plate.x + 3, plate.bottom)
            if layout.in_a_row:
                canvas.centre(
                    place.card, place.card.bottom - 1, f"no{suits}".center(place.card.width), "felt.strong"
                )
            else:
                canvas.text(x, y, f"void in {suits}", "felt.strong")


def draw_taken(canvas: Canvas, layout: TableLayout, view: View) -> None:
    """Beside each plate. Unlike the rest of the tracker, it is always shown."""
    players = view.rules.players
    for step, place in enumerate(layout.places):
        text, plate = " ".join(taken_by(view, ((view.seat or 0) + step) % players)), place.plate
        if layout.in_a_row:
            text = text if width_of(text) <= plate.width else text.replace(" ", "").replace("×", "")
            canvas.centre(plate._replace(width=plate.width + 1), place.card.bottom, text, "felt.accent")
        elif 2 * step in (0, players):
            canvas.text(plate.x - 1 - width_of(text), plate.y, text, "felt.accent")
        else:
            canvas.text(plate.x + 3, plate.y - 1, text, "felt.accent")
