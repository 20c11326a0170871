"""Staying with a server as one player, through dropped connections and restarts."""

import math
import random
from collections.abc import Awaitable, Callable
from contextlib import ExitStack

import trio
from attrs import evolve

from hearts_client.net.connection import Connection, Disconnected, another_server, connect
from hearts_client.net.keyring import Keyring, PrivateFile
from hearts_client.net.known_servers import Peer, recognise
from hearts_client.net.route import Route
from hearts_io.system import SYSTEM_NAME
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import Info, Welcome

FIRST_PAUSE = 0.1
LONGEST_PAUSE = 5.0
_SEARCH_AFTER_SECONDS = 3  # A server that has been gone for this long may have moved.


async def stay(
    route: Route, visit: Callable[[Connection, Welcome], Awaitable[None]], lost: Callable[[str], None]
) -> None:
    """Run `visit` on a connection, and on another each time that one is lost, until it returns.

    A first connection that fails is not retried: that is most likely a wrong address. Raises `Failure`.
    """
    pause = FIRST_PAUSE
    lost_at = None
    with ExitStack() as held:
        player = _Player(route, held)
        while True:
            welcomed = False
            try:
                async with connect(player.address, route.trace) as (connection, info):
                    welcome = await player.greet(connection, info)
                    welcomed = True
                    if route.own:
                        connection.quiet_seconds = math.inf
                    return await visit(connection, welcome)
            except Failure as trouble:
                # Behind one router, a neighbour can use up the guesses that our address is allowed.
                if not isinstance(trouble, Disconnected) and trouble.code != Code.TOO_MANY_GUESSES:
                    raise
                if welcomed:
                    pause = FIRST_PAUSE
                    lost_at = trio.current_time()
                    lost(str(trouble))
                gone_for = math.inf if lost_at is None else trio.current_time() - lost_at
                if gone_for >= _SEARCH_AFTER_SECONDS and not trouble.code and await player.find_elsewhere():
                    continue
                if gone_for >= route.patience:
                    raise
            # The pause is random, so that a restarted server does not get everyone back at the same instant.
            await trio.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, LONGEST_PAUSE)


class _Player:
    """This remembers, between connections, who the player is, which server they are with, and where."""

    def __init__(self, route: Route, held: ExitStack) -> None:
        self._route = route
        self._held = held
        self._hello = evolve(route.hello, device=route.hello.device or SYSTEM_NAME)
        self._identities: dict[Keyring, PrivateFile] = {}
        self._peer: Peer | None = None  # This and the id are set at the first welcome.
        self._server_id = ""
        self._moved_to: Address | None = None

    @property
    def address(self) -> Address:
        return self._moved_to or self._route.address

    async def greet(self, connection: Connection, info: Info) -> Welcome:
        route = self._route
        peer = connection.peer
        name = self._hello.name or ""
        if not route.uses_keyring:
            welcome = await connection.ask(self._hello, Welcome)
            if self._hello.guest:  # Their code has proved right, so a reconnection is not a guess at it.
                self._hello = evolve(self._hello, guest="new")
            return welcome
        keyring = Keyring.own(info.server_id) if route.own else recognise(peer, info)
        if self._peer and peer.folder != self._peer.folder and info.server_id != self._server_id:
            raise another_server(peer.address)
        if keyring not in self._identities:
            identity = keyring.identity("" if route.own else name, route.owner)
            self._identities[keyring] = self._held.enter_context(identity)
        welcome = await self._greet_as(self._identities[keyring], connection, info)
        if not route.own and not welcome.name.startswith(name):
            keyring.file_under(welcome.name, welcome.token)
        self._peer = peer
        self._server_id = info.server_id
        return welcome

    async def _greet_as(self, identity: PrivateFile, connection: Connection, info: Info) -> Welcome:
        try:
            welcome = await connection.greet(evolve(self._hello, token=identity.value), info)
        except Refusal as refusal:
            if refusal.code != Code.BAD_TOKEN:
                raise
            welcome = await connection.greet(self._hello, info)
        is_new = welcome.token != identity.value
        identity.keep(welcome.token)
        if is_new and identity.trouble:
            why = f"as your token cannot be kept. {identity.trouble}"
            self._route.warn(f"This server will not know you next time, {why}")
        return welcome

    async def find_elsewhere(self) -> bool:
        """Look on the LAN for the server's key, and return whether it is at a new address.

        A host's laptop may have moved. Or the invitation may have their router's address, which many routers
        do not answer from inside.
        """
        address = self.address
        ip = address.ip
        key = self._peer.key if self._peer else address.key
        may_be_near = address.key or (ip and not ip.is_global) or address.host.endswith(".local")
        if (
            self._route.own
            or not key
            or not may_be_near
            or address.host == "localhost"
            or (ip and ip.is_loopback)
        ):
            return False
        from hearts_client.net.discovery import find  # It is slow to import, and seldom needed.

        found = await find(key)
        self._moved_to = found and evolve(found, key=key, secret=address.secret)
        return found is not None and (found.host, found.port) != (address.host, address.port)
