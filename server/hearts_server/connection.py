"""One client's socket. Sending never blocks, so a slow reader holds up nobody but itself.

It uses the non-blocking socket itself, with or without TLS. A Trio stream would need a task to write and a
turn of the scheduler for each call, which together cost more than a move does.
"""

import logging
import socket
import ssl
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
_READ_SIZE = 16 * 1024  # A whole TLS record: the rest of one would wait where the kernel cannot report it.
_TOO_SLOW = encode(Error.of(Refusal(Code.TOO_SLOW, "You are not reading what you are sent.")))

log = logging.getLogger(__name__)

# Takes a line's command, and says whether the client is over its rate.
Listener = Callable[[Command | Error], bool]


class Connection:
    def __init__(self, client: socket.socket, address: str, config: Config, nursery: trio.Nursery) -> None:
        """The nursery is this connection's own, and is cancelled when it ends."""
        self._socket = client
        self._address = address
        self._config = config
        self._nursery = nursery
        self._unsent = bytearray()
        self._waiting_for_room = self._closing = False
        self._all_sent = trio.Event()

    def queue(self, line: bytes) -> None:
        """It goes with the next `flush`."""
        if self._closing:
            return
        if self._waiting_for_room and len(self._unsent) + len(line) > self._config.max_unsent:
            log.warning("%s turned away: max_unsent", self._address)
            self._unsent += _TOO_SLOW
            self.hang_up()
        else:
            self._unsent += line

    def hang_up(self) -> None:
        """Close after what is waiting has been sent, or after a moment if it cannot be."""
        if not self._closing:
            self._closing = True
            self._nursery.cancel_scope.deadline = trio.current_time() + _FAREWELL_SECONDS
            self.flush()

    async def run(self, heard: Listener, ended: Callable[[], None]) -> None:
        """Pass on each line until either side ends the connection. The caller closes the socket."""
        try:
            with suppress(OSError):
                await self._read(heard)
            ended()
            await self._all_sent.wait()
        finally:
            self._closing = True
            self._nursery.cancel_scope.cancel()

    async def _read(self, heard: Listener) -> None:
        lines = LineSplitter(self._config.max_line)
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            try:
                data = self._socket.recv(_READ_SIZE)
            except (BlockingIOError, ssl.SSLWantReadError):
                self.flush()  # It may have been waiting for the TLS handshake.
                continue
            if not data:
                return
            # Closing with input unread would reset the connection and lose our last message.
            if self._closing:
                self.flush()
                await trio.sleep(0.008)
                continue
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

    def flush(self) -> None:
        if self._waiting_for_room or self._all_sent.is_set():
            return
        try:
            while self._unsent:
                del self._unsent[: self._socket.send(self._unsent)]
            if self._closing:
                self._socket.shutdown(socket.SHUT_WR)
                self._all_sent.set()
        except (BlockingIOError, ssl.SSLWantWriteError):
            self._waiting_for_room = True
            self._nursery.start_soon(self._flush_when_there_is_room)
        except ssl.SSLWantReadError:
            pass
        except OSError:
            self._nursery.cancel_scope.cancel()

    async def _flush_when_there_is_room(self) -> None:
        await trio.lowlevel.wait_writable(self._socket)
        self._waiting_for_room = False
        self.flush()
