"""Running the rounds: seating them, hearing how their games go, and going on when it is time."""

import itertools
import logging
from functools import lru_cache, partial
from random import Random

from attrs import evolve

from hearts_protocol.wire.tournaments import Stage
from hearts_server.config.settings import Config
from hearts_server.core.directory import Opening, OpenTable, of_tournament
from hearts_server.core.players import Roster
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.core.table.policy import Policy
from hearts_server.core.timers import Timers
from hearts_server.core.tournaments import drawing, hearing
from hearts_server.core.tournaments.register import Register
from hearts_server.core.tournaments.scoring import scores_of, standings
from hearts_server.core.tournaments.state import Draw, Entrant, Fixture, Tournament
from hearts_server.rating.outcomes import HOUSE
from hearts_server.store.store import Store

ORGANISER, CLOCK = "The organiser", "The round's clock"
_RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class Director:
    def __init__(
        self, config: Config, store: Store, register: Register, roster: Roster, router: Router, timers: Timers
    ) -> None:
        self._config, self._store, self._register, self._roster = config, store, register, roster
        self._router, self._timers = router, timers
        for tournament in register:
            tournament.dropped_at = dict.fromkeys(tournament.entrants, timers.clock())
            restored = {table.state.game_number for table in self.tables(tournament)}
            for fixture in tournament.playing:
                fixture.done |= fixture.game not in restored

    def tables(self, tournament: Tournament) -> list[OpenTable]:
        return self._router.directory.members(of_tournament(tournament.course.number))

    def hear_news(self) -> None:
        news, self._router.news = self._router.news, []
        for table, effect in news:
            tournament = self._register.unfinished.get(table.opening.tournament)
            fixtures = tournament.playing if tournament else ()
            fixture = next((each for each in fixtures if each.table == table.state.name), None)
            if tournament and fixture and not fixture.done and hearing.note(fixture, effect):
                self._register.changed(tournament, fixture)

    def review(self, tournament: Tournament) -> None:
        """Do whatever is due, and set a timer for when more may be."""
        course, now = tournament.course, self._timers.clock()
        running = course.paused_at is None
        if course.stage == Stage.PLAYING and running and now >= course.ends:
            self.call_time(tournament, CLOCK)
        if course.stage == Stage.PLAYING and all(fixture.done for fixture in tournament.playing):
            self._finish_round(tournament)
        if course.stage == Stage.BREAK and not tournament.remaining:
            self.end(tournament, Stage.CANCELLED if course.round < tournament.plan.rounds else Stage.OVER)
        due = running and course.stage == Stage.BREAK and (now >= course.ends or not self.awaited(tournament))
        if due and self.anyone_there(tournament):
            self.start_round(tournament)
        self._timers.cancel(tournament)
        if running and course.stage in (Stage.PLAYING, Stage.BREAK):
            graces = (at + self._config.grace_seconds for at in tournament.dropped_at.values())
            if coming := [at for at in (course.ends, *graces) if at > now]:
                self._timers.set_at(tournament, min(coming), partial(self._register.changed, tournament))

    def due_to_play(self, tournament: Tournament) -> list[Entrant]:
        """In the next round. Whoever has been gone for longer than the grace period gets no seat.

        But someone who played the last round may only be waiting for the network, and has the whole break.
        """
        course, now = tournament.course, self._timers.clock()
        gone = {
            player for player, at in tournament.dropped_at.items() if at <= now - self._config.grace_seconds
        }
        if gone and course.stage == Stage.BREAK and now < course.ends:
            gone -= {
                player
                for player, each in scores_of(tournament, course.round).by_player.items()
                if not each.missed
            }
        present = [each for each in tournament.remaining if each.player not in gone]
        if tournament.course.round < tournament.plan.rounds:
            return present
        places = {player: place for place, player in enumerate(standings(tournament))}
        return sorted(present, key=lambda each: places[each.player])[: tournament.rules.players]

    def welcome_back(self, tournament: Tournament, player: str) -> None:
        """The first back after an outage must not start a round alone."""
        if all(each.player in tournament.dropped_at for each in tournament.remaining):
            tournament.dropped_at = dict.fromkeys(tournament.dropped_at, now := self._timers.clock())
            if tournament.course.stage == Stage.BREAK and tournament.course.paused_at is None:
                tournament.course.ends = max(tournament.course.ends, now + self._config.grace_seconds)
        tournament.dropped_at.pop(player, None)
        self._register.changed(tournament)

    def review_later(self, tournament: Tournament) -> None:
        self._timers.set(tournament, _RETRY_SECONDS, partial(self._register.changed, tournament))

    def awaited(self, tournament: Tournament) -> list[Entrant]:
        due = self.due_to_play(tournament)
        return [each for each in due if not each.ready or each.player in tournament.dropped_at]

    def anyone_there(self, tournament: Tournament) -> bool:
        return any(each.player not in tournament.dropped_at for each in self.due_to_play(tournament))

    def draw(self, tournament: Tournament) -> Draw:
        """For the next round. It stays the same for as long as the same people are due to play."""
        players = tuple(each.player for each in self.due_to_play(tournament))
        by_standing = tournament.plan.seating == "swiss" and tournament.course.round
        if by_standing:
            players = tuple(filter(set(players).__contains__, standings(tournament)))
        return _draw(tournament, tournament.course.round, players, bool(by_standing)) if players else []

    def start_round(self, tournament: Tournament) -> None:
        course, plan, draw = tournament.course, tournament.plan, self.draw(tournament)
        seated = {player for table in draw for player in table if player}
        for table in self.tables(tournament):
            self._router.close(table, "round_over", moving_on=seated)
        self.hear_news()
        tournament.rounds.append([self._open_table(tournament, *each) for each in enumerate(draw, 1)])
        course.round, course.stage, course.paused_at = course.round + 1, Stage.PLAYING, None
        course.touched = self._timers.clock()
        course.ends = course.touched + 60 * (plan.minutes or 0)
        for player in seated:
            tournament.entrants[player].ready = False
        self._register.changed(
            tournament, course, *tournament.playing, *map(tournament.entrants.__getitem__, seated)
        )
        log.info("%s: round %d begins at %d tables", tournament.name, course.round, len(draw))

    def call_time(self, tournament: Tournament, by: str) -> None:
        """The hands that have been scored count."""
        self.hear_news()
        unfinished = {fixture.table: fixture for fixture in tournament.playing if not fixture.done}
        for table in self.tables(tournament):
            if fixture := unfinished.get(table.state.name):
                fixture.done, seats = True, table.state.seats
                if not fixture.hands:  # There is nothing else to tell who was playing.
                    fixture.absent = tuple(
                        s.number
                        for s in seats
                        if not (s.person and s.person.connected) or (by == CLOCK and (s.bot or s.prompted))
                    )
                # A program asks for more only when it sees a game end.
                programs = [tournament.entrants[each.id] for each in table.state.seated if each.kind == "bot"]
                for entrant in programs:
                    entrant.ready = True
                self._register.changed(tournament, fixture, *programs)
                self._router.give_or_log(table, inputs.CallTime(by))

    def hold(self, tournament: Tournament, paused: bool) -> None:
        course, now = tournament.course, self._timers.clock()
        if paused != (course.paused_at is not None):
            course.ends += 0 if course.paused_at is None else max(0, now - course.paused_at)
            course.paused_at = now if paused else None
            self._register.changed(tournament, course)
            for table in self.tables(tournament):
                self._router.give_or_log(table, inputs.Hold(ORGANISER if paused else None))

    def end(self, tournament: Tournament, stage: Stage) -> None:
        """People may stay at their last table to look at it, unless they have asked to go on."""
        course = tournament.course
        if tournament.playing:
            self._unseal(tournament)
            course.round -= 1
            tournament.rounds.pop()
        course.stage, course.paused_at = stage, None
        course.plan, course.admitted, course.barred = evolve(course.plan, names=course.plan.names[:1]), (), ()
        for table in self.tables(tournament):
            if stage == Stage.CANCELLED:
                self._router.close(table, "cancelled")
            for person in table.state.seated if stage == Stage.OVER else ():
                if tournament.entrants[person.id].ready:
                    self._router.give_or_log(table, inputs.Leave(person.id, "tournament_over"))
        self._register.changed(tournament, course)
        self._register.retire(tournament)
        log.info("%s is %s", tournament.name, stage)

    def _open_table(self, tournament: Tournament, number: int, seats: tuple[str | None, ...]) -> Fixture:
        round = tournament.course.round + 1
        course = tournament.course
        plan = tournament.plan
        sealed = tournament.is_duplicate(round)
        policy = Policy(
            in_charge="nobody",
            autostart=False,
            rematches=False,
            watchable=not sealed,
            plays_on=True,
            deals=f"{course.secret} {round}" if sealed else None,
            clock=plan.clock or 0,
            hints=False,
        )
        names = (tournament.table_name(round, number, again) for again in itertools.count())
        name = next(filter(self._router.directory.is_free, names))
        opening = Opening(tournament=course.number, sealed=sealed)
        table = self._router.open(name, tournament.rules, policy, opening, ())
        players = [self._roster.find(player) if player else None for player in seats]
        visitors = [player.as_visitor if player else None for player in players]
        self._router.give(table, inputs.SeatAll(visitors, self._filler(tournament)), *filter(None, players))
        return Fixture(round, name, table.state.game_number, seats)

    def _filler(self, tournament: Tournament) -> str:
        bot = tournament.plan.bot
        return bot if bot and bot in self._config.house else self._config.default_bot

    def _finish_round(self, tournament: Tournament) -> None:
        course, now = tournament.course, self._timers.clock()
        self._unseal(tournament)
        course.stage, course.touched, course.ends = Stage.BREAK, now, now + tournament.plan.break_seconds
        course.paused_at = None if course.paused_at is None else now
        tournament.revision += 1
        self._register.changed(tournament, course)
        if course.round == tournament.last_round:
            self.end(tournament, Stage.OVER)

    def _unseal(self, tournament: Tournament) -> None:
        """Until now, a moon on the leaderboard would have told of cards that others were yet to play."""
        date = self._router.date
        for fixture in tournament.playing if tournament.sealed else ():
            players = [player or HOUSE + self._filler(tournament) for player in fixture.players]
            for hand, (seat, player) in itertools.product(fixture.hands, enumerate(players)):
                self._store.credit_hand(
                    date, player, hand.scores[seat], seat == hand.queen, seat == hand.moon
                )
            if fixture.outcome:
                self._store.credit_game(date, fixture.outcome)


@lru_cache(maxsize=64)
def _draw(tournament: Tournament, after: int, players: tuple[str, ...], by_standing: bool) -> Draw:
    rules = tournament.rules
    plan = tournament.plan
    chance = Random(f"{tournament.course.secret} draw {after}")
    past = [fixture.players for fixtures in tournament.rounds for fixture in fixtures]
    if after >= plan.rounds:
        return drawing.final(rules, players)
    if by_standing:
        return drawing.by_standing(rules, players, past, chance)
    return drawing.mixed(rules, players, past, plan.rounds - after if plan.seating == "mixed" else 1, chance)
