"""The Trio shell: it brings lines, time and house bots' choices to the core, and carries out its output."""

import logging
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from random import Random, SystemRandom

import trio

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.core.hub import Hub
from hearts_server.core.outbox import HangUp, HouseRequest, Send
from hearts_server.core.players import Link
from hearts_server.house import House
from hearts_server.net.connection import Connection
from hearts_server.net.gateway import Gateway
from hearts_server.net.listener import notice_dead_peers
from hearts_server.net.poller import Poller
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store

_UPKEEP_SECONDS = 0.5
_LONGEST_GAP_SECONDS = 3
_LONGEST_ROUND = 64  # lines. Longer ones would save little, and keep their answers waiting in memory.
_CANNOT_SAVE = encode(Error.of(Refusal(Code.SERVER_STOPPING, "The server cannot save, so it is stopping.")))

log = logging.getLogger(__name__)


class Uptime:
    """The seconds for which the server has really run, without any for which it was suspended.

    It is read at least once a second, so a much longer gap means that the machine slept or the process was
    stopped. Nobody could play meanwhile, so no clock may run out for it.
    """

    def __init__(self) -> None:
        # The hub is made before Trio runs, and until then its time stands still.
        self._last_read: float | None = None
        self._not_run = 0.0  # Trio's time, less ours

    def start(self) -> None:
        self._last_read = self._not_run = trio.current_time()

    def seconds(self) -> float:
        if self._last_read is None:
            return 0
        now = trio.current_time()
        if now - self._last_read > _LONGEST_GAP_SECONDS:
            self._not_run += now - self._last_read
        self._last_read = now
        return now - self._not_run

    def deadline(self, due: float) -> float:
        """Return when, by Trio's clock, to wake for something that is due then by this one."""
        return min(due, self.seconds() + 1) + self._not_run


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
        self.hub = Hub(config, store, chance or SystemRandom(), self._uptime.seconds, time.time)
        self.house = House(config.house, self)
        self._store, self._certificate = store, certificate
        self._connections: dict[Link, Connection] = {}
        self._poller = Poller()
        self._work_pending = trio.Event()
        self._alarm = trio.CancelScope()
        self._finished_sending: list[Connection] = []
        self._lines_heard = 0
        self._failure: Exception | None = None
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True
        self._work_pending.set()

    async def run(
        self,
        listening: socket.socket,
        announces: bool = False,
        gateway: Gateway | None = None,
        moved: Callable[[list[str]], None] = lambda addresses: None,
    ) -> None:
        """Serve until `stop`, then tell the clients and close everything but the store.

        If it `announces` itself to the LAN, `moved` hears of its addresses. Raises `StoreFailure` if the
        store cannot be written to; nothing that was not saved has then been sent.
        """
        ports = {listening: self._certificate} | ({gateway.loopback_port: None} if gateway else {})
        async with trio.open_nursery() as clients, trio.open_nursery() as services:
            services.start_soon(self.house.run)
            services.start_soon(self._look_after_store)
            if gateway:
                services.start_soon(gateway.run)
            if announces:
                from hearts_server.net import announce  # Slow to import, and solo play never needs it.

                services.start_soon(announce.keep_announced, listening, bool(self._certificate), moved)
            for port, certificate in ports.items():
                listener = trio.SocketListener(trio.socket.from_stdlib_socket(port))
                accept = partial(self._accept, certificate)
                services.start_soon(
                    partial(trio.serve_listeners, accept, [listener], handler_nursery=clients)
                )
            await self.run_core()
            services.cancel_scope.cancel()
        if self._failure:
            raise self._failure

    async def run_core(self) -> None:
        """Everything that came in since the last round shares one commit, and one send to each client."""
        self._uptime.start()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_time)
            nursery.start_soon(self._poller.run)
            while not self._stopping:
                self._work_pending = trio.Event()
                self._carry_out()
                if (due := self._uptime.deadline(self.hub.next_tick)) < self._alarm.deadline:
                    self._alarm.deadline = due
                await self._work_pending.wait()
            nursery.cancel_scope.cancel()
        self.hub.stop()
        self._carry_out()
        if self._failure:
            for connection in self._connections.values():
                connection.queue(_CANNOT_SAVE)
                connection.hang_up()

    async def _keep_time(self) -> None:
        while True:
            with trio.move_on_at(self._uptime.deadline(self.hub.next_tick)) as self._alarm:
                await trio.sleep_forever()
            self.hub.tick()
            self._work_pending.set()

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

    async def _accept(self, certificate: Certificate | None, stream: trio.SocketStream) -> None:
        try:
            address = stream.socket.getpeername()[0].removeprefix("::ffff:")
        except OSError:  # It has already gone.
            return
        notice_dead_peers(stream.setsockopt)
        if not self._stopping:
            tls = certificate.latest() if certificate else None
            await self.serve_socket(socket.socket(fileno=stream.socket.detach()), address, tls)

    async def serve_socket(
        self, client: socket.socket, address: str, tls: ssl.SSLContext | None = None
    ) -> None:
        """Closes it in the end."""
        client.setblocking(False)
        link = self.hub.connected(address)
        self._work_pending.set()

        def heard(command: Command | Error) -> bool:
            self.hub.received(link, command)
            self._work_pending.set()
            self._lines_heard += 1
            if self._lines_heard >= _LONGEST_ROUND:
                self._carry_out()
            return link.over_rate

        def ended() -> None:
            self.hub.disconnected(link)  # Before it sees us hang up, since it may come straight back.
            self._finished_sending.append(connection)
            self._work_pending.set()

        try:
            async with trio.open_nursery() as nursery:
                connection = self._connections[link] = Connection(client, address, self.config, tls, nursery)
                await connection.run(heard, ended, self._poller)
        except Exception:  # Left to rise, it would end every other connection too.
            log.exception("fault in the connection from %s", address)
        finally:
            client.close()
            del self._connections[link]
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

    def _carry_out(self) -> None:
        try:
            output = [] if self._failure else self.hub.take_output()
        except Exception as error:
            self._fail(error)
            return
        told: dict[Connection, None] = {}
        leaving, self._finished_sending, self._lines_heard = self._finished_sending, [], 0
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
