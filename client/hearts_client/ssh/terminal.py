"""An SSH session as a terminal, which takes keys and shows a screen, and can do nothing else."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TextIO, cast

import asyncssh
import trio
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output

from hearts_client.text.columns import width_of, wrap
from hearts_client.tui.key_reader import KeyReader
from hearts_protocol.errors import Failure
from hearts_protocol.limits import Allowance
from hearts_protocol.text import printable

MOST_COLUMNS = 240
MOST_ROWS = 70
_MOST_UNSENT = 1 << 20
_FAREWELL_SECONDS = 2
_ANSWER_SECONDS = 60
_CLEAR_TO_THE_RIGHT = "\x1b[K"

BURST = 1024  # This many keys may come at once.
_KEYS_PER_SECOND = 400
_QUIET_SECONDS = 0.3
_AT_A_TIME = 16  # After this many keys, the other sessions get a turn.


class Keyboard(Input):
    """This gives a remote player's keys to prompt_toolkit, but no more than a person could type."""

    def __init__(self) -> None:
        self.flooded: Callable[[], None] = lambda: None
        self._keys: list[KeyPress] = []
        self._parser = KeyReader(self._keys.append)
        self._allowance = Allowance(time.monotonic, BURST, _KEYS_PER_SECOND)
        self._unparsed = 0
        self._flooded_at = -_QUIET_SECONDS
        self._reader: Callable[[], None] | None = None

    def feed(self, text: str) -> None:
        """Parse text into keys. A flood is dropped whole, until it pauses, so that none of it acts."""
        now = time.monotonic()
        had = len(self._keys)
        flooding = now - self._flooded_at < _QUIET_SECONDS
        too_much = self._allowance.left < 1 or len(text) > BURST - self._unparsed - had
        if flooding or too_much:
            self._parser = KeyReader(self._keys.append)
            self._unparsed = 0
            self._flooded_at = now
            self._keys.clear()
            if not flooding:
                self.flooded()
            return
        self._parser.feed(text)
        self._allowance.take(len(self._keys) - had + len(text) // 12)
        self._unparsed = 0 if len(self._keys) > had else self._unparsed + len(text)
        if not had:
            self._wake_reader()

    def _wake_reader(self) -> None:
        if self._reader:
            asyncio.get_running_loop().call_soon(self._reader)

    def read_keys(self) -> list[KeyPress]:
        some = self._keys[:_AT_A_TIME]
        del self._keys[:_AT_A_TIME]
        if self._keys:
            self._wake_reader()
        return some

    def flush_keys(self) -> list[KeyPress]:
        self._parser.flush()
        return self.read_keys()

    @contextmanager
    def attach(self, input_ready_callback: Callable[[], None]) -> Iterator[None]:
        self._reader = input_ready_callback
        self._wake_reader()
        try:
            yield
        finally:
            self._reader = None

    def typeahead_hash(self) -> str:
        return f"ssh-{id(self)}"

    @property
    def closed(self) -> bool:
        return False

    def fileno(self) -> int:
        raise NotImplementedError

    def raw_mode(self) -> AbstractContextManager[None]:
        """Do nothing, since the player's own ssh sets their terminal's modes."""
        return nullcontext()

    cooked_mode = detach = raw_mode


class _Screen(Vt100_Output):
    def enable_mouse_support(self) -> None:
        """Ask only for clicks and the wheel. Reports of movement would use up the keyboard's allowance."""
        self.write_raw("\x1b[?1000h\x1b[?1015h\x1b[?1006h")


class SshTerminal(asyncssh.SSHServerSession[str]):
    def __init__(
        self, opened: Callable[["SshTerminal"], None], connection: asyncssh.SSHServerConnection
    ) -> None:
        self._opened = opened
        self._connection = connection
        self.keyboard = Keyboard()
        self.resized: Callable[[], None] = lambda: None
        self.connected = trio.CancelScope()  # This is cancelled when the connection is lost.
        self._size = Size(24, 80)

    def connection_made(self, chan: asyncssh.SSHServerChannel[str]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return True

    def session_started(self) -> None:
        if self._channel.get_terminal_type() is None:
            return self.close("Hearts needs a terminal. Try again with ssh -t.")
        self.terminal_size_changed(*self._channel.get_terminal_size())
        self.screen = _Screen(cast(TextIO, self), lambda: self._size, "xterm", enable_cpr=False)
        return self._opened(self)

    @property
    def has_utf_8(self) -> bool:
        """True unless the player's ssh has passed on a locale that names another character set."""
        sent = self._channel.get_environment()
        locale = next(filter(None, map(sent.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
        return locale.partition(".")[2].casefold().replace("-", "").partition("@")[0] in ("", "utf8")

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        self._size = Size(min(height or 24, MOST_ROWS), min(width or 80, MOST_COLUMNS))
        self.resized()

    def data_received(self, data: str, datatype: asyncssh.DataType) -> None:
        self.keyboard.feed(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.connected.cancel()
        self._connection.close()

    def write(self, text: str) -> None:
        """Send text without waiting. Someone who has stopped reading is dropped, and can come back."""
        with suppress(BrokenPipeError):
            self._channel.write(text)
        # Output that fits the SSH window waits in the transport's buffer, which asyncssh does not limit.
        transport = self._connection._transport
        if (
            transport
            and self._channel.get_write_buffer_size() + transport.get_write_buffer_size() > _MOST_UNSENT
        ):
            self._connection.abort()

    def flush(self) -> None:
        """Do nothing, since `write` keeps nothing back."""

    def say(self, text: str) -> None:
        """Write on the ordinary screen.

        A drop leaves a terminal showing the last frame, with wrapping off. So the text is wrapped here, and
        only the rows that it needs are cleared, which leaves a guest's code in sight.
        """
        for line in wrap(text, max(self._size.columns - 1, 20)):
            self.write(f"{line}{_CLEAR_TO_THE_RIGHT}\r\n")

    async def ask(self, prompt: str, *, echo: bool) -> str:
        """Return a line that is typed on the ordinary screen. Raises `Failure` if the player gives up."""
        self.write(prompt + _CLEAR_TO_THE_RIGHT)
        text = ""
        typed = trio.Event()
        try:
            with trio.move_on_after(_ANSWER_SECONDS), self.keyboard.attach(lambda: typed.set()):
                while True:
                    await typed.wait()
                    typed = trio.Event()
                    for press in self.keyboard.read_keys():
                        if press.key in (Keys.Enter, Keys.ControlJ):
                            return text
                        if press.key in (Keys.ControlC, Keys.ControlD):
                            raise Failure("Goodbye.")
                        before = text
                        text = _edited(text, press)
                        if echo:
                            self.write(
                                "\b \b" * width_of(before[len(text) :]) + printable(text[len(before) :])
                            )
        finally:
            self.write("\r\n")
        raise Failure("No answer was given.")

    def close(self, complaint: str = "") -> None:
        if complaint:
            self.say(complaint)
        self._channel.exit(int(bool(complaint)))
        asyncio.get_running_loop().call_later(_FAREWELL_SECONDS, self._connection.abort)


def _edited(text: str, press: KeyPress) -> str:
    if press.key is Keys.Backspace:
        return text[:-1]
    if press.key is Keys.BracketedPaste or not isinstance(press.key, Keys):
        return (text + press.data)[:BURST]
    return text
