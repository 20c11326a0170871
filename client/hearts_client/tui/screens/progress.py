"""How the player is getting on."""

from hearts_client.coach import progress
from hearts_client.coach.notebook import Notes
from hearts_client.text.chart import bars
from hearts_client.text.columns import wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import Desk
from hearts_client.tui.screens.reader import Reader
from hearts_client.tui.widgets import panel_width

_WIDTH = 70


class ProgressScreen(Reader):
    def __init__(self, desk: Desk, notes: Notes) -> None:
        super().__init__(desk)
        self._notes = notes

    def draw(self, canvas: Canvas, box: Box) -> None:
        notes, width = self._notes, panel_width(canvas, _WIDTH)

        def words(style: str, *texts: str) -> list[list[Span]]:
            return [[(style, line)] for text in texts if text for line in wrap(text, width)]

        rows = words("panel.accent", *progress.summary(notes))
        if (trend := progress.trend(notes))[1:]:
            rows += [[], *words("panel.strong", "In each ten hands, oldest first")]
            for scale, axis, columns in (line.partition("│") for line in bars(trend, width, 4, 0, 1)):
                rows.append([("panel.dim", scale + axis), ("panel.bad", columns)])
        if areas := progress.by_area(notes):
            rows += [[], *words("panel.strong", "Where they go")]
            most = max(0.1, *(lost for _, lost in areas))
            for area, lost in areas:
                bar = "━" * round(min(30, width - 25) * lost / most)
                rows.append([("panel", f"{area:<20}{lost:4.1f} "), ("panel.bad", bar)])
        rows += [[], *words("panel", progress.puzzles(notes), progress.suggestion(notes))]
        self._draw_page(canvas, box, _WIDTH, "Your progress", rows)
