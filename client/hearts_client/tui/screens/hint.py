"""The coach's advice on the open prompt."""

from hearts_client.text.columns import pad, wrap
from hearts_client.text.wording import labels
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.layout import MOST_ROOM
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.sidebar import SIDEBAR_WIDTH, WIDE
from hearts_client.tui.widgets import draw_banner, draw_frame, wrapped

_WIDTH = 21  # of a panel's inside, so that the trick shows between the two at 80 columns
_ROOM_FOR_A_NOTE = 34  # rows. With fewer, a panel would reach the seat on the left.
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
        hint = found[1]
        if canvas.small:
            figures = "; ".join(
                f"{labels(row.choice).replace(' ', '')}={row.points:.1f}" for row in hint.table
            )
            texts = [("panel.bad", hint.warning), ("panel.accent", hint.advice)]
            _draw_below(canvas, box, [*texts, ("panel", f"Expected points: {figures}")])
            return
        _draw_advice(canvas, box, "Hint", hint.advice)
        game = hint.table[0].winning is not None
        width = max(_WIDTH - 12 - 5 * game, *(len(labels(row.choice)) for row in hint.table))
        rows = [("panel.dim", f"{'':{width}}{'you':>6}{'rival':>6}" + ("  win" if game else ""))]
        for number, row in enumerate(hint.table):
            figures = f"{row.points:6.1f}{row.rivals:6.1f}" + (f"{row.winning or 0:5.0%}" if game else "")
            rows.append(("panel" if number else "panel.strong", pad(labels(row.choice), width) + figures))
        _draw_side(canvas, box, 1, "Expected points", rows)
        draw_banner(canvas, hint.warning)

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


def draw_note(canvas: Canvas, box: Box, title: str, text: str) -> None:
    """One that stays on show, and so must hide no seat."""
    if canvas.small or box.height < _ROOM_FOR_A_NOTE:
        draw_banner(canvas, text if canvas.small else f"{title}: {text}")
    else:
        _draw_advice(canvas, box, title, text)


def _draw_advice(canvas: Canvas, box: Box, title: str, text: str) -> None:
    _draw_side(canvas, box, -1, title, [("panel.accent", line) for line in wrap(text, _WIDTH)])


def _draw_below(canvas: Canvas, box: Box, texts: list[Span]) -> None:
    rows = wrapped((each for each in texts if each[1]), box.width - 4)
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
