"""A client's socket as a Trio stream, which speaks TLS if the client does.

Trio's own streams can only send from a task, and waking a task for each of a move's four updates costs more
than the move. So this one also has `send_nowait`, and leaves TLS to a non-blocking `ssl.SSLSocket`.
"""

import errno
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress

import trio

from hearts_io.system import usable_cores
from hearts_server.net.listener import notice_dead_peers

# This is the most that a TLS record holds, so a read never leaves decrypted bytes waiting in OpenSSL.
_READ_SIZE = 16 * 1024
_TLS_FIRST_BYTE = b"\x16"  # No line of JSON begins with it.
_OUT_OF_ROOM = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS)


class HandshakeThreads:
    """Runs the arithmetic of handshakes beside the event loop, a few at a time, and the newest first.

    After a restart thousands may be waiting. Those that have waited longest are the likeliest to have been
    given up, and taking them in order would spend all the time on those.
    """

    def __init__(self) -> None:
        self._free = max(1, min(4, usable_cores() - 1))  # One core is left for play.
        self._waiting: dict[trio.Event, None] = {}

    async def run(self, step: Callable[[], None]) -> None:
        turn = trio.Event()
        self._waiting[turn] = None
        try:
            self._give_turns()
            await turn.wait()
            await trio.to_thread.run_sync(step)
        finally:
            self._waiting.pop(turn, None)
            self._free += turn.is_set()
            self._give_turns()

    def _give_turns(self) -> None:
        while self._free and self._waiting:
            self._free -= 1
            newest, _ = self._waiting.popitem()
            newest.set()


class ClientStream(trio.abc.HalfCloseableStream):
    """One task may receive while another sends. A broken connection raises `OSError`."""

    def __init__(self, accepted: socket.socket, address: str, is_local: bool) -> None:
        accepted.setblocking(False)
        self._socket = accepted
        self.address = address
        self.is_local = is_local  # The client is on this machine.

    async def begins_with_tls(self) -> bool:
        """Wait for the client's first byte, and leave it to be read."""
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            with suppress(BlockingIOError):
                return self._socket.recv(1, socket.MSG_PEEK) == _TLS_FIRST_BYTE

    async def start_tls(self, context: ssl.SSLContext, threads: HandshakeThreads) -> None:
        """Make the handshake. The socket does not block, so no thread ever waits for the client."""
        self._socket = secure = context.wrap_socket(
            self._socket, server_side=True, do_handshake_on_connect=False
        )
        while True:
            try:
                return await threads.run(secure.do_handshake)
            except ssl.SSLWantReadError:
                await trio.lowlevel.wait_readable(secure)
            except ssl.SSLWantWriteError:
                await trio.lowlevel.wait_writable(secure)

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(self._socket.fileno())
            try:
                return self._socket.recv(max_bytes or _READ_SIZE)
            except (BlockingIOError, ssl.SSLWantReadError):
                continue

    def send_nowait(self, data: bytes | bytearray | memoryview) -> int:
        """Return how many bytes the socket took. The next send must begin with the rest."""
        try:
            return self._socket.send(data)
        except (BlockingIOError, ssl.SSLWantWriteError):
            return 0

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data)
        while rest:
            await self.wait_send_all_might_not_block()
            rest = rest[self.send_nowait(rest) :]

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.wait_writable(self._socket)

    async def send_eof(self) -> None:
        """End our side. Whatever is received after this is no longer decrypted."""
        await self.wait_send_all_might_not_block()
        if isinstance(self._socket, ssl.SSLSocket):
            with suppress(ssl.SSLError):  # It has sent close_notify, and would wait for the client's.
                self._socket.unwrap()
        self._socket.shutdown(socket.SHUT_WR)

    async def aclose(self) -> None:
        self._socket.close()
        await trio.lowlevel.checkpoint()


class ClientListener(trio.abc.Listener[ClientStream]):
    def __init__(self, listening: socket.socket) -> None:
        listening.setblocking(False)
        self._listening = listening

    async def accept(self) -> ClientStream:
        while True:
            await trio.lowlevel.wait_readable(self._listening)
            try:
                return _as_stream(*self._listening.accept())
            except OSError as error:  # Usually the client has already gone.
                if error.errno in _OUT_OF_ROOM:  # `serve_listeners` logs it, and waits a moment.
                    raise

    async def aclose(self) -> None:
        self._listening.close()
        await trio.lowlevel.checkpoint()


def _as_stream(accepted: socket.socket, peer: tuple[str, ...]) -> ClientStream:
    try:
        accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        notice_dead_peers(accepted.setsockopt)
        address = peer[0].removeprefix("::ffff:")
        is_local = peer[0] == accepted.getsockname()[0] or address.startswith("127.")
    except OSError:
        accepted.close()
        raise
    return ClientStream(accepted, address, is_local)
