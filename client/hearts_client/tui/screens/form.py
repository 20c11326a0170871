"""What a form is. Each row is a setting: the arrows go through its usual values, and others can be typed."""

from abc import abstractmethod
from functools import partial
from typing import Any

from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Question, Screen
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_scroll_marks, panel_width
from hearts_protocol.settings import Flag, OneOf, Setting, Settings, Text

_WIDTH, _LABEL, _VALUE = 58, 28, 24


def _label(row: Setting) -> str:
    clearer = {
        "ascii": "ASCII only",
        "remove": "Cards to remove",
        "hands": "Number of hands",
        "level": "Bot level",
    }
    return clearer.get(row.name) or row.name.replace("_", " ").capitalize()


class Form(Screen):
    def __init__(self, desk: Desk, title: str, settings: Settings, button: str) -> None:
        super().__init__(desk)
        self._title, self._button = title, button
        self._settings = settings
        self._row = self._top = 0

    @property
    def _rows(self) -> list[Setting]:
        return list(self._settings.values())

    @abstractmethod
    def _get(self, name: str) -> Any: ...

    @abstractmethod
    def _set(self, name: str, value: Any) -> None: ...

    def _submit(self) -> None:
        self.desk.close()

    def _help(self, row: Setting) -> str:
        return row.help

    def draw(self, canvas: Canvas, box: Box) -> None:
        self._row = min(self._row, len(self._rows) - 1)
        note_rows = 2 if panel_width(canvas, _WIDTH) == _WIDTH else 3
        below = note_rows + (2 if canvas.small else 3)
        inside = draw_panel(canvas, box, _WIDTH, len(self._rows) + below, self._title)
        rows = inside._replace(height=inside.height - below)
        self._top = max(self._row - rows.height + 1, min(self._top, self._row, len(self._rows) - rows.height))
        for y, number in enumerate(range(self._top, self._top + rows.height), rows.y):
            self._draw_row(canvas, Box(rows.x, y, rows.width, 1), number)
        draw_scroll_marks(
            canvas, rows, self._top, len(self._rows), turn=partial(self._turn_page, rows.height)
        )
        note = self.session.notice or self._help(self._rows[self._row])
        for y, line in enumerate(wrap(note, inside.width)[:note_rows], rows.bottom + 1):
            canvas.text(inside.x, y, line, "panel.bad" if self.session.notice else "panel.dim")
        draw_buttons(canvas, inside, inside.bottom - 1, [(f"Enter: {self._button}", False, self._submit)])

    def _draw_row(self, canvas: Canvas, box: Box, number: int) -> None:
        row, lit = self._rows[number], number == self._row
        value = self._get(row.name)
        less, more = ("◄ ", " ►") if lit and row.values.stops else ("  ", "  ")
        label = ("► " if lit else "  ") + _label(row)
        style = "lit" if lit else "panel" if value == row.default else "panel.accent"
        labels = min(_LABEL, box.width // 2 + 1)
        values = min(_VALUE, box.width - labels - 4)
        x = canvas.text(box.x, box.y, pad(label, labels), "panel.accent" if lit else "panel")
        canvas.text(x, box.y, less + pad(row.values.show(value), values) + more, style)
        canvas.on_click(box, partial(self._go_to, number))
        canvas.on_click(box._replace(x=x, width=values + 4), partial(self._step, 1, number))
        if lit:
            canvas.on_click(box._replace(x=x, width=2), partial(self._step, -1, number))

    def _turn_page(self, height: int, direction: int) -> None:
        self._row = max(
            0, min(self._top + (2 * height - 2 if direction > 0 else 1 - height), len(self._rows) - 1)
        )

    def _go_to(self, number: int) -> None:
        self._row = number % len(self._rows)

    def _step(self, direction: int, number: int) -> None:
        self._row, row = number, self._rows[number]
        stops, value = list(row.values.stops), self._get(row.name)
        if not stops:
            return self._type(row.values.show(value) if value else "")
        at = stops.index(value) + direction if value in stops else 0
        self._set(row.name, stops[at % len(stops)])
        self._row = self._rows.index(row)  # Rows may have come or gone above it.
        return None

    def _type(self, start: str) -> None:
        row = self._rows[self._row]
        label, limit = _label(row), max(40, row.values.limit if isinstance(row.values, Text) else 0)
        self.desk.ask(Question(label, lambda text: self._set(row.name, row.parse(text)), limit, start))

    def press(self, key: str) -> None:
        if len(key) == 1 and key != " " and not isinstance(self._rows[self._row].values, Flag | OneOf):
            self._type(key)
        else:
            super().press(key)

    def actions(self) -> list[Action]:
        return [
            Action("down", "choose", partial(self._go_to, self._row + 1)),
            Action("tab", "", partial(self._go_to, self._row + 1)),
            Action("up", "", partial(self._go_to, self._row - 1)),
            Action("right", "change", partial(self._step, 1, self._row)),
            Action(" ", "", partial(self._step, 1, self._row)),
            Action("left", "", partial(self._step, -1, self._row)),
            Action("enter", self._button, self._submit),
            Action("escape", "back", self.desk.close),
        ]
