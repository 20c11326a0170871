"""One connection to a server."""

import re
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import TypeVar

import trio
from attrs import evolve

from hearts_client.net import known_servers
from hearts_client.net.dialing import Disconnected, dial, no_answer
from hearts_client.net.known_servers import Peer
from hearts_client.net.requests import MOST_PAGES, M, P, Requests
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.limits import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.text import printable
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Command, Hello, Secret
from hearts_protocol.wire.messages import Error, Info, Message, Welcome

CONNECT_SECONDS = 8
QUIET_SECONDS = 15  # After this long we ping, and after as long again we give up.
_PASSING_TROUBLE = (Code.SERVER_STOPPING, Code.TOO_MANY_CONNECTIONS, Code.TOO_SLOW, Code.HANDSHAKE_TIMEOUT)

Trace = Callable[[str], None] | None
T = TypeVar("T")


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
        """Say hello. The invitation's secret, or else the password, goes only if it is needed and may."""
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
                stream, peer = await dial(address)
                stack.push_async_callback(_close, stream)
                connection = Connection(stream, peer, trace)
                info = await connection.ask(commands.Info(), Info)
        except trio.TooSlowError:
            raise no_answer(address) from None
        yield connection, info


async def _close(stream: trio.abc.Stream) -> None:
    """Close the stream even while being cancelled, so that TLS gets to send close_notify."""
    with trio.move_on_after(0.5, shield=True):
        await stream.aclose()
