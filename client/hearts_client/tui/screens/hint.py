"""The coach's advice on the open prompt, drawn where it hides no seat and no card."""

from typing import TYPE_CHECKING

from hearts_client.actions import game
from hearts_client.text.columns import wrap, wrap_within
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
            _draw_advice(canvas, layout, "Thinking…" if self.table.picker else "Your turn is over.")
            return
        room = _room_for_advice(layout)
        advice, *rest = _fill(hint.sentences, room.width - len("Hint: "), room.height)
        _draw_advice(canvas, layout, advice)
        rows_above_the_seats = min(place.plate.y for place in layout.places)
        top = f"Plan: {hint.plan}" if hint.plan else hint.warning
        if notes := [top, *rest] if top else rest:
            draw_banner(canvas, _fill(notes, canvas.box.width, rows_above_the_seats)[0])
        below = Box(layout.felt.x, layout.felt.bottom, layout.felt.width, 1)
        if not layout.in_a_row:  # The row under the cards is spare too.
            below = below._replace(y=layout.hand.bottom - 1, height=below.bottom - layout.hand.bottom + 1)
        figures = _figures(hint, self.table.view.rules.teams, is_brief=layout.in_a_row)
        _draw_strip(canvas, below, figures, "bar", from_the_top=False)

    def _follow(self) -> None:
        """Point at the advised cards. Playing them still takes the player's own Enter."""
        if self.table.picker:
            if not self._hint:  # The coach is still thinking.
                return
            self.table.picker.select(self._hint.choice)
        self.stack.close()

    def bindings(self) -> list[Binding]:
        return [
            Binding("enter", "choose it" if self._hint else "", self._follow),
            *self.closing_keys(game.hint),
        ]


def _figures(hint: "Hint", has_teams: bool, is_brief: bool) -> str:
    if is_brief:
        return "Expected points: " + " · ".join(
            f"{labels(row.choice)} {row.points:.1f}" for row in hint.short_table
        )
    can_win = hint.table[0].winning is not None
    cells = (
        f"{labels(row.choice)} {row.points:.1f}/{row.rivals:.1f}"
        + (f"/{row.winning or 0:.0%}" if can_win else "")
        for row in hint.short_table
    )
    whose = "us/them" if has_teams else "you/a rival"
    return f"Expected points ({whose}{'/chance to win' if can_win else ''}): " + " · ".join(cells)


def _fill(sentences: list[str], width: int, rows: int) -> list[str]:
    """Join to the first sentence as many of the next ones as fit in a strip. The others follow it."""
    count = 1
    while count < len(sentences) and len(wrap(" ".join(sentences[: count + 1]), width - 2)) <= rows:
        count += 1
    return [" ".join(sentences[:count]), *sentences[count:]]


def _room_for_advice(layout: TableLayout) -> Box:
    """Return the rows between the seats and the faces of the player's cards."""
    own = layout.places[0]
    top = own.card.bottom if layout.in_a_row else own.plate.bottom
    return Box(layout.felt.x, top, layout.felt.width, layout.hand.y + 1 + layout.in_a_row - top)


def _draw_advice(canvas: Canvas, layout: TableLayout, advice: str) -> None:
    """Draw advice between the seats and the hand. If that has no room, it goes over the top of the window."""
    room = _room_for_advice(layout)
    text = f"Hint: {advice.strip()}"
    if len(wrap(text, room.width - 2)) > room.height:
        draw_banner(canvas, text)
    else:
        _draw_strip(canvas, room, text, "bar.accent")


def _draw_strip(canvas: Canvas, box: Box, text: str, style: str, from_the_top: bool = True) -> None:
    lines = wrap_within(text, box.width - 2, box.height)
    strip = box._replace(y=box.y if from_the_top else box.bottom - len(lines), height=len(lines))
    canvas.fill(strip, "bar")
    for y, line in enumerate(lines, strip.y):
        canvas.centre(strip, y, line, style)
