"""What people say, and what has just happened."""

from collections.abc import Sequence

from hearts_client.session.journal import Line
from hearts_client.text.columns import clip, width_of, wrap
from hearts_client.tui.canvas import Box, Canvas, Span


def _rows(lines: Sequence[Line], box: Box, surface: str) -> list[list[Span]]:
    rows: list[list[Span]] = []
    for line in list(lines)[-box.height :]:
        lead = f"{line.speaker}:" if line.speaker else ""
        first, *rest = wrap(f"{lead} {line.text}", box.width - 2)
        style = surface if line.speaker else f"{surface}.dim"
        rows.append([(f"{surface}.accent", first[: len(lead)]), (style, first[len(lead) :])])
        rows += [[(style, f"  {text}")] for text in rest]
    return rows[-box.height :]


def draw_lines(canvas: Canvas, box: Box, lines: Sequence[Line], surface: str) -> None:
    """The newest lines that fit, with the newest at the bottom."""
    rows = _rows(lines, box, surface)
    for y, spans in enumerate(rows, box.bottom - len(rows)):
        canvas.spans(box.x, y, spans)


def draw_earlier_remarks(canvas: Canvas, box: Box, lines: Sequence[Line]) -> None:
    """Over the foot of the table, covering no more of it than they need."""
    height = len(_rows(lines, box.inset(1, 0), "page"))
    canvas.fill(box._replace(y=box.bottom - height, height=height), "page")
    draw_lines(canvas, box.inset(1, 0), lines, "page")


def draw_last_remark(canvas: Canvas, box: Box, line: Line) -> None:
    if line.speaker is None:
        canvas.centre(box, box.y, line.text, "page.accent")
        return
    lead = f"{line.speaker}: "
    canvas.spans(box.x, box.y, [("page.accent", lead), ("page", clip(line.text, box.width - width_of(lead)))])
