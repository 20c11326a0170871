"""A review: where the points went, and the mistakes, each to be tried again."""

from functools import partial
from typing import TYPE_CHECKING

from hearts_client.history.replay import view_of
from hearts_client.session.exercises import Retry
from hearts_client.text import wording
from hearts_client.text.chart import bars, numbers_under
from hearts_client.text.columns import pad
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.common import way_out
from hearts_client.tui.screens.exercise import ExerciseScreen
from hearts_client.tui.widgets import draw_panel
from hearts_protocol.game.view import View

if TYPE_CHECKING:
    from hearts_client.coach.review import Review

_WIDTH, _HEIGHT, _TOTALS = 72, 19, 24


class ReviewScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._chosen = 0

    def draw(self, canvas: Canvas, box: Box) -> None:
        coaching = self.session.coaching
        canvas.fill(box, "felt")
        if not (review := coaching.finished_review):
            inside, so_far = draw_panel(canvas, box, 34, 2, "Review"), coaching.review
            filled = inside.width * so_far.judged // max(1, so_far.total) if so_far else 0
            if coaching.reviewing:
                canvas.centre(inside, inside.y, "Looking at your play", "panel")
                canvas.text(inside.x, inside.y + 1, ("█" * filled).ljust(inside.width, "·"), "panel.accent")
            else:
                canvas.paragraph(inside, self.session.notice, "panel.bad")
            return
        inside = draw_panel(canvas, box, _WIDTH, min(_HEIGHT, 11 + len(review.slips)), "Review")
        tall = 6 if inside.height >= 11 + len(review.slips) else 3
        chart = inside._replace(height=tall + 2)
        if inside.width >= _WIDTH:
            chart = chart._replace(width=inside.width - _TOTALS - 3)
            view = view_of(review.replay.moments[-1], review.seat)
            _draw_totals(canvas, chart._replace(x=inside.right - _TOTALS, width=_TOTALS), view)
        _draw_chart(canvas, chart, review)
        top = chart.bottom + (not canvas.small)
        verdict = Box(inside.x, top, inside.width, 1 + (inside.width < _WIDTH))
        canvas.paragraph(verdict, self.session.notice or review.verdict, "panel.accent")
        self._draw_slips(
            canvas, inside._replace(y=verdict.bottom, height=inside.bottom - verdict.bottom), review
        )

    def _draw_slips(self, canvas: Canvas, box: Box, review: "Review") -> None:
        first = max(0, self._chosen - box.height + 1)
        for y, (number, slip) in enumerate(list(enumerate(review.slips))[first : first + box.height], box.y):
            lit, wide = number == self._chosen, box.width >= _WIDTH
            what = (
                slip.what_was_done if wide else slip.what_was_done.replace("Hand ", "H").replace(" you", "")
            )
            cost = f"{slip.area:<20}{slip.gain:5.1f} points" if wide else f"{slip.gain:5.1f}"
            row = pad(f"{'►' if lit else ' '} {what}", box.width - len(cost)) + cost
            canvas.text(box.x, y, row, "lit" if lit else "panel")
            canvas.on_click(Box(box.x, y, box.width, 1), partial(self._retry, review, number))

    def _step(self, review: "Review", direction: int) -> None:
        self._chosen = (self._chosen + direction) % len(review.slips)

    def _retry(self, review: "Review", number: int) -> None:
        self._chosen = number
        self.desk.open(ExerciseScreen(self.desk, Retry(self.session.preferences, review, number)))

    def actions(self) -> list[Action]:
        own = []
        if (review := self.session.coaching.finished_review) and review.slips:
            retry = partial(self._retry, review, self._chosen)
            own = [
                Action("down", "choose", partial(self._step, review, 1)),
                Action("up", "", partial(self._step, review, -1)),
                Action("enter", "try it again", retry),
                *(Action(key, "", retry) for key in ("right", " ")),
            ]
        return [*own, way_out(self.desk, self)]


def _draw_chart(canvas: Canvas, box: Box, review: "Review") -> None:
    lost = review.lost_by_hand or [0]
    lines = bars(lost, box.width, box.height - 2, 0, least_top=5)
    canvas.text(box.x, box.y, "Points lost to mistakes, by hand", "panel.strong")
    for y, line in enumerate(lines, box.y + 1):
        scale, axis, columns = line.partition("│")
        canvas.spans(box.x, y, [("panel.dim", scale + axis), ("panel.bad", columns)])
    canvas.text(box.x, box.bottom - 1, numbers_under(lines, len(lost), box.width), "panel.dim")


def _draw_totals(canvas: Canvas, box: Box, view: View) -> None:
    sides = sorted(wording.sides(view), key=lambda side: view.totals[side[0]])
    canvas.text(box.x, box.y, "Totals", "panel.strong")
    for y, (seat, name) in enumerate(sides[: box.height - 1], box.y + 1):
        bar = "━" * -(-9 * max(0, view.totals[seat]) // max(1, *view.totals))
        style = "panel.accent" if wording.is_ours(view, seat) else "panel"
        canvas.spans(box.x, y, [(style, f"{pad(name, 10)}{view.totals[seat]:4} "), ("panel.dim", bar)])
