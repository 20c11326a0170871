"""The whole window: which screen is showing, and who gets a key."""

import math
from collections.abc import Callable

from hearts_client.session.session import Session
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_earlier_remarks
from hearts_client.tui.screen import Desk, Question, Screen
from hearts_client.tui.screens.board import BoardScreen
from hearts_client.tui.screens.common import ask_to_quit
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.form import Form
from hearts_client.tui.screens.lobby import Lobby
from hearts_client.tui.screens.table import TableScreen
from hearts_client.tui.screens.waiting import WaitingRoom
from hearts_client.tui.sidebar import WIDE
from hearts_client.tui.widgets import draw_footer
from hearts_protocol.errors import Failure

LEAST_WIDTH, LEAST_HEIGHT = 80, 24
_DOUBLE_CLICK_SECONDS = 0.4


class GameWindow:
    def __init__(self, session: Session, away_from_tables: Callable[[Desk], Screen] = Lobby) -> None:
        self.session = session
        self.desk = Desk(session)
        self._base = self._elsewhere = away_from_tables(self.desk)
        self._place: object = None
        self._canvas = Canvas(0, 0)
        self._too_small = False
        self._clicked = -math.inf, 0, 0  # when and where

    def _screens(self) -> list[Screen]:
        """The screen for where we are, then the dialogs over it. Nothing follows us from place to place."""
        sitting, board = self.session.sitting, self.session.following.board
        place = sitting or (board and board.bill.number)
        moved, self._place = place != self._place, place
        if moved:
            self.desk.dialogs, self.desk.question, self._canvas = [], None, Canvas(0, 0)
        wanted: type[Screen] = WaitingRoom
        if sitting and sitting.view.hand_number:
            wanted = TableScreen
        elif board and (sitting is None or sitting.latest.setup.organised):
            wanted = BoardScreen
        if place is None:
            self._base = self._elsewhere
        elif moved or not isinstance(self._base, wanted):
            self._base = wanted(self.desk)
            self.desk.dialogs = [each for each in self.desk.dialogs if not each.about_the_game]
        screens = [self._base, *self.desk.dialogs]
        self.session.board_on_show = any(isinstance(each, BoardScreen) for each in screens)
        return screens

    @property
    def question(self) -> Question | None:
        self._screens()
        return self.desk.question

    def draw(self, width: int, height: int) -> Canvas:
        screens = self._screens()
        canvas = self._canvas = Canvas(width, height, self.session.preferences.ascii)
        self._too_small = width < LEAST_WIDTH or height < LEAST_HEIGHT
        if self._too_small:
            plea = f"The table needs {LEAST_WIDTH}×{LEAST_HEIGHT}. This window is only {width}×{height}."
            advice = "Enlarge it, or use hearts --plain." if self.session.may_go_plain else "Enlarge it."
            if isinstance(screens[-1], Confirm):
                advice = "Ctrl-C again quits."
            for row, line in enumerate(wrap(f"{plea} {advice}", max(width - 2, 2))):
                canvas.centre(canvas.box, height // 3 + row, line, "page.strong")
            return canvas
        for screen in screens:
            if screen is not self._base and screen.fades:
                canvas.fade()
            canvas.on_click(canvas.box, self.desk.close)  # A click outside a dialog closes it.
            screen.draw(canvas, Box(0, 0, width, height - 1))
        draw_footer(canvas, Box(0, height - 1, width, 1), screens[-1].actions())
        if (
            self.desk.question
            and self.desk.question.chat
            and isinstance(self._base, TableScreen)
            and width < WIDE
        ):
            draw_earlier_remarks(canvas, Box(0, height - 7, width, 6), self.session.journal.remarks)
        if self.session.offline:
            canvas.text(0, 0, pad(f" Reconnecting… {self.session.offline}", width), "lit")
        elif self.session.announcement:
            for row, line in enumerate(wrap(self.session.announcement, width - 2)):
                canvas.text(0, row, pad(f" {line}", width), "lit")
        return canvas

    def press(self, key: str) -> None:
        if key == "interrupt":
            self.desk.question = None
            twice = isinstance(self._screens()[-1], Confirm)
            self.do(self.session.quit if twice else lambda: ask_to_quit(self.desk))
        elif not self._too_small:
            self.do(lambda: self._screens()[-1].press(key))

    def click(self, x: int, y: int) -> None:
        (then, *where), self._clicked = self._clicked, (self.session.clock(), x, y)
        # The second half of a double click would land on whatever the first has brought there.
        double = where == [x, y] and self.session.clock() - then < _DOUBLE_CLICK_SECONDS
        sitting = self.session.sitting
        raised = self.session.preferences.click_twice and sitting and sitting.picker and sitting.picker.cursor
        if double and not isinstance(self._screens()[-1], Form) and not raised:
            return
        canvas, self._canvas = self._canvas, Canvas(0, 0)  # Its targets may be stale until the next drawing.
        self.desk.question = None
        self.do(lambda: canvas.click(x, y))

    def scroll(self, key: str) -> None:
        if self.desk.dialogs or self.session.sitting is None:
            self.press(key)

    def do(self, act: Callable[[], None]) -> None:
        self.session.notice = self.session.news = self.session.announcement = ""
        try:
            act()
        except Failure as failure:
            self.session.notice = str(failure)
        self.session.changed()
