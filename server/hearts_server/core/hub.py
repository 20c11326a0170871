"""The core's front door. Each input is handled whole, and `take_effects` then says what to do.

- No effect is handed over before everything behind it has been saved.
- A bug costs as little as it can: the table that it happened at, or else the one command.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Allowance, Clock
from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.commands import VERSIONS, Command, Secret
from hearts_protocol.wire.messages import Error
from hearts_server.config.settings import Config
from hearts_server.core import absence, saving, seating
from hearts_server.core import history as looking_back
from hearts_server.core.admin import Operator
from hearts_server.core.admission import Door
from hearts_server.core.effects import AskHouse, Effect, HangUp, Send
from hearts_server.core.greeting import Greeter
from hearts_server.core.lobby import Lobby
from hearts_server.core.players import Link, Player, Roster
from hearts_server.core.prompts import repeats
from hearts_server.core.room import Room
from hearts_server.core.table import Table
from hearts_server.store.store import Store

_SWEEP_SECONDS = 60

log = logging.getLogger(__name__)


class Club:
    def __init__(self, config: Config, store: Store, chance: Random, clock: Clock, wall_clock: Clock) -> None:
        """Restores the store's tables."""
        self._config = config
        self._room = Room(config, store, chance, clock, wall_clock)
        self._door = Door(self._room)
        self._roster = Roster(self._room)
        self.lobby = Lobby(self._room)
        self.lobby.restore(self._roster)
        self._room.unsaved.clear()
        for table in self.lobby.tables:
            absence.review(self.lobby, table)
        self._greeter = Greeter(self._room, self._door, self._roster, self._refuse)
        self._operator = Operator(self._room, self._door, self._roster, self.lobby, self._refuse)
        self.operator_secret = Secret(chance.randbytes(16).hex())
        self._complaints = Allowance.per_minute(clock, 60)  # so that a flood cannot fill the disk with log
        self._room.timers.set((self, "sweep"), _SWEEP_SECONDS, self._sweep)

    def take_effects(self) -> list[Effect]:
        """Raises `StoreFailure` if they could not be saved, and then the club must not be used again."""
        room = self._room
        unsaved, room.unsaved = room.unsaved, {}
        for table in unsaved:
            with self._contained(table):
                saving.save(table)
                absence.review(self.lobby, table)
        room.store.commit()
        effects, room.effects = room.effects, []
        return effects

    @property
    def next_tick(self) -> float:
        return self._room.timers.next_due

    def tick(self) -> None:
        """Do whatever has fallen due. A table's timers are in a group of its own."""
        for group, act in self._room.timers.take_due():
            with self._contained(group if isinstance(group, Table) else None):
                act()

    def connected(self, address: str) -> Link:
        link, timers = self._door.link_from(address), self._room.timers
        try:
            self._door.let_in(link)
        except Refusal as refusal:
            self._refuse(link, refusal)
        else:
            late = Refusal(
                Code.HANDSHAKE_TIMEOUT, f"Say hello within {self._config.handshake_seconds} seconds."
            )
            timers.set((link, "hello"), self._config.handshake_seconds, partial(self._refuse, link, late))
        return link

    def received(self, link: Link, command: Command | Error) -> None:
        """A line from a client: its command, or the error that reading it gave."""
        if not link.open:
            return
        before, link.over_rate = len(self._room.effects), False
        try:
            if isinstance(command, Error) and command.fatal:
                raise command.refusal()
            if not (isinstance(command, commands.Move) and self._answer(link, command)):
                self._door.charge(link, command)
                self._obey(link, command)
        except Refusal as refusal:
            self._refuse(link, refusal, command.id)
        except Exception:
            log.exception("fault in %s from %s", type(command).__name__, link.address)
            fault = Refusal(Code.SERVER_FAULT, "The server failed at this. The fault is in its log.")
            self._refuse(link, fault, command.id)
        else:
            if command.id is not None:
                self._room.effects.insert(before, Send(link, messages.Ok(command.id)))

    def disconnected(self, link: Link) -> None:
        player, link.open, timers = link.player, False, self._room.timers
        timers.cancel_group(link)
        self._door.let_out(link)
        self.lobby.board.forget(link)
        if player and player.link is link:
            log.info("%s has gone", player.name)
            player.link = None
            if table := player.table:
                with self._contained(table):
                    seating.dropped(table, player)

    def stop(self) -> None:
        """Everyone keeps their seat for the next start."""
        stopping = Error.of(Refusal(Code.SERVER_STOPPING, "The server is stopping. Your game is saved."))
        self._room.store.save_age(self._room.age())
        for link in self._door.links:
            self._room.effects += Send(link, stopping), HangUp(link)
            link.open, link.player = False, None

    def still_wanted(self, ask: AskHouse) -> bool:
        table = self.lobby.get(ask.table_key)
        seat = table.seats[ask.seat] if table and ask.seat < len(table.seats) else None
        return seat is not None and seat.prompted == ask.prompt.id and (ask.by == "timeout" or bool(seat.bot))

    def house_moved(self, ask: AskHouse, choice: Sequence[str]) -> None:
        if self.still_wanted(ask) and (table := self.lobby.get(ask.table_key)):
            with self._contained(table):
                table.move(table.seats[ask.seat], ask.prompt.id, choice, ask.by)

    def _answer(self, link: Link, move: commands.Move) -> bool:
        """Make the move, if its prompt is open. Bots play fast, so only a refusal counts against the rate."""
        player = link.player
        if not player or not (table := player.table):
            return False
        for seat in table.seats:
            if seat.prompted == move.prompt and seat.player is player:
                try:
                    with self._closing_on_fault(table):
                        table.move(seat, move.prompt, move.choice)
                except Refusal:
                    self._door.charge(link, move)
                    raise
                return True
        return False

    def _obey(self, link: Link, command: Command | Error) -> None:
        room, player = self._room, link.player
        match command:
            case Error():
                raise command.refusal()
            case commands.Info():
                room.send(link, messages.Info(self._config.name, room.store.server_id, VERSIONS))
            case commands.Hello():
                self._greeter.greet(link, command)
                if link.player and (table := link.player.table):
                    with self._closing_on_fault(table):
                        seating.returned(table, link.player)
                self._greeter.tell_of_restore(link)
            case commands.Admin():
                self._door.check_password(link, command.secret, self.operator_secret)
                room.send(link, messages.Report(self._operator.act(command.action, command.target)))
            case _ if link.reader is None:
                raise Refusal(Code.HELLO_FIRST, 'Say hello first: {"type":"hello","versions":[1]}')
            case commands.Ping():
                pass
            case commands.History():
                room.send(link, looking_back.history(room.store.archive, link.reader, command))
            case commands.Replay():
                room.send(link, looking_back.record(room.store.archive, link.reader, command))
            case commands.Leaderboard():
                room.send(link, looking_back.standings(room.store.archive, link.reader))
            case _ if player is None:
                raise Refusal(Code.NOT_ALLOWED, "This connection is look_only.")
            case commands.Move() if repeats(command, player.last_move):
                pass
            case commands.Move() | commands.Sit() | commands.Start() | commands.Rematch() | commands.Leave():
                if player.table is None:
                    raise Refusal(Code.NOT_SEATED, "You are not at a table.")
                with self._closing_on_fault(player.table):
                    self._obey_at(player.table, player, command)
            case commands.List():
                self.lobby.board.show(link, command.page, command.follow)
            case commands.Create():
                self.lobby.create(player, command)
            case commands.Join():
                self.lobby.join(player, command)
            case commands.Watch():
                self.lobby.watch(player, command)
            case commands.Say():
                if not link.chats.take():
                    raise Refusal(Code.RATE_LIMITED, "You are talking too fast.", "chats_per_minute")
                self.lobby.say(player, command.text)

    def _obey_at(self, table: Table, player: Player, command: Command) -> None:
        match command:
            case commands.Move():
                table.move(table.seat_of(player), command.prompt, command.choice)
            case commands.Sit():
                seating.change_seat(table, player, command.seat)
            case commands.Start():
                self.lobby.start(player, table, command.bot)
            case commands.Rematch():
                table.ask_rematch(player)
            case commands.Leave():
                self.lobby.leave(player, table)

    def _refuse(self, link: Link, refusal: Refusal, command_id: commands.CommandId = None) -> None:
        error = Error.of(refusal, command_id)
        self._room.send(link, error)
        if error.fatal:
            if self._complaints.take():
                log.info("%s turned away: %s", link.address, error.reason or error.code)
            self._room.effects.append(HangUp(link))
            self.disconnected(link)

    def _sweep(self) -> None:
        self._room.timers.set((self, "sweep"), _SWEEP_SECONDS, self._sweep)
        self._room.store.save_age(self._room.age())
        self._door.sweep()
        self._roster.expire()
        self._roster.release()

    @contextmanager
    def _closing_on_fault(self, table: Table | None) -> Iterator[None]:
        """A table that a bug has left half changed cannot be trusted to go on."""
        try:
            yield
        except Refusal:
            raise
        except Exception:
            if table and self.lobby.get(table.key) is table:
                self.lobby.close(table, "fault")
            raise

    @contextmanager
    def _contained(self, table: Table | None) -> Iterator[None]:
        """For work that nobody asked for, and so nobody can be told has failed."""
        try:
            with self._closing_on_fault(table):
                yield
        except Exception:
            log.exception("fault at %s", table.name if table else "no table")
