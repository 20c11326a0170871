"""The whole window: which screen is showing, and who gets a key."""

from hearts_client.session.session import Session
from hearts_client.tui.canvas import Box, Canvas, wrap
from hearts_client.tui.screen import Desk, Screen
from hearts_client.tui.screens.table import TableScreen
from hearts_client.tui.screens.waiting import WaitingRoom
from hearts_client.tui.widgets import draw_footer

LEAST_WIDTH, LEAST_HEIGHT = 80, 24


class GameWindow:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._desk = Desk(session)
        self._table = TableScreen(self._desk)
        self._waiting = WaitingRoom(self._desk)
        self._canvas = Canvas(0, 0)

    def _screens(self) -> list[Screen]:
        view = self._session.view
        return [self._table if view and view.hand_number else self._waiting, *self._desk.dialogs]

    def draw(self, width: int, height: int) -> Canvas:
        canvas = self._canvas = Canvas(width, height)
        if width < LEAST_WIDTH or height < LEAST_HEIGHT:
            plea = f"The table needs {LEAST_WIDTH}×{LEAST_HEIGHT}. This window is only {width}×{height}."
            for row, line in enumerate(wrap(plea, max(width - 2, 2))):
                canvas.centre(canvas.box, height // 3 + row, line, "page.strong")
            return canvas
        for screen in self._screens():
            canvas.on_click(canvas.box, lambda: None)  # Only the top screen can be clicked.
            screen.draw(canvas, Box(0, 0, width, height - 1))
        draw_footer(canvas, Box(0, height - 1, width, 1), self._screens()[-1].actions())
        return canvas

    def press(self, key: str) -> None:
        self._session.notice = ""
        self._screens()[-1].press(key)

    def click(self, x: int, y: int) -> None:
        self._session.notice = ""
        self._canvas.click(x, y)
