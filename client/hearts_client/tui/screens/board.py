"""A tournament's standings, for an entrant, its organiser or a projector."""

from functools import partial

from hearts_client.session.following import ROWS
from hearts_client.text import tournaments, wording
from hearts_client.text.columns import width_of
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.chat import draw_last_remark
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.common import common_actions
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.invitation import draw_invitation
from hearts_client.tui.screens.menu import Menu
from hearts_client.tui.screens.organising import organiser_keys
from hearts_client.tui.screens.round_results import RoundResults
from hearts_client.tui.widgets import draw_room, draw_scroll_marks, wrapped
from hearts_protocol.wire import commands
from hearts_protocol.wire.tournaments import Board, Stage

_NARROWEST_COLUMN, _WIDEST_COLUMN = 36, 96
_PAGE_SECONDS = 8


class BoardScreen(Screen):
    fades = False

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._following = desk.session.following
        self._top: int | None = None  # Until someone scrolls, an onlooker's pages turn by themselves.
        self._shown_from, self._fit = 0, 1

    def draw(self, canvas: Canvas, box: Box) -> None:
        board, left = self._following.shown, self._following.seconds_left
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
        if self.session.journal.remarks and (board.you or board.organising):
            draw_last_remark(canvas, foot.inset(1, 0), self.session.journal.remarks[-1])
        elif board.bill.rounds_finished:
            key = tournaments.scoring(board.bill)
            canvas.centre(foot, foot.y, key if len(key) <= foot.width else tournaments.MARKS, "page.dim")

    def _notes(self, board: Board) -> list[Span]:
        ways_in = self.session.invitation.ways if self.session.invitation and not board.bill.round else []
        asking = f"Asking to enter: {', '.join(board.asking)}." if board.asking else ""
        sitting = self.session.sitting
        clock = f" ({sitting.seconds_left} s)" if sitting and sitting.seconds_left is not None else ""
        code = f"Entrants join with the code {board.code}" if board.code and not board.bill.ended else ""
        return [
            ("lit", f" It is your turn{clock}. Press Esc to play. " if sitting and sitting.picker else ""),
            ("felt.bad", self.session.notice),
            ("felt.strong", tournaments.waiting(board)),
            *(("felt.accent", text) for text in (tournaments.own_state(board), asking, code, *ways_in)),
        ]

    def _draw_standings(self, canvas: Canvas, box: Box) -> None:
        board = self._following.shown
        if not board.standings:
            return
        deep = max(1, box.height - 1)
        columns = max(1, min(-(-len(board.standings) // deep), (box.width + 2) // (_NARROWEST_COLUMN + 2)))
        self._fit, last = deep * columns, max(0, len(board.standings) - deep * columns)
        top = self._top or 0
        if self._top is None and not (board.you or board.organising):
            top = (
                int(self.session.clock() / _PAGE_SECONDS) % -(-len(board.standings) // self._fit) * self._fit
            )
        top = self._shown_from = min(top, last)
        entries = board.standings[top : top + self._fit]
        width = min((box.width + 2) // columns - 4, _WIDEST_COLUMN)
        heading, *rows = tournaments.table_of(board.bill, entries, width)
        deep, across = -(-len(rows) // columns), width_of(heading) + 4
        apart = 2 if 2 * deep + 2 < box.height else 1
        room = box.centred(columns * across - 2, min(box.height, apart * deep + 1))
        for column in range(columns if board.bill.rounds_finished else 0):
            canvas.text(room.x + column * across + 1, room.y, heading, "felt.dim")
        for number, (entry, row) in enumerate(zip(entries, rows, strict=True)):
            leads = entry.place == 1 and board.bill.rounds_finished
            style = "lit" if entry == board.you else "plate.accent" if leads else "plate.strong"
            x, y = room.x + number // deep * across, room.y + 1 + number % deep * apart
            canvas.text(
                x, y, f"{'►' if entry == board.you else ' '}{row} ", "plate.dim" if entry.withdrawn else style
            )
        marks = room._replace(y=room.y + 1, height=room.height - 1, width=room.width - 1)
        canvas_rows = board.bill.entrants - len(entries) + marks.height
        draw_scroll_marks(canvas, marks, board.skip + top, canvas_rows, "felt")

    def _scroll(self, pages: int) -> None:
        board, top = self._following.shown, self._shown_from + pages * self._fit
        if pages > 0 and top >= len(board.standings) and board.skip + ROWS < board.bill.entrants:
            self._following.scroll_to(board.skip + ROWS)
            top = 0
        elif pages < 0 and not self._shown_from and board.skip:
            self._following.scroll_to(max(0, board.skip - ROWS))
            top = ROWS
        self._top = self._shown_from = max(0, top)

    def actions(self) -> list[Action]:
        following, board, send = self._following, self._following.shown, self.session.send
        playing = self.session.sitting and self.session.sitting.in_a_game
        own = []
        if following.is_awaited and not playing:
            own.append(Action("r", "ready", partial(send, commands.Rematch())))
        elif not following.entered and not board.bill.ended:
            own.append(Action("p", "play", following.enter))
        own += organiser_keys(self.desk)
        if board.bill.rounds_finished:
            own.append(Action("v", "results", lambda: self.desk.open(RoundResults(self.desk))))
        watchable = not board.bill.duplicate or board.bill.round > board.bill.rounds
        if board.bill.stage == Stage.PLAYING and watchable and not playing:
            tables = [
                Action(str(n), t, partial(send, commands.Watch(t)))
                for n, t in enumerate(board.waiting_for[:9], 1)
            ]
            own.append(
                Action("w", "watch", partial(self.desk.open, Menu(self.desk, "Watch", lambda: tables)))
            )
        more = "more" if board.bill.entrants > self._fit else ""
        steps = {"down": 1, "pagedown": 1, "up": -1, "pageup": -1}
        own += [Action(k, more if k == "down" else "", partial(self._scroll, n)) for k, n in steps.items()]
        *common, way_out = common_actions(self.desk)
        return [*own, *common, *self._ways_out(way_out)]

    def _ways_out(self, usual: Action) -> list[Action]:
        if self in self.desk.dialogs:
            return [Action("b", "", self.desk.close), Action("escape", "back", self.desk.close)]
        if self.session.sitting or self.session.offline:
            return [usual]
        ask = Confirm(self.desk, "Leave", "", self._to_the_lobby)
        if not self._following.entered:
            return [Action("escape", "lobby", partial(self.desk.open, ask))]
        started, leave = self._following.shown.bill.round, partial(self.session.send, commands.Leave())
        warning = tournaments.LEAVING if started else "Your entry is taken back. Ctrl-C quits and keeps it."
        ask = Confirm(self.desk, "Withdraw", warning, leave)
        return [Action("escape", "withdraw", partial(self.desk.open, ask))]

    def _to_the_lobby(self) -> None:
        self._following.close()
        self.session.send(commands.List(follow=True))
