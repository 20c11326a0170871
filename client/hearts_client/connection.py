"""A client's line to a server."""

import socket
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from hearts_protocol import commands
from hearts_protocol.address import Address
from hearts_protocol.codec import decode_message, encode
from hearts_protocol.commands import Command, Hello
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.framing import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.messages import Error, Info, Message, Welcome
from hearts_protocol.text import quote

CONNECT_SECONDS = 8


class Disconnected(Failure):
    """The server cannot be reached, or no longer can."""


class Connection:
    """Any method may raise `Disconnected`. A fatal error from the server is raised as `Refusal`."""

    def __init__(self, stream: trio.abc.Stream, address: Address) -> None:
        self._stream = stream
        self._address = address
        self._splitter = LineSplitter(MAX_SERVER_LINE)
        self._lines: deque[bytes] = deque()

    async def send(self, command: Command) -> None:
        try:
            await self._stream.send_all(encode(command))
        except trio.BrokenResourceError:
            raise self._lost() from None

    async def receive(self) -> Message:
        """The next message of a type that we know."""
        message = None
        try:
            while message is None:
                message = decode_message(await self._next_line())
        except Refusal as refusal:
            raise Disconnected(f"{self._address} does not speak Hearts. {refusal}") from None
        if isinstance(message, Error) and message.fatal:
            raise message.refusal()
        return message

    async def say_goodbye(self) -> None:
        """Give up any seat, even while being cancelled, so that nobody is left waiting for us."""
        with trio.move_on_after(0.5, shield=True), suppress(Disconnected):
            await self.send(commands.Leave())

    async def greet(self, hello: Hello) -> Welcome:
        await self.send(hello)
        while True:
            match await self.receive():
                case Welcome() as welcome:
                    return welcome
                case Error() as error:
                    raise error.refusal()

    async def _next_line(self) -> bytes:
        while not self._lines:
            try:
                data = await self._stream.receive_some()
            except trio.BrokenResourceError:
                raise self._lost() from None
            if not data:
                raise self._lost()
            self._lines.extend(self._splitter.feed(data))
        return self._lines.popleft()

    def _lost(self) -> Disconnected:
        return Disconnected(f"The connection to {self._address} was lost.")


@asynccontextmanager
async def connect(address: Address, hello: Hello) -> AsyncIterator[tuple[Connection, Welcome]]:
    """Open a connection and say hello. It is closed on the way out."""
    async with await _dial(address) as stream:
        connection = Connection(stream, address)
        try:
            with trio.fail_after(CONNECT_SECONDS):
                welcome = await connection.greet(hello)
        except trio.TooSlowError:
            raise Disconnected(f"Something is listening at {address}, but not a Hearts server.") from None
        yield connection, welcome


async def ask_info(address: Address) -> Info:
    async with await _dial(address) as stream:
        connection = Connection(stream, address)
        await connection.send(commands.Info())
        while not isinstance(message := await connection.receive(), Info):
            pass
        return message


async def _dial(address: Address) -> trio.SocketStream:
    try:
        with trio.fail_after(CONNECT_SECONDS):
            return await trio.open_tcp_stream(*address)
    except (socket.gaierror, UnicodeError):
        raise Disconnected(f"Cannot find the host {quote(address.host)}. Check its spelling.") from None
    except (OSError, trio.TooSlowError):
        hint = f"Is the server running, and does its firewall allow TCP port {address.port}?"
        raise Disconnected(f"No Hearts server answers at {address}. {hint}") from None
