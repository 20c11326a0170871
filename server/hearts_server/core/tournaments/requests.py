"""All that the hub knows of tournaments: the commands for them, and what others mean for an entrant."""

import logging
from collections.abc import Callable
from itertools import islice
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY
from hearts_protocol.wire import commands, tournaments
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Ok
from hearts_protocol.wire.tournaments import Bill, Stage
from hearts_server.config.settings import Config
from hearts_server.core.outbox import Outbox
from hearts_server.core.players import Link, Player, Roster, digest
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.core.timers import Timers
from hearts_server.core.tournaments import results
from hearts_server.core.tournaments.boards import Boards, Rows, is_organiser
from hearts_server.core.tournaments.director import Director
from hearts_server.core.tournaments.entering import Entries
from hearts_server.core.tournaments.organising import Organising
from hearts_server.core.tournaments.register import Register
from hearts_server.core.tournaments.state import Tournament
from hearts_server.store.store import Store

REQUESTS = (
    *(commands.CreateTournament, commands.Organise, commands.Tournaments),
    *(commands.Board, commands.Results, commands.Export),
)
IDLE_SECONDS = 30 * DAY  # After this with no round begun or finished, one is cancelled.
_IN_THE_LOBBY, _A_PAGE = 20, 50

log = logging.getLogger(__name__)


class Tournaments:
    def __init__(
        self,
        config: Config,
        store: Store,
        roster: Roster,
        router: Router,
        outbox: Outbox,
        timers: Timers,
        chance: Random,
        charge: Callable[[Link, Command], None],
    ) -> None:
        """Restores the store's tournaments. The router must have restored their tables."""
        self._store, self._roster, self._router, self._outbox = store, roster, router, outbox
        self._clock, self._tables, self._charge = timers.clock, router.directory, charge
        self.register = register = Register(store, roster, router.directory)
        self.director = director = Director(config, store, register, roster, router, timers, chance)
        self.boards = Boards(config.name, director, outbox, timers)
        self._entries = entries = Entries(
            config.name, register, director, self.boards, roster, router, outbox
        )
        self._organising = Organising(config, register, director, entries, self._tables, chance, timers.clock)
        router.table_list.bills = self._bills

    def catch_up(self) -> None:
        """Before each commit, so that a game's end and what follows from it are saved together."""
        while self._router.news or self.register.stirred:
            self.director.hear_news()
            stirred, self.register.stirred = self.register.stirred, {}
            for tournament in stirred:
                try:
                    self.director.review(tournament)
                    self.boards.changed(tournament)
                except Exception:
                    log.exception("fault in the tournament %s", tournament.name)
                    self.director.review_later(tournament)
                self.register.stirred.pop(tournament, None)  # by its own review
            self._router.table_list.may_have_changed()
        self.register.save()

    def obey(self, link: Link, command: Command) -> None:
        """One of `REQUESTS`, none of which needs a seat."""
        self.catch_up()
        match command:
            case commands.CreateTournament():
                self._check_may_talk(link.reader)
                organiser = None if link.is_operator else self._roster.with_device(digest(link.token))
                created = self._organising.create(organiser, link.origin, command)
                self.boards.show(link, created, Rows(), follow=bool(link.player))
            case commands.Organise():
                tournament = self.register.find(command.tournament)
                if not is_organiser(link, tournament):
                    who = tournament.course.organiser_name
                    raise Refusal(
                        Code.NOT_ALLOWED, f"{who} created {tournament.name}, and nobody else can run it."
                    )
                if not link.is_operator:
                    self._organising.check_no_rated_game_is_touched(tournament, command)
                self._organising.act(tournament, command)
            case commands.Tournaments():
                page = min(max(command.page, 0), 1 << 30)
                bills = self.register.latest_bills(_A_PAGE + 1, page * _A_PAGE)
                self._outbox.send(
                    link, tournaments.Tournaments(tuple(bills[:_A_PAGE]), page, len(bills) > _A_PAGE)
                )
            case commands.Board():
                rows = Rows(command.skip, command.count)
                self.boards.show(link, self.register.find(command.tournament), rows, command.follow)
            case commands.Results():
                self._outbox.send(link, results.results(self._looked_into(link, command.tournament), command))
            case commands.Export():
                tournament = self._looked_into(link, command.tournament)
                self._outbox.send(link, results.export(tournament, self._store.archive, command.skip))

    def takes(self, link: Link, player: Player, command: Command) -> bool:
        """Whether an ordinary command is for a tournament, in which case it has been carried out."""
        entered, table = self.register.going_on(player.entered), self._tables.of(player)
        seated = table is not None and table.state.is_seated(player.id)
        match command:
            case commands.Join(str(key)) | commands.Queue(key) | commands.Watch(key):
                return self._go_to(link, player, self._tables.key_meant_by(key), command)
            case commands.Rematch() if entered:
                if table and seated:
                    self._router.give(table, inputs.Rematch(player.id))
                entered.entrants[player.id].ready = True
                self.register.changed(entered, entered.entrants[player.id])
            case commands.Rematch() if table and seated and table.opening.tournament:
                self._router.give(table, inputs.Leave(player.id, "tournament_over"))
            case commands.Leave() if entered and (seated or not table):
                self._entries.withdraw(entered, entered.entrants[player.id], by_organiser=False)
            case commands.Say() | commands.Create() if not (table and seated and table.opening.sealed):
                self._check_may_talk(player.id)
                return False
            case _:
                return False
        return True

    def shares_game(self, link: Link, game: int) -> bool:
        """Whether a game is open to this reader as a tournament's. Raises `Refusal` while it is sealed."""
        tournament = self.register.of_game(game)
        in_play = tournament and any(fixture.game == game for fixture in tournament.playing)
        if tournament and in_play and tournament.sealed:
            raise Refusal(
                Code.NOT_ALLOWED, "That has to wait until every table has played these cards.", "sealed"
            )
        return tournament is not None and not in_play and _may_look(link, tournament)

    def returned(self, player: Player) -> None:
        if (entered := self.register.going_on(player.entered)) and player.link:
            self.director.welcome_back(entered, player.id)
            self.boards.show(player.link, entered, Rows(), follow=True)

    def dropped(self, player: Player) -> None:
        if entered := self.register.going_on(player.entered):
            entered.dropped_at[player.id] = self._clock()
            self.register.changed(entered)

    def expel(self, player: Player) -> None:
        if entered := self.register.going_on(player.entered):
            self._entries.withdraw(entered, entered.entrants[player.id], by_organiser=True)

    def run_by(self, organiser: str | None) -> str | None:
        """The name of their latest that has not ended."""
        own = [each.name for each in self.register if organiser and each.course.organiser == organiser]
        return own[-1] if own else None

    def sweep(self) -> None:
        for tournament in self.register:
            if self._clock() - tournament.course.touched > IDLE_SECONDS:
                self.director.end(tournament, Stage.CANCELLED)

    def _go_to(self, link: Link, player: Player, key: str, command: Command) -> bool:
        if not (tournament := self.register.going_on(key)):
            ended = self._tables.is_free(key) and self.register.latest_called(key)
            # Told that it is missing, a bot would open a table.
            if ended and ended.entrant_among(link.reader_ids):
                raise Refusal(Code.WRONG_PHASE, f"{ended.name} has ended.", "tournament_over")
            return False
        before = len(self._outbox.waiting)
        self._charge(link, commands.Board(key))  # It is sent one.
        if isinstance(command, commands.Watch):
            self.boards.show(link, tournament, Rows(), follow=True)
        else:
            self._entries.enter(player, tournament, key)
        if command.id is None:  # There may be no update for a long time, so it is answered all the same.
            self._outbox.send(link, Ok(None), before)
        return True

    def _check_may_talk(self, player: str | None) -> None:
        """Naming a table or a tournament is talk too."""
        if player and any(each.sealed and each.fixture_of(player) for each in self.register):
            why = "Others are playing your cards. Until the round ends, you can talk only at your table."
            raise Refusal(Code.NOT_ALLOWED, why, "sealed")

    def _looked_into(self, link: Link, name: str) -> Tournament:
        if not _may_look(link, tournament := self.register.find(name)):
            raise Refusal(Code.NOT_ALLOWED, f"The games of {tournament.name} are for its entrants alone.")
        return tournament

    def _bills(self) -> tuple[Bill, ...]:
        return tuple(each.course.bill() for each in islice(self.register, _IN_THE_LOBBY))


def _may_look(link: Link, tournament: Tournament) -> bool:
    restricted = tournament.course.code or tournament.plan.names
    return not restricted or bool(tournament.entrant_among(link.reader_ids)) or is_organiser(link, tournament)
