"""A tournament's standings, for an entrant, its organiser or a projector, and the results of its rounds."""

import math
from functools import partial

from hearts_client.actions import tournament as tournament_actions
from hearts_client.history.replay import Replay
from hearts_client.session.tournament import ROWS
from hearts_client.text import tournaments, wording
from hearts_client.text.columns import clip, pad, width_of
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.chat import draw_in_one_line, fresh
from hearts_client.tui.screen import Binding, DialogStack, Screen
from hearts_client.tui.screens.invitation import draw_invitation
from hearts_client.tui.widgets import draw_panel, draw_room, draw_scroll_marks, wrapped
from hearts_protocol.wire.tournaments import Board, TableResult

_NARROWEST_COLUMN = 36
_WIDEST_COLUMN = 96
_PAGE_SECONDS = 8
_RESULTS_WIDTH = 72
# Enter goes to the first of these that can be done.
_NEXT_STEPS = {
    tournament_actions.start: "start",
    tournament_actions.start_next_round: "next round",
    tournament_actions.enter: "play in it",
    tournament_actions.results: "results",
}


class BoardScreen(Screen):
    fades = False
    offers_actions = True

    def __init__(self, stack: DialogStack) -> None:
        super().__init__(stack)
        self._tournament = stack.session.tournament
        self._top: int | None = None  # Until someone scrolls, an onlooker's pages turn by themselves.
        self._shown_from = 0
        self._fit = 1  # This many entries fit on the screen at once.

    @property
    def next_tick(self) -> float:
        """It is redrawn each second, since its clock runs, its pages turn and its remarks go stale."""
        board = self._tournament.board
        return self.session.clock() // 1 + 1 if board and not board.bill.ended else math.inf

    def draw(self, canvas: Canvas, box: Box) -> None:
        board = self._tournament.shown
        left = self._tournament.seconds_left
        facts = [tournaments.progress(board.bill), *([] if left is None else [wording.time_left(left)])]
        felt, foot = draw_room(canvas, box, board.bill.tournament, facts)
        canvas.centre(felt.inset(1, 0), felt.y, tournaments.format_of(board.bill), "felt.dim")
        if self.session.invitation and not board.bill.round:
            felt = draw_invitation(canvas, felt, self.session.invitation, felt.height // 3)
        notes = wrapped((each for each in self._notes(board) if each[1]), box.width - 2)[: felt.height // 2]
        for y, (style, line) in enumerate(notes, felt.bottom - len(notes)):
            canvas.centre(felt, y, line, style)
        self._draw_standings(
            canvas, Box(felt.x + 2, felt.y + 1, felt.width - 4, felt.height - 2 - len(notes))
        )
        remarks = fresh(self.session.log, self.session.clock())
        if remarks and (board.you or board.organising):
            draw_in_one_line(canvas, foot.inset(1, 0), remarks)
        elif board.bill.rounds_finished:
            key = tournaments.scoring(board.bill)
            canvas.centre(foot, foot.y, key if len(key) <= foot.width else tournaments.MARKS, "page.dim")

    def _notes(self, board: Board) -> list[Span]:
        ways_in = self.session.invitation.ways if self.session.invitation and not board.bill.round else []
        asking = f"Asking to enter: {', '.join(board.asking)}." if board.asking else ""
        table = self.session.table
        clock = f" ({table.seconds_left} s)" if table and table.seconds_left is not None else ""
        code = f"Entrants join with the code {board.code}" if board.code and not board.bill.ended else ""
        return [
            ("lit", f" It is your turn{clock}. Press Esc to play. " if table and table.picker else ""),
            ("felt.bad", self.session.notices.reply),
            ("felt.strong", tournaments.waiting(board)),
            *(("felt.accent", text) for text in (tournaments.own_state(board), asking, code, *ways_in)),
        ]

    def _draw_standings(self, canvas: Canvas, box: Box) -> None:
        board = self._tournament.shown
        if not board.standings:
            return
        deep = max(1, box.height - 1)
        columns = max(1, min(-(-len(board.standings) // deep), (box.width + 2) // (_NARROWEST_COLUMN + 2)))
        self._fit = deep * columns
        last = max(0, len(board.standings) - self._fit)
        top = self._top or 0
        if self._top is None and not (board.you or board.organising):
            top = (
                int(self.session.clock() / _PAGE_SECONDS) % -(-len(board.standings) // self._fit) * self._fit
            )
        top = self._shown_from = min(top, last)
        entries = board.standings[top : top + self._fit]
        width = min((box.width + 2) // columns - 4, _WIDEST_COLUMN)
        heading, *rows = tournaments.table_of(board.bill, entries, width)
        deep = -(-len(rows) // columns)
        across = width_of(heading) + 4
        apart = 2 if 2 * deep + 2 < box.height else 1
        room = box.centred(columns * across - 2, min(box.height, apart * deep + 1))
        for column in range(columns if board.bill.rounds_finished else 0):
            canvas.text(room.x + column * across + 1, room.y, heading, "felt.dim")
        for number, (entry, row) in enumerate(zip(entries, rows, strict=True)):
            style = "lit" if entry == board.you else "plate.accent" if entry.leads else "plate.strong"
            x, y = room.x + number // deep * across, room.y + 1 + number % deep * apart
            canvas.text(
                x, y, f"{'►' if entry == board.you else ' '}{row} ", "plate.dim" if entry.withdrawn else style
            )
        marks = room._replace(y=room.y + 1, height=room.height - 1, width=room.width - 1)
        all_rows = board.bill.entrants - len(entries) + marks.height
        draw_scroll_marks(canvas, marks, board.skip + top, all_rows, "felt")

    def _scroll(self, pages: int) -> None:
        board = self._tournament.shown
        top = self._shown_from + pages * self._fit
        if pages > 0 and top >= len(board.standings) and board.skip + ROWS < board.bill.entrants:
            self._tournament.scroll_to(board.skip + ROWS)
            top = 0
        elif pages < 0 and not self._shown_from and board.skip:
            self._tournament.scroll_to(max(0, board.skip - ROWS))
            top = ROWS
        self._top = self._shown_from = max(0, top)

    def bindings(self) -> list[Binding]:
        steps = [(action, label) for action, label in _NEXT_STEPS.items() if not action.why_not(self.session)]
        own = [self.stack.binding(action, "enter", label) for action, label in steps[:1]]
        more = "more" if self._tournament.shown.bill.entrants > self._fit else ""
        pages = {"down": 1, "pagedown": 1, "up": -1, "pageup": -1}
        own += [
            Binding(key, more if key == "down" else "", partial(self._scroll, n)) for key, n in pages.items()
        ]
        if self in self.stack.dialogs:
            own += [Binding(tournament_actions.standings.keys[0], "", self.stack.close)]
            own += [Binding("escape", "back", self.stack.close)]
        return own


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
        inside = draw_panel(canvas, box, _RESULTS_WIDTH, 3 * len(tables) + 1, title)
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
