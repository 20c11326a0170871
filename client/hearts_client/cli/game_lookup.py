"""This module finds past games: in a file, in this machine's data folders, or at a server."""

from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from hearts_client.cli.options import complain, own_name
from hearts_client.history.sources import GuestGames, ServerGames, Source, joined
from hearts_io.files import read_start, unreadable
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import PastGame
from hearts_protocol.wire.players import Profile, Standings
from hearts_server.embed import open_archive, open_statistics, own_config, own_stores

T = TypeVar("T")


class Folder:
    """This `Source` reads a server's data folder on this machine."""

    def __init__(self, path: Path, prefix: str) -> None:
        self._path = path
        self.prefix = prefix

    def games(self, count: int) -> list[PastGame]:
        with open_archive(self._path) as archive:
            return archive.latest_games(count)

    def record(self, game: int) -> bytes:
        with open_archive(self._path) as archive:
            return archive.record(game, None)[0]

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        with open_statistics(self._path) as figures:
            board = figures.standings(asked, "", _today())
            for number in range(asked.page + 1, asked.page + pages):
                if board.more:
                    board = joined(board, figures.standings(evolve(asked, page=number), "", _today()))
            return board

    def profile(self, asked: commands.Profile) -> Profile:
        with open_statistics(self._path) as figures:
            return figures.profile(evolve(asked, name=asked.name or own_name()), "", _today())


def _today() -> date:
    return datetime.now(UTC).date()


def sources_at(server: Address | None, data: Path | None, password: str | None) -> list[Source]:
    if server and data:
        raise Failure("Give --server or --data, not both.")
    if server:
        return [ServerGames(server, password, own_name())]
    return (
        [Folder(data, "")]
        if data
        else [*(Folder(path, f"{name}-") for name, path in own_stores(own_config("data"))), GuestGames()]
    )


def ask_each(sources: list[Source], ask: Callable[[Source], T]) -> Iterator[tuple[Source, T]]:
    """Yield each source with its answer. If one of several cannot be read, say so and go on."""
    for source in sources:
        try:
            yield source, ask(source)
        except Failure as failure:
            if len(sources) == 1:
                raise
            complain(failure)


def latest_games(sources: list[Source], count: int) -> list[tuple[Source, PastGame]]:
    found = [
        (source, game) for source, games in ask_each(sources, lambda s: s.games(count)) for game in games
    ]
    # Times are only to the second, so the games' names settle a tie.
    found.sort(key=lambda pair: (pair[1].started, pair[0].prefix, pair[1].game), reverse=True)
    return found[:count]


def find_record(
    game: str | None, server: Address | None, data: Path | None, password: str | None, player: str
) -> bytes:
    """Return the record of `game`, which is a file or a name from the history.

    With no `game`, return the latest. At a server, the player's own games come before those of their bots.
    """
    if game and not server and not data and (Path(game).exists() or Path(game).suffix):
        try:
            return read_start(Path(game), record.MAX_BYTES)
        except OSError as error:
            raise unreadable(Path(game), error) from None
    sources = sources_at(server, data, password)
    if game is None:
        latest = latest_games(sources, 100)
        for source, past in sorted(latest, key=lambda pair: bool(server) and not _took_part(player, pair[1])):
            if past.hands:
                return source.record(past.game)
        raise Failure("No hand has been played to its end yet.")
    for source in sources:
        number = game.strip().casefold().removeprefix(source.prefix)
        named = len(sources) == 1 or game.strip().casefold().startswith(source.prefix)
        if named and number.isdecimal() and len(number) < 19:
            return source.record(int(number))
    raise Failure(f"There is no game or file {game}. Give its whole name from hearts history.")


def _took_part(player: str, game: PastGame) -> bool:
    return player in (*game.players, *(each.name for each in game.departures))
