"""The score sheet and the journal, beside the table in a wide window."""

from hearts_client.session.journal import Journal
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.scores import sheet_rows
from hearts_protocol.game.view import View

SIDEBAR_WIDTH = 38
WIDE = 132  # From here there is room for the sidebar.


def draw_sidebar(canvas: Canvas, box: Box, view: View, journal: Journal) -> None:
    canvas.fill(box, "page")
    inside = box.inset(2, 1)
    rows, room = sheet_rows(view, inside.width, "page"), inside.height // 3
    if len(rows) > room:
        rows = rows[:2] + rows[2 - room :]
    for y, spans in enumerate(rows, inside.y):
        canvas.spans(inside.x, y, spans)
    rest = inside._replace(y=inside.y + len(rows) + 1, height=inside.height - len(rows) - 1)
    # Remarks have a place of their own, or the play would soon push them out of sight.
    talk = rest.height // 2 if journal.remarks else 0
    events = [line for line in journal.lines if not line.speaker]
    draw_lines(canvas, rest._replace(height=rest.height - talk), events, "page")
    if talk:
        canvas.text(rest.x, rest.bottom - talk, "─" * rest.width, "page.faint")
        draw_lines(canvas, rest._replace(y=rest.bottom - talk + 1, height=talk - 1), journal.remarks, "page")
