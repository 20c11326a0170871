"""Opening the server's port, and fitting the system's limits to the connections that it will take."""

import errno
import ipaddress
import logging
import socket
from collections.abc import Callable
from functools import cache

from hearts_io.system import raise_open_files
from hearts_protocol.errors import Failure
from hearts_protocol.text import quote
from hearts_protocol.wire.address import Address
from hearts_server.config.settings import Config

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "*"
_KEEPALIVE = {
    "SO_KEEPALIVE": 1,
    "TCP_KEEPIDLE": 15,
    "TCP_KEEPALIVE": 15,
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 30_000,
}

# This many open files are kept for the store, the house bots' pipes, the operator, and those who are being
# told that the server is full.
_SPARE = 128
_ROOM_TO_GROW = 20_000  # A reload may raise the setting.

log = logging.getLogger(__name__)


def listen(host: str, port: int, flag: str = "--port") -> socket.socket:
    """Open a listening socket.

    It is one socket even if it serves both IPv4 and IPv6. The caller closes it.
    """
    if host.count(":") == 1 or "]:" in host:
        raise Failure(f"{quote(host)} has a port in it. Give the address alone, and the port with --port.")
    try:
        if host != EVERY_INTERFACE:
            # IPv4 sorts first, which is what most people mean by `localhost`.
            family, *_, address = min(socket.getaddrinfo(host.strip("[] "), port, type=socket.SOCK_STREAM))
            return socket.create_server(address, family=family, backlog=socket.SOMAXCONN)
        both = socket.has_dualstack_ipv6()
        family = socket.AF_INET6 if both else socket.AF_INET
        return socket.create_server(("", port), family=family, backlog=socket.SOMAXCONN, dualstack_ipv6=both)
    except (socket.gaierror, UnicodeError):
        raise Failure(f"Cannot find the address {quote(host)}. Check its spelling.") from None
    except OSError as error:
        problems: dict[int | None, str] = {
            errno.EADDRINUSE: f"Port {port} is in use, perhaps by another Hearts server. Try another {flag}.",
            errno.EADDRNOTAVAIL: f"{quote(host)} is not an address of this machine.",
            errno.EACCES: f"Port {port} needs special rights. Give {flag} one above 1023.",
        }
        raise Failure(problems.get(error.errno, f"Cannot listen on port {port}: {error}")) from None


def own_address(listening: socket.socket) -> Address:
    """Return where this machine reaches the socket. That needs no TLS."""
    host, port = listening.getsockname()[:2]
    if not ipaddress.ip_address(host).is_unspecified:
        return Address(host, port, "tcp")
    only_ipv6 = ":" in host and listening.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
    return Address("::1" if only_ipv6 else LOOPBACK, port, "tcp")


def notice_dead_peers(set_option: Callable[[int, int, int], None]) -> None:
    """Have the kernel give up on a peer in about 30 seconds. Its probes ask nothing of the client program."""
    for name, value in _KEEPALIVE.items():
        if hasattr(socket, name):  # Each system has only some of them.
            level = socket.SOL_SOCKET if name.startswith("SO_") else socket.IPPROTO_TCP
            try:
                set_option(level, getattr(socket, name), value)
            except OSError as error:
                _warn_once(name, error.strerror)


@cache
def _warn_once(option: str, why: str | None) -> None:
    log.warning("the system refuses %s (%s), so a dead connection may be noticed late", option, why)


def fit_to_open_files(config: Config) -> None:
    """Raise the limit on open files as far as is needed and allowed, and note how many connections fit."""
    limit = raise_open_files(max(config.max_connections, _ROOM_TO_GROW) + _SPARE)
    fit = max(limit - _SPARE, limit // 2)
    if fit < config.max_connections:
        log.warning(
            "max_connections is lowered to %d: the system allows %d open files (ulimit -Hn)", fit, limit
        )
    config.connections_that_fit = fit
