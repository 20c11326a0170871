"""A chart of bars, as lines of text."""

from collections.abc import Sequence

_WIDEST_BAR = 4


def bars(values: Sequence[float], width: int, height: int, floor: float, places: int = 0) -> list[str]:
    """The latest values that fit, standing on `floor`, with the scale at the left."""
    margin = max(len(f"{each:.{places}f}") for each in (*values, floor))
    values = values[-(room := width - margin - 2) :]
    top = max(*values, floor + 10**-places)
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
