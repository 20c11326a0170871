"""Staying with a server as one player, through dropped connections and restarts."""

import random
import sys
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import cache

import trio
from attrs import evolve, frozen

from hearts_client.net import keyring
from hearts_client.net.connection import Connection, Trace, connect
from hearts_client.net.dialing import Disconnected
from hearts_io.system import SYSTEM_NAME
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.limits import HOUR
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import Hello
from hearts_protocol.wire.messages import Welcome

FIRST_PAUSE, LONGEST_PAUSE, GIVE_UP_SECONDS = 0.1, 5.0, HOUR


def _print_warning(text: str) -> None:
    print(text, file=sys.stderr)


@frozen
class Route:
    where: Address | Callable[[], Address]  # A function may raise `Disconnected`.
    hello: Hello
    own: bool = False  # the server is this process, or started it
    trace: Trace = None
    uses_keyring: bool = True  # rather than the token in `hello`, for a player who is not this user
    owner: str = ""  # what tells this player from others of its name on this machine
    one_way: bool = False  # the player cannot come back, so the seat is given up when they go
    patience: float = GIVE_UP_SECONDS  # for a server that has gone
    warn: Callable[[str], None] = _print_warning

    @property
    def address(self) -> Address:
        return self.where if isinstance(self.where, Address) else self.where()


async def stay(
    route: Route, visit: Callable[[Connection, Welcome], Awaitable[None]], lost: Callable[[str], None]
) -> None:
    """Run `visit` on a connection, and on another each time that one is lost, until it returns.

    A first connection that fails is not retried: that is most likely a wrong address. Raises `Failure`.
    """
    pause, give_up_at, held, hello = FIRST_PAUSE, None, ExitStack(), route.hello
    hello = evolve(hello, device=hello.device or SYSTEM_NAME)

    @cache
    def identity_at(server_id: str) -> keyring.Key:
        where, name = (None, "") if route.own else (route.address, route.hello.name or "")
        return held.enter_context(keyring.identity(where, server_id, name, route.owner))

    with held:
        while True:
            welcomed = False
            try:
                async with connect(route.address, route.trace) as (connection, info):
                    if route.uses_keyring:
                        welcome = await _greet(connection, hello, identity_at(info.server_id), route.warn)
                        if not route.own and not welcome.name.startswith(hello.name or ""):
                            keyring.file_under(welcome.name, route.address, info.server_id, welcome.token)
                    else:
                        welcome = await connection.ask(hello, Welcome)
                        hello = evolve(hello, token=welcome.token)
                    welcomed = True
                    if route.own:
                        connection.quiet_seconds = float("inf")
                    try:
                        return await visit(connection, welcome)
                    finally:
                        if route.one_way:
                            await connection.say_goodbye()
            except Failure as trouble:
                # Behind one router, a neighbour can use up the guesses that our address is allowed.
                if not isinstance(trouble, Disconnected) and trouble.code != Code.TOO_MANY_GUESSES:
                    raise
                if welcomed:
                    pause, give_up_at = FIRST_PAUSE, trio.current_time() + route.patience
                    lost(str(trouble))
                if give_up_at is None or trio.current_time() >= give_up_at:
                    raise
            # At random, so that a restarted server does not get everyone back at the same instant.
            await trio.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, LONGEST_PAUSE)


async def _greet(
    connection: Connection, hello: Hello, identity: keyring.Key, warn: Callable[[str], None]
) -> Welcome:
    try:
        welcome = await connection.ask(evolve(hello, token=identity.value), Welcome)
    except Refusal as refusal:
        if refusal.code != Code.BAD_TOKEN:
            raise
        welcome = await connection.ask(hello, Welcome)
    is_new = welcome.token != identity.value
    identity.keep(welcome.token)
    if is_new and identity.trouble:
        warn(f"This server will not know you next time, as your token cannot be kept. {identity.trouble}")
    return welcome
