"""The whole window: which screen is showing, and who gets a key."""

from collections.abc import Callable

from hearts_client.session.session import Session
from hearts_client.tui.canvas import Box, Canvas, wrap
from hearts_client.tui.chat import draw_lines
from hearts_client.tui.screen import Desk, Screen
from hearts_client.tui.screens.common import ask_to_quit
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.lobby import Lobby
from hearts_client.tui.screens.table import WIDE, TableScreen
from hearts_client.tui.screens.waiting import WaitingRoom
from hearts_client.tui.widgets import draw_footer
from hearts_protocol.errors import Failure

LEAST_WIDTH, LEAST_HEIGHT = 80, 24


class GameWindow:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.desk = Desk(session)
        self._base: Screen = Lobby(self.desk)
        self._sitting = session.sitting
        self._canvas = Canvas(0, 0)
        self._too_small = False

    def _screens(self) -> list[Screen]:
        """The screen for where we are, then the dialogs over it. Arriving somewhere new clears them."""
        sitting = self._session.sitting
        wanted = Lobby if sitting is None else TableScreen if sitting.view.hand_number else WaitingRoom
        if sitting is not self._sitting:
            self.desk.dialogs.clear()
        if sitting is not self._sitting or not isinstance(self._base, wanted):
            self._base, self._sitting = wanted(self.desk), sitting
        return [self._base, *self.desk.dialogs]

    def draw(self, width: int, height: int) -> Canvas:
        canvas = self._canvas = Canvas(width, height, self._session.preferences.ascii)
        self._too_small = width < LEAST_WIDTH or height < LEAST_HEIGHT
        if self._too_small:
            plea = f"The table needs {LEAST_WIDTH}×{LEAST_HEIGHT}. This window is only {width}×{height}."
            for row, line in enumerate(wrap(f"{plea} Enlarge it, or use hearts --plain.", max(width - 2, 2))):
                canvas.centre(canvas.box, height // 3 + row, line, "page.strong")
            return canvas
        screens = self._screens()
        for screen in screens:
            if screen is not self._base:
                canvas.fade()
            canvas.on_click(canvas.box, self.desk.close)  # A click outside a dialog closes it.
            screen.draw(canvas, Box(0, 0, width, height - 1))
        draw_footer(canvas, Box(0, height - 1, width, 1), screens[-1].actions())
        remarks = self._session.journal.remarks
        chatting = self.desk.question and self.desk.question.chat
        if chatting and remarks and isinstance(self._base, TableScreen) and width < WIDE:
            rows = min(len(remarks) + 1, 6)
            earlier = Box(0, height - 1 - rows, width, rows)
            canvas.fill(earlier, "page")
            draw_lines(canvas, earlier.inset(1, 0), remarks, "page")
        return canvas

    def press(self, key: str) -> None:
        if key == "interrupt":
            self.desk.question = None
            twice = isinstance(self._screens()[-1], Confirm) or self._too_small
            self.do(self._session.quit if twice else lambda: ask_to_quit(self.desk))
        elif not self._too_small:
            self.do(lambda: self._screens()[-1].press(key))

    def click(self, x: int, y: int) -> None:
        canvas, self._canvas = self._canvas, Canvas(0, 0)  # Its targets may be stale until the next drawing.
        self.desk.question = None
        self.do(lambda: canvas.click(x, y))

    def scroll(self, key: str) -> None:
        if self.desk.dialogs or isinstance(self._base, Lobby):
            self.press(key)

    def do(self, act: Callable[[], None]) -> None:
        self._session.notice = ""
        try:
            act()
        except Failure as failure:
            self._session.notice = str(failure)
        self._session.changed()
