"""One client's connection. Sending never blocks, so a slow reader holds up nobody but itself."""

import logging
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import LineSplitter
from hearts_protocol.wire.codec import decode_command, encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error
from hearts_server.config.settings import Config
from hearts_server.net.stream import ClientStream, HandshakeThreads

BREATHER_SECONDS = 0.05  # The pause in reading from a client that sends too much.
_FAREWELL_SECONDS = 2
_FIRST_BYTE_SECONDS = 0.5  # How long a client that is being turned away has to show that it speaks TLS.
_DRAIN_SECONDS = 0.008  # The pause between the reads that throw away what a departing client still sends.
_TOO_SLOW = encode(Error.of(Refusal(Code.TOO_SLOW, "You are not reading what you are sent.")))
_TLS_REQUIRED = Error.of(
    Refusal(Code.TLS_REQUIRED, "This server takes only TLS. For a hearts command, write tls://HOST.")
)

log = logging.getLogger(__name__)

# This is given each line's command, or the error that reading it gave. The next line waits for it.
OnCommand = Callable[[Command | Error], Awaitable[None]]


class Channel:
    """The task that calls `run` reads the stream. It has a child to write only while the socket is full."""

    def __init__(self, stream: ClientStream, config: Config, nursery: trio.Nursery) -> None:
        """Wrap a client's stream.

        The nursery must be this connection's own, as it is cancelled at the end.
        """
        self._stream = stream
        self._config = config
        self._nursery = nursery
        self._first_byte = trio.CancelScope()
        self._unsent: list[bytes] = []
        self._backlog = 0  # This counts the bytes that have had to wait, until they have been sent.
        self._must_wait = True  # Nothing can be written now: it is too early, too late, or `_send` is at it.
        self._closing = False
        self._all_sent = trio.Event()

    def queue(self, line: bytes) -> None:
        """Add a line to what goes with the next `flush`."""
        if self._closing:
            return
        if self._must_wait:
            self._backlog += len(line)
            if self._backlog > self._config.max_unsent:
                log.warning("%s turned away: max_unsent", self._stream.address)
                line = _TOO_SLOW
                self.hang_up()
        self._unsent.append(line)

    def flush(self) -> None:
        if self._must_wait:
            return
        data = b"".join(self._unsent)
        self._unsent.clear()
        try:
            sent = self._stream.send_nowait(data) if data else 0
        except OSError:
            self._nursery.cancel_scope.cancel()
            return
        self._backlog = len(data) - sent
        if self._backlog or self._closing:
            self._must_wait = True
            self._unsent.append(data[sent:])
            self._nursery.start_soon(self._send)

    def hang_up(self) -> None:
        """Close after what is waiting has been sent, or after a moment if it cannot be."""
        if not self._closing:
            self._closing = True
            self._first_byte.deadline = trio.current_time() + _FIRST_BYTE_SECONDS
            self._nursery.cancel_scope.deadline = trio.current_time() + _FAREWELL_SECONDS
            self.flush()

    async def run(
        self,
        heard: OnCommand,
        ended: Callable[[], None],
        tls: ssl.SSLContext | None,
        handshakes: HandshakeThreads,
    ) -> None:
        """Pass on each line until either side ends the connection. The caller closes the stream."""
        try:
            with suppress(OSError):
                is_private = await self._agree_on_tls(tls, handshakes) or self._stream.is_local
                self._must_wait = False
                self.flush()
                if self._config.refuses_plain and not is_private:
                    await heard(_TLS_REQUIRED)
                await self._read(heard)
                ended()
                await self._all_sent.wait()
                # Closing with input unread would reset the connection, and lose our last message.
                async for _ in self._stream:
                    await trio.sleep(_DRAIN_SECONDS)
        finally:
            self._closing = self._must_wait = True
            self._nursery.cancel_scope.cancel()

    async def _agree_on_tls(self, tls: ssl.SSLContext | None, handshakes: HandshakeThreads) -> bool:
        """Return whether the stream is now encrypted. A client that never speaks is taken to be plain."""
        is_wanted = False
        with self._first_byte:
            is_wanted = await self._stream.begins_with_tls()
        if not (is_wanted and tls):
            return False
        await self._stream.start_tls(tls, handshakes)
        return True

    async def _read(self, heard: OnCommand) -> None:
        lines = LineSplitter(self._config.max_line)
        while data := await self._stream.receive_some():
            if self._closing:  # It may not read our last words until it has finished its own.
                await trio.sleep(_DRAIN_SECONDS)
            elif lines.is_one_line(data):
                await heard(decode_command(data))
            else:
                await self._take_lines(data, lines, heard)

    async def _take_lines(self, data: bytes, lines: LineSplitter, heard: OnCommand) -> None:
        try:
            for number, line in enumerate(lines.feed(data)):
                if number:
                    await trio.lowlevel.checkpoint()
                await heard(decode_command(line))
            if data.isspace():  # Blank lines are no commands, so no rate limit sees them.
                await trio.sleep(BREATHER_SECONDS)
        except Refusal as refusal:
            await heard(Error.of(refusal))
            await trio.sleep(BREATHER_SECONDS)

    async def _send(self) -> None:
        try:
            while self._unsent:
                data = b"".join(self._unsent)
                self._unsent.clear()
                await self._stream.send_all(data)
                self._backlog -= len(data)
            if self._closing:
                await self._stream.send_eof()
                self._all_sent.set()
            else:
                self._must_wait = False
        except OSError:
            self._nursery.cancel_scope.cancel()
