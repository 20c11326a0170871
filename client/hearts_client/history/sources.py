"""The interface of a source of past games, and the source that asks a server."""

from functools import partial, reduce
from typing import Protocol, TypeVar

import trio
from attrs import evolve

from hearts_client.net.errands import Errand, User
from hearts_protocol.game.rules import MAX_HANDS
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import GAMES_A_PAGE, HANDS_A_PAGE, Games, PastGame, Record
from hearts_protocol.wire.players import Profile, Standings

T = TypeVar("T")


class Source(Protocol):
    prefix: str  # A game's name is this prefix and its number.

    def games(self, count: int) -> list[PastGame]: ...

    def record(self, game: int) -> bytes: ...

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        """Return up to that many pages joined into one, beginning at the page that is asked for."""

    def profile(self, asked: commands.Profile) -> Profile: ...


def joined(earlier: Standings, page: Standings) -> Standings:
    you = page.you if page.you and page.you.place else earlier.you
    return evolve(earlier, leaders=earlier.leaders + page.leaders, you=you, more=page.more)


class ServerGames:
    """The `Source` of a server's games.

    It asks as each of this user's identities there, without disturbing one that is playing.
    """

    prefix = ""

    def __init__(self, address: Address, password: str | None, name: str) -> None:
        self._user = User(address, password, name)

    def games(self, count: int) -> list[PastGame]:
        most = -(-count // GAMES_A_PAGE)

        async def go_round() -> list[PastGame]:
            answers = self._user.as_each(lambda line: line.ask_pages(commands.History, Games, most), ())
            return [game async for pages in answers for page in pages for game in page.games]

        return list({game.game: game for game in trio.run(go_round)}.values())

    def record(self, game: int) -> bytes:
        most = MAX_HANDS // HANDS_A_PAGE
        pages = self._ask(lambda line: line.ask_pages(partial(commands.Replay, game), Record, most))
        return b"".join(page.as_saved for page in pages)

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        def for_page(number: int) -> commands.Leaderboard:
            return evolve(asked, page=asked.page + number)

        return reduce(joined, self._ask(lambda line: line.ask_pages(for_page, Standings, pages)))

    def profile(self, asked: commands.Profile) -> Profile:
        return self._ask(lambda line: line.ask(asked, Profile))

    def _ask(self, errand: Errand[T]) -> T:
        return trio.run(self._user.run, errand)
