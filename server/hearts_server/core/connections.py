"""A connection's life in the core: the limits that it must keep to, its greeting, and its end."""

import hmac
import logging
import unicodedata
from collections.abc import Callable
from functools import partial

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY, SERVER_FULL, AddressLimits, Allowance, Allowances, Clock, origin_of
from hearts_protocol.text import listed, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import VERSIONS, CommandId, Hello, Secret
from hearts_protocol.wire.messages import Error, Info, NamedPreset, Welcome
from hearts_server.config.settings import Config
from hearts_server.core.context import Context, HangUp
from hearts_server.core.moderation import BAN, Sanctions
from hearts_server.core.players import GUEST_LABEL, Connection, Player, Roster, digest
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles
from hearts_server.names import is_numbered
from hearts_server.store.database import earlier_point
from hearts_server.table import inputs

_BURST_SECONDS = 4
_CONNECTIONS_WORTH = 4  # An address as a whole has the command rate of this many connections.
_ADDRESSES_WORTH = 10  # All addresses together may guess at guests' codes as often as this many can.
# When the server is full, this many connections from loopback are still let in, but not greeted.
_OPERATORS_PLACES = 4

_WENT_BACK_LATELY_SECONDS = 30 * DAY
_TOKEN_BYTES = 16
_LONGEST_LABEL = 60

log = logging.getLogger(__name__)


class Admission:
    def __init__(self, config: Config, sanctions: Sanctions, clock: Clock) -> None:
        self._config = config
        self.sanctions = sanctions
        self._clock = clock
        self._addresses = AddressLimits[Connection](clock, 0, 0)
        self.connections: dict[Connection, None] = {}  # These have been let in, in this order.
        self.follow_config()

    def follow_config(self) -> None:
        """Take up the config's limits. Every allowance starts afresh."""
        config, clock = self._config, self._clock
        self._addresses.set_terms(config.connections_per_address, config.connections_per_minute)
        guesses = config.guesses_per_minute
        rate = config.commands_per_second * _CONNECTIONS_WORTH
        self._guesses, self._code_guesses = (Allowances(clock, guesses, guesses / 60) for _ in range(2))
        self._guest_guesses = Allowance.per_minute(clock, guesses * _ADDRESSES_WORTH)
        self._commands = Allowances(clock, rate * _BURST_SECONDS, rate)
        for connection in self.connections:
            connection.commands, connection.chats = self._allowances()

    def _allowances(self) -> tuple[Allowance, Allowance]:
        rate, chats = self._config.commands_per_second, self._config.chats_per_minute
        return Allowance(self._clock, rate * _BURST_SECONDS, rate), Allowance.per_minute(self._clock, chats)

    def connection_from(self, address: str) -> Connection:
        return Connection(address, origin_of(address), *self._allowances())

    def connections_from(self, origin: str) -> list[Connection]:
        return self._addresses.inside(origin)

    def let_in(self, connection: Connection) -> None:
        self.check_ban(connection.origin)
        self.check_room(1 if connection.origin else 1 - _OPERATORS_PLACES)
        self._addresses.let_in(connection.origin, connection)
        self.connections[connection] = None

    def let_in_for(self, connection: Connection, address: str) -> None:
        """Hold a gateway's connection, from now on, to the limits and bans of the address that it serves."""
        if connection.origin is not None:
            raise Refusal(Code.NOT_ALLOWED, "on_behalf_of is only for a gateway on the server's own machine.")
        try:
            origin = origin_of(address)
        except ValueError:
            raise Refusal(Code.MALFORMED, "on_behalf_of must be an IP address.", "bad_field") from None
        self.let_out(connection)
        connection.address = address[:64]
        connection.origin = origin
        self.let_in(connection)

    def let_out(self, connection: Connection) -> None:
        self.connections.pop(connection, None)
        self._addresses.let_out(connection.origin, connection)

    def check_room(self, more: int = 0) -> None:
        most = min(self._config.max_connections, self._config.connections_that_fit)
        if len(self.connections) + more > most:
            raise Refusal(Code.TOO_MANY_CONNECTIONS, SERVER_FULL, "max_connections")

    def charge(self, connection: Connection, cost: int) -> None:
        """Count this many commands against the connection's rate, and its address's."""
        origin = connection.origin
        connection.over_rate = not (
            connection.commands.take(cost) and (not origin or self._commands[origin].take(cost))
        )
        if connection.over_rate:
            raise Refusal(Code.RATE_LIMITED, "You are sending commands too fast.", "commands_per_second")

    def charge_remark(self, connection: Connection) -> None:
        if not connection.chats.take():
            raise Refusal(Code.RATE_LIMITED, "You are talking too fast.", "chats_per_minute")

    def check_ban(self, target: str | None) -> None:
        self.sanctions.check(BAN, target)

    def guesses_at_codes(self, connection: Connection) -> Allowance:
        """Return the connection's allowance of wrong codes. Raises `Refusal` if it is used up.

        A code is worth a player, so loopback is not exempt.
        """
        if (guesses := self._code_guesses[connection.origin or ""]).left < 1:
            raise _too_many_codes()
        return guesses

    def check_guest_code(self, connection: Connection, is_right: bool) -> None:
        """Refuse a returning guest's wrong code. Once the guesses are used up, refuse the right one too."""
        guesses = self.guesses_at_codes(connection)
        if self._guest_guesses.left < 1:
            raise _too_many_codes()
        if not is_right:
            guesses.take()
            self._guest_guesses.take()
            raise Refusal(Code.BAD_TOKEN, "No guest here has that token.")

    def check_password(self, connection: Connection, given: str | None, wanted: str) -> None:
        """Refuse a wrong password.

        Once the guesses are used up, refuse the right one too, or they could go on.
        """
        guesses = self._guesses[connection.origin] if connection.origin else None
        if guesses and guesses.left < 1:
            raise Refusal(Code.TOO_MANY_GUESSES, "There have been too many wrong passwords. Wait a minute.")
        if not given:
            raise Refusal(Code.BAD_PASSWORD, "This server needs a password.", "no_password")
        if not hmac.compare_digest(
            *(unicodedata.normalize("NFC", text).encode() for text in (given, wanted))
        ):
            if guesses:
                guesses.take()
            raise Refusal(Code.BAD_PASSWORD, "That is not this server's password.")


def _too_many_codes() -> Refusal:
    message = "There have been too many wrong codes. Wait a minute."
    return Refusal(Code.LIMIT_REACHED, message, "guesses_per_minute")


class OwnHost:
    """The player whose own server this is, under `hearts host`. Their guests go where they are."""

    def __init__(self, config: Config, roster: Roster, tables: TableManager) -> None:
        self._config = config
        self._roster = roster
        self._tables = tables
        self._device: str | None = None
        # Whoever is built on the core may replace this. It names any event that a player is running.
        self.event_run_by: Callable[[str], str | None] = lambda player: None

    def has_come(self, token: Secret) -> None:
        self._device = digest(token)

    @property
    def _player(self) -> str | None:
        return self._device and self._roster.owner(self._device)

    @property
    def table(self) -> str | None:
        """The name that newcomers are told to join: the host's event, or their table unless it is private."""
        if not (host := self._player):
            return self._config.host_table
        if event := self.event_run_by(host):
            return event
        table = self._tables.directory.of(self._roster.find(host))
        if table is None or table.opening.group:
            return self._config.host_table
        return None if table.state.policy.code else table.state.name

    def note_sat_down(self, player: Player) -> None:
        """If it is the host who has sat down, tell the other tables where."""
        own = self._tables.directory.of(player)
        if own and player.id == self._player and not own.state.policy.code:
            news = f"{player.name} is now at {own.state.name}. Leave this table to join them."
            for table in self._tables.directory:  # A host's server has only a few.
                if table is not own:
                    self._tables.notify(table, news)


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
        connection = self.admission.connection_from(address)
        seconds = self._config.handshake_seconds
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
        connection.version = self._admit(connection, hello)
        connection.updates = hello.updates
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
        by_gateway = hello.on_behalf_of is not None
        is_guest = by_gateway and bool(hello.guest or not hello.token)
        is_known = bool(self._roster.owner(digest(token)))
        if is_guest and hello.guest == "returning":
            self.admission.check_guest_code(connection, is_known)
        elif (
            is_guest
            and hello.guest == "new"
            and name
            and not is_known
            and self._roster.has_seated_guest(name)
        ):
            raise Refusal(Code.NAME_TAKEN, f"{name} has a seat here.")
        forgotten = not is_guest and self._may_have_forgotten(hello.token)
        # A gateway makes its own tokens, from its players' keys and its guests' codes.
        player = self._roster.with_device(digest(token), forgotten or not hello.token or by_gateway)
        self.admission.check_ban(player.id)
        player.missed_restore |= forgotten
        player.guest |= is_guest and not is_known
        label = GUEST_LABEL if is_guest else hello.device[:_LONGEST_LABEL].strip()
        self._roster.arrive(player, digest(token), label, name, hello.kind)
        log.info("%s has come from %s", player.name, connection.address)
        connection.token = token
        self._timers.cancel(connection)
        self.welcome(connection, player)
        if (
            name
            and name != player.name
            and hello.kind == "human"
            and self._roster.may_be_returning(player, name)
        ):
            taken = f"{name} is another player's name here, so you are {player.name}."
            self._context.notify(
                [connection], f"{taken} If that player is you, link this device, from the lobby's menu."
            )
        elif name and is_numbered(player.name, name) and self._roster.is_kept_for_house(name, hello.kind):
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
        older = player.connection
        player.connection = connection
        connection.player = player
        connection.reader = player.id
        connection.reader_ids = self._roster.ids_of(player.id)
        self.players_connected += not older
        if older:
            self.refuse(older, Refusal(Code.SUPERSEDED, "You have connected from somewhere else."))
        config = self._config
        table = self._tables.directory.of(player)
        where = table.state.name if table else None
        presets = tuple(
            NamedPreset(name, each.summary, each.options) for name, each in config.presets.items()
        )
        welcome = Welcome(
            connection.version,
            player.name,
            connection.token,
            bots=tuple(config.house),
            table=where,
            host_table=self._host.table,
            server=config.name,
            presets=presets,
            tournament=player.booked_by,
            motd=config.greeting,
            left=self._tables.take_left(player),
        )
        self._outbox.send(connection, welcome)
        self._context.announce.player_welcomed(player)
        if table:
            self._tables.give(table, inputs.Returned(player.id, connection.updates))
        for remark in player.missed_remarks:
            self._outbox.say([connection], remark)
        player.missed_remarks = ()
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
        player = connection.player
        connection.open = False
        self._timers.cancel(connection)
        self.admission.let_out(connection)
        self._context.announce.connection_closed(connection)
        if player and player.connection is connection:
            log.info("%s has gone", player.name)
            self._roster.disconnect(player, connection.origin)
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
        """Return whether an unknown token may be one that a recent restore has lost.

        Refusing a token that was given out after the backup would make its holder throw it away for good.
        """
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
