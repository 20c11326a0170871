"""Fitting text to a terminal's columns, of which a character may take none, one or two."""

import math
from collections.abc import Iterable, Sequence

import wcwidth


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
