"""The score sheet, as rows of text."""

from hearts_client.session import wording
from hearts_client.tui.canvas import Span, clip, width_of
from hearts_protocol.view import View

_LABEL = 5


def sheet_rows(view: View, width: int, surface: str) -> list[list[Span]]:
    """The names, a rule, a row a hand, a rule, the totals. A star marks a moon."""
    seats = range(view.rules.players)
    column = min(11, (width - _LABEL) // len(seats))

    def cell(text: str) -> str:
        text = clip(text, column - 1)
        return " " * (column - width_of(text)) + text

    def heading(seat: int) -> Span:
        name = wording.name_of(view, seat)
        return f"{surface}.{'accent' if seat == view.seat else 'strong'}", cell(
            name if column > 6 else name[: column - 1]
        )

    rule = [(f"{surface}.faint", "─" * (_LABEL + column * len(seats)))]
    rows = [[(surface, " " * _LABEL), *map(heading, seats)], rule]
    for number, line in wording.numbered_sheet(view):
        rows.append([(f"{surface}.dim", f"{number:<{_LABEL}}")])
        for seat, score in enumerate(line.scores):
            style = f"{surface}.accent" if seat == line.moon else surface if score else f"{surface}.dim"
            rows[-1].append((style, cell(f"{'*' * (seat == line.moon)}{score}")))
    totals = [(f"{surface}.strong", cell(str(total))) for total in view.totals]
    return [*rows, *[rule] * bool(view.sheet), [(f"{surface}.dim", "total"), *totals]]
