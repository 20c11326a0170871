"""The whole window: which screen is showing, and who gets a key."""

import math
from collections.abc import Callable
from functools import partial

from hearts_client.session.session import Session
from hearts_client.session.sitting import Doubt
from hearts_client.text.columns import pad, wrap
from hearts_client.tui.canvas import Box, Canvas
from hearts_client.tui.chat import draw_earlier_remarks
from hearts_client.tui.screen import Desk, Question, Screen
from hearts_client.tui.screens.board import BoardScreen
from hearts_client.tui.screens.common import ask_to_quit
from hearts_client.tui.screens.confirm import Confirm
from hearts_client.tui.screens.form import Form
from hearts_client.tui.screens.lobby import Lobby
from hearts_client.tui.screens.menu import Menu
from hearts_client.tui.screens.table import TableScreen
from hearts_client.tui.screens.waiting import Dealing, WaitingRoom
from hearts_client.tui.sidebar import WIDE
from hearts_client.tui.widgets import MORE, draw_banner, draw_footer
from hearts_protocol.errors import Failure
from hearts_protocol.wire.commands import Move, Say

LEAST_SIZES = (40, 20), (80, 15)
_DOUBLE_CLICK_SECONDS = 0.4
_TYPING_SECONDS, _DEAF_SECONDS, _ANSWER_SECONDS = 1, 0.5, 5


class GameWindow:
    def __init__(self, session: Session, away_from_tables: Callable[[Desk], Screen] | None = None) -> None:
        self.session = session
        self.desk = Desk(session)
        self._base = self._elsewhere = (away_from_tables or (Dealing if session.solo else Lobby))(self.desk)
        self._place: object = None
        self._canvas = Canvas(0, 0)
        self._too_small = False
        self._clicked = -math.inf, 0, 0  # when and where
        self._acted_at, self._had_asked = -math.inf, False  # the last key or click, and if it sent a request
        self.deaf_until = -math.inf
        self._before_escape: tuple[Screen, list[Screen], Question | None, str] | None = None

    def _screens(self) -> list[Screen]:
        """The screen for where we are, then the dialogs over it. Nothing follows us from place to place."""
        sitting, board = self.session.sitting, self.session.following.board
        place = sitting or (board and board.bill.number)
        moved, self._place = place != self._place, place
        before, had_dialogs = self._base, bool(self.desk.dialogs)
        if moved:
            self.desk.dialogs = []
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
        if self._base is not before:
            self._guard_against_stray_input(moved, had_dialogs or place is None)
        screens = [self._base, *self.desk.dialogs]
        self.session.board_on_show = any(isinstance(each, BoardScreen) for each in screens)
        return screens

    def _guard_against_stray_input(self, moved: bool, wary: bool) -> None:
        """What was being typed or pressed for one screen must not act on the next."""
        since, self._canvas = self.session.clock() - self._acted_at, Canvas(0, 0)
        if (question := self.desk.question) and (moved or not question.chat):
            self.desk.question = Question("Not sent (Enter clears it)", lambda _: None, question.limit, None)
        if not (self._had_asked and since < _ANSWER_SECONDS) and (wary or since < _TYPING_SECONDS):
            self.deaf_until = self.session.clock() + _DEAF_SECONDS

    def _hears(self) -> bool:
        """Once deaf, it stays so until there is a pause in the keys."""
        self._screens()
        if (now := self.session.clock()) < self.deaf_until:
            self.deaf_until = max(self.deaf_until, now + _DEAF_SECONDS / 2)
        return now >= self.deaf_until

    @property
    def question(self) -> Question | None:
        self._screens()
        return self.desk.question

    def draw(self, width: int, height: int) -> Canvas:
        screens = self._screens()
        canvas = self._canvas = Canvas(width, height, self.session.preferences.charset)
        self._too_small = not any(width >= across and height >= down for across, down in LEAST_SIZES)
        if self._too_small:
            plea = f"Hearts needs 40×20 or 80×15. This window is only {width}×{height}."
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
        draw_footer(canvas, Box(0, height - 1, width, 1), screens[-1].actions(), self._list_actions)
        chatting = self.desk.question and self.desk.question.chat
        if chatting and isinstance(self._base, TableScreen) and width < WIDE:
            draw_earlier_remarks(canvas, Box(0, height - 7, width, 6), self.session.journal.remarks)
        if self.session.offline:
            canvas.text(0, 0, pad(f" Reconnecting… {self.session.offline}", width), "lit")
        else:
            draw_banner(canvas, self.session.announcement)
        return canvas

    def _list_actions(self) -> None:
        """For what does not fit at the foot, where there may be no keyboard."""
        actions = self._screens()[-1].actions()
        self.desk.open(Menu(self.desk, "More", lambda: [a for a in actions if a.label and len(a.key) == 1]))

    def press(self, key: str) -> None:
        if self.session.practising.wanted and key != "interrupt":
            return
        if key == "interrupt":
            self.desk.question = None
            twice = isinstance(self._screens()[-1], Confirm)
            self.do(self.session.quit if twice else lambda: ask_to_quit(self.desk))
        elif self._hears() and not self._too_small:
            self._before_escape = self._base, list(self.desk.dialogs), None, self.session.notice
            screen = self._screens()[-1]
            more = key == MORE and not isinstance(screen, Form | Menu)
            self.do(self._list_actions if more else partial(screen.press, key))

    def end_question(self, text: str, answered: bool) -> None:
        question, self.desk.question = self.question, None
        self._before_escape = self._base, list(self.desk.dialogs), question, self.session.notice
        if question and answered:
            self.do(partial(question.answered, text))

    def take_back_escape(self) -> None:
        """That is possible because Esc itself only ever opens or closes a dialog or a question."""
        if self._before_escape and self._before_escape[0] is self._screens()[0] and self._hears():
            _, self.desk.dialogs, self.desk.question, self.session.notice = self._before_escape
            if not self.desk.question:
                self._screens()[-1].take_back_escape()
            self.session.changed()

    def click(self, x: int, y: int) -> None:
        (then, *where), self._clicked = self._clicked, (self.session.clock(), x, y)
        # The second half of a double click would land on whatever the first has brought there.
        double = where == [x, y] and self.session.clock() - then < _DOUBLE_CLICK_SECONDS
        sitting = self.session.sitting
        raised = self.session.preferences.click_twice and sitting and sitting.picker and sitting.picker.cursor
        repeats = isinstance(self._screens()[-1], Form) or y == self._canvas.box.height - 1  # as arrows do
        if not self._hears() or (double and not repeats and not raised):
            return
        canvas, self._canvas = self._canvas, Canvas(0, 0)  # Its targets may be stale until the next drawing.
        self.desk.question = None
        self.do(lambda: canvas.click(x, y))

    def scroll(self, key: str) -> None:
        if self.desk.dialogs or self.session.sitting is None:
            self.press(key)

    def do(self, act: Callable[[], None]) -> None:
        self.session.notice = self.session.news = self.session.announcement = ""
        sent, self._acted_at = len(self.session.outbox), self.session.clock()
        try:
            act()
        except Doubt as doubt:
            self.desk.open(Confirm(self.desk, "Play it", str(doubt), doubt.go_ahead))
        except Failure as failure:
            self.session.notice = str(failure)
        self._had_asked = any(not isinstance(each, Move | Say) for each in self.session.outbox[sent:])
        self.session.changed()
