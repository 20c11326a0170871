"""One client's connection. Sending never blocks, so a slow reader holds up nobody but itself."""

import logging
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.codec import decode_command, encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.framing import LineSplitter
from hearts_protocol.wire.messages import Error
from hearts_server.config.settings import Config
from hearts_server.net.poller import READ_SIZE, Poller

_FAREWELL_SECONDS = 2
_BREATHER_SECONDS = 0.05
_DRAIN_SECONDS = 0.008  # between the reads that throw away what a departing client still sends
_BLANK_LINE = b"\n"
_TOO_SLOW = encode(Error.of(Refusal(Code.TOO_SLOW, "You are not reading what you are sent.")))
_GONE = (OSError, trio.BrokenResourceError, trio.ClosedResourceError)

log = logging.getLogger(__name__)

# Takes a line's command, and says whether the client is over its rate.
OnCommand = Callable[[Command | Error], bool]


class _Socket(trio.abc.Stream):
    """A non-blocking socket as a stream. Trio's own takes an extra turn of the scheduler for each read."""

    def __init__(self, raw: socket.socket) -> None:
        self.raw = raw

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(self.raw)
            try:
                return self.raw.recv(max_bytes or READ_SIZE)
            except BlockingIOError:
                continue

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data)
        while rest:
            await self.wait_send_all_might_not_block()
            with suppress(BlockingIOError):
                rest = rest[self.raw.send(rest) :]

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.wait_writable(self.raw)

    async def aclose(self) -> None:
        """Ends our side only. Closing with input unread would reset it, and lose our last message."""
        self.raw.shutdown(socket.SHUT_WR)
        await trio.lowlevel.checkpoint()


class Connection:
    def __init__(
        self,
        client: socket.socket,
        address: str,
        config: Config,
        tls: ssl.SSLContext | None,
        nursery: trio.Nursery,
    ) -> None:
        """The nursery is this connection's own, and is cancelled when it ends."""
        self._socket = _Socket(client)
        self._stream = trio.SSLStream(self._socket, tls, server_side=True) if tls else self._socket
        self._address = address
        self._config = config
        self._nursery = nursery
        self._unsent = bytearray()
        self._being_sent = 0  # bytes that `_send` has taken and not yet sent
        self._sending = self._closing = False
        self._all_sent = trio.Event()

    def queue(self, line: bytes) -> None:
        """It goes with the next `flush`."""
        if self._closing:
            return
        if self._sending and self._being_sent + len(self._unsent) + len(line) > self._config.max_unsent:
            log.warning("%s turned away: max_unsent", self._address)
            self._unsent += _TOO_SLOW
            self.hang_up()
        else:
            self._unsent += line

    def flush(self) -> None:
        if self._sending:
            return
        if self._stream is self._socket and self._unsent:  # A task for each send would cost more than a move.
            try:
                del self._unsent[: self._socket.raw.send(self._unsent)]
            except BlockingIOError:
                pass
            except OSError:
                self._nursery.cancel_scope.cancel()
                return
        if self._unsent or self._closing:
            self._sending = True
            self._nursery.start_soon(self._send)

    def hang_up(self) -> None:
        """Close after what is waiting has been sent, or after a moment if it cannot be."""
        if not self._closing:
            self._closing = True
            self._nursery.cancel_scope.deadline = trio.current_time() + _FAREWELL_SECONDS
            self.flush()

    async def run(self, heard: OnCommand, ended: Callable[[], None], poller: Poller) -> None:
        """Pass on each line until either side ends the connection. The caller closes the socket."""
        try:
            with suppress(*_GONE):
                await self._read(heard, poller)
            ended()
            await self._all_sent.wait()
            with suppress(OSError):
                async for _ in self._socket:
                    await trio.sleep(_DRAIN_SECONDS)
        finally:
            self._closing = self._sending = True  # The nursery is closing, so `flush` must start no task.
            self._nursery.cancel_scope.cancel()

    async def _read(self, heard: OnCommand, poller: Poller) -> None:
        lines = LineSplitter(self._config.max_line)
        while True:
            data: bytes | bytearray | None = None
            if self._stream is self._socket:
                data = await poller.attend(self._socket.raw, partial(self._take_one_line, lines, heard))
            if data is None:
                data = await self._stream.receive_some(READ_SIZE)
            if not data:
                return
            await self._take_lines(data, lines, heard)

    def _take_one_line(self, lines: LineSplitter, heard: OnCommand, data: bytes) -> bytes | None:
        """The usual case, which needs no pause. Returns what is left for `_take_lines`, if anything is."""
        if self._closing or not lines.is_one_line(data):
            return data
        return _BLANK_LINE if heard(decode_command(data)) else None  # That earns a pause.

    async def _take_lines(self, data: bytes | bytearray, lines: LineSplitter, heard: OnCommand) -> None:
        if self._closing:  # It may not read our last words until it has finished its own.
            await trio.sleep(_DRAIN_SECONDS)
            return
        try:
            for number, line in enumerate(lines.feed(data)):
                if number:
                    await trio.lowlevel.checkpoint()
                if heard(decode_command(line)):
                    await trio.sleep(_BREATHER_SECONDS)
            if data.isspace():  # Blank lines are no commands, so no rate limit sees them.
                await trio.sleep(_BREATHER_SECONDS)
        except Refusal as refusal:
            heard(Error.of(refusal))
            await trio.sleep(_BREATHER_SECONDS)

    async def _send(self) -> None:
        try:
            while self._unsent:
                data, self._unsent, self._being_sent = self._unsent, bytearray(), len(self._unsent)
                await self._stream.send_all(data)
            if self._closing:
                await self._stream.aclose()  # Over TLS this sends close_notify.
                self._all_sent.set()
            else:
                self._sending, self._being_sent = False, 0
        except _GONE:
            self._nursery.cancel_scope.cancel()
