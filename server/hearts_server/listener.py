"""Opening the server's port."""

import errno
import socket

from hearts_protocol.errors import Failure
from hearts_protocol.text import quote

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "*"


def listen(host: str, port: int) -> socket.socket:
    """One socket, and so one port, even when it serves both IPv4 and IPv6. The caller closes it."""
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
            errno.EADDRINUSE: f"Port {port} is in use, perhaps by another Hearts server. Try another --port.",
            errno.EADDRNOTAVAIL: f"{quote(host)} is not an address of this machine.",
            errno.EACCES: f"Port {port} needs special rights. Try a --port above 1023.",
        }
        raise Failure(problems.get(error.errno, f"Cannot listen on port {port}: {error}")) from None
