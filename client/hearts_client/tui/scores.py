"""The score sheet, as rows of text."""

from hearts_client.text import wording
from hearts_client.text.columns import clip, cut, width_of
from hearts_client.tui.canvas import Span
from hearts_protocol.game.view import View

_LABEL = 5


def sheet_rows(view: View, width: int, surface: str) -> list[list[Span]]:
    """The names, a rule, a row a hand, a rule, the totals. A star marks a moon."""
    sides = wording.sides(view)
    column = min(11 * len(view.rules.sides[0]), (width - _LABEL) // len(sides))

    def cell(text: str) -> str:
        text = clip(text, column - 1)
        return " " * (column - width_of(text)) + text

    def heading(seat: int) -> Span:
        names = [wording.name_of(view, each) for each in view.rules.side_of(seat)]
        text = "&".join(cut(name, (column - len(names)) // len(names)) for name in names)
        return f"{surface}.{'accent' if wording.is_ours(view, seat) else 'strong'}", cell(text)

    rule = [(f"{surface}.faint", "─" * (_LABEL + column * len(sides)))]
    rows = [[(surface, " " * _LABEL), *(heading(seat) for seat, _ in sides)], rule]
    for number, line in wording.numbered_sheet(view):
        rows.append([(f"{surface}.dim", f"{number:<{_LABEL}}")])
        for seat, _ in sides:
            score, moon = line.scores[seat], line.moon in view.rules.side_of(seat)
            style = f"{surface}.accent" if moon else surface if score else f"{surface}.dim"
            rows[-1].append((style, cell(f"*{score}" if moon else str(score))))
    totals = [(f"{surface}.strong", cell(str(view.totals[seat]))) for seat, _ in sides]
    return [*rows, *([rule] if view.sheet else []), [(f"{surface}.dim", "total"), *totals]]
