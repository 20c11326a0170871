"""Asking before something that cannot be undone."""

from collections.abc import Callable

from hearts_client.text.columns import wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.widgets import draw_buttons, draw_panel, panel_width

_WIDTH = 46


class Confirm(Screen):
    def __init__(self, desk: Desk, verb: str, warning: str, act: Callable[[], None]) -> None:
        """With no `warning`, Enter goes ahead."""
        super().__init__(desk)
        self._verb, self._warning, self._act = verb, warning, act
        self._on_yes = not warning

    def draw(self, canvas: Canvas, box: Box) -> None:
        lines = wrap(self._warning, panel_width(canvas, _WIDTH)) if self._warning else []
        inside = draw_panel(
            canvas, box, _WIDTH if lines else 28, len(lines) + 1 + bool(lines), f"{self._verb}?"
        )
        for row, line in enumerate(lines):
            canvas.centre(inside, inside.y + row, line, "panel")
        buttons = [(self._verb, self._on_yes, self._yes), ("Stay", not self._on_yes, self.desk.close)]
        draw_buttons(canvas, inside, inside.bottom - 1, buttons)

    def actions(self) -> list[Action]:
        return [
            Action("y", self._verb.lower(), self._yes),
            Action("n", "stay", self.desk.close),
            Action("escape", "", self.desk.close),
            Action("enter", "", self._yes if self._on_yes else self.desk.close),
            *(Action(key, "", self._switch) for key in ("left", "right", "tab")),
        ]

    def _switch(self) -> None:
        self._on_yes = not self._on_yes

    def _yes(self) -> None:
        self.desk.close()
        self._act()
