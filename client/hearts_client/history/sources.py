"""What a source of past games offers, and the one that asks a server."""

import itertools
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import trio

from hearts_client.net import keyring
from hearts_client.net.connection import Connection, connect
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.record import MAX_BYTES
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret
from hearts_protocol.wire.messages import PastGame, Standings

T = TypeVar("T")


class Source(Protocol):
    prefix: str  # before a game's number, in its name

    def games(self, count: int) -> list[PastGame]: ...

    def record(self, game: int) -> bytes: ...

    def standings(self) -> Standings: ...


class Remote:
    """It looks as each of this user's identities there, without disturbing one that is playing."""

    prefix = ""

    def __init__(self, address: Address, password: str | None) -> None:
        self._address, self._password = address, Secret(password) if password else None

    def games(self, count: int) -> list[PastGame]:
        async def ask(connection: Connection) -> list[PastGame]:
            found: list[PastGame] = []
            for number in itertools.count():
                page = await connection.ask(commands.History(number), messages.Games)
                found += page.games
                if not page.more or not page.games or len(found) >= count:
                    break
            return found

        return list({game.game: game for found in self._as_each(ask) for game in found}.values())

    def record(self, game: int) -> bytes:
        async def ask(connection: Connection) -> bytes:
            lines = b""
            for number in itertools.count():
                page = await connection.ask(commands.Replay(game, number), messages.Record)
                lines += page.as_saved
                if not page.more or not page.lines or len(lines) > MAX_BYTES:
                    break
            return lines

        return self._as_each(ask)[0]

    def standings(self) -> Standings:
        answers = self._as_each(lambda connection: connection.ask(commands.Leaderboard(), Standings))
        return max(answers, key=lambda each: each.you.hands if each.you else 0)

    def _as_each(self, ask: Callable[[Connection], Awaitable[T]]) -> list[T]:
        """At least one answer, or else the last refusal is raised."""

        async def go_round() -> list[T]:
            async with connect(self._address) as (_, info):
                tokens = keyring.tokens(self._address, info.server_id)
            answers, refusals = [], []
            for token in tokens or [Secret("")]:
                async with connect(self._address) as (connection, _):
                    hello = Hello(VERSIONS, token=token, password=self._password, look_only=True)
                    await connection.ask(hello, messages.Welcome)
                    try:
                        answers.append(await ask(connection))
                    except Refusal as refusal:
                        if refusal.code != Code.NO_SUCH_GAME:
                            raise
                        refusals.append(refusal)
            if not answers:
                raise refusals[-1]
            return answers

        return trio.run(go_round)
