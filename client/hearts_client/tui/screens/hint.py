"""The coach's advice on the open prompt."""

from hearts_client.text.columns import pad, wrap
from hearts_client.text.wording import labels
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.layout import MOST_ROOM
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.sidebar import SIDEBAR_WIDTH, WIDE
from hearts_client.tui.widgets import draw_frame

_WIDTH = 21  # of a panel's inside, so that the trick shows between the two at 80 columns
_FROM_THE_MIDDLE = 13, 24  # at least, and at most


class HintDialog(Screen):
    """The advice to the left of the trick, and the figures to its right; in a small window, both below."""

    about_the_game = True
    fades = False

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        desk.session.coaching.ask_hint(self.sitting)

    def draw(self, canvas: Canvas, box: Box) -> None:
        found, picker = self.session.coaching.hint, self.sitting.picker
        if not found or not picker or found[0] != picker.prompt.id:
            _draw_side(
                canvas, box, -1, "Hint", [("panel.dim", "Thinking…" if picker else "Your turn is over.")]
            )
            return
        if canvas.small:
            figures = ", ".join(f"{labels(cards)} {points:.1f}" for cards, points, _ in found[1].table)
            _draw_below(
                canvas, box, [("panel.accent", found[1].advice), ("panel", f"Expected points: {figures}")]
            )
            return
        _draw_side(
            canvas, box, -1, "Hint", [("panel.accent", line) for line in wrap(found[1].advice, _WIDTH)]
        )
        width = max(_WIDTH - 12, *(len(labels(cards)) for cards, _, _ in found[1].table))
        rows = [("panel.dim", f"{'':{width}}{'you':>6}{'rival':>6}")]
        for number, (cards, points, theirs) in enumerate(found[1].table):
            figures = f"{points:6.1f}{theirs:6.1f}"
            rows.append(("panel" if number else "panel.strong", pad(labels(cards), width) + figures))
        _draw_side(canvas, box, 1, "Expected points", rows)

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


def _draw_below(canvas: Canvas, box: Box, texts: list[Span]) -> None:
    rows = [(style, line) for style, text in texts for line in wrap(text, box.width - 4)]
    panel = box._replace(y=box.bottom - len(rows) - 2, height=len(rows) + 2)
    draw_frame(canvas, panel, "Hint")
    for y, (style, text) in enumerate(rows, panel.y + 1):
        canvas.text(panel.x + 2, y, text, style)


def _draw_side(canvas: Canvas, box: Box, side: int, title: str, rows: list[Span]) -> None:
    if canvas.small:
        _draw_below(canvas, box, rows)
        return
    table = box._replace(width=box.width - SIDEBAR_WIDTH * (box.width >= WIDE))
    width, height = max(_WIDTH, *(len(text) for _, text in rows)) + 4, len(rows) + 2
    gap = min(max(table.width // 2 - width - 2, _FROM_THE_MIDDLE[0]), _FROM_THE_MIDDLE[1])
    x = min(table.width // 2 + (gap if side > 0 else -gap - width), box.width - width)
    panel = Box(x, max(2, (box.height - MOST_ROOM[1]) // 2), width, height)
    draw_frame(canvas, panel, title)
    for y, (style, text) in enumerate(rows, panel.y + 1):
        canvas.text(panel.x + 2, y, text, style)
