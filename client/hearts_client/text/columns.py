"""Setting text out in columns: fitted to a width, as a table, for a spreadsheet, or as a chart of bars.

In a terminal a character may take no column, one or two.
"""

import csv
import io
import math
import unicodedata
from collections.abc import Iterable, Sequence

import wcwidth

_WIDEST_BAR = 4


def width_of(text: str) -> int:
    return len(text) if text.isascii() else wcwidth.width(text, control_codes="ignore")


def clip(text: str, width: int) -> str:
    """Shorten text to fit, with an ellipsis if any is left out."""
    if width_of(text) <= width:
        return text
    return cut(text, width - 1) + "…" if width > 0 else ""


def cut(text: str, width: int) -> str:
    """Shorten text to fit, with no ellipsis."""
    return wcwidth.clip(text, 0, width, fillchar="")


def pad(text: str, width: int) -> str:
    """Make text exactly `width` columns wide."""
    return wcwidth.ljust(clip(text, width), width)


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines. Even empty text gives one."""
    return wcwidth.wrap(" ".join(text.split()), width, break_on_hyphens=False) or [""]


def wrap_within(text: str, width: int, rows: int) -> list[str]:
    """Break text into at most that many lines, with an ellipsis if any is left out."""
    lines = wrap(text, width)
    if len(lines) > rows:
        lines[rows - 1 :] = [clip(" ".join(lines[rows - 1 :]), width)]
    return lines


def tabulate(
    rows: Iterable[Sequence[object]],
    names: int = 0,
    width: float = math.inf,
    drop: Iterable[int] = (),
    least_names: int = 10,
    gap: str = "  ",
) -> list[list[str]]:
    """Pad a table's cells so that its columns line up. Each cell but a row's first begins with the `gap`.

    Args:
        rows: The cells, with any headings as the first row.
        names: The one column that is set to the left. The others are figures, and are set to the right.
        width: The most that a row may take. To fit, the names are clipped.
        drop: Columns to leave out, in this order, sooner than clip the names to under `least_names`.
        least_names: See `drop`.
        gap: What goes between columns.
    """
    cells = [[str(cell) for cell in row] for row in rows]
    widths = {number: max(map(width_of, column)) for number, column in enumerate(zip(*cells, strict=True))}

    def room_for_names() -> float:
        return width - sum(each + len(gap) for number, each in widths.items() if number != names)

    for number in drop:
        if room_for_names() < min(least_names, widths[names]):
            del widths[number]
    widths[names] = int(max(1, min(widths[names], room_for_names())))

    def fitted(number: int, text: str) -> str:
        text = pad(text, widths[names]) if number == names else wcwidth.rjust(text, widths[number])
        return gap + text if number else text

    return [[fitted(number, row[number]) for number in widths] for row in cells]


def as_lines(table: Iterable[Sequence[str]]) -> list[str]:
    return ["".join(row) for row in table]


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Write rows with the byte order mark that makes Excel read UTF-8. Text is never taken for a formula."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return f"'{cell}" if unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@")) else cell


def bars(
    values: Sequence[float], width: int, height: int, floor: float, places: int = 0, least_top: float = 0
) -> list[str]:
    """Draw the latest values that fit as bars that stand on `floor`, with the scale at the left."""
    margin = max(len(f"{each:.{places}f}") for each in (*values, floor, least_top))
    values = values[-(room := width - margin - 2) :]
    top = max(*values, floor + 10**-places, least_top)
    labels = {0: f"{top:.{places}f}", height - 1: f"{floor:.{places}f}"}
    each = min(_WIDEST_BAR, room // len(values))
    halves = [max(value > floor, round(2 * height * (value - floor) / (top - floor))) for value in values]
    lines = []
    for row in range(height):
        cells = (" ▄█"[min(2, max(0, tall - 2 * (height - 1 - row)))] for tall in halves)
        lines.append(
            f"{labels.get(row, ''):>{margin}} │" + "".join((c * max(1, each - 1)).ljust(each) for c in cells)
        )
    return lines


def numbers_under(chart: list[str], count: int, width: int) -> str:
    """Return a line that numbers the bars of a chart of that many values, where there is room."""
    margin = chart[0].index("│") + 1
    shown = min(count, width - margin)
    each = (len(chart[0]) - margin) // shown
    line = ""
    for place, number in enumerate(range(count - shown + 1, count + 1)):
        if not line or len(line) < place * each:
            line = line.ljust(place * each) + str(number)
    return (" " * margin + line)[:width]
