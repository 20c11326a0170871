"""The Trio shell: it brings lines and house bots' choices to the core, and carries out its effects."""

import logging
import socket
from collections.abc import Sequence
from random import Random, SystemRandom

import trio

from hearts_protocol.address import Address
from hearts_protocol.codec import encode
from hearts_protocol.commands import Command
from hearts_protocol.messages import Error
from hearts_server.config import Config
from hearts_server.connection import Connection
from hearts_server.core.club import Club
from hearts_server.core.effects import AskHouse, HangUp, Send
from hearts_server.core.players import Link
from hearts_server.house import HouseBot

log = logging.getLogger(__name__)


class Server:
    def __init__(self, config: Config, chance: Random | None = None) -> None:
        self._club = Club(config, chance or SystemRandom())
        self._connections: dict[Link, Connection] = {}
        self._house = {name: HouseBot(name, run, self._house_moved) for name, run in config.house.items()}

    async def run(self, listening: socket.socket) -> None:
        """Serve until cancelled, then close the socket and every connection."""
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(listening))
        async with trio.open_nursery() as nursery:
            for bot in self._house.values():
                nursery.start_soon(bot.run)
            await trio.serve_listeners(self._accept, [listener])

    async def _accept(self, stream: trio.SocketStream) -> None:
        try:
            address = Address(*stream.socket.getpeername()[:2])
        except OSError:  # It has already gone.
            return
        await self.serve_stream(stream, address.host)

    async def serve_stream(self, stream: trio.abc.HalfCloseableStream, address: str) -> None:
        link = Link(address)
        connection = self._connections[link] = Connection(stream, address)

        def heard(command: Command | Error) -> None:
            self._club.received(link, command)
            self._carry_out()

        try:
            await connection.run(heard)
        except Exception:  # Left to rise, it would end every other connection too.
            log.exception("fault in the connection from %s", address)
        finally:
            del self._connections[link]
            self._club.disconnected(link)
            self._carry_out()

    def _house_moved(self, ask: AskHouse, choice: Sequence[str]) -> None:
        self._club.house_moved(ask, choice)
        self._carry_out()

    def _carry_out(self) -> None:
        for effect in self._club.take_effects():
            match effect:
                case Send(link, message):
                    self._connections[link].send(encode(message))
                case HangUp(link):
                    self._connections[link].hang_up()
                case AskHouse():
                    self._house[effect.bot].ask(effect)
