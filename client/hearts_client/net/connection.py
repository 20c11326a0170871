"""One connection to a server: opening it, learning which key the server has, and exchanging lines.

Nothing here falls back from TLS to a plain connection.
"""

import re
import socket
import ssl
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache, partial
from typing import TypeVar

import trio
from attrs import evolve

from hearts_client.net import known_servers
from hearts_client.net.known_servers import Peer
from hearts_client.net.requests import MOST_PAGES, M, P, Requests
from hearts_client.net.route import Trace
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.limits import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.text import printable, quote
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import SELF_MADE, TO_BE_FILLED_IN, Address, fingerprint
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Command, Hello, Secret
from hearts_protocol.wire.messages import Error, Info, Message, Welcome

CONNECT_SECONDS = 8
QUIET_SECONDS = 15  # After this long we ping, and after as long again we give up.
_PASSING_TROUBLE = (Code.SERVER_STOPPING, Code.TOO_MANY_CONNECTIONS, Code.TOO_SLOW, Code.HANDSHAKE_TIMEOUT)

T = TypeVar("T")

# A bot with many seats asks the authorities once, and not on a second connection for each seat.
_asking_authorities = trio.Lock()
_verdicts: dict[tuple[str, str], bool] = {}


class Disconnected(Failure):
    """The server cannot be reached just now. `code` is the reason that it gave, if it gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class NotEncrypted(Disconnected):
    """The server answered, but not by TLS."""

    def __init__(self, address: Address) -> None:
        plain = Address(address.host, address.port, "tcp").short
        advice = "Its Hearts may be too old."
        if address.key or known_servers.has_spoken_tls(address):
            advice += " But the server that belongs there does encrypt, so someone may be in between."
        super().__init__(
            f"The server at {address.short} does not encrypt. {advice} "
            f"To connect where others on the network can read everything, write {plain}"
        )


class Connection:
    def __init__(self, stream: trio.abc.Stream, peer: Peer, trace: Trace = None) -> None:
        self.peer = peer
        self._trace = trace
        self.quiet_seconds: float = QUIET_SECONDS
        self._stream = stream
        self._address = peer.address
        self._splitter = LineSplitter(MAX_SERVER_LINE)
        self._lines: deque[bytes] = deque()
        self._sending = trio.Lock()
        self._requests = Requests(_raise)

    async def send(self, command: Command) -> None:
        """Send a command. If the connection has broken, it is `receive` that says so."""
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async with self._sending:
                await self._stream.send_all(self._shown(">", encode(command)))

    async def receive(self) -> Message:
        """Return the next message of a type that we know.

        Raises `Disconnected` if trying again may help, and `Refusal` for any other fatal error.
        """
        message = None
        try:
            while message is None:
                message = decode_message(await self._next_line())
        except Refusal as refusal:
            raise Disconnected(f"{self._address} does not speak Hearts. {refusal}") from None
        if isinstance(message, Error) and message.fatal:
            raise (
                Disconnected(message.message, message.code)
                if message.code in _PASSING_TROUBLE
                else message.refusal()
            )
        return message

    async def ask(self, command: Command, reply: type[M]) -> M:
        """Send a command and return its reply, ignoring whatever else arrives. A refusal is raised."""
        return await self._answer_to(partial(self._requests.ask, command, reply))

    async def ask_pages(
        self, next_page: Callable[[list[P]], Command], reply: type[P], most: int = MOST_PAGES
    ) -> list[P]:
        """Fetch pages as `Requests.ask_pages` does, and return them."""
        return await self._answer_to(partial(self._requests.ask_pages, next_page, reply, most=most))

    async def _answer_to(self, request: Callable[[Callable[[T], None]], None]) -> T:
        answers: list[T] = []
        request(answers.append)
        while not answers:
            while self._requests.outbox:
                await self.send(self._requests.outbox.popleft())
            message = await self.receive()
            if isinstance(message, Error) and message.code == Code.RATE_LIMITED:
                await trio.sleep(0.5)
            self._requests.hear(message)
        return answers[0]

    async def greet(self, hello: Hello, info: Info) -> Welcome:
        """Say hello. A server that needs a password gets the invitation's secret, or else the user's."""
        password = (self._address.secret or hello.password) if info.needs_password else None
        if password:
            known_servers.check_password_may_go(self.peer, password)
        try:
            welcome = await self.ask(evolve(hello, password=Secret(password) if password else None), Welcome)
        except Refusal as refusal:
            if refusal.code == Code.BAD_PASSWORD and self._address.secret:
                raise Failure("That invitation is out of date. Ask for a new one.") from None
            raise
        if password:
            known_servers.note_password(self.peer, password)
        return welcome

    async def say_goodbye(self) -> None:
        """Give up any seat, even while being cancelled, so that nobody is left waiting for us."""
        with trio.move_on_after(0.5, shield=True):
            await self.send(commands.Leave())

    async def _next_line(self) -> bytes:
        pinged = False
        while not self._lines:
            data = None
            with suppress(trio.BrokenResourceError), trio.move_on_after(self.quiet_seconds) as quiet:
                data = await self._stream.receive_some()
            if data:
                self._lines.extend(self._splitter.feed(data))
            elif quiet.cancelled_caught and not pinged:
                pinged = True
                with trio.move_on_after(self.quiet_seconds):
                    await self.send(commands.Ping(id="ping"))
            else:
                raise Disconnected(f"The connection to {self._address} was lost.")
        return self._shown("<", self._lines.popleft())

    def _shown(self, arrow: str, line: bytes) -> bytes:
        if self._trace:
            text = re.sub(
                r'("(?:token|password)":)"(?:[^"\\]|\\.)*"', r'\1"..."', line.decode(errors="replace")
            )
            self._trace(f"{arrow} {printable(text).strip()}")
        return line


def _raise(error: Error) -> None:
    raise error.refusal()


@asynccontextmanager
async def connect(address: Address, trace: Trace = None) -> AsyncIterator[tuple[Connection, Info]]:
    """Yield a connection that has not said hello yet, and what the server says of itself."""
    async with AsyncExitStack() as stack:
        try:
            with trio.fail_after(CONNECT_SECONDS):
                stream, peer = await _dial(address)
                stack.push_async_callback(_close, stream)
                connection = Connection(stream, peer, trace)
                info = await connection.ask(commands.Info(), Info)
        except trio.TooSlowError:
            raise _no_answer(address) from None
        yield connection, info


async def _close(stream: trio.abc.Stream) -> None:
    """Close the stream even while being cancelled, so that TLS gets to send close_notify."""
    with trio.move_on_after(0.5, shield=True):
        await stream.aclose()


async def _dial(address: Address) -> tuple[trio.abc.Stream, Peer]:
    """Return a stream, which the caller closes. If the address is from an invitation, its key is checked."""
    if not known_servers.wants_tls(address):
        return await _tcp(address), Peer(address)
    stream, certificate = await _tls(address, _accepting_any())
    try:
        peer = Peer(address, fingerprint(certificate), await _is_vouched_for(address, certificate))
        if address.key and not (peer.is_invited or peer.vouched):
            raise Disconnected(
                f"The server at {address.short} is not the one in the invitation: it has a different key. "
                "Nothing of yours has been sent. Ask the host for a new invitation."
            )
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return stream, peer


async def _is_vouched_for(address: Address, certificate: bytes) -> bool:
    """Return whether an authority has signed the certificate for this host.

    Python can check a certificate only by failing a handshake, so this may take a second connection.
    """
    if SELF_MADE.encode() in certificate:
        return False
    key = fingerprint(certificate)
    if (before := known_servers.was_vouched_for(address, key)) is not None:
        return before
    async with _asking_authorities:
        if (address.host, key) not in _verdicts:
            try:
                stream, checked = await _tls(address, ssl.create_default_context())
            except ssl.SSLCertVerificationError:
                checked = b""
            else:
                await stream.aclose()
            _verdicts[address.host, key] = checked == certificate
    return _verdicts[address.host, key]


@cache
def _accepting_any() -> ssl.SSLContext:
    """Return a context that accepts any certificate. The server must still prove that it holds the key."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


async def _tls(address: Address, context: ssl.SSLContext) -> tuple[trio.abc.Stream, bytes]:
    stream = trio.SSLStream(await _tcp(address), context, server_hostname=address.host.partition("%")[0])
    try:
        await stream.do_handshake()
    except BaseException as error:
        await trio.aclose_forcefully(stream)
        if not isinstance(error, trio.BrokenResourceError):
            raise
        if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
            raise cause from None
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLSyscallError):
            raise NotEncrypted(address) from None
        raise Disconnected(f"The connection to {address} was lost.") from None
    return stream, stream.getpeercert(binary_form=True) or b""


async def _tcp(address: Address) -> trio.SocketStream:
    if address.host == TO_BE_FILLED_IN:
        raise Disconnected("The host has yet to fill in their address in that invitation. Ask them to.")
    try:
        return await trio.open_tcp_stream(address.host, address.port)
    except (socket.gaierror, UnicodeError):
        raise Disconnected(f"Cannot find the host {quote(address.host)}. Check its spelling.") from None
    except OSError:
        raise _no_answer(address) from None


def _no_answer(address: Address) -> Disconnected:
    hint = f"Is the server running, and does its firewall allow TCP port {address.port}?"
    return Disconnected(f"No Hearts server answers at {address}. {hint}")


def another_server(address: Address) -> Disconnected:
    return Disconnected(f"Another server is now at {address}.")
