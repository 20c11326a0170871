"""The Trio shell: it brings lines and house bots' choices to the core, and carries out its effects."""

import logging
import math
import socket
import time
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
        self._club = Club(config, chance or SystemRandom(), time.monotonic)
        self._alarm = trio.CancelScope()
        self._alarm_at = math.inf
        self._connections: dict[Link, Connection] = {}
        self._house = {
            name: HouseBot(name, run, self._club.still_wanted, self._house_moved)
            for name, run in config.house.items()
        }

    async def run(self, listening: socket.socket, announced: Sequence[str] = ()) -> None:
        """Serve until cancelled, then close the socket and every connection.

        The `announced` addresses are made known to the LAN.
        """
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(listening))
        async with trio.open_nursery() as nursery:
            for bot in self._house.values():
                nursery.start_soon(bot.run)
            nursery.start_soon(self._keep_time)
            if announced:
                from hearts_server.announce import (
                    announce,  # Slow to import, and solo play has no use for it.
                )

                nursery.start_soon(announce, announced, listener.socket.getsockname()[1])
            await trio.serve_listeners(self._accept, [listener])

    async def _keep_time(self) -> None:
        while True:
            self._alarm_at = self._club.next_tick
            with trio.CancelScope() as self._alarm:
                await trio.sleep(max(0, self._alarm_at - time.monotonic()))
            self._club.tick()
            self._carry_out()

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
        if self._club.next_tick < self._alarm_at:
            self._alarm.cancel()
        for effect in self._club.take_effects():
            if isinstance(effect, AskHouse):
                self._house[effect.bot].ask(effect)
            elif isinstance(effect, HangUp):
                self._connections[effect.link].hang_up()
            else:
                self._send(effect)

    def _send(self, effect: Send) -> None:
        connection = self._connections[effect.link]
        try:
            connection.send(encode(effect.message))
        except Exception:
            log.exception("fault in a message to %s", effect.link.address)
            connection.hang_up()
