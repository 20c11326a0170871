"""The coach's advice on the open prompt, drawn where it hides no seat and no card."""

from typing import TYPE_CHECKING

from hearts_client.actions import game
from hearts_client.text.columns import clip, wrap
from hearts_client.text.wording import labels
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.layout import TableLayout
from hearts_client.tui.screen import Binding, Screen
from hearts_client.tui.widgets import draw_banner

if TYPE_CHECKING:
    from hearts_client.coach.hints import Hint


class HintDialog(Screen):
    """An open hint. This handles its keys, and the table draws it, since that knows where there is room."""

    is_about_the_game = True
    fades = False

    @property
    def _hint(self) -> "Hint | None":
        picker = self.table.picker
        return self.session.coach.hint_for(picker.prompt.id) if picker else None

    def draw(self, canvas: Canvas, box: Box) -> None:
        pass

    def draw_on_table(self, canvas: Canvas, layout: TableLayout) -> None:
        hint = self._hint
        if hint is None:
            draw_advice(canvas, layout, "Hint", "Thinking…" if self.table.picker else "Your turn is over.")
            return
        if layout.in_a_row:
            draw_advice(canvas, layout, "Hint", f"{hint.warning} {hint.advice}")
        else:
            draw_advice(canvas, layout, "Hint", hint.advice)
            draw_banner(canvas, hint.warning)
        below = Box(layout.felt.x, layout.felt.bottom, layout.felt.width, 1)
        if not layout.in_a_row:  # The row under the cards is spare too.
            below = below._replace(y=layout.hand.bottom - 1, height=below.bottom - layout.hand.bottom + 1)
        _draw_strip(canvas, below, _figures(hint, is_brief=layout.in_a_row), "bar", from_the_top=False)

    def _follow(self) -> None:
        """Point at the advised cards. Playing them still takes the player's own Enter."""
        if self.table.picker and (hint := self._hint):
            self.table.picker.select(hint.choice)
        self.stack.close()

    def bindings(self) -> list[Binding]:
        return [Binding("enter", "choose it", self._follow), *self.closing_keys(game.hint)]


def _figures(hint: "Hint", is_brief: bool) -> str:
    if is_brief:
        return "Expected points: " + " · ".join(
            f"{labels(row.choice)} {row.points:.1f}" for row in hint.table
        )
    can_win = hint.table[0].winning is not None
    cells = (
        f"{labels(row.choice)} {row.points:.1f}/{row.rivals:.1f}"
        + (f"/{row.winning or 0:.0%}" if can_win else "")
        for row in hint.table
    )
    return f"Expected points (you/a rival{'/chance to win' if can_win else ''}): " + " · ".join(cells)


def draw_advice(
    canvas: Canvas, layout: TableLayout, title: str, text: str, keeps_message: bool = False
) -> None:
    """Draw advice between the seats and the hand. If that has no room, it goes over the top of the window."""
    own_plate = layout.places[0].plate
    between = Box(layout.felt.x, own_plate.bottom, layout.felt.width, layout.hand.y + 1 - own_plate.bottom)
    if layout.in_a_row:
        row = layout.places[0].card.bottom
        between = between._replace(y=row, height=layout.hand.y + 1 - row)
    text = f"{title}: {text.strip()}"
    if keeps_message or len(wrap(text, between.width - 2)) > between.height + layout.in_a_row:
        draw_banner(canvas, text)
    else:
        _draw_strip(canvas, between._replace(height=between.height + layout.in_a_row), text, "bar.accent")


def _draw_strip(canvas: Canvas, box: Box, text: str, style: str, from_the_top: bool = True) -> None:
    lines = wrap(text, box.width - 2)
    if len(lines) > box.height:
        lines[box.height - 1 :] = [clip(" ".join(lines[box.height - 1 :]), box.width - 2)]
    strip = box._replace(y=box.y if from_the_top else box.bottom - len(lines), height=len(lines))
    canvas.fill(strip, "bar")
    for y, line in enumerate(lines, strip.y):
        canvas.centre(strip, y, line, style)
