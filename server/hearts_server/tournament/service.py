"""Where tournaments meet the core: the commands that they add, and the announcements that they listen to."""

import logging
from itertools import islice

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY
from hearts_protocol.wire import commands, tournaments
from hearts_protocol.wire.messages import Ok, Tables
from hearts_protocol.wire.tournaments import Stage
from hearts_server.core.history import page_of_record
from hearts_server.core.hub import Hub
from hearts_server.core.players import Connection, Player, digest
from hearts_server.dispatch import Role, handles, intercepts
from hearts_server.table import inputs
from hearts_server.tournament.boards import BoardRange, Boards, export, is_organiser, results
from hearts_server.tournament.director import Director
from hearts_server.tournament.entries import Entries
from hearts_server.tournament.organiser import Organiser
from hearts_server.tournament.registry import Registry
from hearts_server.tournament.state import Tournament

IDLE_SECONDS = 30 * DAY  # A tournament in which no round has begun or finished for this long is cancelled.
_IN_THE_LOBBY = 20
_A_PAGE = 50
_BOARD_COST = 10

log = logging.getLogger(__name__)


class TournamentService:
    def __init__(self, hub: Hub) -> None:
        """Restore the store's tournaments, and attach them to a hub that has yet to be started."""
        self._hub = hub
        self._context = context = hub.context
        self._tables = tables = hub.tables
        self.registry = registry = Registry(context.store, hub.roster, tables.directory)
        self.director = director = Director(context, registry, hub.roster, tables)
        self._boards = boards = Boards(context, director)
        self._entries = Entries(context, registry, director, boards, hub.roster, tables)
        self.organiser = Organiser(context, registry, director, self._entries, tables.directory)

        hub.commands.add(self)
        hub.host.event_run_by = self._run_by
        tables.table_list.amend_first_page = self._with_tournaments
        context.announce.about_to_commit.listen(self._catch_up)
        context.announce.minute_passed.listen(self._cancel_idle)
        context.announce.player_welcomed.listen(self._welcome_back)
        context.announce.player_dropped.listen(self._note_dropped)
        context.announce.player_expelled.listen(self._withdraw)
        context.announce.player_erased.listen(registry.forget_ended)

    # These are the tournaments' own commands. None of them needs a seat.

    @handles(commands.CreateTournament, who=Role.READER, cost=10)
    def create(self, connection: Connection, command: commands.CreateTournament) -> None:
        self._begin(connection)
        self._check_may_talk(connection.reader)
        organiser = None if connection.is_operator else self._hub.roster.with_device(digest(connection.token))
        created = self.organiser.create(organiser, connection.origin, command)
        self._boards.show(connection, created, BoardRange(), follow=bool(connection.player))
        if connection.is_operator:
            self._hub.admin.record(f"The tournament {command.tournament} has been created.")

    @handles(commands.Organise, who=Role.READER, cost=5)
    def organise(self, connection: Connection, command: commands.Organise) -> None:
        self._begin(connection)
        tournament = self.registry.find(command.tournament)
        if not is_organiser(connection, tournament):
            who = tournament.progress.organiser_name
            raise Refusal(Code.NOT_ALLOWED, f"{who} created {tournament.name}, and nobody else can run it.")
        if not connection.is_operator:
            self.organiser.check_no_rated_game_is_touched(tournament, command)
        self.organiser.act(tournament, command)
        if connection.is_operator:
            self._hub.admin.record(_in_words(command))

    @handles(commands.Tournaments, who=Role.READER, cost=10)
    def list_all(self, connection: Connection, command: commands.Tournaments) -> tournaments.Tournaments:
        self._begin(connection)
        page = min(max(command.page, 0), 1 << 30)
        summaries = self.registry.latest_summaries(_A_PAGE + 1, page * _A_PAGE)
        return tournaments.Tournaments(tuple(summaries[:_A_PAGE]), page, len(summaries) > _A_PAGE)

    @handles(commands.Board, who=Role.READER, cost=_BOARD_COST)
    def board(self, connection: Connection, command: commands.Board) -> None:
        self._begin(connection)
        rows = BoardRange(command.skip, command.count)
        self._boards.show(connection, self.registry.find(command.tournament), rows, command.follow)

    @handles(commands.Results, who=Role.READER, cost=10)
    def round_results(self, connection: Connection, command: commands.Results) -> tournaments.Results:
        self._begin(connection)
        return results(self._open_to(connection, command.tournament), command)

    @handles(commands.Export, who=Role.READER, cost=25)
    def export(self, connection: Connection, command: commands.Export) -> tournaments.Export:
        self._begin(connection)
        tournament = self._open_to(connection, command.tournament)
        return export(tournament, self._context.store.archive, command.skip)

    def _begin(self, connection: Connection) -> None:
        """Refuse a player who has been banned since their hello, and bring the tournaments up to date."""
        self._hub.admission.check_ban(connection.reader)
        self._catch_up()

    def _open_to(self, connection: Connection, name: str) -> Tournament:
        if not _may_look(connection, tournament := self.registry.find(name)):
            raise Refusal(Code.NOT_ALLOWED, f"The games of {tournament.name} are for its entrants alone.")
        return tournament

    # These are the core's commands, where they mean something else for a tournament or its entrants.

    @intercepts(commands.Join, commands.Queue, commands.Watch)
    def go_to(self, connection: Connection, command: commands.Join | commands.Queue | commands.Watch) -> bool:
        """Enter or watch a tournament, if the command has its name or code in place of a table's."""
        if command.table is None or connection.player is None:
            return False
        key = self._tables.directory.key_meant_by(command.table)
        if not (tournament := self.registry.going_on(key)):
            ended = self._tables.directory.is_free(key) and self.registry.latest_called(key)
            # If a bot were told that it is missing, it would open a table of that name.
            if ended and ended.entrant_among(connection.reader_ids):
                raise Refusal(Code.WRONG_PHASE, f"{ended.name} has ended.", "tournament_over")
            return False
        outbox = self._context.outbox
        before = len(outbox.waiting)
        self._hub.admission.charge(connection, _BOARD_COST)
        if isinstance(command, commands.Watch):
            self._boards.show(connection, tournament, BoardRange(), follow=True)
        else:
            self._entries.enter(connection.player, tournament, key)
        if command.id is None:  # There may be no update for a long time, so it is answered all the same.
            outbox.send(connection, Ok(None), before)
        return True

    @intercepts(commands.Rematch)
    def get_ready(self, connection: Connection, command: commands.Rematch) -> bool:
        """Mark an entrant as ready for the next round. After the last round, take them from their table."""
        player = connection.player
        assert player
        table = self._tables.directory.of(player)
        seated_at = table if table and table.state.is_seated(player.id) else None
        if entered := self._entered_by(player):
            if seated_at:
                self._tables.give(seated_at, inputs.Obey(player.id, command))
            entered.entrants[player.id].ready = True
            self.registry.changed(entered, entered.entrants[player.id])
        elif seated_at and seated_at.opening.group:
            self._tables.give(seated_at, inputs.SendAway(player.id, "tournament_over"))
        else:
            return False
        return True

    @intercepts(commands.Leave)
    def quit(self, connection: Connection, _: commands.Leave) -> bool:
        """Withdraw an entrant, unless they are only leaving a table that they watch."""
        player = connection.player
        assert player
        table = self._tables.directory.of(player)
        entered = self._entered_by(player)
        if not entered or (table and not table.state.is_seated(player.id)):
            return False
        self._entries.withdraw(entered, entered.entrants[player.id], by_organiser=False)
        return True

    @intercepts(commands.Say, commands.Create)
    def keep_cards_secret(self, connection: Connection, _: commands.Say | commands.Create) -> bool:
        """Refuse an entrant's words anywhere but at their own table, while others are playing their cards."""
        player = connection.player
        assert player
        table = self._tables.directory.of(player)
        if not (table and table.opening.sealed and table.state.is_seated(player.id)):
            self._check_may_talk(player.id)
        return False

    @intercepts(commands.Replay)
    def share_game(self, connection: Connection, command: commands.Replay) -> bool:
        """Show a tournament's finished game to anyone who may look at it, and a sealed one to nobody."""
        tournament = self.registry.of_game(command.game)
        in_play = tournament and any(fixture.game == command.game for fixture in tournament.playing)
        if tournament and in_play and tournament.sealed:
            why = "That has to wait until every table has played these cards."
            raise Refusal(Code.NOT_ALLOWED, why, "sealed")
        if not tournament or in_play or not _may_look(connection, tournament):
            return False
        self._context.outbox.send(connection, page_of_record(self._context.store.archive, None, command))
        return True

    def _check_may_talk(self, player: str | None) -> None:
        """Refuse a player whose cards others are still playing.

        Naming a table or tournament is talking too.
        """
        if player and any(each.sealed and each.fixture_of(player) for each in self.registry):
            why = "Others are playing your cards. Until the round ends, you can talk only at your table."
            raise Refusal(Code.NOT_ALLOWED, why, "sealed")

    # These hear the core's announcements, and answer its questions.

    def _catch_up(self) -> None:
        """Act on what has happened, so that a game's end and what follows from it are saved together."""
        while self.director.news or self.registry.to_review:
            self.director.hear_news()
            to_review = self.registry.to_review
            self.registry.to_review = {}
            for tournament in to_review:
                try:
                    self.director.review(tournament)
                    self._boards.changed(tournament)
                except Exception:
                    log.exception("fault in the tournament %s", tournament.name)
                    self.director.review_later(tournament)
                self.registry.to_review.pop(tournament, None)  # Its own review is no reason for another.
            self._tables.table_list.may_have_changed()
        self.registry.save()

    def _cancel_idle(self) -> None:
        for tournament in self.registry:
            if self._context.clock() - tournament.progress.touched > IDLE_SECONDS:
                self.director.end(tournament, Stage.CANCELLED)

    def _welcome_back(self, player: Player) -> None:
        if (entered := self._entered_by(player)) and player.connection:
            self.director.welcome_back(entered, player.id)
            self._boards.show(player.connection, entered, BoardRange(), follow=True)

    def _note_dropped(self, player: Player) -> None:
        if entered := self._entered_by(player):
            entered.dropped_at[player.id] = self._context.clock()
            self.registry.changed(entered)

    def _withdraw(self, player: Player) -> None:
        if entered := self._entered_by(player):
            self._entries.withdraw(entered, entered.entrants[player.id], by_organiser=True)

    def _run_by(self, organiser: str) -> str | None:
        """Return the name of this player's latest unfinished tournament."""
        own = [each.name for each in self.registry if each.progress.organiser == organiser]
        return own[-1] if own else None

    def _with_tournaments(self, page: Tables) -> Tables:
        summaries = (each.progress.summary() for each in islice(self.registry, _IN_THE_LOBBY))
        return evolve(page, tournaments=tuple(summaries))

    def _entered_by(self, player: Player) -> Tournament | None:
        return self.registry.going_on(player.booked_by)


def _may_look(connection: Connection, tournament: Tournament) -> bool:
    is_restricted = tournament.progress.code or tournament.plan.names
    is_entrant = bool(tournament.entrant_among(connection.reader_ids))
    return not is_restricted or is_entrant or is_organiser(connection, tournament)


def _in_words(command: commands.Organise) -> str:
    if command.action == "rounds":
        return f"The tournament {command.tournament} now has {command.round} rounds."
    score = "" if command.round is None else f"round {command.round} to {command.score}"
    words = filter(None, (command.action, ", ".join(command.names[:10]), score))
    return f"In the tournament {command.tournament}: {' '.join(words)}."
