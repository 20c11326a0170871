"""Where the player's points went: the review of one game, and their progress over many."""

from functools import partial
from typing import TYPE_CHECKING

from hearts_client.coach.notebook import (
    losses_by_area,
    losses_over_time,
    progress_in_words,
    puzzles_in_words,
    suggested_level,
)
from hearts_client.history.replay import view_of
from hearts_client.session.practice import Retry
from hearts_client.text import wording
from hearts_client.text.columns import bars, numbers_under, pad, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.screens.reader import Reader
from hearts_client.tui.widgets import draw_panel, panel_width
from hearts_protocol.game.view import View

if TYPE_CHECKING:
    from hearts_client.coach.review import Review

_WIDTH = 72
_HEIGHT = 19
_TOTALS = 24  # This is the width of the chart of totals.


class ReviewScreen(Screen):
    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._chosen = 0

    def draw(self, canvas: Canvas, box: Box) -> None:
        coach = self.session.coach
        canvas.fill(box, "felt")
        if not (review := coach.finished_review):
            inside = draw_panel(canvas, box, 34, 2, "Review")
            so_far = coach.review
            filled = inside.width * so_far.judged // max(1, so_far.total) if so_far else 0
            if coach.is_review_wanted:
                canvas.centre(inside, inside.y, "Looking at your play", "panel")
                canvas.text(inside.x, inside.y + 1, ("█" * filled).ljust(inside.width, "·"), "panel.accent")
            else:
                canvas.paragraph(inside, self.session.notices.reply, "panel.bad")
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
        canvas.paragraph(verdict, self.session.notices.reply or review.verdict, "panel.accent")
        self._draw_slips(
            canvas, inside._replace(y=verdict.bottom, height=inside.bottom - verdict.bottom), review
        )

    def _draw_slips(self, canvas: Canvas, box: Box, review: "Review") -> None:
        first = max(0, self._chosen - box.height + 1)
        for y, (number, slip) in enumerate(list(enumerate(review.slips))[first : first + box.height], box.y):
            lit = number == self._chosen
            wide = box.width >= _WIDTH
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
        self.stack.show(Retry(self.session.preferences, review, number))

    def bindings(self) -> list[Binding]:
        own = []
        if (review := self.session.coach.finished_review) and review.slips:
            retry = partial(self._retry, review, self._chosen)
            own = [
                Binding("down", "choose", partial(self._step, review, 1)),
                Binding("up", "", partial(self._step, review, -1)),
                Binding("enter", "try it again", retry),
                Binding("right", "", retry),
            ]
        return [*own, self.stack.way_out(self)]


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


class ProgressDialog(Reader):
    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        assert self.session.coach.notebook
        self._notes = self.session.coach.notebook.read()

    def draw(self, canvas: Canvas, box: Box) -> None:
        notes = self._notes
        width = panel_width(canvas, _WIDTH)

        def words(style: str, *texts: str) -> list[list[Span]]:
            return [[(style, line)] for text in texts if text for line in wrap(text, width)]

        rows = words("panel.accent", *progress_in_words(notes))
        if (trend := losses_over_time(notes))[1:]:
            rows += [[], *words("panel.strong", "In each ten hands, oldest first")]
            for scale, axis, columns in (line.partition("│") for line in bars(trend, width, 4, 0, 1)):
                rows.append([("panel.dim", scale + axis), ("panel.bad", columns)])
        if areas := losses_by_area(notes):
            rows += [[], *words("panel.strong", "Where they go")]
            most = max(0.1, *(lost for _, lost in areas))
            for area, lost in areas:
                bar = "━" * round(min(30, width - 25) * lost / most)
                rows.append([("panel", f"{area:<20}{lost:4.1f} "), ("panel.bad", bar)])
        rows += [[], *words("panel", puzzles_in_words(notes), suggested_level(notes))]
        self.draw_page(canvas, box, _WIDTH, "Your progress", rows)
