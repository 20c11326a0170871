"""One client's socket. Sending never blocks, so a slow reader holds up nobody but itself."""

import logging
from collections.abc import Callable
from contextlib import suppress

import trio

from hearts_protocol.codec import decode_command
from hearts_protocol.commands import Command
from hearts_protocol.errors import Refusal
from hearts_protocol.framing import MAX_CLIENT_LINE, LineSplitter
from hearts_protocol.messages import Error

MAX_UNSENT = 4 * 1024 * 1024
_FAREWELL_SECONDS = 2
_READ_SIZE = 4096  # Small, so that one busy client soon gives way to the others.

log = logging.getLogger(__name__)


class Connection:
    def __init__(self, stream: trio.abc.HalfCloseableStream, address: str) -> None:
        self._stream = stream
        self._address = address
        self._unsent = bytearray()
        self._wake_writer = trio.Event()
        self._closing = False
        self._scope = trio.CancelScope()

    def send(self, line: bytes) -> None:
        if self._closing:
            return
        if len(self._unsent) + len(line) > MAX_UNSENT:
            log.warning("%s dropped: it is not reading", self._address)
            self._closing = True
            self._scope.cancel()
            return
        self._unsent += line
        self._wake_writer.set()

    def hang_up(self) -> None:
        """Close after what is waiting has been sent, or after a moment if it cannot be."""
        self._closing = True
        self._wake_writer.set()
        self._scope.deadline = min(self._scope.deadline, trio.current_time() + _FAREWELL_SECONDS)

    async def run(self, heard: Callable[[Command | Error], None]) -> None:
        """Pass on each line until either side ends the connection. The caller closes the stream."""
        with self._scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write)
                await self._read(heard)
                self.hang_up()

    async def _read(self, heard: Callable[[Command | Error], None]) -> None:
        lines = LineSplitter(MAX_CLIENT_LINE)
        with suppress(trio.BrokenResourceError):
            while data := await self._stream.receive_some(_READ_SIZE):
                # Closing with input unread would reset the connection and lose our last message.
                if self._closing:
                    continue
                try:
                    for line in lines.feed(data):
                        heard(decode_command(line))
                except Refusal as refusal:
                    heard(Error.of(refusal))

    async def _write(self) -> None:
        try:
            while self._unsent or not self._closing:
                if self._unsent:
                    data, self._unsent = self._unsent, bytearray()
                    await self._stream.send_all(data)
                else:
                    self._wake_writer = trio.Event()
                    await self._wake_writer.wait()
            await self._stream.send_eof()
        except trio.BrokenResourceError:
            self._scope.cancel()
