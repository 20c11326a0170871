"""The window, wired to prompt_toolkit."""

import os
import sys
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Size
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, ConditionalContainer, Float, FloatContainer, Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.layout.screen import Char, Screen, WritePosition
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.styles import DynamicStyle

from hearts_client.session.session import Session
from hearts_client.tui import theme
from hearts_client.tui.key_reader import NOT_ESCAPE, KeyReader
from hearts_client.tui.screen import Question
from hearts_client.tui.trio_on_asyncio import await_on_host
from hearts_client.tui.window import GameWindow
from hearts_protocol.text import printable

_NAMED_KEYS = ("left", "right", "up", "down", "pageup", "pagedown", "enter", "escape", "tab", "backspace")
_STALE = Char("", "stale")
_RESIZE_POLL_SECONDS = 0.5 if sys.platform == "win32" else None  # Elsewhere a signal tells of a new size.


class _CanvasWindow(Window):
    """Copies the canvas straight to the screen, which spares laying out fragments a character at a time."""

    def __init__(self, window: GameWindow) -> None:
        super().__init__(always_hide_cursor=True)
        self.window = window
        self._rows: list[list[Char]] = []
        self.drawn_at = time.monotonic()

    def write_to_screen(
        self, screen: Screen, mouse_handlers: MouseHandlers, write_position: WritePosition, *_: Any, **__: Any
    ) -> None:
        width, height = write_position.width, write_position.height
        self.drawn_at = time.monotonic()
        shown = get_app().renderer.last_rendered_screen
        before = self._rows
        self._rows = self.window.draw(width, height).rows
        for y, row in enumerate(self._rows):
            # The renderer compares two screens cell by cell, so a row that is the same is left out of both.
            # The last row is always kept, since a question may lie over it.
            if shown and y < height - 1:
                shown.data_buffer[y].clear()
                if row == before[y]:
                    continue
                shown.data_buffer[y].update(enumerate(before[y]))
            screen.data_buffer[y].update(enumerate(row))
            # Terminals disagree on the width of a flag or a joined emoji, so say where the next cell goes.
            for x in [
                x + cell.width for x, cell in enumerate(row) if len(cell.char) > 1 and x + cell.width < width
            ]:
                screen.zero_width_escapes[y][x] = f"\x1b[{x + 1}G"
                # A terminal that draws a wide glyph narrow would leave its second cell as it was.
                if row[x - 1].char == "":
                    screen.zero_width_escapes[y][x - 2] += "\x1b[2X"
                if shown:
                    shown.data_buffer[y][x] = _STALE
        screen.height = height
        screen.show_cursor = False
        # One handler takes the mouse's events for every cell.
        mouse_handlers.mouse_handlers = defaultdict(lambda: defaultdict(lambda: self._mouse))

    def _mouse(self, event: MouseEvent) -> Any:
        if event.event_type is MouseEventType.MOUSE_DOWN and event.button is MouseButton.LEFT:
            return self.window.click(*event.position)
        if event.event_type in (MouseEventType.SCROLL_UP, MouseEventType.SCROLL_DOWN):
            return self.window.scroll("up" if event.event_type is MouseEventType.SCROLL_UP else "down")
        return NotImplemented  # There is nothing to redraw.


class _InputLine(Buffer):
    def save_to_undo_stack(self, clear_redo_stack: bool = True) -> None:
        """Keep no history, so that the line takes no more memory however long it is typed in."""


class FullScreen:
    """A `Display` that needs Trio to be running as a guest; see `trio_on_asyncio`."""

    def __init__(
        self,
        window: GameWindow,
        input: Input | None = None,
        output: Output | None = None,
        shared: bool = False,
    ) -> None:
        """A `shared` process has other people's screens to draw too."""
        self._shared = shared
        self._view = _CanvasWindow(window)
        self._line = _InputLine(multiline=False, on_text_changed=self._keep_in_bounds)
        self._last_line = Document()
        self._asked: Question | None = None
        self._asking = Condition(lambda: self._asked is not None)
        label = BeforeInput(lambda: f" {self._asked.label}: " if self._asked else "", "class:bar.accent")
        editor = ConditionalContainer(
            Window(BufferControl(self._line, [label]), style="class:bar"), self._asking
        )
        self.app: Application[None] = Application(
            Layout(
                FloatContainer(self._view, [Float(editor, bottom=0, left=0, right=0, height=1)]), self._view
            ),
            style=DynamicStyle(self._style),
            key_bindings=self._bindings(),
            full_screen=True,
            mouse_support=True,
            enable_page_navigation_bindings=False,
            max_render_postpone_time=None,
            terminal_size_polling_interval=None if shared else _RESIZE_POLL_SECONDS,
            input=input or _own_keyboard(),
            output=output or _own_screen(),
        )
        self.app.ttimeoutlen = 0.04  # Esc waits this long to see if it begins a sequence.
        self.app.timeoutlen = None  # type: ignore[assignment]  # No key of ours waits for a second one.
        self.app.key_processor.after_key_press += self._follow_question
        if shared:
            self.app.after_render += self._give_way

    async def run(self) -> None:
        await await_on_host(
            self.app.run_async(handle_sigint=False, set_exception_handler=False), not self._shared
        )

    @property
    def _window(self) -> GameWindow:
        return self._view.window

    @property
    def next_tick(self) -> float:
        return self._window.next_tick

    @contextmanager
    def showing(self, session: Session) -> Iterator[None]:
        before = self._window
        self._view.window = GameWindow(session)
        try:
            yield
        finally:
            self._view.window = before

    def refresh(self) -> None:
        self._window.tick()
        table = self._window.session.table
        if table and table.take_bell():
            self.app.output.bell()
        if text := self._window.stack.to_copy:
            self._window.stack.copy("")
            self.app.output.write_raw(f"\x1b]52;c;{b64encode(text.encode()).decode()}\a")
            self.app.output.flush()
        self._follow_question(None)
        self.app.invalidate()

    def _give_way(self, app: Application[None]) -> None:
        """Limit this screen to a quarter of the time, however large its window and fast its keys."""
        app.min_redraw_interval = 4 * (time.monotonic() - self._view.drawn_at)

    def _style(self) -> Any:
        preferences = self._window.session.preferences
        return theme.style(preferences.theme, preferences.four_colours, self.app.color_depth)

    def _bindings(self) -> KeyBindings:
        keys = KeyBindings()
        asking = self._asking

        def press(name: str | None, event: KeyPressEvent) -> Any:
            if name or (len(event.data) == 1 and event.data.isprintable()):
                self._window.press(name or event.data)
            return NotImplemented  # The session's shell has it redrawn, and once is enough.

        keys.add(Keys.Any, filter=~asking)(partial(press, None))
        for name in _NAMED_KEYS:
            keys.add(name, filter=~asking, eager=True)(partial(press, name))
        for key in ("c-c", "c-d"):
            keys.add(key, eager=True)(partial(press, "interrupt"))
        keys.add("c-x", eager=True)(lambda _: None)  # It leads to keyboard macros, which have no limit.
        for key in ("enter", "escape"):
            keys.add(key, filter=asking, eager=True)(partial(self._end_question, key))
        keys.add(NOT_ESCAPE, eager=True)(self._take_back_escape)
        return keys

    def _end_question(self, key: str, _: KeyPressEvent) -> None:
        self._last_line = self._line.document
        self._window.end_question(self._line.text, answered=key == "enter")

    def _take_back_escape(self, _: KeyPressEvent) -> None:
        self._window.take_back_escape()
        self._follow_question(None)
        if self._asked:
            self._line.document = self._last_line

    def _follow_question(self, _: object) -> None:
        """Open or close the line at the foot, to match the window's question."""
        question = self._window.question
        if question is not self._asked:
            self._asked = question
            typed = self._line.text
            self._line.reset(
                Document("" if not question else typed if question.text is None else question.text)
            )
            self.app.layout.focus(self._line if question else self._view)

    def _keep_in_bounds(self, line: Buffer) -> None:
        """Cut the line down to what the question allows, since a paste can hold anything."""
        fit = printable(line.text[: self._asked.limit if self._asked else 0])
        if fit != line.text:
            line.text = fit


def _own_keyboard() -> Input:
    """Return this machine's keyboard, with our reader in the place of prompt_toolkit's parser."""
    keyboard: Any = create_input()
    if sys.platform != "win32":
        keyboard.vt100_parser = KeyReader(keyboard.vt100_parser.feed_key_callback)
    elif parser := getattr(keyboard.console_input_reader, "_vt100_parser", None):  # An old console has none.
        keyboard.console_input_reader._vt100_parser = KeyReader(parser.feed_key_callback)
    return keyboard  # type: ignore[no-any-return]


def _own_screen() -> Output:
    screen: Any = create_output()
    if hasattr(screen, "vt100_output"):
        # On Windows the library gives up a column lest a line wrap, but it also switches wrapping off.
        screen.get_size = lambda: Size(*reversed(os.get_terminal_size()))
    return screen  # type: ignore[no-any-return]
