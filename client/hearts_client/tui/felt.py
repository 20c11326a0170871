"""The seats around the table, the trick between them, and what is known of the cards."""

from collections.abc import Mapping

from hearts_client.reasoning.situation import unseen_runs, void_symbols
from hearts_client.text.columns import clip, cut, width_of
from hearts_client.text.wording import role, taken_by, team, time_left
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import Look, draw_back, draw_card, draw_place
from hearts_client.tui.layout import TableLayout
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import Trick
from hearts_protocol.game.view import View


def draw_felt(
    canvas: Canvas,
    layout: TableLayout,
    view: View,
    trick: Trick | None,
    bottom: int,
    clocks: Mapping[int, int] | None = None,
) -> None:
    """Draw the seats and the `trick`, which may be open or just taken.

    `bottom` is the seat nearest the viewer. `clocks` has the seconds that are left, for seats that have few.
    """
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
        if clocks and seat in clocks:
            x, y = place.plate.right - 9, place.plate.y
            spot = place.plate._replace(y=y + 1, height=1) if layout.in_a_row else Box(x, y, 9, 1)
            canvas.fill(spot, "alarm")
            canvas.centre(spot, spot.y, time_left(clocks[seat]), "alarm")


def _paint_label(canvas: Canvas, name: str, note: str, side: str, points: int, total: int, lit: bool) -> None:
    """Paint a narrow plate, with only the name and the points of this hand and of the game."""
    box = canvas.box
    style = "lit" if lit else "plate"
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
    box = canvas.box
    note = clip(note, 8)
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


def draw_unseen(canvas: Canvas, box: Box, view: View, suits: slice) -> None:
    """Draw the ranks that are still out in those suits."""
    x = canvas.text(box.x, box.y, "out ", "page.dim")
    for suit, ranks in list(unseen_runs(view).items())[suits]:
        x = 1 + canvas.text(x, box.y, f"{suit.symbol} {ranks or 'none'}", f"card,suit-{suit.lower()}")


def draw_voids(canvas: Canvas, layout: TableLayout, view: View) -> None:
    voids = void_symbols(view)
    players = view.rules.players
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
    """Draw, beside each plate, the scoring cards that the seat has taken."""
    players = view.rules.players
    for step, place in enumerate(layout.places):
        text = " ".join(taken_by(view, ((view.seat or 0) + step) % players))
        plate = place.plate
        if layout.in_a_row:
            text = text if width_of(text) <= plate.width else text.replace(" ", "").replace("×", "")
            canvas.centre(plate._replace(width=plate.width + 1), place.card.bottom, text, "felt.accent")
        elif 2 * step in (0, players):
            canvas.text(plate.x - 1 - width_of(text), plate.y, text, "felt.accent")
        else:
            canvas.text(plate.x + 3, plate.y - 1, text, "felt.accent")
