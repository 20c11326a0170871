"""A chart of bars, as lines of text."""

from collections.abc import Sequence

_WIDEST_BAR = 4


def bars(
    values: Sequence[float], width: int, height: int, floor: float, places: int = 0, least_top: float = 0
) -> list[str]:
    """The latest values that fit, standing on `floor`, with the scale at the left."""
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
    """For a chart of that many values: 1, 2, 3 and so on, where there is room."""
    margin = chart[0].index("│") + 1
    shown = min(count, width - margin)
    each, line = (len(chart[0]) - margin) // shown, ""
    for place, number in enumerate(range(count - shown + 1, count + 1)):
        if not line or len(line) < place * each:
            line = line.ljust(place * each) + str(number)
    return (" " * margin + line)[:width]
