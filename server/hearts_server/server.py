"""The Trio shell: it brings lines, time and house bots' choices to the core, and carries out its output.

Each client has a task, which reads its lines into the inbox. One more task goes in rounds: it gives the core
what is in the inbox, commits, waits for the disk, and then sends what the core had to say. Whatever comes in
during a round makes up the next, so the slower the disk is, the more moves share each wait.
"""

import logging
import socket
import time
from collections.abc import MutableSequence, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from random import Random, SystemRandom
from typing import Any

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.core.hub import Hub
from hearts_server.core.outbox import HangUp, HouseRequest, Output, Send
from hearts_server.core.players import Link
from hearts_server.house import House
from hearts_server.net.connection import BREATHER_SECONDS, Connection
from hearts_server.net.gateway import Gateway
from hearts_server.net.stream import ClientListener, ClientStream, HandshakeThreads
from hearts_server.store.checkpoints import Step
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from hearts_server.uptime import Uptime

_UPKEEP_SECONDS = 0.5
_CLIENTS_A_ROUND = 250  # More would save little, and keep their answers waiting.
_LINES_A_ROUND = 4  # From one client. Its task then stops reading until they have been taken.
_CANNOT_SAVE = encode(Error.of(Refusal(Code.SERVER_STOPPING, "The server cannot save, so it is stopping.")))

log = logging.getLogger(__name__)


class SystemChance(SystemRandom):
    """The operating system's randomness, which it asks for once for a whole deck and not for each card."""

    def shuffle(self, x: MutableSequence[Any]) -> None:
        keys = memoryview(self.randbytes(8 * len(x))).cast("Q")
        x[:] = [x[at] for at in sorted(range(len(x)), key=keys.__getitem__)]


class Server:
    def __init__(
        self,
        config: Config,
        store: Store,
        certificate: Certificate | None = None,
        chance: Random | None = None,
    ) -> None:
        self.config = config
        self._uptime = Uptime()
        self.hub = Hub(config, store, chance or SystemChance(), self._uptime.seconds, time.time)
        self.house = House(config.house, self)
        self._store, self._certificate = store, certificate
        self._connections: dict[Link, Connection] = {}
        self._handshakes = HandshakeThreads()
        self._checkpoint: trio.Event | None = None  # While one is being made, commits wait for this.
        self._inbox: dict[Link, list[Command | Error]] = {}
        self._inbox_full = trio.lowlevel.ParkingLot()
        self._work_pending = trio.Event()
        self._finished_sending: list[Connection] = []
        self._failure: Exception | None = None
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True
        self._work_pending.set()

    async def run(self, listening: socket.socket, gateway: Gateway | None = None) -> None:
        """Serve until `stop`, then tell the clients and close everything but the store.

        Raises `StoreFailure` if the store cannot be written to. Nothing unsaved has then been sent.
        """
        listeners = [ClientListener(listening)]
        async with trio.open_nursery() as clients, trio.open_nursery() as services:
            services.start_soon(self.house.run)
            services.start_soon(self._look_after_store)
            if gateway:
                services.start_soon(gateway.run)
                listeners.append(ClientListener(gateway.loopback_port))
            services.start_soon(partial(trio.serve_listeners, self.serve, listeners, handler_nursery=clients))
            await self.run_core()
            services.cancel_scope.cancel()
        if self._failure:
            raise self._failure

    async def run_core(self) -> None:
        self._uptime.start()
        while not self._stopping:
            await self._make_round()
            if not self._work_pending.is_set():
                with trio.move_on_at(self._uptime.deadline(self.hub.next_tick)):
                    await self._work_pending.wait()
            await self._let_inbox_fill()
        self.hub.stop()
        await self._make_round()
        if self._failure:
            for connection in self._connections.values():
                connection.queue(_CANNOT_SAVE)
                connection.hang_up()

    async def _let_inbox_fill(self) -> None:
        """Wait for as long as lines keep coming without a gap. Moves cost less when they share a round."""
        had = -1
        while had < len(self._inbox) and had < _CLIENTS_A_ROUND:
            had = len(self._inbox)
            await trio.lowlevel.checkpoint()

    async def _make_round(self) -> None:
        while self._checkpoint is not None:
            await self._checkpoint.wait()
        with self._uptime.held():
            for link in list(islice(self._inbox, _CLIENTS_A_ROUND)):
                self._hand_in(link)
            if not self._stopping:  # Timers come second, so that a move that had to wait is still in time.
                self.hub.tick()
        self._inbox_full.unpark_all()
        if not self._inbox and not self._stopping:
            self._work_pending = trio.Event()
        leaving, self._finished_sending = self._finished_sending, []
        try:
            output = [] if self._failure else self.hub.take_output()
            if self._store.needs_sync:
                await trio.to_thread.run_sync(self._store.sync().run)
        except Exception as error:
            self._fail(error)
        else:
            self._carry_out(output, leaving)

    def _hand_in(self, link: Link) -> None:
        for command in self._inbox.pop(link, ()):
            self.hub.received(link, command)

    async def _look_after_store(self) -> None:
        try:
            while True:
                await trio.sleep(_UPKEEP_SECONDS)
                with closing(self._store.upkeep()) as steps:
                    for step in steps:
                        await self._take_step(step)
        except StoreFailure as failure:
            self._fail(failure)

    async def _take_step(self, step: Step) -> None:
        done = trio.Event()
        self._checkpoint = done if step.holds_up_commits else None
        try:
            await trio.to_thread.run_sync(step.run)
        finally:
            self._checkpoint = None
            done.set()

    async def serve(self, stream: ClientStream) -> None:
        """Serve one client until it has gone, and close its stream."""
        async with stream:
            if self._stopping:
                return
            link = self.hub.connected(stream.address)
            self._work_pending.set()
            try:
                await self._converse(stream, link)
            except Exception:  # Left to rise, it would end every other connection too.
                log.exception("fault in the connection from %s", stream.address)
            finally:
                del self._connections[link]
                self._has_gone(link)

    async def _converse(self, stream: ClientStream, link: Link) -> None:
        async def heard(command: Command | Error) -> None:
            if link.over_rate:
                await trio.sleep(BREATHER_SECONDS)
            if link.open:
                if not self._inbox:
                    self._work_pending.set()
                lines = self._inbox.setdefault(link, [])
                lines.append(command)
                while len(lines) >= _LINES_A_ROUND and link.open and link in self._inbox:
                    await self._inbox_full.park()

        def ended() -> None:
            self._has_gone(link)  # Before it sees us hang up, since it may come straight back.
            self._finished_sending.append(connection)

        async with trio.open_nursery() as nursery:
            connection = self._connections[link] = Connection(stream, self.config, nursery)
            tls = self._certificate.latest() if self._certificate else None
            await connection.run(heard, ended, tls, self._handshakes)

    def _has_gone(self, link: Link) -> None:
        self._hand_in(link)
        self.hub.disconnected(link)
        self._work_pending.set()

    def still_wanted(self, request: HouseRequest) -> bool:
        return self.hub.still_wanted(request)

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None:
        self.hub.house_moved(request, choice)
        self._work_pending.set()

    def announce(self, table_id: int, text: str) -> None:
        self.hub.announce(table_id, text)
        self._work_pending.set()

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self.stop()

    def _carry_out(self, output: list[Output], leaving: list[Connection]) -> None:
        told: dict[Connection, None] = {}
        for each in output:
            if type(each) is Send:
                if connection := self._connections.get(each.link):
                    connection.queue(each.line)
                    told[connection] = None
            elif type(each) is HouseRequest:
                self.house.ask(each)
            elif type(each) is HangUp and (connection := self._connections.get(each.link)):
                leaving.append(connection)
        for connection in told:
            connection.flush()
        for connection in leaving:
            connection.hang_up()
