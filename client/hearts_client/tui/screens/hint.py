"""The coach's advice on the open prompt."""

from hearts_client.session.wording import labels
from hearts_client.tui.canvas import Box, Canvas, pad, wrap
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.widgets import draw_panel

_WIDTH, _ROWS = 56, 13


class HintDialog(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        desk.session.coaching.ask_hint(self.sitting)

    def draw(self, canvas: Canvas, box: Box) -> None:
        found, picker = self.session.coaching.hint, self.sitting.picker
        if not found or not picker or found[0] != picker.prompt.id:
            inside = draw_panel(canvas, box, _WIDTH, 1, "Hint")
            canvas.centre(inside, inside.y, "Thinking…" if picker else "Your turn has passed.", "panel.dim")
            return
        advice, table = wrap(found[1].advice, _WIDTH), found[1].table[:_ROWS]
        inside = draw_panel(canvas, box, _WIDTH, len(advice) + 2 + len(table), "Hint")
        rows = [("panel.accent", line) for line in advice]
        rows += [
            ("panel", ""),
            ("panel.dim", f"{'by the end of the hand':22}{'you would take':>16}{'each rival':>16}"),
        ]
        for number, (cards, points, theirs) in enumerate(table):
            figures = f"{points:16.1f}{theirs:16.1f}"
            rows.append(("panel" if number else "panel.strong", pad(labels(cards), 22) + figures))
        for y, (style, text) in enumerate(rows, inside.y):
            canvas.text(inside.x, y, text, style)

    def _follow(self) -> None:
        """It only points at the cards. Playing them is still the player's own Enter."""
        found, picker = self.session.coaching.hint, self.sitting.picker
        if found and picker and found[0] == picker.prompt.id:
            picker.marked = list(found[1].choice) if picker.marks else []
            picker.cursor = None if picker.marks else found[1].choice[0]
        self.desk.close()

    def actions(self) -> list[Action]:
        return [
            Action("enter", "choose it", self._follow),
            Action("h", "", self.desk.close),
            Action("escape", "close", self.desk.close),
        ]
