"""A connection's life in the core: let in, greeted as a player, refused, and gone."""

import logging
from functools import partial

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY, Allowance
from hearts_protocol.text import listed, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import VERSIONS, CommandId, Hello, Secret
from hearts_protocol.wire.messages import Error, Info, NamedPreset, Welcome
from hearts_server.core.admission import Admission
from hearts_server.core.context import Context, HangUp
from hearts_server.core.lobby import OwnHost
from hearts_server.core.players import Connection, Player, Roster, digest
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles
from hearts_server.names import is_numbered
from hearts_server.store.progress import earlier_point
from hearts_server.table import inputs

_WENT_BACK_LATELY_SECONDS = 30 * DAY
_TOKEN_BYTES = 16
_LONGEST_LABEL = 60

log = logging.getLogger(__name__)


class Connections:
    def __init__(
        self, context: Context, roster: Roster, tables: TableManager, host: OwnHost, admission: Admission
    ) -> None:
        self._context = context
        self._config = context.config
        self._store = context.store
        self._outbox = context.outbox
        self._timers = context.timers
        self._roster = roster
        self._tables = tables
        self._host = host
        self.admission = admission
        self._complaints = Allowance.per_minute(context.clock, 60)  # A flood must not fill the disk with log.
        self.players_connected = 0

    def connected(self, address: str) -> Connection:
        connection, seconds = self.admission.connection_from(address), self._config.handshake_seconds
        try:
            self.admission.let_in(connection)
        except Refusal as refusal:
            self.refuse(connection, refusal)
        else:
            late = Refusal(Code.HANDSHAKE_TIMEOUT, f"Say hello within {seconds} seconds.")
            self._timers.set(connection, seconds, partial(self.refuse, connection, late))
        return connection

    @handles(commands.Info, who=Role.ANYONE)
    def info(self, connection: Connection, _: commands.Info) -> Info:
        return Info(self._config.name, self._store.server_id, VERSIONS, bool(self._config.password))

    @handles(commands.Ping, who=Role.READER)
    def ping(self, connection: Connection, _: commands.Ping) -> None:
        """Do nothing. Like any command, it is answered if it has an id."""

    @handles(Hello, who=Role.ANYONE)
    def greet(self, connection: Connection, hello: Hello) -> None:
        connection.version, connection.updates = self._admit(connection, hello), hello.updates
        if hello.look_only:
            connection.token = hello.token or Secret("")
            self.identify_reader(connection)
            self._timers.cancel(connection)
            self._outbox.send(
                connection, Welcome(connection.version, "", connection.token, server=self._config.name)
            )
            return
        name = None if hello.name is None else tidy(hello.name, "A name")
        token = hello.token or Secret(self._context.chance.randbytes(_TOKEN_BYTES).hex())
        forgotten, by_gateway = self._may_have_forgotten(hello.token), hello.on_behalf_of is not None
        # A gateway makes its own tokens, from its players' keys.
        player = self._roster.with_device(digest(token), forgotten or not hello.token or by_gateway)
        self.admission.check_ban(player.id)
        player.missed_restore |= forgotten
        player.guest |= by_gateway and not hello.token
        self._roster.arrive(player, digest(token), hello.device[:_LONGEST_LABEL].strip(), name, hello.kind)
        log.info("%s has come from %s", player.name, connection.address)
        connection.token = token
        self._timers.cancel(connection)
        self.welcome(connection, player)
        if name and name != player.name and hello.kind == "human" and self._roster.may_be(player, name):
            taken = f"{name} is another player's name here, so you are {player.name}."
            self._context.notify(
                [connection], f"{taken} If that player is you, link this device: d in the lobby."
            )
        elif name and is_numbered(player.name, name) and self._roster.is_a_house_bots(name, hello.kind):
            self._context.notify([connection], f"{name} is a house bot's name, so you are {player.name}.")

    def identify_reader(self, connection: Connection) -> None:
        """Work out whose a look-only connection is now. Its device may be revoked or linked at any time."""
        connection.reader = self._roster.owner(digest(connection.token)) or ""
        connection.reader_ids = self._roster.ids_of(connection.reader)

    def welcome(self, connection: Connection, player: Player) -> None:
        """Make the connection that player's from now on."""
        if connection.player:
            connection.player.connection = None
            self.players_connected -= 1
        older, player.connection, connection.player, connection.reader = (
            player.connection,
            connection,
            player,
            player.id,
        )
        connection.reader_ids = self._roster.ids_of(player.id)
        self.players_connected += not older
        if older:
            self.refuse(older, Refusal(Code.SUPERSEDED, "You have connected from somewhere else."))
        config, table = self._config, self._tables.directory.of(player)
        where = table.state.name if table else None
        presets = tuple(
            NamedPreset(name, each.summary, each.options) for name, each in config.presets.items()
        )
        rest = self._host.table, config.name, presets, player.booked_by, config.greeting
        self._outbox.send(
            connection,
            Welcome(connection.version, player.name, connection.token, tuple(config.house), where, *rest),
        )
        self._context.announce.player_welcomed(player)
        if table:
            self._tables.give(table, inputs.Returned(player.id, connection.updates))
        if player.missed_restore and connection.updates == "all":
            self._tell_of_going_back(player, where)

    def expel(self, player: Player, why: Refusal) -> None:
        """Send a player away from their table, from any event that has booked them, and from the server."""
        if table := self._tables.directory.of(player):
            self._tables.give(table, inputs.SendAway(player.id, "kicked"))
        self._context.announce.player_expelled(player)
        if player.connection:
            self.refuse(player.connection, why)

    def greet_operator(self, connection: Connection, given: Secret, wanted: Secret) -> None:
        self.admission.check_password(connection, given, wanted)
        self._timers.cancel(connection)
        connection.is_operator = True

    def refuse(self, connection: Connection, refusal: Refusal, command_id: CommandId = None) -> None:
        error = Error.of(refusal, command_id)
        self._outbox.send(connection, error)
        if error.fatal:
            if self._complaints.take():
                log.info("%s turned away: %s", connection.address, error.reason or error.code)
            self._outbox.waiting.append(HangUp(connection))
            self.disconnected(connection)

    def disconnected(self, connection: Connection) -> None:
        player, connection.open = connection.player, False
        self._timers.cancel(connection)
        self.admission.let_out(connection)
        self._context.announce.connection_closed(connection)
        if player and player.connection is connection:
            log.info("%s has gone", player.name)
            player.connection, player.seen_at = None, self._context.clock()
            self.players_connected -= 1
            self._context.announce.player_dropped(player)
            if table := self._tables.directory.of(player):
                self._tables.give_or_log(table, inputs.Dropped(player.id))

    def _admit(self, connection: Connection, hello: Hello) -> int:
        """Check a hello against the server's limits and password, and return the version to speak."""
        if connection.reader is not None:
            raise Refusal(Code.ALREADY_WELCOMED, "You have already said hello.")
        version = max(set(hello.versions) & set(VERSIONS), default=None)
        if version is None:
            raise Refusal(
                Code.UNSUPPORTED_VERSION, f"This server speaks version {listed(map(str, VERSIONS))}."
            )
        if hello.on_behalf_of is not None:
            self.admission.let_in_for(connection, hello.on_behalf_of)
        self.admission.check_room()
        if self._config.password:
            self.admission.check_password(connection, hello.password, self._config.password)
        return version

    def _may_have_forgotten(self, token: Secret | None) -> bool:
        """Refusing a token that was given out after a backup would make its holder throw it away for good."""
        went_back = self._store.went_back_at_age
        if went_back is None or self._context.clock() - went_back > _WENT_BACK_LATELY_SECONDS:
            return False
        if token is None or len(token) < 2 * _TOKEN_BYTES:
            return False
        return not (self._roster.owner(digest(token)) or self._store.players.was_removed(digest(token)))

    def _tell_of_going_back(self, player: Player, table: str | None) -> None:
        point = earlier_point(self._store.went_back_to)
        text = f"This server has gone back to {point}. What was played after that is lost."
        self._context.notify([player.connection], text, table)
        player.missed_restore = False
        self._store.players.note_told_of_restore(player.id)
