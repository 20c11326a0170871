"""Rates, limits by address, and the limit on a line's length. Whatever needs a clock is handed one."""

import ipaddress
from collections.abc import Callable, Hashable, Iterator
from typing import Generic, TypeVar

from hearts_protocol.errors import Code, Refusal

Clock = Callable[[], float]
T = TypeVar("T", bound=Hashable)

HOUR, DAY = 60 * 60, 24 * 60 * 60  # in seconds
MAX_CLIENT_LINE = 16 * 1024
MAX_SERVER_LINE = 1024 * 1024
SERVER_FULL = "The server is full. Try again later."


class Allowance:
    """A token bucket: up to `burst` at once, coming back at `per_second`."""

    __slots__ = ("_at", "_burst", "_clock", "_left", "_per_second")

    def __init__(self, clock: Clock, burst: float, per_second: float) -> None:
        self._clock, self._burst, self._per_second = clock, burst, per_second
        self._left, self._at = burst, clock()

    @classmethod
    def per_minute(cls, clock: Clock, count: int) -> "Allowance":
        return cls(clock, count, count / 60)

    @property
    def left(self) -> float:
        now = self._clock()
        self._left, self._at = min(self._burst, self._left + (now - self._at) * self._per_second), now
        return self._left

    @property
    def whole(self) -> bool:
        return self.left >= self._burst

    def take(self, cost: int = 1) -> bool:
        """Spend from the allowance, and return False if it was empty. It may go into debt for a high cost."""
        if self.left < 1:
            return False
        self._left -= cost
        return True


class Allowances:
    """An `Allowance` for each origin. Those that have filled up again are forgotten as more come."""

    def __init__(self, clock: Clock, burst: float, per_second: float) -> None:
        self._terms = clock, burst, per_second
        self._by_origin: dict[str, Allowance] = {}
        self._tidy_at = 0

    def __getitem__(self, origin: str) -> Allowance:
        if origin not in self._by_origin:
            if len(self._by_origin) >= self._tidy_at:
                self._by_origin = {name: each for name, each in self._by_origin.items() if not each.whole}
                self._tidy_at = 2 * len(self._by_origin) + 100
            self._by_origin[origin] = Allowance(*self._terms)
        return self._by_origin[origin]


class AddressLimits(Generic[T]):
    """How many connections an origin may have, and how often it may make one. Loopback's have no limit."""

    def __init__(self, clock: Clock, at_once: int, per_minute: int) -> None:
        self._clock = clock
        self._inside: dict[str, dict[T, None]] = {}
        self.set_terms(at_once, per_minute)

    def set_terms(self, at_once: int, per_minute: int) -> None:
        """Change the limits. Connections that have already been let in may stay."""
        self._at_once, self._arrivals = at_once, Allowances(self._clock, per_minute, per_minute / 60)

    def inside(self, origin: str) -> list[T]:
        return list(self._inside.get(origin, ()))

    def let_in(self, origin: str | None, connection: T) -> None:
        """Count a new connection against its origin. Raises `Refusal` if that would pass a limit."""
        if origin is None:
            return
        if (count := len(self._inside.get(origin, ()))) >= self._at_once:
            message = f"Your address already has {count} connections here."
            raise Refusal(Code.TOO_MANY_CONNECTIONS, message, "connections_per_address")
        if not self._arrivals[origin].take():
            message = "Your address is connecting too often. Wait a moment."
            raise Refusal(Code.TOO_MANY_CONNECTIONS, message, "connections_per_minute")
        self._inside.setdefault(origin, {})[connection] = None

    def let_out(self, origin: str | None, connection: T) -> None:
        """Stop counting a connection, whether or not it was ever let in."""
        if origin in self._inside:
            self._inside[origin].pop(connection, None)
            if not self._inside[origin]:
                del self._inside[origin]


def origin_of(address: str) -> str | None:
    """Return what limits count an IP address under.

    That is None for loopback, and for IPv6 it is the /64 that one home has.
    """
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address) and ip.ipv4_mapped:
        ip = ip.ipv4_mapped
    if ip.is_loopback:
        return None
    return (
        str(ip) if ip.version == 4 or ip.is_link_local else str(ipaddress.ip_network((ip, 64), strict=False))
    )


class LineSplitter:
    """Splits bytes into lines at LF or CRLF. It skips blank ones, and holds at most `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._partial = bytearray()

    def feed(self, data: bytes | bytearray) -> Iterator[bytes]:
        """Yield the lines that `data` completes. Raises `Refusal` on reaching one that is too long."""
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._keep(end)
            line = bytes(self._partial)
            self._partial.clear()
            if line.strip():
                yield line
        if rest:
            self._keep(rest)

    def is_one_line(self, data: bytes) -> bool:
        """Return whether `data` is exactly one good line, which then need not be fed."""
        return (
            0 < data.find(b"\n") == len(data) - 1 < self._limit and not self._partial and not data.isspace()
        )

    def _keep(self, piece: bytes | bytearray) -> None:
        length = len(self._partial) + len(piece) - (piece or self._partial).endswith(b"\r")
        if length > self._limit:
            raise Refusal(Code.LINE_TOO_LONG, f"A line can have at most {self._limit:,} bytes.")
        self._partial += piece
