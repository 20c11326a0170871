"""A list of things to do, each with its key."""

from collections.abc import Callable, Sequence
from functools import partial

from hearts_client.text.columns import clip, pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.widgets import draw_panel, panel_width

WIDTH = 56
_MOST_NOTES = 5


class Menu(Screen):
    def __init__(
        self, desk: Desk, title: str, choices: Callable[[], Sequence[Action]], notes: Sequence[str] = ()
    ) -> None:
        super().__init__(desk)
        self._title, self._choices, self._notes = title, choices, list(filter(None, notes))

    def draw(self, canvas: Canvas, box: Box) -> None:
        choices, width = self._choices(), panel_width(canvas, WIDTH)
        rows = [
            (choice, n, line) for choice in choices for n, line in enumerate(wrap(choice.label, width - 3))
        ]
        if len(rows) > box.height - 2:
            rows = [(choice, 0, choice.label) for choice in choices]
        notes = [line for note in self._notes for line in wrap(note, width)]
        notes = notes[: max(0, min(_MOST_NOTES, box.height - 3 - len(rows)))]
        inside = draw_panel(canvas, box, width, len(rows) + len(notes) + bool(notes), self._title)
        for y, (choice, number, line) in enumerate(rows[: inside.height], inside.y):
            key = "   " if number else f"{choice.key}  "
            canvas.spans(inside.x, y, [("panel.accent", key), ("panel", pad(line, width - 3))])
            canvas.on_click(Box(inside.x, y, inside.width, 1), partial(self._choose, choice))
        for y, line in enumerate(notes, inside.y + len(rows) + 1):
            canvas.text(inside.x, y, clip(line, width), "panel.dim")

    def actions(self) -> list[Action]:
        own = [Action(each.key, "", partial(self._choose, each)) for each in self._choices()]
        return [*own, Action("g", "", self.desk.close), Action("escape", "close", self.desk.close)]

    def _choose(self, choice: Action) -> None:
        self.desk.close()
        choice.act()
