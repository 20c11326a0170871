"""The core's whole interface. Each input is handled whole, and `take_output` then says what to do.

Nothing is handed over before everything behind it has been committed. A bug costs as little as it can: the
table that it happened at, or else the one command.
"""

import logging
from collections.abc import Sequence
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.state import Dealer
from hearts_protocol.limits import Clock
from hearts_protocol.wire.admin import Admin
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.commands import Command, Secret
from hearts_protocol.wire.messages import Error, Message, Ok
from hearts_server.config.settings import Config
from hearts_server.core.admin import AdminActions, AdminReports
from hearts_server.core.connections import Admission, Connections, OwnHost
from hearts_server.core.context import Context, HangUp, HouseRequest, Output, Send, Timers
from hearts_server.core.devices import DeviceManager
from hearts_server.core.history import HistoryQueries
from hearts_server.core.lobby import LobbyCommands
from hearts_server.core.moderation import BAN, ChatRoom, Sanctions
from hearts_server.core.players import Connection, Roster
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import TABLE_ROLES, CommandTable, Handler, Role
from hearts_server.store.identity import ERASED
from hearts_server.store.store import Store
from hearts_server.table import inputs
from hearts_server.table.table import HANDLER_MODULES

_SWEEP_SECONDS = 60

log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self,
        config: Config,
        store: Store,
        chance: Random,
        uptime: Clock,
        wall_clock: Clock,
        dealer: Dealer,
    ) -> None:
        """Restore the store's tables. Once anything else has been built on the hub, call `start`.

        `uptime` need only count seconds, from any beginning.
        """
        self._born = born = uptime() - store.age_at_opening

        def clock() -> float:
            return uptime() - born

        self.context = context = Context(config, store, chance, clock, wall_clock, Timers(clock), dealer)
        self.operator_secret = Secret("")
        self.roster = roster = Roster(config, store, clock, wall_clock)
        self.tables = tables = TableManager(context, roster)
        self.host = OwnHost(config, roster, tables)
        self.admission = admission = Admission(config, Sanctions(store.moderation, clock), clock)
        self.connections = connections = Connections(context, roster, tables, self.host, admission)
        devices = DeviceManager(context, roster, connections, tables.directory, self.commit)
        self.reports = reports = AdminReports(context, roster, tables.directory, connections, devices)
        self.admin = AdminActions(context, roster, tables, connections, devices, reports)
        self.commands = CommandTable(
            *HANDLER_MODULES,
            connections,
            LobbyCommands(context, tables, self.host, admission),
            ChatRoom(context, tables, admission.sanctions),
            HistoryQueries(context),
            devices,
            reports,
            self.admin,
        )
        self.connected = connections.connected
        self.disconnected = connections.disconnected

    def start(self) -> None:
        """Begin the regular sweep, and send away anyone whom a restored backup should not have."""
        self.operator_secret = Secret(self.context.chance.randbytes(16).hex())
        self.context.timers.set(self, _SWEEP_SECONDS, self._sweep)
        stored = self.context.store.players
        banned = {each.target for each in self.admission.sanctions if each.kind == BAN}
        for player in list(self.roster):
            is_erased = not stored.find(player.id)
            if is_erased or player.id in banned:
                self.connections.expel(player, Refusal(Code.KICKED, "The operator has sent you away."))
            if is_erased:
                self.roster.give_name(player, ERASED)
                stored.forget(player.id)

    def stop(self) -> None:
        """Tell every client, and hang up. Everyone keeps their seat for the next start."""
        why = "The server is stopping. Your game is saved."
        if self.context.config.host_table:
            why = "The host has quit. The scores are saved, in case they come back."
        line = encode(Error.of(Refusal(Code.SERVER_STOPPING, why)))
        self.context.announce.about_to_commit()
        self.context.store.save_age(self.context.clock())
        for connection in self.admission.connections:
            self.context.outbox.waiting += Send(connection, line), HangUp(connection)
            connection.open = False
            connection.player = None

    def received(self, connection: Connection, command: Command | Error) -> None:
        """Deal with one line from a client: its command, or the error that reading it gave."""
        if not connection.open:
            return
        outbox = self.context.outbox
        before = len(outbox.waiting)
        connection.over_rate = False
        try:
            if isinstance(command, Error):
                if not command.fatal:
                    self.admission.charge(connection, 1)
                raise command.refusal()
            if answer := self._dispatch(connection, command, self.commands[type(command)]):
                outbox.send(connection, answer)
        except Refusal as refusal:
            self.connections.refuse(connection, refusal, command.id)
        except Exception:
            log.exception("fault in %s from %s", type(command).__name__, connection.address)
            fault = Refusal(Code.SERVER_FAULT, "The server failed at this. The fault is in its log.")
            self.connections.refuse(connection, fault, command.id)
        else:
            if command.id is not None:
                outbox.send(connection, Ok(command.id), before)

    def _dispatch(self, connection: Connection, command: Command, handler: Handler) -> Message | None:
        """Charge for a command, check who sent it, and call its handler as `Role` describes."""
        player = connection.player
        if handler.cost or player is None:
            self.admission.charge(connection, handler.cost or 1)
        if player is None:
            self._check_may_send(connection, handler.who)
        if handler.is_remark:
            self.admission.charge_remark(connection)
        for intercept in handler.interceptors:
            if intercept(connection, command):
                return None
        answer: Message | None = None
        if player and handler.who is Role.PLAYER:
            handler.function(player, command)
        elif player and handler.who in TABLE_ROLES:
            self.tables.give(self.tables.of(player), inputs.Obey(player.id, command))
        elif isinstance(command, Admin):
            self.connections.greet_operator(connection, command.secret, self.operator_secret)
            self.commit()  # The operator deals in what the store has.
            answer = handler.function(connection, command)
            self.commit()
        else:
            answer = handler.function(connection, command)
        return answer

    def _check_may_send(self, connection: Connection, who: Role) -> None:
        """Refuse a connection that is not a player's, unless the role allows it."""
        if connection.reader is not None:
            self.connections.identify_reader(connection)
        if who in (Role.ANYONE, Role.OPERATOR):
            return
        if connection.reader is None and not connection.is_operator:
            raise Refusal(Code.HELLO_FIRST, 'Say hello first: {"type":"hello","versions":[1]}')
        if who is not Role.READER:
            raise Refusal(Code.NOT_ALLOWED, "This connection is look_only.")

    def take_output(self) -> list[Output]:
        """Commit, and return what is to be done. After a `StoreFailure`, the hub must not be used again."""
        self.commit()
        return self.context.outbox.take()

    def commit(self) -> None:
        self.context.announce.about_to_commit()
        self.tables.save()
        self.context.store.commit()

    @property
    def next_tick(self) -> float:
        """When `tick` is next needed, by the `uptime` that the hub was given."""
        return self.context.timers.next_due + self._born + 1e-6  # Rounding must not make it early.

    def tick(self) -> None:
        for act in self.context.timers.take_due():
            try:
                act()
            except Exception:
                log.exception("fault in a timer")

    def still_wanted(self, request: HouseRequest) -> bool:
        table, ask = self.tables.directory.by_id.get(request.table_id), request.ask
        return table is not None and table.state.wants_house_move(ask.seat, ask.prompt.id, ask.by)

    def house_moved(self, request: HouseRequest, choice: Sequence[str]) -> None:
        if self.still_wanted(request):
            move = inputs.HouseMove(request.ask.seat, request.ask.prompt.id, choice, request.ask.by)
            self.tables.give_or_log(self.tables.directory.by_id[request.table_id], move)

    def notify_table(self, table_id: int, text: str) -> None:
        if table := self.tables.directory.by_id.get(table_id):
            self.tables.notify(table, text)

    def _sweep(self) -> None:
        self.context.timers.set(self, _SWEEP_SECONDS, self._sweep)
        self.context.store.save_age(self.context.clock())
        self.roster.sweep()
        self.admission.sanctions.sweep()
        self.context.announce.minute_passed()
