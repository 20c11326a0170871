"""How every table played each hand of a round."""

from functools import partial

from hearts_client.history.replay import Replay
from hearts_client.text import tournaments
from hearts_client.text.columns import clip, pad
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.replay import ReplayScreen
from hearts_client.tui.widgets import draw_panel, draw_scroll_marks

_WIDTH = 72


class RoundResults(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._following = desk.session.following
        self._following.ask_results()
        self._hand = self._row = 0  # Hand 0 is the whole round.

    def draw(self, canvas: Canvas, box: Box) -> None:
        tables, bill = self._following.results or [], self._following.shown.bill
        what = f"points in hand {self._hand}" if self._hand else "scores"
        title = f"{tournaments.round_name(bill, self._following.round).capitalize()}: {what}"
        inside = draw_panel(canvas, box, _WIDTH, 3 * len(tables) + 1, title)
        fit, each = max(1, (inside.height - 1) // 3), inside.width // bill.rules.players
        top = max(0, self._row - fit + 1)
        for row, table in enumerate(tables[top : top + fit], top):
            slab, lit = Box(inside.x, inside.y + 3 * (row - top), inside.width, 2), row == self._row
            canvas.fill(slab, "lit" if lit else "plate")
            for seat, (name, figure) in enumerate(tournaments.result_of(table, self._hand)):
                ours = name == self.session.welcome.name
                style = "lit" if lit else "plate.accent" if ours else "plate"
                canvas.text(slab.x + seat * each + 1, slab.y, clip(name, each - 1), style)
                canvas.text(slab.x + seat * each + 1, slab.y + 1, pad(figure, each - 1), style)
            canvas.text(slab.x - 1, slab.y, "►" if lit else "", "panel.accent")
            canvas.on_click(slab, partial(self._replay, row))
        draw_scroll_marks(canvas, inside._replace(height=3 * fit - 1), 3 * top, 3 * len(tables) - 1)
        chosen = f"Enter replays {tables[self._row].table}." if tables else ""
        notice = self.session.notice
        canvas.centre(inside, inside.bottom - 1, notice or chosen, "panel.bad" if notice else "panel.dim")

    def _move(self, step: int) -> None:
        self._row = (self._row + step) % max(1, len(self._following.results or ()))

    def _turn(self, step: int) -> None:
        hands = max((len(table.hands) for table in self._following.results or ()), default=0)
        self._hand = (self._hand + step) % (hands + 1)

    def _change_round(self, step: int) -> None:
        self._hand = self._row = 0
        self._following.ask_results(
            (self._following.round + step - 1) % self._following.shown.bill.rounds_finished + 1
        )

    def _replay(self, row: int) -> None:
        if tables := self._following.results:
            self._row = row
            self._following.ask_replay(tables[row], self._hand, self._show)

    def _show(self, replay: Replay) -> None:
        if self.desk.dialogs[-1:] == [self]:
            self.desk.open(ReplayScreen(replay, self.desk))

    def actions(self) -> list[Action]:
        return [
            Action("right", "hand", partial(self._turn, 1)),
            Action("left", "", partial(self._turn, -1)),
            Action("down", "table", partial(self._move, 1)),
            Action("up", "", partial(self._move, -1)),
            Action("enter", "replay", partial(self._replay, self._row)),
            Action("n", "next round", partial(self._change_round, 1)),
            Action("p", "previous", partial(self._change_round, -1)),
            Action("escape", "close", self.desk.close),
        ]
