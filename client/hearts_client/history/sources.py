"""Sources of past games: a server, and the records that a guest keeps of games on other people's servers."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Protocol

from attrs import evolve

from hearts_client.net.callers import User
from hearts_io.files import FOLDERS, private_folder, read_start, replace_bytes, write_new, writing
from hearts_protocol import record
from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.game.rules import MAX_HANDS
from hearts_protocol.results import Figures, figures_by, results, summary
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import GAMES_A_PAGE, HANDS_A_PAGE, Games, PastGame, Record
from hearts_protocol.wire.players import Profile, Standing, Standings

_RECENT = 50  # A game that is still going on is among this many of the newest.
_LONGEST_LINE = 4096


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


def _folder() -> Path:
    return FOLDERS.user_data_path / "guest"


def _numbered() -> list[tuple[int, Path]]:
    """Return the number and the file of each kept game, newest first."""
    return sorted(((int(f.stem), f) for f in _folder().glob("*.jsonl") if f.stem.isdecimal()), reverse=True)


def keep_guest_game(lines: bytes) -> None:
    """Save a game's record, replacing any earlier record of the same game. Raises `Failure` if it cannot."""
    game = _identity(lines.splitlines())
    kept = _numbered()
    with writing(_folder()):
        private_folder(_folder())
        for _, file in kept[:_RECENT]:
            with file.open("rb") as opened:
                same = _identity([opened.readline(_LONGEST_LINE) for _ in range(2)]) == game
            if same:
                return replace_bytes(file, lines)
    return write_new(_folder() / f"{kept[0][0] + 1 if kept else 1}.jsonl", lines)


def _identity(lines: list[bytes]) -> tuple[object, ...]:
    """A game is known by when it began and by its first deal, since the rest of its header can change."""
    return re.findall(rb'"started":"[^"]*"', lines[0]), *(line.strip() for line in lines[1:2])


class GuestGames:
    """The `Source` of the games that are kept here. A file that cannot be read is passed over."""

    prefix = "guest-"

    def games(self, count: int) -> list[PastGame]:
        found = []
        for number, _ in _numbered()[:count]:
            with suppress(Failure, IndexError):
                header, moments = record.replay(self.record(number))
                found.append(summary(number, header, moments[-1].game, results(header, moments)))
        return found

    def record(self, game: int) -> bytes:
        try:
            return read_start(_folder() / f"{game}.jsonl", record.MAX_BYTES)
        except OSError:
            raise Failure(f"There is no game {self.prefix}{game}.") from None

    def profile(self, asked: commands.Profile) -> Profile:
        raise Refusal(Code.NO_SUCH_PLAYER, "Profiles are each server's own. Add --server HOST.")

    def standings(self, asked: commands.Leaderboard, pages: int) -> Standings:
        """Return one page of all-time figures by name. Ratings and periods exist only on a server."""
        if asked.page or asked.period:
            return Standings((), None)
        totals: defaultdict[tuple[str, str], Figures] = defaultdict(Figures)
        for number, _ in _numbered():
            with suppress(Failure):
                header, moments = record.replay(self.record(number))
                played = () if header.chosen_deal else results(header, moments)
                for player, figures in figures_by(played, lambda r: (r.bot or r.name, r.kind)).items():
                    totals[player] = totals[player].plus(figures)
        who = asked.who or "people"
        rows = [
            Standing(name, kind, **figures._asdict(), rating=None)
            for (name, kind), figures in totals.items()
            if figures.hands and who in ("all", "people" if kind == "human" else "bots")
        ]
        rows.sort(key=lambda row: (-row.wins, row.points / row.hands))
        return Standings(tuple(rows), None, who=who)
