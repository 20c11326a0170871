"""The leaderboard, and the profile of anyone on it."""

from functools import partial
from typing import Any, get_args

from attrs import evolve

from hearts_client.text import standings
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas, Span
from hearts_client.tui.screen import Action, Desk, Screen
from hearts_client.tui.screens.reader import Reader
from hearts_client.tui.widgets import draw_panel, draw_scroll_marks, panel_width
from hearts_protocol.wire import commands

_WIDTH = standings.FULL_WIDTH


class Leaders(Screen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._asked = commands.Leaderboard()
        self._ask()

    def _ask(self, page: int = 0, **changes: Any) -> None:
        self._asked, self._row = evolve(self._asked, page=page, **changes), 0
        self.session.send(self._asked)

    def draw(self, canvas: Canvas, box: Box) -> None:
        width, board = panel_width(canvas, _WIDTH), self.session.membership.standings
        if board is None:
            return
        rows = standings.rows(board, width)
        notes = [self.session.notice] if self.session.notice else standings.notes(board)
        notes = (
            [line for note in notes for line in wrap(note, width)]
            if rows
            else wrap(standings.nobody(board), width)
        )
        notes = notes[: max(2, box.height - 3 - len(rows))]
        title = standings.title(board) + (f", page {board.page + 1}" if board.page or board.more else "")
        inside = draw_panel(canvas, box, _WIDTH, bool(rows) + len(rows) + len(notes), title)
        canvas.text(inside.x, inside.y, standings.heading(board, width) if rows else "", "panel.dim")
        room = inside._replace(y=inside.y + 1, height=inside.height - 1 - len(notes))
        top = max(0, self._row - room.height + 1)
        for row, (mine, text) in enumerate(rows[top : top + room.height], top):
            line = room._replace(y=room.y + row - top, height=1)
            style = "lit" if row == self._row else "panel.accent" if mine else "panel"
            canvas.text(
                line.x,
                line.y,
                pad("►" + text[1:] if row == self._row and text[0] == " " else text, width),
                style,
            )
            canvas.on_click(line, partial(self._look_at, row))
        if rows:
            draw_scroll_marks(canvas, room, top, len(rows))
        for y, note in enumerate(notes, inside.bottom - len(notes)):
            canvas.text(inside.x, y, note, "panel.dim")

    def _look_at(self, row: int) -> None:
        board, self._row = self.session.membership.standings, row
        for each in standings.shown(board)[row : row + 1] if board else ():
            mine = board and each == board.you
            self.session.membership.ask_profile(
                commands.Profile(None if mine else each.name, self._asked.period)
            )
            self.desk.open(ProfileScreen(self.desk))

    def _move(self, step: int, rows: int) -> None:
        self._row = (self._row + step) % rows

    def actions(self) -> list[Action]:
        close, board = Action("escape", "close", self.desk.close), self.session.membership.standings
        if board is None:
            return [close]
        own = []
        if rows := len(standings.shown(board)):
            own += [
                Action("down", "choose", partial(self._move, 1, rows)),
                Action("up", "", partial(self._move, -1, rows)),
                Action("enter", "profile", partial(self._look_at, self._row)),
            ]
        if board.page or board.more:
            own += [
                Action("right", "page", partial(self._ask, page=board.page + board.more)),
                Action("left", "", partial(self._ask, page=max(0, board.page - 1))),
            ]
        who = _after(board.who, list(get_args(commands.Who)))
        period = _after(self._asked.period, list(standings.PERIODS))
        return [
            *own,
            Action("w", "everyone" if who == "all" else who, partial(self._ask, who=who)),
            Action("t", standings.PERIODS[period], partial(self._ask, period=period)),
            close,
        ]


def _after(word: str, words: list[str]) -> str:
    return words[(words.index(word) + 1) % len(words)] if word in words else words[0]


class ProfileScreen(Reader):
    def draw(self, canvas: Canvas, box: Box) -> None:
        width, found = panel_width(canvas, _WIDTH), self.session.membership.profile

        def as_rows(sentences: list[str]) -> list[list[Span]]:
            return [[("panel", line)] for each in sentences for line in wrap(each, width)]

        rows = as_rows(standings.profile(found) if found else [self.session.notice])
        if found:
            rows += [[("panel.accent", line)] for line in standings.trend(found, width)]
            rows += as_rows(([""] if found.rivals else []) + standings.rivals(found))
        self._draw_page(canvas, box, _WIDTH, "Profile", rows)
