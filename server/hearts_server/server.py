"""The Trio shell: it brings lines, time and house bots' choices to the core, and carries out its output.

Each client has a task, which reads its lines into the inbox. One more task goes in rounds: it gives the core
what is in the inbox, commits, waits for the disk, and then sends what the core had to say. Whatever comes in
during a round makes up the next, so the slower the disk is, the more moves share each wait.
"""

import logging
import socket
import time
from collections.abc import Iterator, MutableSequence, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from random import Random, SystemRandom
from typing import Any

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.state import Dealer, shuffle_and_deal
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.core.context import HangUp, HouseRequest, Output, Send
from hearts_server.core.hub import Hub
from hearts_server.core.players import Connection
from hearts_server.house import House
from hearts_server.net.channel import BREATHER_SECONDS, Channel
from hearts_server.net.gateway import Gateway
from hearts_server.net.stream import ClientListener, ClientStream, HandshakeThreads
from hearts_server.store.checkpoints import DiskStep
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from hearts_server.tournament.service import TournamentService

_LONGEST_GAP_SECONDS = 3
_UPKEEP_SECONDS = 0.5
_CLIENTS_A_ROUND = 250  # More would save little, and keep their answers waiting.
# Once one client has this many lines waiting, its task stops reading until they have been taken.
_LINES_A_ROUND = 4
_CANNOT_SAVE = encode(Error.of(Refusal(Code.SERVER_STOPPING, "The server cannot save, so it is stopping.")))

log = logging.getLogger(__name__)


class Uptime:
    """The seconds for which the server has really run, without any for which it was suspended.

    It is read at least once a second, so a much longer gap means that the machine slept or the process was
    stopped. Nobody could play meanwhile, so no clock may run out for it.
    """

    def __init__(self) -> None:
        self._seconds = 0.0
        self._last_read = 0.0  # This is by Trio's clock.
        self._is_held = True  # The hub is made before Trio runs, and until then its time stands still.

    def start(self) -> None:
        self._last_read = trio.current_time()
        self._is_held = False

    def seconds(self) -> float:
        if not self._is_held:
            now = trio.current_time()
            if now - self._last_read <= _LONGEST_GAP_SECONDS:
                self._seconds += now - self._last_read
            self._last_read = now
        return self._seconds

    @contextmanager
    def held(self) -> Iterator[None]:
        """Let a whole block happen at one instant, which spares each move in it a look at Trio's clock."""
        self.seconds()
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False

    def deadline(self, due: float) -> float:
        """Return when, by Trio's clock, to wake for something that is due then by this one."""
        wait = min(due - self.seconds(), 1)
        return self._last_read + wait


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
        dealer: Dealer = shuffle_and_deal,
    ) -> None:
        self.config = config
        self._uptime = Uptime()
        self.hub = Hub(config, store, chance or SystemChance(), self._uptime.seconds, time.time, dealer)
        self.tournaments = TournamentService(self.hub)
        self.hub.start()
        self.house = House(config.house, self)
        self._store, self._certificate = store, certificate
        self._channels: dict[Connection, Channel] = {}
        self._handshakes = HandshakeThreads()
        self._checkpoint: trio.Event | None = None  # While one is being made, commits wait for this.
        self._inbox: dict[Connection, list[Command | Error]] = {}
        self._inbox_full = trio.lowlevel.ParkingLot()
        self._work_pending = trio.Event()
        self._finished_sending: list[Channel] = []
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
            for channel in self._channels.values():
                channel.queue(_CANNOT_SAVE)
                channel.hang_up()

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
            for connection in list(islice(self._inbox, _CLIENTS_A_ROUND)):
                self._hand_in(connection)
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

    def _hand_in(self, connection: Connection) -> None:
        for command in self._inbox.pop(connection, ()):
            self.hub.received(connection, command)

    async def _look_after_store(self) -> None:
        try:
            while True:
                await trio.sleep(_UPKEEP_SECONDS)
                with closing(self._store.upkeep()) as steps:
                    for step in steps:
                        await self._take_step(step)
        except StoreFailure as failure:
            self._fail(failure)

    async def _take_step(self, step: DiskStep) -> None:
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
            connection = self.hub.connected(stream.address)
            self._work_pending.set()
            try:
                await self._converse(stream, connection)
            except Exception:  # Left to rise, it would end every other connection too.
                log.exception("fault in the connection from %s", stream.address)
            finally:
                del self._channels[connection]
                self._has_gone(connection)

    async def _converse(self, stream: ClientStream, connection: Connection) -> None:
        async def heard(command: Command | Error) -> None:
            if connection.over_rate:
                await trio.sleep(BREATHER_SECONDS)
            if connection.open:
                if not self._inbox:
                    self._work_pending.set()
                lines = self._inbox.setdefault(connection, [])
                lines.append(command)
                while len(lines) >= _LINES_A_ROUND and connection.open and connection in self._inbox:
                    await self._inbox_full.park()

        def ended() -> None:
            # The core hears before the client sees us hang up, since it may come straight back.
            self._has_gone(connection)
            self._finished_sending.append(channel)

        async with trio.open_nursery() as nursery:
            channel = self._channels[connection] = Channel(stream, self.config, nursery)
            tls = self._certificate.latest() if self._certificate else None
            await channel.run(heard, ended, tls, self._handshakes)

    def _has_gone(self, connection: Connection) -> None:
        self._hand_in(connection)
        self.hub.disconnected(connection)
        self._work_pending.set()

    def still_wanted(self, request: HouseRequest) -> bool:
        return self.hub.still_wanted(request)

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None:
        self.hub.house_moved(request, choice)
        self._work_pending.set()

    def announce(self, table_id: int, text: str) -> None:
        self.hub.notify_table(table_id, text)
        self._work_pending.set()

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        self.stop()

    def _carry_out(self, output: list[Output], leaving: list[Channel]) -> None:
        told: dict[Channel, None] = {}
        for each in output:
            if type(each) is Send:
                if channel := self._channels.get(each.connection):
                    channel.queue(each.line)
                    told[channel] = None
            elif type(each) is HouseRequest:
                self.house.ask(each)
            elif type(each) is HangUp and (channel := self._channels.get(each.connection)):
                leaving.append(channel)
        for channel in told:
            channel.flush()
        for channel in leaving:
            channel.hang_up()
