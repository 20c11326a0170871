"""Finding tournaments, and keeping the store up to date with them. The unfinished ones are all in memory."""

import logging
import re
from collections.abc import Iterator

from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.text import quote
from hearts_protocol.wire.converter import from_json, to_json
from hearts_protocol.wire.tournaments import TournamentSummary
from hearts_server.core.directory import Directory
from hearts_server.core.players import Player, Roster
from hearts_server.store.database import Rows
from hearts_server.store.store import Store
from hearts_server.tournament.standings import standings
from hearts_server.tournament.state import Entrant, Fixture, Tournament, TournamentProgress

_ENDED_KEPT = 8
_HOLD = "a tournament"

log = logging.getLogger(__name__)


class TournamentRows(Rows):
    def last_number(self) -> int:
        return int(self._read("SELECT coalesce(max(number), 0) FROM tournaments")[0][0])

    def unfinished(self) -> list[int]:
        return [
            row[0] for row in self._read("SELECT number FROM tournaments WHERE NOT ended ORDER BY number")
        ]

    def latest(self, count: int, skip: int) -> list[bytes]:
        query = "SELECT body FROM tournaments WHERE number <= ? ORDER BY number DESC LIMIT ?"
        return [row[0] for row in self._read(query, self.last_number() - skip, count)]

    def latest_called(self, key: str) -> int:
        """Return the number of the latest tournament with this name, or 0 if there is none."""
        return int(self._read("SELECT coalesce(max(number), 0) FROM tournaments WHERE key = ?", key)[0][0])

    def of_game(self, game: int) -> int:
        rows = 0 < game < 1 << 63 and self._read("SELECT tournament FROM fixtures WHERE game = ?", game)
        return int(rows[0][0]) if rows else 0

    def load(self, number: int) -> tuple[list[bytes], ...]:
        """Return three lists of JSON: the tournament's own if it exists, its entrants' and its fixtures'."""
        queries = (
            "SELECT body FROM tournaments WHERE number = ?",
            "SELECT body FROM entrants WHERE tournament = ? ORDER BY rowid",
            "SELECT body FROM fixtures WHERE tournament = ? ORDER BY game",
        )
        return tuple([row[0] for row in self._read(query, number)] for query in queries)

    def save(self, number: int, key: str, ended: bool, body: bytes, organiser: str) -> None:
        insert = "INSERT OR REPLACE INTO tournaments VALUES (?, ?, ?, ?, ?)"
        self._write(insert, number, key, ended, body, organiser)

    def save_entrant(self, number: int, player: str, body: bytes) -> None:
        update = "ON CONFLICT (tournament, player) DO UPDATE SET body = ?3"
        self._write(f"INSERT INTO entrants VALUES (?1, ?2, ?3) {update}", number, player, body)

    def drop_entrant(self, number: int, player: str) -> None:
        self._write("DELETE FROM entrants WHERE tournament = ? AND player = ?", number, player)

    def save_fixture(self, number: int, game: int, body: bytes) -> None:
        self._write("INSERT OR REPLACE INTO fixtures VALUES (?, ?, ?)", game, number, body)


class Registry:
    def __init__(self, store: Store, roster: Roster, tables: Directory) -> None:
        """Load the unfinished tournaments.

        One that cannot be read stays in the store, and holds up no other.
        """
        self._rows = store.rows(TournamentRows)
        self._roster = roster
        self._tables = tables
        self._last_number = self._rows.last_number()
        self.unfinished: dict[int, Tournament] = {}
        self._by_key: dict[str, Tournament] = {}  # by name and by code
        self._ended: dict[int, Tournament] = {}  # the last few to be asked for
        self._unsaved: dict[TournamentProgress | Entrant | Fixture, Tournament] = {}
        # These have changed since the director last looked at them.
        self.to_review: dict[Tournament, None] = {}
        for number in self._rows.unfinished():
            if tournament := self._load(number):
                self.add(tournament)

    def __iter__(self) -> Iterator[Tournament]:
        return iter(list(self.unfinished.values()))

    def next_number(self) -> int:
        self._last_number += 1
        return self._last_number

    def add(self, tournament: Tournament) -> None:
        self.unfinished[tournament.progress.number] = tournament
        self.to_review[tournament] = None
        self._by_key |= dict.fromkeys(_keys(tournament), tournament)
        self._tables.taken_keys |= dict.fromkeys(_keys(tournament), "tournament")
        for player in self._referred_to_by(tournament):
            player.holds.append(_HOLD)
        for entrant in tournament.remaining:
            player = self._roster.find(entrant.player)
            player.booked_by = tournament.name
            self._roster.give_name(player, entrant.name)

    def retire(self, tournament: Tournament) -> None:
        """Put an ended tournament away, which frees its name and its entrants."""
        self._keep_ended(self.unfinished.pop(tournament.progress.number))
        for key in _keys(tournament):
            del self._by_key[key]
            del self._tables.taken_keys[key]
        for entrant in tournament.remaining:
            self._roster.find(entrant.player).booked_by = None
        for player in self._referred_to_by(tournament):
            player.holds.remove(_HOLD)

    def enrol(self, tournament: Tournament, entrant: Entrant) -> None:
        tournament.entrants[entrant.player] = entrant
        standings(tournament).add(entrant)
        self._roster.find(entrant.player).holds.append(_HOLD)
        self._recount(tournament)

    def strike_off(self, tournament: Tournament, entrant: Entrant) -> None:
        del tournament.entrants[entrant.player]
        standings(tournament).remove(entrant)
        self._unsaved.pop(entrant, None)
        self._rows.drop_entrant(tournament.progress.number, entrant.player)
        self._roster.find(entrant.player).holds.remove(_HOLD)
        self._recount(tournament)

    def changed(self, tournament: Tournament, *parts: TournamentProgress | Entrant | Fixture) -> None:
        self.to_review[tournament] = None
        self._unsaved |= dict.fromkeys(parts, tournament)

    def save(self) -> None:
        for part, tournament in self._unsaved.items():
            number = tournament.progress.number
            body = to_json(part)
            if isinstance(part, TournamentProgress):
                self._rows.save(number, tournament.name.casefold(), tournament.ended, body, part.organiser)
            elif isinstance(part, Entrant):
                self._rows.save_entrant(number, part.player, body)
            else:
                self._rows.save_fixture(number, part.game, body)
        self._unsaved.clear()

    def forget_ended(self) -> None:
        """Drop the ended tournaments from memory, to be read again. Call it only when all has been saved."""
        self._ended.clear()

    def going_on(self, key: str | None) -> Tournament | None:
        """Return the unfinished tournament that has this name or code."""
        return self._by_key.get(key.casefold()) if key else None

    def latest_called(self, name: str) -> Tournament | None:
        lately = [each for each in self._ended.values() if each in self._unsaved.values()]
        unsaved = next((each for each in lately if each.name.casefold() == name.casefold()), None)
        return self.going_on(name) or unsaved or self.numbered(self._rows.latest_called(name.casefold()))

    def find(self, name: str) -> Tournament:
        """Return the tournament with this name, code or number. Raises `Refusal` if there is none.

        A name can be used again, so the earlier holders of it go by their numbers.
        """
        name = self._tables.key_meant_by(name, "A tournament's name")
        number = re.fullmatch(r"#?([0-9]{1,9})", name)
        found = None if number and name.startswith("#") else self.latest_called(name)
        if found := found or (self.numbered(int(number[1])) if number else None):
            return found
        raise Refusal(Code.NO_SUCH_TOURNAMENT, f"There is no tournament {quote(name)}.")

    def numbered(self, number: int) -> Tournament | None:
        if known := self.unfinished.get(number):
            return known
        found = self._ended.pop(number, None) or (self._load(number) if number else None)
        return self._keep_ended(found) if found and found.ended else None

    def of_game(self, game: int) -> Tournament | None:
        playing = (each for each in self if any(fixture.game == game for fixture in each.playing))
        return next(playing, None) or self.numbered(self._rows.of_game(game))

    def latest_summaries(self, count: int, skip: int) -> list[TournamentSummary]:
        return [from_json(body, TournamentProgress).summary() for body in self._rows.latest(count, skip)]

    def _recount(self, tournament: Tournament) -> None:
        tournament.progress.entrants = len(tournament.entrants)
        self.changed(tournament, tournament.progress)

    def _referred_to_by(self, tournament: Tournament) -> list[Player]:
        return [
            self._roster.find(each) for each in (tournament.progress.organiser, *tournament.entrants) if each
        ]

    def _keep_ended(self, tournament: Tournament) -> Tournament:
        self._ended[tournament.progress.number] = tournament
        for number in list(self._ended)[:-_ENDED_KEPT]:
            if self._ended[number] not in self._unsaved.values():
                del self._ended[number]
        return tournament

    def _load(self, number: int) -> Tournament | None:
        own, entrants, fixtures = self._rows.load(number)
        try:
            progress = from_json(own[0], TournamentProgress)
            tournament = Tournament(
                progress, {(each := from_json(body, Entrant)).player: each for body in entrants}
            )
            tournament.rounds = [[] for _ in range(progress.round)]
            for fixture in (from_json(body, Fixture) for body in fixtures):
                if fixture.round <= progress.round:  # One that was cancelled half-way does not count.
                    tournament.rounds[fixture.round - 1].append(fixture)
        except (Failure, ValueError, IndexError) as error:
            if own:
                log.error("tournament %d cannot be read, and is left in the store: %r", number, error)
            return None
        return tournament


def _keys(tournament: Tournament) -> list[str]:
    return [key.casefold() for key in (tournament.name, tournament.progress.code) if key]
