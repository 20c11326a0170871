"""Reading many sockets from one task. Waking a connection's own for each line is a sixth of a move's cost."""

import selectors
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import trio

if TYPE_CHECKING:
    from _typeshed import FileDescriptorLike

# Reads from the socket and deals with what came. Returns False if the socket's own task has to take over.
Shortcut = Callable[[], bool]


class Poller:
    """Where the system's selector cannot be waited on, as on Windows, it is never `running`."""

    def __init__(self) -> None:
        self._selector: selectors.BaseSelector | None = None

    @property
    def running(self) -> bool:
        return self._selector is not None

    async def run(self) -> None:
        """Until cancelled. Every socket then goes back to its own task."""
        with selectors.DefaultSelector() as selector:
            if not hasattr(selector, "fileno"):
                return
            self._selector = selector
            try:
                while True:
                    await trio.lowlevel.wait_readable(selector.fileno())
                    for key, _ in selector.select(0):
                        if not key.data[0]():
                            self.hand_back(key.fd)
            finally:
                for number in list(selector.get_map()):
                    self.hand_back(number)
                self._selector = None

    async def attend(self, raw: socket.socket, shortcut: Shortcut) -> None:
        """Call `shortcut` whenever the socket is readable, until it returns False."""
        assert self._selector
        self._selector.register(raw, selectors.EVENT_READ, (shortcut, handed_back := trio.Event()))
        try:
            await handed_back.wait()
        finally:
            self.hand_back(raw)

    def hand_back(self, raw: "FileDescriptorLike") -> None:
        if self._selector:
            with suppress(KeyError):
                self._selector.unregister(raw).data[1].set()
