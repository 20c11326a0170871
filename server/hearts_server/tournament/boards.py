"""Showing a tournament: its live board, and the results and records of its finished rounds.

A board's followers are told of a new stage at once, and of lesser changes a little later.
"""

import itertools
from functools import partial
from typing import Any, NamedTuple

import orjson

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import counted
from hearts_protocol.wire import commands
from hearts_protocol.wire.converter import converter, to_json
from hearts_protocol.wire.tournaments import (
    MOST_ENTRANTS,
    Board,
    Export,
    Placing,
    RecordPart,
    Results,
    Stage,
    TableResult,
)
from hearts_server.core.context import Context, Send
from hearts_server.core.players import Connection
from hearts_server.store.archive import Archive
from hearts_server.tournament.director import Director
from hearts_server.tournament.standings import scores_of, standings
from hearts_server.tournament.state import Tournament

_MOST_FOLLOWED, _MOST_NAMED = 100, 12
_ENTRANTS_A_SECOND = 200

_TABLES_A_PAGE = 20
_HANDS_A_PART, _HANDS_A_MESSAGE = 20, 60


class BoardRange(NamedTuple):
    skip: int = 0
    most: int = 20


def is_organiser(connection: Connection, tournament: Tournament) -> bool:
    return connection.is_operator or tournament.progress.organiser in connection.reader_ids


class Boards:
    def __init__(self, context: Context, director: Director) -> None:
        self._director = director
        self._outbox = context.outbox
        self._timers = context.timers
        self._clock = context.clock
        context.announce.connection_closed.listen(self.forget)
        self._followers: dict[Tournament, dict[Connection, BoardRange]] = {}
        self._followed: dict[Connection, Tournament] = {}  # A connection follows one at a time.
        # These are each stage and round as the followers were last told them.
        self._stages: dict[Tournament, tuple[str, int]] = {}
        # A draw is slow to work out, so these are kept until the next refresh.
        self._seated: dict[Tournament, dict[str, Placing]] = {}

    def show(self, connection: Connection, tournament: Tournament, rows: BoardRange, follow: bool) -> None:
        most = min(max(rows.most, 0), _MOST_FOLLOWED if follow else MOST_ENTRANTS)
        rows = BoardRange(min(max(rows.skip, 0), MOST_ENTRANTS), most)
        self._send(tournament, {connection: rows})
        if connection.player and connection.player.booked_by not in (None, tournament.name):
            follow = False  # An entrant goes on following their own tournament.
        if follow:
            self.forget(connection)
        if follow and not tournament.ended:
            self._followed[connection] = tournament
            self._followers.setdefault(tournament, {})[connection] = rows

    def forget(self, connection: Connection) -> None:
        if tournament := self._followed.pop(connection, None):
            del self._followers[tournament][connection]

    def changed(self, tournament: Tournament) -> None:
        stage = (tournament.progress.stage, tournament.progress.round)
        followers = self._followers.get(tournament, {})
        if self._stages.setdefault(tournament, stage) != stage:
            self._stages[tournament] = stage
            self._timers.cancel((self, tournament))
            self._seated.pop(tournament, None)
            self._send(tournament, followers)
        elif (self, tournament) not in self._timers:
            seconds = max(1, len(tournament.entrants) // _ENTRANTS_A_SECOND)
            self._timers.set((self, tournament), seconds, partial(self._refresh, tournament))
        if tournament.ended:
            for connection in list(followers):
                self.forget(connection)
            self._followers.pop(tournament, None)
            self._seated.pop(tournament, None)
            del self._stages[tournament]

    def _refresh(self, tournament: Tournament) -> None:
        self._seated.pop(tournament, None)
        followers = self._followers.get(tournament, {})
        self._send(
            tournament,
            {connection: rows for connection, rows in followers.items() if connection.updates == "all"},
        )

    def _send(self, tournament: Tournament, to: dict[Connection, BoardRange]) -> None:
        """Send each connection its board. What is the same for everyone is encoded once."""
        if not to:
            return
        if tournament not in self._seated and not tournament.ended:
            self._seated[tournament] = self._placings(tournament)
        ranked = standings(tournament)
        placings = self._seated.get(tournament, {})
        shared = converter.unstructure(self._shared(tournament))
        pages = {rows: _encoded(ranked.rows(*rows)) for rows in set(to.values())}
        for connection, rows in to.items():
            entrant = tournament.entrant_among(connection.reader_ids)
            organising = is_organiser(connection, tournament)
            player = entrant.player if entrant else ""
            own = {
                "standings": pages[rows],
                "skip": rows.skip,
                "you": _encoded(ranked.get(player)),
                "placing": _encoded(placings.get(player)),
                "ready": bool(entrant and entrant.ready),
                "organising": organising,
                "code": tournament.progress.code if organising else None,
                "asking": list(tournament.asking.values()) if organising else [],
            }
            line = orjson.dumps({"type": "board", **shared, **own}, option=orjson.OPT_APPEND_NEWLINE)
            self._outbox.waiting.append(Send(connection, line))

    def _shared(self, tournament: Tournament) -> Board:
        progress = tournament.progress
        left = None
        waiting = [fixture.table for fixture in tournament.playing if not fixture.done]
        if progress.stage == Stage.BREAK:
            waiting = [each.name for each in self._director.awaited(tournament)]
        if tournament.is_timed:
            now = self._clock() if progress.paused_at is None else progress.paused_at
            left = max(0, round((progress.ends - now) * 1000))
        return Board(progress.summary(), (), 0, left, len(waiting), tuple(waiting[:_MOST_NAMED]))

    def _placings(self, tournament: Tournament) -> dict[str, Placing]:
        tables = [(each.table, each.players) for each in tournament.playing]
        progress = tournament.progress
        if progress.stage == Stage.BREAK:
            draw = enumerate(self._director.draw(tournament), 1)
            tables = [(tournament.table_name(progress.round + 1, number), seats) for number, seats in draw]
        return {
            player: Placing(name, seat, tournament.names_of(seats))
            for name, seats in tables
            for seat, player in enumerate(seats)
            if player
        }


def _encoded(value: Any) -> orjson.Fragment:
    return orjson.Fragment(to_json(value))


def check_finished(tournament: Tournament, round: int) -> None:
    if not 0 < round <= (finished := len(tournament.finished_rounds)):
        so_far = f"{tournament.name} has finished {counted(finished, 'round')}"
        raise Refusal(Code.WRONG_PHASE, f"There are no results for round {round}: {so_far}.")


def results(tournament: Tournament, asked: commands.Results) -> Results:
    check_finished(tournament, asked.round)
    page = max(asked.page, 0)
    scored = scores_of(tournament, asked.round)
    rest = list(zip(tournament.rounds[asked.round - 1], scored.by_table, strict=True))[
        page * _TABLES_A_PAGE :
    ]
    tables = tuple(
        TableResult(
            fixture.table,
            fixture.game,
            tournament.names_of(fixture.players),
            tuple(hand.scores for hand in fixture.hands),
            tuple(each.score for each in seats),
        )
        for fixture, seats in rest[:_TABLES_A_PAGE]
    )
    return Results(tournament.name, asked.round, tables, page, len(rest) > _TABLES_A_PAGE, scored.share)


def export(tournament: Tournament, archive: Archive, skip: int) -> Export:
    """Return the next parts of a tournament's records, of which the asker has `skip` already."""
    every_part = (
        (fixture, table, range(first, min(first + _HANDS_A_PART, len(fixture.hands) + 1)))
        for fixtures in tournament.finished_rounds
        for table, fixture in enumerate(fixtures, 1)
        for first in range(1, len(fixture.hands) + 1, _HANDS_A_PART)
    )
    parts: list[RecordPart] = []
    room = _HANDS_A_MESSAGE
    for fixture, table, hands in itertools.islice(every_part, min(max(skip, 0), 1 << 30), None):
        if (room := room - len(hands)) < 0:
            break
        lines = archive.record(fixture.game, None, hands)[0].splitlines()
        parts.append(RecordPart(fixture.round, table, tuple(line.decode() for line in lines)))
    return Export(tuple(parts), more=room < 0)
