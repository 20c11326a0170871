"""The command line's short visits to a server, which take no seat and disturb no client that is playing."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Container
from contextlib import aclosing
from typing import TypeVar

import trio
from attrs import frozen

from hearts_client.net.connection import Connection, another_server, connect
from hearts_client.net.keyring import Keyring
from hearts_client.net.known_servers import LOOPBACK_NAMES, Peer, recognise
from hearts_client.net.reconnection import stay
from hearts_client.net.requests import MOST_PAGES, M, P
from hearts_client.net.route import Route
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import AdminStatus
from hearts_protocol.wire.commands import VERSIONS, Command, Hello, Secret
from hearts_protocol.wire.messages import Info, Report, Welcome

T = TypeVar("T")
Visit = Callable[[Connection], Awaitable[T]]  # This is what to do on a connection that has been let in.
_WRONG_IDENTITY = Code.NOT_ALLOWED, Code.NO_SUCH_GAME, Code.BAD_TOKEN  # Another identity may fare better.


@frozen
class Caller(ABC):
    """A caller puts questions to a server. Each call connects, asks, and hangs up."""

    address: Address

    @abstractmethod
    def run(self, visit: Visit[T]) -> T: ...

    def run_as_a_player(self, visit: Visit[T]) -> T:
        """Make a visit that creates something, and so needs a player to own it."""
        return self.run(visit)

    def ask(self, command: Command, reply: type[M]) -> M:
        return self.run(lambda connection: connection.ask(command, reply))

    def ask_pages(
        self, next_page: Callable[[list[P]], Command], reply: type[P], most: int = MOST_PAGES
    ) -> list[P]:
        return self.run(lambda connection: connection.ask_pages(next_page, reply, most))


@frozen
class Operator(Caller):
    secret: Secret

    def run(self, visit: Visit[T]) -> T:
        async def call() -> T:
            async with connect(self.address) as (connection, _):
                await connection.ask(AdminStatus(secret=self.secret), Report)
                return await visit(connection)

        return trio.run(call)


@frozen
class User(Caller):
    """This machine's user may have several identities at one server."""

    password: str | None
    name: str = ""

    def run(self, visit: Visit[T]) -> T:
        """Make the visit as the first identity that is allowed to."""
        return trio.run(_first, self._as_each(visit, _WRONG_IDENTITY))

    def run_as_each(self, visit: Visit[T]) -> list[T]:
        async def call() -> list[T]:
            return [answer async for answer in self._as_each(visit, ())]

        return trio.run(call)

    def run_as_a_player(self, visit: Visit[T]) -> T:
        """Make the visit under our own name, and become a player there if we are none yet."""
        try:
            return trio.run(_first, self._as_each(visit, (), only_own=True))
        except Refusal as refusal:
            if refusal.code != Code.BAD_TOKEN:
                raise
        answers: list[T] = []

        async def as_a_newcomer(connection: Connection, _: Welcome) -> None:
            answers.append(await visit(connection))

        hello = Hello(VERSIONS, self.name, password=self._secret)
        trio.run(stay, Route(self.address, hello, patience=0), as_a_newcomer, lambda _: None)
        return answers[0]

    def file_token_under(self, name: str) -> None:
        """Keep our own name's token under a new name too, after a link or a renaming."""
        keyring, *_ = trio.run(self._look)
        for token in keyring.tokens(self.name)[:1]:
            keyring.file_under(name, token)

    async def _look(self) -> tuple[Keyring, Peer, Info]:
        async with connect(self.address) as (connection, info):
            return recognise(connection.peer, info), connection.peer, info

    async def _as_each(
        self, visit: Visit[T], passed_over: Container[str], only_own: bool = False
    ) -> AsyncGenerator[T, None]:
        """Yield each identity's answer, our own name's first. If all are refused, raise the first refusal."""
        keyring, peer, info = await self._look()
        own = keyring.tokens(self.name)
        if self.address.host.casefold() in LOOPBACK_NAMES:  # It may be our own `hearts host`.
            own += Keyring.own(info.server_id).tokens()
        others = [] if only_own else keyring.tokens()
        tokens = dict.fromkeys([*own, *others] or [Secret("")])
        refusals = []
        for token in tokens:
            async with connect(self.address) as (connection, _):
                if connection.peer.folder != peer.folder:
                    raise another_server(self.address)
                await connection.greet(
                    Hello(VERSIONS, token=token, password=self._secret, look_only=True), info
                )
                try:
                    answer = await visit(connection)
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


async def _first(answers: AsyncGenerator[T, None]) -> T:
    async with aclosing(answers):
        return await anext(answers)
