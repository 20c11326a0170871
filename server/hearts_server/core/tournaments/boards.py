"""Showing a tournament as it goes on. A new stage is told at once, and lesser changes a little later."""

from functools import partial
from typing import Any, NamedTuple

import orjson

from hearts_protocol.text import listed, ordinal
from hearts_protocol.wire.converter import converter, to_json
from hearts_protocol.wire.messages import Chat
from hearts_protocol.wire.tournaments import MOST_ENTRANTS, Board, Entry, Placing, Stage
from hearts_server.core.outbox import Outbox, Send
from hearts_server.core.players import Link
from hearts_server.core.timers import Timers
from hearts_server.core.tournaments.director import Director
from hearts_server.core.tournaments.standings import standings
from hearts_server.core.tournaments.state import Tournament

_MOST_FOLLOWED, _MOST_NAMED = 100, 12
_ENTRANTS_A_SECOND = 200


class Rows(NamedTuple):
    skip: int = 0
    most: int = 20


def is_organiser(link: Link, tournament: Tournament) -> bool:
    return link.is_operator or tournament.course.organiser in link.reader_ids


class Boards:
    def __init__(self, server: str, director: Director, outbox: Outbox, timers: Timers) -> None:
        self._server, self._director, self._outbox, self._timers = server, director, outbox, timers
        self._followers: dict[Tournament, dict[Link, Rows]] = {}
        self._followed: dict[Link, Tournament] = {}  # A connection follows one at a time.
        self._stages: dict[Tournament, tuple[str, int]] = {}  # as last told
        self._seated: dict[Tournament, dict[str, Placing]] = {}  # A draw is slow, so it waits for a refresh.

    def show(self, link: Link, tournament: Tournament, rows: Rows, follow: bool) -> None:
        most = min(max(rows.most, 0), _MOST_FOLLOWED if follow else MOST_ENTRANTS)
        rows = Rows(min(max(rows.skip, 0), MOST_ENTRANTS), most)
        self._send(tournament, {link: rows})
        if link.player and link.player.entered not in (None, tournament.name):
            follow = False  # An entrant keeps their own.
        if follow:
            self.forget(link)
        if follow and not tournament.ended:
            self._followed[link], self._followers.setdefault(tournament, {})[link] = tournament, rows

    def forget(self, link: Link) -> None:
        if tournament := self._followed.pop(link, None):
            del self._followers[tournament][link]

    def changed(self, tournament: Tournament) -> None:
        stage = (tournament.course.stage, tournament.course.round)
        followers = self._followers.get(tournament, {})
        if self._stages.setdefault(tournament, stage) != stage:
            self._stages[tournament] = stage
            self._timers.cancel((self, tournament))
            self._seated.pop(tournament, None)
            self._send(tournament, followers)
            self._put_into_words(tournament, followers)
        elif (self, tournament) not in self._timers:
            seconds = max(1, len(tournament.entrants) // _ENTRANTS_A_SECOND)
            self._timers.set((self, tournament), seconds, partial(self._refresh, tournament))
        if tournament.ended:
            for link in list(followers):
                self.forget(link)
            self._followers.pop(tournament, None)
            self._seated.pop(tournament, None)
            del self._stages[tournament]

    def _refresh(self, tournament: Tournament) -> None:
        self._seated.pop(tournament, None)
        followers = self._followers.get(tournament, {})
        self._send(tournament, {link: rows for link, rows in followers.items() if link.updates == "all"})

    def _send(self, tournament: Tournament, to: dict[Link, Rows]) -> None:
        """What is the same for everyone is encoded once."""
        if not to:
            return
        if tournament not in self._seated and not tournament.ended:
            self._seated[tournament] = self._placings(tournament)
        ranked, placings = standings(tournament), self._seated.get(tournament, {})
        shared = converter.unstructure(self._shared(tournament))
        pages = {rows: _encoded(ranked.rows(*rows)) for rows in set(to.values())}
        for link, rows in to.items():
            entrant, organising = tournament.entrant_among(link.reader_ids), is_organiser(link, tournament)
            player = entrant.player if entrant else ""
            own = {
                "standings": pages[rows],
                "skip": rows.skip,
                "you": _encoded(ranked.get(player)),
                "placing": _encoded(placings.get(player)),
                "ready": bool(entrant and entrant.ready),
                "organising": organising,
                "code": tournament.course.code if organising else None,
                "asking": list(tournament.asking.values()) if organising else [],
            }
            line = orjson.dumps({"type": "board", **shared, **own}, option=orjson.OPT_APPEND_NEWLINE)
            self._outbox.waiting.append(Send(link, line))

    def _shared(self, tournament: Tournament) -> Board:
        course, left = tournament.course, None
        waiting = [fixture.table for fixture in tournament.playing if not fixture.done]
        if course.stage == Stage.BREAK:
            waiting = [each.name for each in self._director.awaited(tournament)]
        if tournament.is_timed:
            now = self._timers.clock() if course.paused_at is None else course.paused_at
            left = max(0, round((course.ends - now) * 1000))
        return Board(course.bill(), (), 0, left, len(waiting), tuple(waiting[:_MOST_NAMED]))

    def _placings(self, tournament: Tournament) -> dict[str, Placing]:
        tables, course = [(each.table, each.players) for each in tournament.playing], tournament.course
        if course.stage == Stage.BREAK:
            draw = enumerate(self._director.draw(tournament), 1)
            tables = [(tournament.table_name(course.round + 1, number), seats) for number, seats in draw]
        return {
            player: Placing(name, seat, tournament.names_of(seats))
            for name, seats in tables
            for seat, player in enumerate(seats)
            if player
        }

    def _put_into_words(self, tournament: Tournament, followers: dict[Link, Rows]) -> None:
        """For clients that know nothing of tournaments."""
        ranked = standings(tournament)
        winners = listed([each.name for each in ranked.rows(0, _MOST_NAMED) if each.leads] or ["Nobody"])
        for link in followers:
            if entry := ranked.get(link.reader or ""):
                text = _news(tournament, entry, winners)
                self._outbox.say([link], Chat(self._server, text, None, notice=True, echo=True))


def _encoded(value: Any) -> orjson.Fragment:
    return orjson.Fragment(to_json(value))


def _news(tournament: Tournament, entry: Entry, winners: str) -> str:
    course, name = tournament.course, tournament.name
    place = f"You are {ordinal(entry.place)} of {len(tournament.entrants)}."
    rounds = tournament.plan.rounds
    which = "the final" if course.round > rounds else f"round {course.round} of {rounds}"
    news: dict[str, str] = {
        Stage.PLAYING: f"{name}: {which}.",
        Stage.BREAK: f"{place} A rematch means: ready for the next round.",
        Stage.OVER: f"{winners} won {name}. {place}",
    }
    return news.get(course.stage, f"{name} has been cancelled.")
