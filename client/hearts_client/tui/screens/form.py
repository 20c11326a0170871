"""A form on screen. In each row the arrows go through a setting's usual values, and others can be typed."""

from functools import partial

from hearts_client.actions.outcomes import Confirmation, FormToFill
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Binding, DialogStack, Question, Screen
from hearts_client.tui.widgets import draw_buttons, draw_panel, draw_scroll_marks, panel_width
from hearts_protocol.settings import Flag, OneOf, Setting, Text

_WIDTH = 58
_LABEL_WIDTH = 28
_VALUE_WIDTH = 24
_LABELS = {
    "ascii": "ASCII only",
    "remove": "Cards to remove",
    "hands": "Number of hands",
    "level": "Bot level",
}


def _label(row: Setting) -> str:
    return _LABELS.get(row.name) or row.name.replace("_", " ").capitalize()


class FormDialog(Screen):
    takes_typing = True

    def __init__(self, stack: DialogStack, wanted: FormToFill) -> None:
        super().__init__(stack)
        self._wanted = wanted
        self._form = form = wanted.form
        self._at_first = self._values()
        self.is_about_the_game = not (wanted.opens_a_place or form.saves_as_it_goes)
        # The first row is a name. It is seldom changed once it is set, so the cursor then starts below it.
        self._row = 0 if wanted.opens_a_place else 1
        self._top = 0

    def _values(self) -> list[object]:
        return [self._form[row.name] for row in self._form.rows]

    def draw(self, canvas: Canvas, box: Box) -> None:
        settings = self._form.rows
        self._row = min(self._row, len(settings) - 1)
        note_rows = 2 if panel_width(canvas, _WIDTH) == _WIDTH else 3
        below = note_rows + (2 if canvas.small else 3)
        inside = draw_panel(canvas, box, _WIDTH, len(settings) + below, self._wanted.title)
        rows = inside._replace(height=inside.height - below)
        self._top = max(self._row - rows.height + 1, min(self._top, self._row, len(settings) - rows.height))
        for y, number in enumerate(range(self._top, self._top + rows.height), rows.y):
            self._draw_row(canvas, Box(rows.x, y, rows.width, 1), number)
        draw_scroll_marks(canvas, rows, self._top, len(settings), turn=partial(self._turn_page, rows.height))
        reply = self.session.notices.reply
        note = reply or self._form.help(settings[self._row])
        for y, line in enumerate(wrap(note, inside.width)[:note_rows], rows.bottom + 1):
            canvas.text(inside.x, y, line, "panel.bad" if reply else "panel.dim")
        draw_buttons(
            canvas, inside, inside.bottom - 1, [(f"Enter: {self._wanted.button}", False, self._submit)]
        )

    def _draw_row(self, canvas: Canvas, box: Box, number: int) -> None:
        row = self._form.rows[number]
        is_lit = number == self._row
        value = self._form[row.name]
        less, more = ("◄ ", " ►") if is_lit and row.values.stops else ("  ", "  ")
        label = ("► " if is_lit else "  ") + _label(row)
        style = "lit" if is_lit else "panel" if value == row.default else "panel.accent"
        label_width = min(_LABEL_WIDTH, box.width // 2 + 1)
        value_width = min(_VALUE_WIDTH, box.width - label_width - 4)
        x = canvas.text(box.x, box.y, pad(label, label_width), "panel.accent" if is_lit else "panel")
        canvas.text(x, box.y, less + pad(row.values.show(value), value_width) + more, style)
        canvas.on_click(box, partial(self._go_to, number))
        canvas.on_click(box._replace(x=x, width=value_width + 4), partial(self._step, 1, number))
        if is_lit:
            canvas.on_click(box._replace(x=x, width=2), partial(self._step, -1, number))

    def _turn_page(self, height: int, direction: int) -> None:
        row = self._top + (2 * height - 2 if direction > 0 else 1 - height)
        self._row = max(0, min(row, len(self._form.rows) - 1))

    def _go_to(self, number: int) -> None:
        self._row = number % len(self._form.rows)

    def _step(self, direction: int, number: int) -> None:
        """Give a row its next usual value or, if it has none, ask for one."""
        self._row = number
        row = self._form.rows[number]
        stops = list(row.values.stops)
        value = self._form[row.name]
        if not stops:
            self._ask_for_value(row.values.show(value) if value else "")
            return
        at = stops.index(value) + direction if value in stops else 0
        self._form[row.name] = stops[at % len(stops)]
        self._row = self._form.rows.index(row)  # Rows may have come or gone above it.

    def _ask_for_value(self, start: str) -> None:
        row = self._form.rows[self._row]
        limit = max(40, row.values.limit if isinstance(row.values, Text) else 0)

        def answered(text: str) -> None:
            self._form[row.name] = row.parse(text)

        self.stack.ask(Question(_label(row), answered, limit, start))

    def _submit(self) -> None:
        outcome = self._wanted.submit()
        if not self._wanted.opens_a_place:
            self.stack.close()
        self.stack.show(outcome)

    def _go_back(self) -> None:
        if self._form.saves_as_it_goes or self._values() == self._at_first:
            self.stack.close()
        else:
            self.stack.show(
                Confirmation("Discard", "What you have filled in will be lost.", self.stack.close)
            )

    def takes(self, key: str) -> bool:
        is_typed = (
            len(key) == 1 and key != " " and not isinstance(self._form.rows[self._row].values, Flag | OneOf)
        )
        if is_typed:
            self._ask_for_value(key)
        return is_typed

    def bindings(self) -> list[Binding]:
        return [
            Binding("down", "choose", partial(self._go_to, self._row + 1)),
            Binding("tab", "", partial(self._go_to, self._row + 1)),
            Binding("up", "", partial(self._go_to, self._row - 1)),
            Binding("right", "change", partial(self._step, 1, self._row)),
            Binding("left", "", partial(self._step, -1, self._row)),
            Binding("enter", self._wanted.button, self._submit),
            Binding("escape", "back", self._go_back),
        ]
