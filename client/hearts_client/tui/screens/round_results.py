"""How every table played each hand of a round."""

from functools import partial

from hearts_client.history.replay import Replay
from hearts_client.text import tournaments
from hearts_client.text.columns import clip, pad
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.widgets import draw_panel, draw_scroll_marks
from hearts_protocol.wire.tournaments import TableResult

_WIDTH = 72


class RoundResultsDialog(Screen):
    def __init__(self, stack: DialogStack, round: int) -> None:
        super().__init__(stack)
        self._tournament = stack.session.tournament
        self._ask(round)

    def _ask(self, round: int) -> None:
        self._round = round
        self._tables: list[TableResult] = []
        self._hand = 0  # Hand 0 stands for the whole round.
        self._row = 0
        self._tournament.ask_results(round, partial(self._take, round))

    def _take(self, round: int, tables: list[TableResult]) -> None:
        if round == self._round:
            self._tables = tables

    def draw(self, canvas: Canvas, box: Box) -> None:
        tables = self._tables
        bill = self._tournament.shown.bill
        what = f"points in hand {self._hand}" if self._hand else "scores"
        title = f"{tournaments.round_name(bill, self._round).capitalize()}: {what}"
        inside = draw_panel(canvas, box, _WIDTH, 3 * len(tables) + 1, title)
        fit = max(1, (inside.height - 1) // 3)
        each = inside.width // bill.rules.players
        top = max(0, self._row - fit + 1)
        for row, table in enumerate(tables[top : top + fit], top):
            slab = Box(inside.x, inside.y + 3 * (row - top), inside.width, 2)
            lit = row == self._row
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
        notice = self.session.notices.reply
        canvas.centre(inside, inside.bottom - 1, notice or chosen, "panel.bad" if notice else "panel.dim")

    def _move(self, step: int) -> None:
        self._row = (self._row + step) % max(1, len(self._tables))

    def _turn(self, step: int) -> None:
        hands = max((len(table.hands) for table in self._tables), default=0)
        self._hand = (self._hand + step) % (hands + 1)

    def _change_round(self, step: int) -> None:
        self._ask((self._round + step - 1) % self._tournament.shown.bill.rounds_finished + 1)

    def _replay(self, row: int) -> None:
        if tables := self._tables:
            self._row = row
            self._tournament.ask_replay(tables[row], self._hand, self._show)

    def _show(self, replay: Replay) -> None:
        if self.stack.dialogs[-1:] == [self]:
            self.stack.show(replay)

    def bindings(self) -> list[Binding]:
        return [
            Binding("right", "hand", partial(self._turn, 1)),
            Binding("left", "", partial(self._turn, -1)),
            Binding("down", "table", partial(self._move, 1)),
            Binding("up", "", partial(self._move, -1)),
            Binding("enter", "replay", partial(self._replay, self._row)),
            Binding("pagedown", "round", partial(self._change_round, 1), "Show the next round"),
            Binding("pageup", "", partial(self._change_round, -1), "Show the round before"),
            Binding("escape", "close", self.stack.close),
        ]
