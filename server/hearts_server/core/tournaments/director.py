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
from hearts_server.core.tournaments.scoring import scores_of
from hearts_server.core.tournaments.standings import standings
from hearts_server.core.tournaments.state import Draw, Entrant, Fixture, Tournament
from hearts_server.rating.outcomes import Outcome
from hearts_server.store.store import Store

ORGANISER, CLOCK = "The organiser", "The round's clock"
_RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class Director:
    def __init__(
        self,
        config: Config,
        store: Store,
        register: Register,
        roster: Roster,
        router: Router,
        timers: Timers,
        chance: Random,
    ) -> None:
        self._config, self._store, self._register, self._roster = config, store, register, roster
        self._router, self._timers, self._chance = router, timers, chance
        for tournament in register:
            tournament.dropped_at = dict.fromkeys(tournament.entrants, timers.clock())
            restored = {table.state.game_number for table in self.tables(tournament)}
            for fixture in tournament.playing:
                fixture.done |= fixture.game not in restored
            if tournament.course.secret_since != store.went_back_at_age or store.went_back:
                self._change_cards(tournament)

    def new_secret(self) -> tuple[str, float | None]:
        """Return a seed for a tournament's deals and draws, and when the store had last gone back."""
        return self._chance.randbytes(16).hex(), self._store.went_back_at_age

    def _change_cards(self, tournament: Tournament) -> None:
        """The store has gone back, so people may have seen every hand that the old secret would deal."""
        course = tournament.course
        course.secret, course.secret_since = self.new_secret()
        unfinished = {fixture.table: fixture for fixture in tournament.playing if not fixture.done}
        for table in self.tables(tournament) if tournament.sealed else ():
            if fixture := unfinished.get(table.state.name):
                fixture.redealt += (table.state.game.hand_number,)
                self._router.give_or_log(table, inputs.ChangeDeals(_deals(tournament, course.round)))
        self._register.changed(tournament, course, *unfinished.values())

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
        if course.stage == Stage.PLAYING and tournament.is_timed and running and now >= course.ends:
            self.call_time(tournament, CLOCK)
        if course.stage == Stage.PLAYING and all(fixture.done for fixture in tournament.playing):
            self._finish_round(tournament)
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

    def regather(self, tournament: Tournament) -> None:
        """Call this before someone enters. If everyone had quit, the break begins again for the others."""
        course = tournament.course
        if course.stage == Stage.BREAK and not tournament.remaining:
            now = self._timers.clock() if course.paused_at is None else course.paused_at
            course.ends = now + max(tournament.plan.break_seconds, self._config.grace_seconds)
            course.regathering = True
            self._register.changed(tournament, course)

    def review_later(self, tournament: Tournament) -> None:
        self._timers.set(tournament, _RETRY_SECONDS, partial(self._register.changed, tournament))

    def awaited(self, tournament: Tournament) -> list[Entrant]:
        due = self.due_to_play(tournament)
        late = [each for each in due if not each.ready or each.player in tournament.dropped_at]
        if tournament.course.regathering:
            late += [each for each in tournament.entrants.values() if each.withdrawn and not each.barred]
        return late

    def anyone_there(self, tournament: Tournament) -> bool:
        return any(each.player not in tournament.dropped_at for each in self.due_to_play(tournament))

    def draw(self, tournament: Tournament) -> Draw:
        """For the next round. It stays the same for as long as the same people are due to play."""
        players = tuple(each.player for each in self.due_to_play(tournament))
        if tournament.plan.seating == "swiss" and tournament.course.round:
            players = tuple(filter(set(players).__contains__, standings(tournament)))
        return _draw(tournament, tournament.plan.rounds, tournament.course.round, players) if players else []

    def start_round(self, tournament: Tournament) -> None:
        course, plan, draw = tournament.course, tournament.plan, self.draw(tournament)
        seated = {player for table in draw for player in table if player}
        for table in self.tables(tournament):
            self._router.close(table, "round_over", moving_on=seated)
        self.hear_news()
        tournament.rounds.append([self._open_table(tournament, *each) for each in enumerate(draw, 1)])
        course.round, course.stage, course.paused_at = course.round + 1, Stage.PLAYING, None
        course.touched, course.regathering = self._timers.clock(), False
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
                seats = table.state.seats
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
        self.hear_news()

    def change_length(self, tournament: Tournament, rounds: int, final: bool) -> None:
        """If that leaves nothing to play, the tournament is over."""
        course = tournament.course
        course.plan = evolve(course.plan, rounds=rounds, final=final)
        self._register.changed(tournament, course)
        if course.stage == Stage.BREAK and course.round == tournament.last_round:
            self.end(tournament, Stage.OVER)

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
            deals=_deals(tournament, round) if sealed else None,
            clock=plan.clock or 0,
            hints=False,
            rated=plan.rated,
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
        for fixture in tournament.playing if tournament.sealed else ():
            self._store.credit_hands(self._router.date, Outcome(), fixture.outcome)
            self._store.credit_game(self._router.date, fixture.outcome)


def _deals(tournament: Tournament, round: int) -> str:
    return f"{tournament.course.secret} {round}"


@lru_cache(maxsize=64)
def _draw(tournament: Tournament, rounds: int, after: int, players: tuple[str, ...]) -> Draw:
    rules = tournament.rules
    plan = tournament.plan
    chance = Random(f"{tournament.course.secret} draw {after}")
    past = [fixture.players for fixtures in tournament.rounds for fixture in fixtures]
    if after >= rounds:
        return drawing.final(rules, players)
    if plan.seating == "swiss" and after:
        return drawing.by_standing(rules, players, past, chance)
    return drawing.mixed(rules, players, past, rounds - after if plan.seating == "mixed" else 1, chance)
