"""The seats around the table, and the trick between them."""

from hearts_client.text.columns import clip, cut, width_of
from hearts_client.text.wording import role, team
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import Look, draw_back, draw_card, draw_place
from hearts_client.tui.layout import TableLayout
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import Trick
from hearts_protocol.game.view import View


def draw_felt(canvas: Canvas, layout: TableLayout, view: View, trick: Trick | None, bottom: int) -> None:
    """`trick` is the one on the table, open or just taken; `bottom` is the seat nearest the viewer."""
    players = view.rules.players
    played = dict(trick.plays(players)) if trick else {}
    led = trick.cards[0] if trick else None
    taker = trick.winner if trick else None
    for seat, occupant in enumerate(view.players):
        place = layout.places[(seat - bottom) % players]
        lit = seat in view.turn if taker is None else seat == taker
        if seat in played:
            draw_card(
                canvas,
                place.card,
                played[seat],
                Look.CHOSEN if seat == taker else Look.PLAIN,
                led=played[seat] == led,
            )
        elif view.phase == Phase.PASSING and not lit:
            draw_back(canvas, place.card, "done")
        else:
            draw_place(canvas, place.card, waiting=lit and view.phase in (Phase.PASSING, Phase.PLAYING))
        if occupant:
            side = f"{team(view, seat)}:" if view.rules.teams else ""
            facts = occupant.name, role(view, seat), side, view.points[seat], view.totals[seat]
            canvas.stamp(place.plate, _paint_label if layout.in_a_row else _paint_plate, *facts, lit)


def _paint_label(canvas: Canvas, name: str, note: str, side: str, points: int, total: int, lit: bool) -> None:
    """A plate with room for little but the name, and the points of this hand and of the game."""
    box, style = canvas.box, "lit" if lit else "plate"
    canvas.fill(box, style)
    name = side + ("You" if note == "you" else f"({name})" if note in ("away", "left") else name)
    canvas.centre(
        box,
        0,
        ("►" if lit else "") + (clip if box.width > 6 else cut)(name, box.width - lit),
        "lit" if lit else "plate.strong",
    )
    figures = next(
        (text for gap in (" / ", "/") if len(text := f"{points}{gap}{total}") <= box.width), str(total)
    )
    canvas.centre(box, 1, figures, "plate.bad" if points > 0 and not lit else style)


def _paint_plate(canvas: Canvas, name: str, note: str, side: str, points: int, total: int, lit: bool) -> None:
    name_style, dim, strong = ("lit",) * 3 if lit else ("plate.strong", "plate.dim", "plate")
    box, note = canvas.box, clip(note, 8)
    top = Box(0, 0, box.width // (3 - box.height), 1)
    rest = Box(box.right - top.width, box.bottom - 1, top.width, 1)
    canvas.fill(box, "lit" if lit else "plate")
    name = clip(name, top.width - 4 - (len(note) + 1 if note else 0))
    canvas.text(top.x, top.y, (" ► " if lit else "   ") + name, name_style)
    canvas.text(top.right - 1 - width_of(note), top.y, note, dim)
    canvas.text(rest.x, rest.y, side, name_style)
    canvas.spans(
        rest.x + 3, rest.y, [(dim, "hand "), (strong if lit or points <= 0 else "plate.bad", str(points))]
    )
    canvas.spans(rest.right - 7 - len(str(total)), rest.y, [(dim, "total "), (name_style, str(total))])
