"""Who may come in, and how fast they may talk: connection limits, bans, passwords and rates."""

import hmac
import unicodedata

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import SERVER_FULL, AddressLimits, Allowance, Allowances, Clock, origin_of
from hearts_server.config.settings import Config
from hearts_server.core.players import Connection
from hearts_server.core.sanctions import BAN, Sanctions

_BURST_SECONDS = 4
_CONNECTIONS_WORTH = 4  # An address as a whole has the command rate of this many connections.
_OPERATORS_PLACES = 4  # Connections from loopback that are let in, but not greeted, when the server is full.


class Admission:
    def __init__(self, config: Config, sanctions: Sanctions, clock: Clock) -> None:
        self._config, self.sanctions, self._clock = config, sanctions, clock
        self._addresses = AddressLimits[Connection](clock, 0, 0)
        self.connections: dict[Connection, None] = {}  # These have been let in, in this order.
        self.follow_config()

    def follow_config(self) -> None:
        """Take up the config's limits. Every allowance starts afresh."""
        config, clock = self._config, self._clock
        self._addresses.set_terms(config.connections_per_address, config.connections_per_minute)
        guesses, rate = config.guesses_per_minute, config.commands_per_second * _CONNECTIONS_WORTH
        self._guesses, self._code_guesses = (Allowances(clock, guesses, guesses / 60) for _ in range(2))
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
        """A gateway's connection is from now on held to the limits and bans of the address that it serves."""
        if connection.origin is not None:
            raise Refusal(Code.NOT_ALLOWED, "on_behalf_of is only for a gateway on the server's own machine.")
        try:
            origin = origin_of(address)
        except ValueError:
            raise Refusal(Code.MALFORMED, "on_behalf_of must be an IP address.", "bad_field") from None
        self.let_out(connection)
        connection.address, connection.origin = address[:64], origin
        self.let_in(connection)

    def let_out(self, connection: Connection) -> None:
        self.connections.pop(connection, None)
        self._addresses.let_out(connection.origin, connection)

    def check_room(self, more: int = 0) -> None:
        if len(self.connections) + more > min(self._config.max_connections, self._config.files_for):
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
        """Raises `Refusal` if there are none left. A code is worth a player, so loopback is not exempt."""
        if (guesses := self._code_guesses[connection.origin or ""]).left < 1:
            message = "There have been too many wrong codes. Wait a minute."
            raise Refusal(Code.LIMIT_REACHED, message, "guesses_per_minute")
        return guesses

    def check_password(self, connection: Connection, given: str | None, wanted: str) -> None:
        """Once the guesses are used up even the right one is refused, or guessing could go on."""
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
