"""One client's socket. Sending never blocks, so a slow reader holds up nobody but itself."""

import logging
from collections.abc import Callable
from contextlib import suppress

import trio

from hearts_protocol.codec import decode_command, encode
from hearts_protocol.commands import Command
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.framing import LineSplitter
from hearts_protocol.messages import Error
from hearts_server.config import Config

_FAREWELL_SECONDS = 2
_BREATHER_SECONDS = 0.05
_READ_SIZE = 4096  # Small, so that one busy client soon gives way to the others.
_TOO_SLOW = encode(Error.of(Refusal(Code.TOO_SLOW, "You are not reading what you are sent.")))

log = logging.getLogger(__name__)

# Takes a line's command, and says whether the client is over its rate.
Listener = Callable[[Command | Error], bool]


class Connection:
    def __init__(self, stream: trio.abc.Stream, address: str, config: Config) -> None:
        self._stream = stream
        self._address = address
        self._config = config
        self._unsent = bytearray()
        self._sending = 0
        self._wake_writer = trio.Event()
        self._closing = False
        self._scope = trio.CancelScope()

    def send(self, lines: bytes) -> None:
        if self._closing:
            return
        waiting = self._sending + len(self._unsent)
        if waiting and waiting + len(lines) > self._config.max_unsent:
            log.warning("%s turned away: max_unsent", self._address)
            self._unsent[:] = _TOO_SLOW
            self.hang_up()
            return
        self._unsent += lines
        self._wake_writer.set()

    def hang_up(self) -> None:
        """Close after what is waiting has been sent, or after a moment if it cannot be."""
        self._closing = True
        self._wake_writer.set()
        self._scope.deadline = min(self._scope.deadline, trio.current_time() + _FAREWELL_SECONDS)

    async def run(self, heard: Listener, ended: Callable[[], None]) -> None:
        """Pass on each line until either side ends the connection. The caller closes the stream."""
        with self._scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write)
                await self._read(heard)
                ended()

    async def _read(self, heard: Listener) -> None:
        lines = LineSplitter(self._config.max_line)
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            while data := await self._stream.receive_some(_READ_SIZE):
                # Closing with input unread would reset the connection and lose our last message.
                if self._closing:
                    await trio.sleep(0.002)
                    continue
                try:
                    flooding = not data.strip()
                    for number, line in enumerate(lines.feed(data)):
                        if number:
                            await trio.lowlevel.checkpoint()
                        if heard(decode_command(line)):
                            await trio.sleep(_BREATHER_SECONDS)
                    if flooding:  # Blank lines are no commands, so no rate limit sees them.
                        await trio.sleep(_BREATHER_SECONDS)
                except Refusal as refusal:
                    heard(Error.of(refusal))

    async def _write(self) -> None:
        try:
            while self._unsent or not self._closing:
                if self._unsent:
                    data, self._unsent = self._unsent, bytearray()
                    self._sending = len(data)
                    await self._stream.send_all(data)
                    self._sending = 0
                else:
                    self._wake_writer = trio.Event()
                    await self._wake_writer.wait()
            if isinstance(self._stream, trio.abc.HalfCloseableStream):
                await self._stream.send_eof()
        except trio.BrokenResourceError:
            self._scope.cancel()
