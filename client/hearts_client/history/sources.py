"""What a source of past games offers, and the one that asks a server."""

import itertools
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import trio

from hearts_client.net.connection import Connection
from hearts_client.net.errands import User
from hearts_protocol.record import MAX_BYTES
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.address import Address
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
        self._user = User(address, password)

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

        return trio.run(self._user.run, ask)

    def standings(self) -> Standings:
        answers = self._as_each(lambda connection: connection.ask(commands.Leaderboard(), Standings))
        return max(answers, key=lambda each: each.you.hands if each.you else 0)

    def _as_each(self, ask: Callable[[Connection], Awaitable[T]]) -> list[T]:
        async def go_round() -> list[T]:
            return [answer async for answer in self._user.as_each(ask, ())]

        return trio.run(go_round)
