"""An SSH session as a terminal: keys in, a screen out, and nothing else."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO, cast

import asyncssh
import trio
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output.vt100 import Vt100_Output

from hearts_client.ssh.keyboard import Keyboard

MOST_COLUMNS, MOST_ROWS = 240, 70
_MOST_UNSENT = 1 << 20
_FAREWELL_SECONDS = 2


class _Screen(Vt100_Output):
    def enable_mouse_support(self) -> None:
        """Clicks and the wheel only. Every movement of the pointer would use up the keyboard's allowance."""
        self.write_raw("\x1b[?1000h\x1b[?1015h\x1b[?1006h")


class Terminal(asyncssh.SSHServerSession[str]):
    def __init__(
        self, opened: Callable[["Terminal"], None], connection: asyncssh.SSHServerConnection
    ) -> None:
        self._opened, self._connection = opened, connection
        self.keyboard = Keyboard()
        self.resized: Callable[[], None] = lambda: None
        self.connected = trio.CancelScope()  # cancelled when it no longer is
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
        """Unless the player's ssh has passed on a locale that names another character set."""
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
        """It never waits. Someone who has stopped reading is dropped, and can come back to their seat."""
        with suppress(BrokenPipeError):
            self._channel.write(text)
        # What the player's ssh has promised room for waits in the transport, which asyncssh does not watch.
        transport = self._connection._transport
        if (
            transport
            and self._channel.get_write_buffer_size() + transport.get_write_buffer_size() > _MOST_UNSENT
        ):
            self._connection.abort()

    def flush(self) -> None:
        """`write` keeps nothing back."""

    def close(self, complaint: str = "") -> None:
        self.write(f"{complaint}\r\n" if complaint else "")
        self._channel.exit(int(bool(complaint)))
        asyncio.get_running_loop().call_later(_FAREWELL_SECONDS, self._connection.abort)
