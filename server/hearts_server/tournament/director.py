"""Running the rounds: seating them, hearing how their games go, and going on when it is time."""

import itertools
import logging
from functools import lru_cache, partial
from random import Random

from attrs import evolve

from hearts_protocol.text import counted
from hearts_protocol.wire.messages import Left
from hearts_protocol.wire.tournaments import Stage
from hearts_server.core.context import Context
from hearts_server.core.directory import Opening, OpenTable, in_group
from hearts_server.core.players import Roster
from hearts_server.core.tables import TableManager
from hearts_server.ratings import GameOutcome
from hearts_server.table import effects, inputs
from hearts_server.table.state import TablePolicy
from hearts_server.tournament import draws
from hearts_server.tournament.registry import Registry
from hearts_server.tournament.standings import scores_of, standings
from hearts_server.tournament.state import Draw, Entrant, Fixture, Hand, Tournament

ORGANISER, CLOCK = "The organiser", "The round's clock"
_RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class Director:
    def __init__(self, context: Context, registry: Registry, roster: Roster, tables: TableManager) -> None:
        self._context = context
        self._config = context.config
        self._store = context.store
        self._timers = context.timers
        self._registry = registry
        self._roster = roster
        self._tables = tables
        # These effects are from our tables, and wait to be heard.
        self.news: list[tuple[OpenTable, effects.Effect]] = []
        context.announce.table_progressed.listen(self._note_news)
        for tournament in registry:
            tournament.dropped_at = dict.fromkeys(tournament.entrants, context.clock())
            restored = {table.state.game_number for table in self.tables(tournament)}
            for fixture in tournament.playing:
                fixture.done |= fixture.game not in restored
            if tournament.progress.secret_since != self._store.went_back_at_age or self._store.went_back:
                self._change_cards(tournament)

    def new_secret(self) -> tuple[str, float | None]:
        """Return a seed for a tournament's deals and draws, and when the store had last gone back."""
        return self._context.chance.randbytes(16).hex(), self._store.went_back_at_age

    def _change_cards(self, tournament: Tournament) -> None:
        """Choose a new secret after the store has gone back, as people may have seen the old one's hands."""
        progress = tournament.progress
        progress.secret, progress.secret_since = self.new_secret()
        unfinished = {fixture.table: fixture for fixture in tournament.playing if not fixture.done}
        for table in self.tables(tournament) if tournament.sealed else ():
            if fixture := unfinished.get(table.state.name):
                fixture.redealt += (table.state.game.hand_number,)
                self._tables.give_or_log(table, inputs.ChangeDeals(_deals(tournament, progress.round)))
        self._registry.changed(tournament, progress, *unfinished.values())

    def tables(self, tournament: Tournament) -> list[OpenTable]:
        return self._tables.directory.members(in_group(tournament.progress.number))

    def _note_news(self, table: OpenTable, effect: effects.Effect) -> None:
        """Keep a table's effect for later, since the table is still in the middle of an input."""
        if table.opening.group:
            self.news.append((table, effect))

    def hear_news(self) -> None:
        news = self.news
        self.news = []
        for table, effect in news:
            tournament = self._registry.unfinished.get(table.opening.group)
            fixtures = tournament.playing if tournament else ()
            fixture = next((each for each in fixtures if each.table == table.state.name), None)
            if tournament and fixture and not fixture.done and _note_in_fixture(fixture, effect):
                self._registry.changed(tournament, fixture)

    def review(self, tournament: Tournament) -> None:
        """Do whatever is due, and set a timer for when more may be."""
        progress = tournament.progress
        now = self._context.clock()
        running = progress.paused_at is None
        if progress.stage == Stage.PLAYING and tournament.is_timed and running and now >= progress.ends:
            self.call_time(tournament, CLOCK)
        if progress.stage == Stage.PLAYING and all(fixture.done for fixture in tournament.playing):
            self._finish_round(tournament)
        due = (
            running
            and progress.stage == Stage.BREAK
            and (now >= progress.ends or not self.awaited(tournament))
        )
        if due and self.anyone_there(tournament):
            self.start_round(tournament)
        self._timers.cancel(tournament)
        if running and progress.stage in (Stage.PLAYING, Stage.BREAK):
            graces = (at + self._config.grace_seconds for at in tournament.dropped_at.values())
            if coming := [at for at in (progress.ends, *graces) if at > now]:
                self._timers.set_at(tournament, min(coming), partial(self._registry.changed, tournament))

    def due_to_play(self, tournament: Tournament) -> list[Entrant]:
        """Return who is to play in the next round. Whoever has been gone past the grace period gets no seat.

        But someone who played the last round may only be waiting for the network, and has the whole break.
        """
        progress = tournament.progress
        now = self._context.clock()
        gone = {
            player for player, at in tournament.dropped_at.items() if at <= now - self._config.grace_seconds
        }
        if gone and progress.stage == Stage.BREAK and now < progress.ends:
            gone -= {
                player
                for player, each in scores_of(tournament, progress.round).by_player.items()
                if not each.missed
            }
        present = [each for each in tournament.remaining if each.player not in gone]
        if tournament.progress.round < tournament.plan.rounds:
            return present
        places = {player: place for place, player in enumerate(standings(tournament))}
        return sorted(present, key=lambda each: places[each.player])[: tournament.rules.players]

    def welcome_back(self, tournament: Tournament, player: str) -> None:
        """Note an entrant's return. After an outage, give the others time so that the first is not alone."""
        if all(each.player in tournament.dropped_at for each in tournament.remaining):
            tournament.dropped_at = dict.fromkeys(tournament.dropped_at, now := self._context.clock())
            if tournament.progress.stage == Stage.BREAK and tournament.progress.paused_at is None:
                tournament.progress.ends = max(tournament.progress.ends, now + self._config.grace_seconds)
        tournament.dropped_at.pop(player, None)
        self._registry.changed(tournament)

    def regather(self, tournament: Tournament) -> None:
        """Call this before someone enters. If everyone had quit, the break begins again for the others."""
        progress = tournament.progress
        if progress.stage == Stage.BREAK and not tournament.remaining:
            now = self._context.clock() if progress.paused_at is None else progress.paused_at
            progress.ends = now + max(tournament.plan.break_seconds, self._config.grace_seconds)
            progress.regathering = True
            self._registry.changed(tournament, progress)

    def review_later(self, tournament: Tournament) -> None:
        self._timers.set(tournament, _RETRY_SECONDS, partial(self._registry.changed, tournament))

    def awaited(self, tournament: Tournament) -> list[Entrant]:
        due = self.due_to_play(tournament)
        late = [each for each in due if not each.ready or each.player in tournament.dropped_at]
        if tournament.progress.regathering:
            late += [each for each in tournament.entrants.values() if each.withdrawn and not each.barred]
        return late

    def anyone_there(self, tournament: Tournament) -> bool:
        return any(each.player not in tournament.dropped_at for each in self.due_to_play(tournament))

    def draw(self, tournament: Tournament) -> Draw:
        """Return the next round's seating. It stays the same while the same people are due to play."""
        players = tuple(each.player for each in self.due_to_play(tournament))
        if tournament.plan.seating == "swiss" and tournament.progress.round:
            players = tuple(filter(set(players).__contains__, standings(tournament)))
        return (
            _draw(tournament, tournament.plan.rounds, tournament.progress.round, players) if players else []
        )

    def start_round(self, tournament: Tournament) -> None:
        progress = tournament.progress
        plan = tournament.plan
        draw = self.draw(tournament)
        seated = {player for table in draw for player in table if player}
        for table in self.tables(tournament):
            self._tables.close(table, "round_over", moving_on=seated)
        self.hear_news()
        tournament.rounds.append([self._open_table(tournament, *each) for each in enumerate(draw, 1)])
        progress.round = progress.round + 1
        progress.stage = Stage.PLAYING
        progress.paused_at = None
        progress.touched = self._context.clock()
        progress.regathering = False
        progress.ends = progress.touched + 60 * (plan.minutes or 0)
        for player in seated:
            tournament.entrants[player].ready = False
        self._registry.changed(
            tournament, progress, *tournament.playing, *map(tournament.entrants.__getitem__, seated)
        )
        log.info("%s: round %d begins at %s", tournament.name, progress.round, counted(len(draw), "table"))

    def call_time(self, tournament: Tournament, by: str) -> None:
        """End the round's unfinished games now. The hands that have been scored count."""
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
                self._registry.changed(tournament, fixture, *programs)
                self._tables.give_or_log(table, inputs.CallTime(by))
        self.hear_news()

    def change_length(self, tournament: Tournament, rounds: int, final: bool) -> None:
        """Change the number of rounds, and whether there is a final.

        With nothing left to play, it is over.
        """
        progress = tournament.progress
        progress.plan = evolve(progress.plan, rounds=rounds, final=final)
        self._registry.changed(tournament, progress)
        if progress.stage == Stage.BREAK and progress.round == tournament.last_round:
            self.end(tournament, Stage.OVER)

    def amend_tables(self, tournament: Tournament) -> None:
        """Give the plan's clock and bot to the unrated games in play."""
        for table in self.tables(tournament):
            state = table.state
            if state.in_play and not state.in_rated_game:
                policy = evolve(state.policy, clock=tournament.plan.clock or 0)
                self._tables.give_or_log(table, inputs.Amend(state.name, policy, [self._filler(tournament)]))

    def hold(self, tournament: Tournament, paused: bool) -> None:
        progress = tournament.progress
        now = self._context.clock()
        if paused != (progress.paused_at is not None):
            progress.ends += 0 if progress.paused_at is None else max(0, now - progress.paused_at)
            progress.paused_at = now if paused else None
            self._registry.changed(tournament, progress)
            for table in self.tables(tournament):
                self._tables.give_or_log(table, inputs.Hold(ORGANISER if paused else None))

    def end(self, tournament: Tournament, stage: Stage) -> None:
        """Finish or cancel a tournament.

        After a finish, people may stay at their last table to look at it, unless they have asked to go on.
        """
        progress = tournament.progress
        if tournament.playing:
            self._unseal(tournament)
            progress.round -= 1
            tournament.rounds.pop()
        progress.stage = stage
        progress.paused_at = None
        progress.plan = evolve(progress.plan, names=progress.plan.names[:1])
        progress.admitted = ()
        progress.barred = ()
        reason = "cancelled" if stage == Stage.CANCELLED else "tournament_over"
        for entrant in tournament.remaining:
            self.tell_if_unseated(tournament, entrant, reason)
        for table in self.tables(tournament):
            if stage == Stage.CANCELLED:
                self._tables.close(table, reason)
            for person in table.state.seated if stage == Stage.OVER else ():
                if tournament.entrants[person.id].ready:
                    self._tables.give_or_log(table, inputs.SendAway(person.id, reason))
        self._registry.changed(tournament, progress)
        self._registry.retire(tournament)
        log.info("%s is %s", tournament.name, stage)

    def tell_if_unseated(self, tournament: Tournament, entrant: Entrant, reason: str) -> None:
        """Send `left` to an entrant who is at no table, and so would not hear from one that they are out."""
        player = self._roster.find(entrant.player)
        if player.connection and player.table_id is None:
            self._context.outbox.send(player.connection, Left(tournament.name, reason))

    def _open_table(self, tournament: Tournament, number: int, seats: tuple[str | None, ...]) -> Fixture:
        round = tournament.progress.round + 1
        progress = tournament.progress
        plan = tournament.plan
        sealed = tournament.is_duplicate(round)
        policy = TablePolicy(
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
        name = next(filter(self._tables.directory.is_free, names))
        opening = Opening(group=progress.number, sealed=sealed)
        table = self._tables.open(name, tournament.rules, policy, opening, ())
        players = [self._roster.find(player) if player else None for player in seats]
        visitors = [player.as_visitor if player else None for player in players]
        self._tables.give(table, inputs.SeatAll(visitors, self._filler(tournament)), *filter(None, players))
        return Fixture(round, name, table.state.game_number, seats)

    def _filler(self, tournament: Tournament) -> str:
        bot = tournament.plan.bot
        return bot if bot and bot in self._config.house else self._config.default_bot

    def _finish_round(self, tournament: Tournament) -> None:
        progress = tournament.progress
        now = self._context.clock()
        self._unseal(tournament)
        progress.stage = Stage.BREAK
        progress.touched = now
        progress.ends = now + tournament.plan.break_seconds
        progress.paused_at = None if progress.paused_at is None else now
        tournament.revision += 1
        self._registry.changed(tournament, progress)
        if progress.round == tournament.last_round:
            self.end(tournament, Stage.OVER)

    def _unseal(self, tournament: Tournament) -> None:
        """Add a sealed round's games to the statistics.

        Any sooner, a moon on the leaderboard would have told of cards that others were yet to play.
        """
        for fixture in tournament.playing if tournament.sealed else ():
            self._store.credit_hands(self._context.date, GameOutcome(), fixture.outcome)
            self._store.credit_game(self._context.date, fixture.outcome)


def _deals(tournament: Tournament, round: int) -> str:
    return f"{tournament.progress.secret} {round}"


@lru_cache(maxsize=64)
def _draw(tournament: Tournament, rounds: int, after: int, players: tuple[str, ...]) -> Draw:
    rules = tournament.rules
    plan = tournament.plan
    chance = Random(f"{tournament.progress.secret} draw {after}")
    past = [fixture.players for fixtures in tournament.rounds for fixture in fixtures]
    if after >= rounds:
        return draws.final(rules, players)
    if plan.seating == "swiss" and after:
        return draws.by_standing(rules, players, past, chance)
    return draws.mixed(rules, players, past, rounds - after if plan.seating == "mixed" else 1, chance)


def _note_in_fixture(fixture: Fixture, effect: effects.Effect) -> bool:
    """Record what a table's effect means for its fixture, and return whether it meant anything."""
    match effect:
        case effects.HandFinished(scores=scores, before=before, outcome=outcome):
            missed = [[each.missed for each in known.results if each.began] for known in (before, outcome)]
            fixture.hands += (Hand(scores, tuple(now - then for then, now in zip(*missed, strict=True))),)
            fixture.outcome = outcome
        case effects.GameFinished(outcome) | effects.GameGivenUp(outcome):
            fixture.done = True
            fixture.outcome = outcome
        case effects.Closed():
            fixture.done = True
        case _:
            return False
    return True
