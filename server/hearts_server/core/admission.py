"""Who may come in: connection limits, bans and passwords."""

import hmac
import unicodedata

from attrs import define

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Allowance
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import origin_of
from hearts_server.core.players import Link
from hearts_server.core.room import Room

_BURST_SECONDS = 4
_CONNECTIONS_WORTH = 4  # An address as a whole has the command rate of this many connections.
_OPERATORS_PLACES = 4  # Connections from loopback that are let in, but not greeted, when the server is full.
# In commands, roughly by the work that each makes.
_COSTS: dict[type, int] = {
    commands.Replay: 25,
    commands.History: 10,
    commands.List: 5,
    commands.Leaderboard: 5,
}


@define
class _Origin:
    arrivals: Allowance
    guesses: Allowance
    commands: Allowance
    connections: int = 0


class Door:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._origins: dict[str, _Origin] = {}
        self.links: dict[Link, None] = {}  # those let in, in order
        self.bans = room.store.bans()  # by player id or origin, with the name that it was banned under

    def link_from(self, address: str) -> Link:
        config, clock = self._room.config, self._room.timers.clock
        rate = config.commands_per_second
        orders = Allowance(clock, rate * _BURST_SECONDS, rate)
        return Link(address, origin_of(address), orders, Allowance.per_minute(clock, config.chats_per_minute))

    def let_in(self, link: Link) -> None:
        config, origin = self._room.config, self._origin(link)
        self.check_ban(link.origin)
        self.check_room(1 if origin else 1 - _OPERATORS_PLACES)
        if origin:
            if origin.connections >= config.connections_per_address:
                message = f"Your address already has {origin.connections} connections here."
                raise Refusal(Code.TOO_MANY_CONNECTIONS, message, "connections_per_address")
            if not origin.arrivals.take():
                message = "Your address is connecting too often. Wait a moment."
                raise Refusal(Code.TOO_MANY_CONNECTIONS, message, "connections_per_minute")
            origin.connections += 1
        self.links[link] = None

    def let_in_for(self, link: Link, address: str) -> None:
        """A gateway's connection is from now on held to the limits and bans of the address that it serves."""
        if link.origin is not None:
            raise Refusal(Code.NOT_ALLOWED, "on_behalf_of is only for a gateway on the server's own machine.")
        try:
            origin = origin_of(address)
        except ValueError:
            raise Refusal(Code.MALFORMED, "on_behalf_of must be an IP address.", "bad_field") from None
        self.let_out(link)
        link.address, link.origin = address[:64], origin
        self.let_in(link)

    def check_room(self, more: int = 0) -> None:
        if len(self.links) + more > self._room.config.max_connections:
            raise Refusal(
                Code.TOO_MANY_CONNECTIONS, "The server is full. Try again later.", "max_connections"
            )

    def charge(self, link: Link, command: object) -> None:
        cost, origin = _COSTS.get(type(command), 1), self._origin(link)
        link.over_rate = not (link.commands.take(cost) and (origin is None or origin.commands.take(cost)))
        if link.over_rate:
            raise Refusal(Code.RATE_LIMITED, "You are sending commands too fast.", "commands_per_second")

    def let_out(self, link: Link) -> None:
        if link in self.links:
            del self.links[link]
            if origin := self._origin(link):
                origin.connections -= 1

    def check_ban(self, target: str | None) -> None:
        if target in self.bans:
            raise Refusal(Code.BANNED, "The operator has banned you from this server.")

    def check_password(self, link: Link, given: str | None, wanted: str) -> None:
        """Once the guesses are used up even the right one is refused, or guessing could go on."""
        origin = self._origin(link)
        if origin and origin.guesses.left < 1:
            raise Refusal(Code.TOO_MANY_GUESSES, "There have been too many wrong passwords. Wait a minute.")
        if not given:
            raise Refusal(Code.BAD_PASSWORD, "This server needs a password.", "no_password")
        if not hmac.compare_digest(
            *(unicodedata.normalize("NFC", text).encode() for text in (given, wanted))
        ):
            if origin:
                origin.guesses.take()
            raise Refusal(Code.BAD_PASSWORD, "That is not this server's password.")

    def sweep(self) -> None:
        self._origins = {
            name: origin
            for name, origin in self._origins.items()
            if origin.connections
            or not (origin.arrivals.whole and origin.guesses.whole and origin.commands.whole)
        }

    def _origin(self, link: Link) -> _Origin | None:
        if link.origin is None:
            return None
        if link.origin not in self._origins:
            config, clock = self._room.config, self._room.timers.clock
            arrivals = Allowance.per_minute(clock, config.connections_per_minute)
            guesses = Allowance.per_minute(clock, config.guesses_per_minute)
            rate = config.commands_per_second * _CONNECTIONS_WORTH
            self._origins[link.origin] = _Origin(
                arrivals, guesses, Allowance(clock, rate * _BURST_SECONDS, rate)
            )
        return self._origins[link.origin]
