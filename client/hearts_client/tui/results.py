"""How a hand, or the game, came out."""

from collections.abc import Sequence

from hearts_client.text import wording
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.widgets import draw_panel, panel_width
from hearts_protocol.game.view import View

RESULT_WIDTH = 66
_NAMES, _BAR = 24, 20


def draw_result(canvas: Canvas, box: Box, view: View, footnotes: Sequence[str], title: str = "") -> None:
    line, sides, width = view.sheet[-1], wording.sides(view), panel_width(canvas, RESULT_WIDTH)
    headlines = [wording.result(view), wording.stand_ins(view)] if view.winners else []
    if line.moon is not None:
        headlines.insert(0, wording.moon(view))
    headlines = [part for each in (*headlines, wording.halved(view)) if each for part in wrap(each, width)]
    wrapped = [wrap(note, width) for note in footnotes]
    room = box.height - (2 if canvas.small else 4) - 1 - len(sides)
    gap = int(not canvas.small or len(headlines) + sum(map(len, wrapped)) + 2 <= room)
    headlines = headlines[: max(1, room - 2)]
    top = len(headlines) + gap * bool(headlines)
    while wrapped[1:] and sum(map(len, wrapped)) > room - top - gap:
        del wrapped[0]  # If there is no room for them all, the first gives way.
    notes = [line for note in wrapped for line in note][-max(1, room - top - gap) :]
    title = title or f"Hand {view.hand_number}"
    inside = draw_panel(canvas, box, width, top + len(sides) + 1 + gap + len(notes), title)
    for row, headline in enumerate(headlines):
        canvas.centre(inside, inside.y + row, headline, "panel.accent")
    names = min(_NAMES, width - 16)
    canvas.text(inside.x, inside.y + top, f"{'':{names + 3}}{'hand':>6}{'total':>7}", "panel.dim")
    full, bar = max(*line.totals, 1 if view.rules.hands else view.rules.target), min(_BAR, width - names - 20)
    for row, (seat, name) in enumerate(sorted(sides, key=lambda side: line.totals[side[0]])):
        score, total = line.scores[seat], line.totals[seat]
        place = 1 + sum(line.totals[other] < total for other, _ in sides)
        filled = -(-bar * max(total, 0) // full)
        spans = [
            ("panel.dim", f"{place}  "),
            ("panel.accent" if wording.is_ours(view, seat) else "panel", pad(name, names)),
            ("panel.bad" if score > 0 else "panel", f"{score:+6}" if score else f"{0:6}"),
            ("panel.strong", f"{total:7}"),
        ]
        if bar > 0:
            spans += [("panel.bad", "    " + "━" * filled), ("panel.dim", "·" * (bar - filled))]
        canvas.spans(inside.x, inside.y + top + 1 + row, spans)
    for y, note in enumerate(notes, inside.bottom - len(notes)):
        canvas.centre(inside, y, note, "panel.dim")
