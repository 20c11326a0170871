"""The window, wired to prompt_toolkit."""

from functools import partial
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import Layout, Window
from prompt_toolkit.layout.mouse_handlers import MouseHandlers
from prompt_toolkit.layout.screen import Screen, WritePosition
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import Output

from hearts_client.session.session import Session
from hearts_client.tui import theme
from hearts_client.tui.guest import await_on_host
from hearts_client.tui.window import GameWindow

_KEY_NAMES = {
    **{name: name for name in ("left", "right", "up", "down", "pageup", "pagedown", "home", "end")},
    **{name: name for name in ("enter", "escape", "tab", "backspace")},
    "c-j": "enter",
    "c-c": "interrupt",
    "c-d": "interrupt",
}


class _Easel(Window):
    """Copies the canvas straight to the screen. A control's fragments cost ten times as much to lay out."""

    def __init__(self, window: GameWindow) -> None:
        super().__init__(always_hide_cursor=True)
        self._window = window

    def write_to_screen(
        self, screen: Screen, mouse_handlers: MouseHandlers, write_position: WritePosition, *_: Any, **__: Any
    ) -> None:
        width, height = write_position.width, write_position.height
        for y, row in enumerate(self._window.draw(width, height).rows):
            screen.data_buffer[y].update(enumerate(row))
        screen.height, screen.show_cursor = height, False
        mouse_handlers.set_mouse_handler_for_range(0, width, 0, height, self._mouse)

    def _mouse(self, event: MouseEvent) -> Any:
        if event.event_type is MouseEventType.MOUSE_DOWN and event.button is MouseButton.LEFT:
            return self._window.click(*event.position)
        return NotImplemented  # Nothing to redraw.


class FullScreen:
    """A `Display` that needs Trio to be running as a guest; see `guest`."""

    def __init__(self, session: Session, input: Input | None = None, output: Output | None = None) -> None:
        window = GameWindow(session)
        keys = KeyBindings()

        def press(name: str | None, event: KeyPressEvent) -> None:
            window.press(name or event.data.lower())

        keys.add(Keys.Any)(partial(press, None))
        for key, name in _KEY_NAMES.items():
            keys.add(key, eager=True)(partial(press, name))
        self.app: Application[None] = Application(
            Layout(_Easel(window)),
            style=theme.style(),
            key_bindings=keys,
            full_screen=True,
            mouse_support=True,
            terminal_size_polling_interval=None,
            input=input,
            output=output,
        )
        self.app.ttimeoutlen = 0.02  # How long Esc waits to see if it begins a sequence.

    async def run(self) -> None:
        await await_on_host(self.app.run_async(handle_sigint=False, set_exception_handler=False))

    def refresh(self) -> None:
        self.app.invalidate()
