"""Short visits to a server, which take no seat and disturb no client that is playing."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Container
from contextlib import aclosing
from typing import Protocol, TypeVar

from attrs import frozen

from hearts_client.net.connection import Connection, connect
from hearts_client.net.dialing import another_server
from hearts_client.net.keyring import Keyring
from hearts_client.net.known_servers import recognise
from hearts_client.net.reconnecting import Route, stay
from hearts_client.net.server_notes import LOOPBACK_NAMES
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import AdminStatus
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret
from hearts_protocol.wire.messages import Report, Welcome

T = TypeVar("T")
Errand = Callable[[Connection], Awaitable[T]]
_ANOTHERS = Code.NOT_ALLOWED, Code.NO_SUCH_GAME, Code.BAD_TOKEN  # Another identity may fare better.


class Caller(Protocol):
    @property
    def address(self) -> Address: ...

    async def run(self, errand: Errand[T]) -> T: ...

    async def run_as_someone(self, errand: Errand[T]) -> T:
        """For an errand that makes something, which has to be somebody's."""


@frozen
class Operator:
    address: Address
    secret: Secret

    async def run(self, errand: Errand[T]) -> T:
        async with connect(self.address) as (connection, _):
            await connection.ask(AdminStatus(secret=self.secret), Report)
            return await errand(connection)

    run_as_someone = run


@frozen
class User:
    """This machine's user, who may have several identities at one server."""

    address: Address
    password: str | None
    name: str = ""

    async def run(self, errand: Errand[T]) -> T:
        """As the first identity that is allowed to."""
        async with aclosing(self.as_each(errand, _ANOTHERS)) as answers:
            return await anext(answers)

    async def run_as_someone(self, errand: Errand[T]) -> T:
        try:
            async with aclosing(self.as_each(errand, (), only_own=True)) as answers:
                return await anext(answers)
        except Refusal as refusal:
            if refusal.code != Code.BAD_TOKEN:
                raise
        done: list[T] = []

        async def visit(connection: Connection, _: Welcome) -> None:
            done.append(await errand(connection))

        hello = Hello(VERSIONS, self.name, password=self._secret)
        await stay(Route(self.address, hello, patience=0), visit, lambda _: None)
        return done[0]

    async def answer_to(self, name: str) -> None:
        """The identity of our own name has come to be called that."""
        async with connect(self.address) as (connection, info):
            keyring = recognise(connection.peer, info)
        for token in keyring.tokens(self.name)[:1]:
            keyring.file_under(name, token)

    async def as_each(
        self, errand: Errand[T], passed_over: Container[str], only_own: bool = False
    ) -> AsyncGenerator[T, None]:
        """At least one answer, or else the first refusal is raised. Those of our own name go first."""
        async with connect(self.address) as (connection, info):
            keyring = recognise(peer := connection.peer, info)
        own = keyring.tokens(self.name)
        if self.address.host.casefold() in LOOPBACK_NAMES:  # It may be our own `hearts host`.
            own += Keyring.own(info.server_id).tokens()
        others = [] if only_own else keyring.tokens()
        tokens, refusals = dict.fromkeys([*own, *others] or [Secret("")]), []
        for token in tokens:
            async with connect(self.address) as (connection, _):
                if connection.peer.folder != peer.folder:
                    raise another_server(self.address)
                hello = Hello(VERSIONS, token=token, password=self._secret, look_only=True)
                await connection.greet(hello, info)
                try:
                    answer = await errand(connection)
                except Refusal as refusal:
                    if refusal.code not in passed_over or refusal.reason == "sealed":
                        raise
                    refusals.append(refusal)
                    continue
            yield answer
        if len(refusals) == len(tokens):
            raise refusals[0]

    @property
    def _secret(self) -> Secret | None:
        return Secret(self.password) if self.password else None
