"""Drawing what people say: at their seats for a while, in a list, and beside the table in a wide window."""

import math
from collections.abc import Sequence

from hearts_client.session.notices import Line, Log
from hearts_client.text.columns import clip, width_of, wrap, wrap_within
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.layout import TableLayout
from hearts_client.tui.scores import sheet_rows
from hearts_protocol.game.view import View

SIDEBAR_WIDTH = 38
WIDE = 132  # A window of this many columns has room for the sidebar.
FRESH_SECONDS = 10  # A remark stays at its speaker's seat for this long.


def fresh(log: Log, now: float) -> list[Line]:
    """Return the remarks and notes that are still to be shown at the table."""
    return [line for line in log.remarks if now < line.heard_at + FRESH_SECONDS]


def next_to_go_stale(log: Log, now: float) -> float:
    return min((line.heard_at + FRESH_SECONDS for line in fresh(log, now)), default=math.inf)


def rows_of(lines: Sequence[Line], width: int, surface: str) -> list[list[Span]]:
    """Wrap lines to a width, with each speaker's name picked out."""
    rows: list[list[Span]] = []
    for line in lines:
        lead = f"{line.speaker}:" if line.speaker else ""
        first, *rest = wrap(f"{lead} {line.text}", width - 2)
        style = surface if line.speaker else f"{surface}.dim"
        rows.append([(f"{surface}.accent", first[: len(lead)]), (style, first[len(lead) :])])
        rows += [[(style, f"  {text}")] for text in rest]
    return rows


def draw_lines(canvas: Canvas, box: Box, lines: Sequence[Line], surface: str) -> None:
    """Draw the newest lines that fit, with the newest at the bottom."""
    if lines and len(rows_of(lines[-1:], box.width, surface)) > box.height:
        # The beginning of a long remark says more than its end would.
        draw_in_one_line(canvas, box._replace(y=box.bottom - 1, height=1), lines[-1:])
        return
    rows = rows_of(lines[-box.height :], box.width, surface)[-box.height :]
    for y, spans in enumerate(rows, box.bottom - len(rows)):
        canvas.spans(box.x, y, spans)


def draw_recent_remarks(canvas: Canvas, box: Box, lines: Sequence[Line]) -> None:
    """Draw remarks over the top of a region, covering no more of it than they need."""
    height = min(box.height, len(rows_of(lines[-box.height :], box.width - 2, "page")))
    if height:
        canvas.fill(box._replace(height=height), "page")
        draw_lines(canvas, box.inset(1, 0)._replace(height=height), lines, "page")


def draw_in_one_line(canvas: Canvas, box: Box, lines: Sequence[Line]) -> None:
    """Draw as many of the newest lines as fit side by side."""
    spans: list[Span] = []
    room = box.width
    for line in reversed(lines):
        lead = f"{line.speaker}: " if line.speaker else ""
        text = line.text if spans else clip(line.text, room - width_of(lead))
        room -= width_of(lead + text) + (3 if spans else 0)
        if room < 0 and spans:
            break
        spans[:0] = [
            ("page.accent", lead),
            ("page" if lead else "page.accent", text),
            ("page", "   " * bool(spans)),
        ]
    canvas.spans(box.x + max(0, box.width - sum(width_of(text) for _, text in spans)) // 2, box.y, spans)


def draw_bubbles(canvas: Canvas, layout: TableLayout, view: View, lines: Sequence[Line]) -> None:
    """Draw each seated speaker's latest remark at their seat."""
    said = {line.speaker: line.text for line in lines}
    players = view.rules.players
    bubbles = sorted(
        (layout.places[(seat - (view.seat or 0)) % players], said[occupant.name])
        for seat, occupant in enumerate(view.players)
        if occupant and occupant.name in said
    )
    if bubbles and layout.in_a_row:
        canvas.fill(bubbles[0][0].bubble, "felt")  # What was in this row would show between the bubbles.
    for number, (place, text) in enumerate(bubbles):
        room = place.bubble
        if layout.in_a_row:  # The seats share one row, so each speaker has as much of it as the others leave.
            left = place.plate.x if number else room.x
            right = bubbles[number + 1][0].plate.x - 1 if bubbles[number + 1 :] else room.right
            room = room._replace(x=left, width=right - left)
        _draw_bubble(canvas, room, place.plate, text)


def _draw_bubble(canvas: Canvas, room: Box, plate: Box, text: str) -> None:
    """Draw text within the room, as near to the speaker's plate as it can be."""
    lines = wrap_within(text, room.width - 2, room.height)
    width = max(map(width_of, lines)) + 2
    x = max(room.x, min(plate.x + (plate.width - width) // 2, room.right - width))
    top = room.bottom - len(lines) if room.y < plate.y else room.y
    canvas.fill(Box(x, top, width, len(lines)), "bubble")
    for y, line in enumerate(lines, top):
        canvas.text(x + 1, y, line, "bubble")


def draw_sidebar(canvas: Canvas, box: Box, view: View, log: Log) -> None:
    """Draw the score sheet, the story of the play, and the chat."""
    canvas.fill(box, "page")
    inside = box.inset(2, 1)
    rows = sheet_rows(view, inside.width, "page")
    room = inside.height // 3
    if len(rows) > room:
        rows = rows[:2] + rows[2 - room :]
    for y, spans in enumerate(rows, inside.y):
        canvas.spans(inside.x, y, spans)
    rest = inside._replace(y=inside.y + len(rows) + 1, height=inside.height - len(rows) - 1)
    # Remarks have a place of their own, or the play would soon push them out of sight.
    remarks = log.remarks
    talk = rest.height // 2 if remarks else 0
    draw_lines(canvas, rest._replace(height=rest.height - talk), list(log.story), "page")
    if talk:
        canvas.text(rest.x, rest.bottom - talk, "─" * rest.width, "page.faint")
        draw_lines(canvas, rest._replace(y=rest.bottom - talk + 1, height=talk - 1), remarks, "page")
