"""The seats around the table, and the trick between them."""

from hearts_client.columns import clip, width_of
from hearts_client.session.wording import role, team
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import Look, draw_back, draw_card, draw_place
from hearts_client.tui.layout import TableLayout
from hearts_protocol.game import Phase
from hearts_protocol.tricks import Trick
from hearts_protocol.view import Occupant, View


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
            _draw_plate(canvas, place.plate, view, seat, occupant, lit)


def _draw_plate(canvas: Canvas, box: Box, view: View, seat: int, occupant: Occupant, lit: bool) -> None:
    name_style, dim, strong = ("lit",) * 3 if lit else ("plate.strong", "plate.dim", "plate")
    note = clip(role(view, seat), 8)
    top = Box(box.x, box.y, box.width // (3 - box.height), 1)
    rest = Box(box.right - top.width, box.bottom - 1, top.width, 1)
    canvas.fill(box, "lit" if lit else "plate")
    name = clip(occupant.name, top.width - 4 - (len(note) + 1 if note else 0))
    canvas.text(top.x, top.y, (" ► " if lit else "   ") + name, name_style)
    canvas.text(top.right - 1 - width_of(note), top.y, note, dim)
    canvas.text(rest.x, rest.y, f"{team(view, seat)}:" * view.rules.teams, name_style)
    points, total = view.points[seat], str(view.totals[seat])
    canvas.spans(
        rest.x + 3, rest.y, [(dim, "hand "), (strong if lit or points <= 0 else "plate.bad", str(points))]
    )
    canvas.spans(rest.right - 7 - len(total), rest.y, [(dim, "total "), (name_style, total)])
