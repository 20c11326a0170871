"""What a source of past games offers, and the one that asks a server."""

import itertools
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import trio
from attrs import evolve

from hearts_client.net.connection import Connection
from hearts_client.net.errands import User
from hearts_protocol.record import MAX_BYTES
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import PastGame
from hearts_protocol.wire.players import Profile, Standings

T = TypeVar("T")


class Source(Protocol):
    prefix: str  # before a game's number, in its name

    def games(self, count: int) -> list[PastGame]: ...

    def record(self, game: int) -> bytes: ...

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        """Up to that many pages, from the one that is asked for, as one."""

    def profile(self, asked: commands.Profile) -> Profile: ...


def joined(earlier: Standings, page: Standings) -> Standings:
    you = page.you if page.you and page.you.place else earlier.you
    return evolve(earlier, leaders=earlier.leaders + page.leaders, you=you, more=page.more)


class Remote:
    """It looks as each of this user's identities there, without disturbing one that is playing."""

    prefix = ""

    def __init__(self, address: Address, password: str | None, name: str) -> None:
        self._user = User(address, password, name)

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

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        async def ask(connection: Connection) -> Standings:
            board = await connection.ask(asked, Standings)
            for number in range(asked.page + 1, asked.page + pages):
                if board.more:
                    board = joined(board, await connection.ask(evolve(asked, page=number), Standings))
            return board

        return trio.run(self._user.run, ask)

    def profile(self, asked: commands.Profile) -> Profile:
        async def ask(connection: Connection) -> Profile:
            return await connection.ask(asked, Profile)

        return trio.run(self._user.run, ask)

    def _as_each(self, ask: Callable[[Connection], Awaitable[T]]) -> list[T]:
        async def go_round() -> list[T]:
            return [answer async for answer in self._user.as_each(ask, ())]

        return trio.run(go_round)
