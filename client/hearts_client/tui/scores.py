"""Drawing scores: the sheet, how a hand or the game came out, and the moment when someone shoots the moon."""

import math
from collections.abc import Sequence
from random import Random

from hearts_client.text import wording
from hearts_client.text.columns import cut, tabulate, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.widgets import draw_panel, panel_width
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Tally

RESULT_WIDTH = 66
_LONGEST_BAR = 20
# Each crater is its x, its y and its radius, on a moon whose radius is 1.
_CRATERS = ((-0.35, -0.3, 0.24), (0.35, 0.1, 0.17), (-0.1, 0.5, 0.14), (0.25, -0.55, 0.1))


def sheet_rows(view: View, width: int, surface: str) -> list[list[Span]]:
    """Return the names, a rule, a row for each hand, a rule, and the totals. A star marks a moon."""
    seats = [seat for seat, _ in wording.sides(view)]
    room = min(10 * len(view.rules.sides[0]), (width - len("total")) // len(seats) - 1)

    def heading(seat: int) -> Span:
        names = [wording.name_of(view, each) for each in view.rules.side_of(seat)]
        text = "&".join(cut(name, (room + 1 - len(names)) // len(names)) for name in names)
        return ".accent" if wording.is_ours(view, seat) else ".strong", text

    rows = [[("", ""), *map(heading, seats)]]
    for number, line in wording.numbered_sheet(view):
        rows.append([(".dim", str(number))])
        for seat in seats:
            score = line.scores[seat]
            is_moon = line.moon in view.rules.side_of(seat)
            rows[-1].append((".accent", f"*{score}") if is_moon else ("" if score else ".dim", str(score)))
    rows.append([(".dim", "total"), *((".strong", str(view.totals[seat]).rjust(room)) for seat in seats)])
    cells = tabulate([[text for _, text in row] for row in rows], gap=" ")
    names, *hands, totals = (
        [(surface + tone, cell) for (tone, _), cell in zip(row, texts, strict=True)]
        for row, texts in zip(rows, cells, strict=True)
    )
    rule = [(f"{surface}.faint", "─" * len("".join(cells[-1])))]
    return [names, rule, *hands, *([rule] if hands else []), totals]


def draw_result(
    canvas: Canvas, box: Box, view: View, footnotes: Sequence[str], title: str, evening: Sequence[Tally] = ()
) -> None:
    """Draw the last hand's scores and the totals and, if there is one, how the `evening` stands."""
    width = panel_width(canvas, RESULT_WIDTH)
    table = _result_rows(view, width, evening)
    headlines = [wording.result(view), wording.stand_ins(view)] if view.winners else []
    headlines = [wording.moon(view), *headlines, wording.halved(view)]
    headlines = [part for each in headlines if each for part in wrap(each, width)]
    wrapped = [wrap(note, width) for note in footnotes]
    room = box.height - (2 if canvas.small else 4) - len(table)
    gap = int(not canvas.small or len(headlines) + sum(map(len, wrapped)) + 2 <= room)
    headlines = headlines[: max(1, room - 2)]
    top = len(headlines) + gap * bool(headlines)
    while wrapped[1:] and sum(map(len, wrapped)) > room - top - gap:
        del wrapped[0]  # If there is no room for them all, the first gives way.
    notes = [line for note in wrapped for line in note][-max(1, room - top - gap) :]
    inside = draw_panel(canvas, box, width, top + len(table) + gap + len(notes), title)
    for y, headline in enumerate(headlines, inside.y):
        canvas.centre(inside, y, headline, "panel.accent")
    indent = (width - sum(len(text) for _, text in table[0])) // 2
    for y, spans in enumerate(table, inside.y + top):
        canvas.spans(inside.x + indent, y, spans)
    for y, note in enumerate(notes, inside.bottom - len(notes)):
        canvas.centre(inside, y, note, "panel.dim")


def _result_rows(view: View, width: int, evening: Sequence[Tally]) -> list[list[Span]]:
    """Return a heading and a row for each side, the best first. Without an evening, the totals get bars."""
    line = view.sheet[-1]
    sides = sorted(wording.sides(view), key=lambda side: line.totals[side[0]])
    tallies = {each.name: each for each in evening}
    rows: list[list[object]] = [
        ["", "", "  hand", "total", *(["  wins", "games", "all points"] if evening else [])]
    ]
    for seat, name in sides:
        place = 1 + sum(line.totals[other] < line.totals[seat] for other, _ in sides)
        rows.append([place, name, f"{line.scores[seat]:+}" if line.scores[seat] else 0, line.totals[seat]])
        if evening:
            tally = tallies.get(wording.owner_of(view, seat))
            rows[-1] += [tally.wins, tally.games, tally.points] if tally else [""] * 3
    heading, *cells = tabulate(rows, 1, width, [5, 6, 4] if evening else [], least_names=8)
    bar = 0 if evening else max(0, min(_LONGEST_BAR, width - len("".join(heading)) - 3))
    full = max(*line.totals, 1 if view.rules.hands else view.rules.target)
    table = [[("panel.dim", "".join(heading) + " " * (bar and bar + 3))]]
    for (seat, _), (place_cell, name, score, total, *so_far) in zip(sides, cells, strict=True):
        filled = -(-bar * max(line.totals[seat], 0) // full)
        table.append(
            [
                ("panel.dim", place_cell),
                ("panel.accent" if wording.is_ours(view, seat) else "panel", name),
                ("panel.bad" if line.scores[seat] > 0 else "panel", score),
                ("panel.strong", total),
                ("panel", "".join(so_far)),
                ("panel.bad", "   " * bool(bar) + "━" * filled),
                ("panel.dim", "·" * (bar - filled)),
            ]
        )
    return table


def draw_moon(canvas: Canvas, box: Box, caption: str) -> None:
    canvas.fill(box, "sky")
    stars = Random(26)  # The sky must be the same at every redraw.
    for _ in range(box.width * box.height // 40):
        spot = box.x + stars.randrange(box.width), box.y + stars.randrange(box.height)
        canvas.text(
            *spot, *stars.choice([("·", "sky.dim"), ("·", "sky.faint"), ("+", "sky.dim"), ("✦", "sky")])
        )
    # The radius is in columns, and a row is as tall as two columns are wide.
    radius = min(box.height - (4 if canvas.small else 8), box.width // 2 - 4, 18)
    disc = box._replace(height=box.height - 3).centred(2 * radius, radius)
    for row in range(disc.height):
        for column in range(disc.width):
            x = (column + 0.5) / radius - 1
            top, bottom = (math.hypot(x, (2 * row + half) / radius - 1) < 1 for half in (0.5, 1.5))
            crater = any(
                math.hypot(x - cx, (2 * row + 1) / radius - 1 - cy) < size for cx, cy, size in _CRATERS
            )
            if top or bottom:
                block = " ▄▀█"[2 * top + bottom]
                canvas.text(disc.x + column, disc.y + row, block, "sky.bad" if crater else "sky.accent")
    canvas.centre(box, disc.bottom + 1, f"   {caption}   ", "sky.accent")
