"""How a hand, or the game, came out."""

from collections.abc import Sequence

from hearts_client.text import wording
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.widgets import draw_panel
from hearts_protocol.game.view import View

RESULT_WIDTH = 66
_BAR = 20


def draw_result(canvas: Canvas, box: Box, view: View, footnotes: Sequence[str]) -> None:
    line, sides = view.sheet[-1], wording.sides(view)
    headlines = [wording.result(view)] if view.winners else []
    if line.moon is not None:
        headlines.insert(0, wording.moon(view))
    headlines += filter(None, [wording.halved(view)])
    top = len(headlines) + bool(headlines)
    title = "Final standing" if view.winners else f"Hand {view.hand_number}"
    # If there is no room for them all, the first gives way.
    notes = [line for note in footnotes for line in wrap(note, RESULT_WIDTH)][
        6 + top + len(sides) - box.height :
    ]
    inside = draw_panel(canvas, box, RESULT_WIDTH, top + len(sides) + 2 + len(notes), title)
    for row, headline in enumerate(headlines):
        canvas.centre(inside, inside.y + row, headline, "panel.accent")
    canvas.text(inside.x, inside.y + top, f"{'':27}{'hand':>6}{'total':>7}", "panel.dim")
    full = max(*line.totals, 1 if view.rules.hands else view.rules.target)
    for row, (seat, name) in enumerate(sorted(sides, key=lambda side: line.totals[side[0]])):
        score, total = line.scores[seat], line.totals[seat]
        place = 1 + sum(line.totals[other] < total for other, _ in sides)
        filled = -(-_BAR * max(total, 0) // full)
        spans = [
            ("panel.dim", f"{place}  "),
            ("panel.accent" if wording.is_ours(view, seat) else "panel", pad(name, 24)),
            ("panel.bad" if score > 0 else "panel", f"{score:+6}" if score else f"{0:6}"),
            ("panel.strong", f"{total:7}    "),
            ("panel.bad", "━" * filled),
            ("panel.dim", "·" * (_BAR - filled)),
        ]
        canvas.spans(inside.x, inside.y + top + 1 + row, spans)
    for y, note in enumerate(notes, inside.bottom - len(notes)):
        canvas.centre(inside, y, note, "panel.dim")
