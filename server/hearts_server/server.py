"""The Trio shell: it brings lines, time and house bots' choices to the core, and carries out its effects."""

import logging
import socket
import ssl
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from random import Random, SystemRandom

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error
from hearts_server.config.settings import Config
from hearts_server.core.effects import AskHouse, HangUp
from hearts_server.core.hub import Club
from hearts_server.core.players import Link
from hearts_server.house import HouseBot
from hearts_server.net.connection import Connection
from hearts_server.net.gateway import Gateway
from hearts_server.net.listener import notice_dead_peers
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store

_UPKEEP_SECONDS = 0.5
_LONGEST_ROUND = 64  # lines. Longer ones would save little, and keep their answers waiting in memory.

_CANNOT_SAVE = encode(Error.of(Refusal(Code.SERVER_STOPPING, "The server cannot save, so it is stopping.")))

log = logging.getLogger(__name__)


class Server:
    def __init__(
        self, config: Config, store: Store, tls: ssl.SSLContext | None = None, chance: Random | None = None
    ) -> None:
        self.config = config
        self.club = Club(config, store, chance or SystemRandom(), time.monotonic, time.time)
        self._store, self._tls = store, tls
        self._connections: dict[Link, Connection] = {}
        self._house = {
            name: HouseBot(name, command, self.club.still_wanted, self._house_moved)
            for name, command in config.house.items()
        }
        self._stirred = trio.Event()
        self._finished_sending: list[Connection] = []
        self._lines_heard = 0
        self._failure: Exception | None = None
        self._stopping = False

    @property
    def faults(self) -> dict[str, int]:
        return {name: bot.faults for name, bot in self._house.items() if bot.faults}

    def stop(self) -> None:
        self._stopping = True
        self._stirred.set()

    async def run(
        self, listening: socket.socket, announced: Sequence[str] = (), gateway: Gateway | None = None
    ) -> None:
        """Serve until `stop`, then tell the clients and close everything but the store.

        The `announced` addresses are made known to the LAN. Raises `StoreFailure` if the store
        cannot be written to; nothing that was not saved has then been sent.
        """
        doors = {listening: self._tls} | ({gateway.side_door: None} if gateway else {})
        async with trio.open_nursery() as clients, trio.open_nursery() as staff:
            for bot in self._house.values():
                staff.start_soon(bot.run)
            staff.start_soon(self._look_after_store)
            if gateway:
                staff.start_soon(gateway.run)
            if announced:
                from hearts_server.net.announce import (
                    announce,  # Slow to import, and solo play never needs it.
                )

                staff.start_soon(announce, announced, listening.getsockname()[1], self._tls is not None)
            for door, tls in doors.items():
                listener = trio.SocketListener(trio.socket.from_stdlib_socket(door))
                accept = partial(self._accept, tls)
                staff.start_soon(partial(trio.serve_listeners, accept, [listener], handler_nursery=clients))
            await self.keep_up()
            staff.cancel_scope.cancel()
        if self._failure:
            raise self._failure

    async def keep_up(self) -> None:
        """Everything that came in since the last round shares one commit, and one send to each client."""
        while not self._stopping:
            self._stirred = trio.Event()
            self.club.tick()
            self._carry_out()
            with trio.move_on_after(max(0, self.club.next_tick - time.monotonic())):
                await self._stirred.wait()
        self.club.stop()
        self._carry_out()
        if self._failure:
            for connection in self._connections.values():
                connection.queue(_CANNOT_SAVE)
                connection.hang_up()

    async def _look_after_store(self) -> None:
        """Its waits for the disk are made in a thread, so that moves go on meanwhile."""
        try:
            while True:
                await trio.sleep(_UPKEEP_SECONDS)
                with closing(self._store.upkeep()) as waits:
                    for wait in waits:
                        await trio.to_thread.run_sync(wait)
        except StoreFailure as failure:
            self._fail(failure)

    async def _accept(self, tls: ssl.SSLContext | None, stream: trio.SocketStream) -> None:
        try:
            address = stream.socket.getpeername()[0].removeprefix("::ffff:")
        except OSError:  # It has already gone.
            return
        notice_dead_peers(stream.setsockopt)
        if not self._stopping:
            await self.serve_socket(socket.socket(fileno=stream.socket.detach()), address, tls)

    async def serve_socket(
        self, client: socket.socket, address: str, tls: ssl.SSLContext | None = None
    ) -> None:
        """Closes it in the end."""
        client.setblocking(False)
        link = self.club.connected(address)
        self._stirred.set()

        def heard(command: Command | Error) -> bool:
            self.club.received(link, command)
            self._stirred.set()
            self._lines_heard += 1
            if self._lines_heard >= _LONGEST_ROUND:
                self._carry_out()
            return link.over_rate

        def ended() -> None:
            self._finished_sending.append(connection)
            self._stirred.set()

        try:
            async with trio.open_nursery() as nursery:
                connection = self._connections[link] = Connection(client, address, self.config, tls, nursery)
                await connection.run(heard, ended)
        except Exception:  # Left to rise, it would end every other connection too.
            log.exception("fault in the connection from %s", address)
        finally:
            client.close()
            del self._connections[link]
            self.club.disconnected(link)
            self._stirred.set()

    def _house_moved(self, ask: AskHouse, choice: Sequence[str]) -> None:
        self.club.house_moved(ask, choice)
        self._stirred.set()

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self.stop()

    def _carry_out(self) -> None:
        try:
            effects = [] if self._failure else self.club.take_effects()
        except Exception as error:
            self._fail(error)
            return
        told: dict[Connection, None] = {}
        leaving, self._finished_sending, self._lines_heard = self._finished_sending, [], 0
        for effect in effects:
            if isinstance(effect, AskHouse):
                self._house[effect.bot].ask(effect)
            elif (connection := self._connections.get(effect.link)) is None:
                continue
            elif isinstance(effect, HangUp):
                leaving.append(connection)
            else:
                try:
                    connection.queue(encode(effect.message))
                    told[connection] = None
                except Exception:
                    log.exception("fault in a message to %s", effect.link.address)
                    leaving.append(connection)
        for connection in told:
            connection.flush()
        for connection in leaving:
            connection.hang_up()
