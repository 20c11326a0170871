"""Reading many sockets from one task. Waking a connection's own for each line is a sixth of a move's cost."""

import selectors
import socket
from collections.abc import Callable

import trio
from attrs import Factory, define

READ_SIZE = 16 * 1024

# Deals with what was read, and returns None; or else returns it, for the socket's own task.
Shortcut = Callable[[bytes], bytes | None]


@define
class _Reader:
    raw: socket.socket
    shortcut: Shortcut
    left_over: bytes | None = None
    fault: Exception | None = None
    handed_back: trio.Event = Factory(trio.Event)


class Poller:
    def __init__(self) -> None:
        self._selector: selectors.BaseSelector | None = None

    async def run(self) -> None:
        """Until cancelled. Every socket then goes back to its own task."""
        with selectors.DefaultSelector() as selector:
            if not hasattr(selector, "fileno"):  # On Windows it cannot be waited on.
                return
            self._selector = selector
            try:
                while True:
                    await trio.lowlevel.wait_readable(selector.fileno())
                    for key, _ in selector.select(0):
                        self._read(key.data)
            finally:
                for key in list(selector.get_map().values()):
                    self._hand_back(key.data)
                self._selector = None

    async def attend(self, raw: socket.socket, shortcut: Shortcut) -> bytes | None:
        """Returns the first data that `shortcut` leaves; or None if the poller is not running, or stops."""
        if not self._selector:
            return None
        self._selector.register(raw, selectors.EVENT_READ, reader := _Reader(raw, shortcut))
        try:
            await reader.handed_back.wait()
        finally:
            self._hand_back(reader)
        if reader.fault:
            raise reader.fault
        return reader.left_over

    def _read(self, reader: _Reader) -> None:
        try:
            reader.left_over = reader.shortcut(reader.raw.recv(READ_SIZE))
        except BlockingIOError:
            return
        except Exception as error:  # It is that connection's, and must not end the poller.
            reader.fault = error
        if reader.left_over is not None or reader.fault:
            self._hand_back(reader)

    def _hand_back(self, reader: _Reader) -> None:
        if self._selector and not reader.handed_back.is_set():
            self._selector.unregister(reader.raw)
            reader.handed_back.set()
