"""A review: progress while it is worked out, the totals over the game, then each slip at the table."""

from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from hearts_client.history.replay import view_of
from hearts_client.text import wording
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.cards import Look, draw_card
from hearts_client.tui.felt import draw_felt
from hearts_client.tui.hand import arranged
from hearts_client.tui.layout import lay_out
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.common import way_out
from hearts_client.tui.widgets import draw_panel, draw_title_bar
from hearts_protocol.game.view import View

if TYPE_CHECKING:
    from hearts_client.coach.review import Slip

_CHART_WIDTH, _CHART_HEIGHT, _BAR = 44, 12, 40
_MARKS = {
    (True, True): "both",
    (True, False): "best",
    (False, True): "you",
    (False, False): "",
}  # better, made


class ReviewScreen(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._page = 0  # the chart, then the slips

    def draw(self, canvas: Canvas, box: Box) -> None:
        review = self.session.coaching.review
        canvas.fill(box, "felt")
        if review and self._page:
            return _draw_slip(
                canvas, box, review.slips[self._page - 1], f"{self._page} of {len(review.slips)}"
            )
        inside = draw_panel(canvas, box, 70, _CHART_HEIGHT + 4, "Review")
        words = inside._replace(y=inside.bottom - 1 - (inside.width < 70), height=1 + (inside.width < 70))
        if review:
            _draw_chart(
                canvas,
                inside._replace(height=words.y - inside.y - (not canvas.small)),
                view_of(review.replay.moments[-1], review.seat),
            )
        if review and review.done:
            verdict = review.verdict + (" Press → to see." if review.slips else "")
            canvas.paragraph(words, verdict, "panel.accent")
        elif not self.session.coaching.reviewing:
            canvas.paragraph(words, self.session.notice, "panel.bad")
        else:
            bar = min(_BAR, words.width)
            filled = bar * review.judged // review.total if review else 0
            canvas.paragraph(words, f"Looking at your play  {'█' * filled}{'·' * (bar - filled)}", "panel")
        return None

    def _turn(self, pages: int) -> None:
        review = self.session.coaching.review
        if review and review.done:
            self._page = (self._page + pages) % (len(review.slips) + 1)

    def actions(self) -> list[Action]:
        turns = {"right": 1, "enter": 1, " ": 1, "left": -1}
        pages = [
            Action(key, "page" if key == "right" else "", partial(self._turn, step))
            for key, step in turns.items()
        ]
        return [*pages, way_out(self.desk, self)]


def _draw_chart(canvas: Canvas, box: Box, view: View) -> None:
    """Each side's total after every hand, as a line of its letter."""
    sides = sorted(wording.sides(view), key=lambda side: view.totals[side[0]])
    series = {seat: [0, *(line.totals[seat] for line in view.sheet)] for seat, _ in sides}
    low, high = min(map(min, series.values())), max(1, *map(max, series.values()))
    names = 11 if box.width > 60 else 5
    width, height = min(_CHART_WIDTH, box.width - names - 15), box.height - 2
    left, hands = box.x + 6, len(view.sheet)
    for row in range(height):
        label = {0: high, height - 1: low}.get(row, "")
        canvas.text(box.x, box.y + row, f"{label:>4} │", "panel.dim")
    canvas.text(left - 1, box.y + height, "└" + "─" * width, "panel.dim")
    canvas.text(
        left,
        box.y + height + 1,
        f"totals, to hand {view.hand_number}".rjust(width),
        "panel.dim",
    )
    # Ours is drawn last, and so on top.
    for place, (seat, name) in sorted(
        enumerate(sides, 1), key=lambda each: wording.is_ours(view, each[1][0])
    ):
        style, totals = "panel.accent" if wording.is_ours(view, seat) else "panel", series[seat]
        letter = "abcdef"[place - 1]
        for column in range(width):
            hand, part = divmod(column * hands / (width - 1), 1)
            total = totals[int(hand)] * (1 - part) + totals[min(int(hand) + 1, hands)] * part
            row = round((high - total) / (high - low) * (height - 1))
            canvas.text(left + column, box.y + row, letter if column % 4 == 3 else "·", style)
        canvas.text(left + width + 2, box.y + place - 1, f"{letter} {pad(name, names)}{totals[-1]:5}", style)


def _draw_slip(canvas: Canvas, box: Box, slip: "Slip", which: str) -> None:
    view = slip.position.view
    felt = draw_title_bar(
        canvas, box, f"Review, {which}", wording.state_of_play(view)[: 4 if box.width >= 80 else 1]
    )
    words = wrap(str(slip), box.width - 2)[: 2 if box.width >= 80 else 5]
    foot = box._replace(y=box.bottom - max(2, len(words)), height=max(2, len(words)))
    layout = lay_out(felt._replace(height=foot.y - felt.y + 2 * (box.width < 80)), view.rules.players)
    if box.width < 80:  # The rows for a message go to the words at the foot.
        layout = evolve(layout, hand=layout.hand._replace(y=layout.hand.y - 2))
    draw_felt(canvas, layout, view, slip.position.trick, slip.position.seat)
    for card, spot in zip(arranged(view.hand), layout.fan(len(view.hand)), strict=True):
        better, legal = card in slip.better, card in slip.position.options
        look = Look.CHOSEN if better else Look.PLAIN if legal else Look.BARRED
        draw_card(canvas, spot._replace(y=spot.y - better), card, look)
        mark = _MARKS[better, card in slip.made]
        canvas.text(
            spot.x + (not canvas.small),
            spot.bottom - canvas.small * (1 + better),
            mark.center(spot.width) if mark and canvas.small else mark,
            "felt.accent" if better else "felt.bad",
        )
    canvas.fill(foot, "page")
    for y, line in enumerate(words, foot.y):
        canvas.centre(foot, y, line, "page.strong")
