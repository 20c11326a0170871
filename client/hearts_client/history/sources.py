"""The interface of a source of past games, and the source that asks a server."""

from functools import reduce
from typing import Protocol

from attrs import evolve

from hearts_client.net.callers import User
from hearts_protocol.game.rules import MAX_HANDS
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import GAMES_A_PAGE, HANDS_A_PAGE, Games, PastGame, Record
from hearts_protocol.wire.players import Profile, Standings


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
        answers = self._user.run_as_each(
            lambda connection: connection.ask_pages(lambda pages: commands.History(len(pages)), Games, most)
        )
        return list({game.game: game for pages in answers for page in pages for game in page.games}.values())

    def record(self, game: int) -> bytes:
        most = MAX_HANDS // HANDS_A_PAGE
        found = self._user.ask_pages(lambda pages: commands.Replay(game, len(pages)), Record, most)
        return b"".join(page.as_saved for page in found)

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        found = self._user.ask_pages(
            lambda so_far: evolve(asked, page=asked.page + len(so_far)), Standings, pages
        )
        return reduce(joined, found)

    def profile(self, asked: commands.Profile) -> Profile:
        return self._user.ask(asked, Profile)
