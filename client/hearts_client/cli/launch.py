"""Starting a person's client and, for solo play or hosting, the server beside it."""

import ipaddress
import logging
import signal
import socket
import sys
import time

import ifaddr
import platformdirs
import trio

from hearts_client.preferences import Preferences
from hearts_client.seating import Seating
from hearts_client.session.session import Session
from hearts_client.session.shell import visit
from hearts_client.tui.app import FullScreen
from hearts_client.tui.guest import run_as_guest
from hearts_protocol.address import Address
from hearts_protocol.commands import Hello
from hearts_protocol.errors import Failure
from hearts_server.cli import LOG_FORMAT
from hearts_server.config import Config
from hearts_server.listener import LOOPBACK
from hearts_server.server import Server

Hosted = tuple[Config, socket.socket]


def sit_down(where: Address | Hosted, hello: Hello, seating: Seating, preferences: Preferences) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Failure("The table needs a terminal.")
    # On standard error, a log line would land in the middle of the table.
    log_file = platformdirs.user_log_path("hearts", appauthor=False, ensure_exists=True) / "hearts.log"
    logging.basicConfig(
        handlers=[logging.FileHandler(log_file, encoding="utf-8", delay=True)], format=LOG_FORMAT
    )
    session = Session(seating, preferences, time.monotonic)

    async def main() -> None:
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async with trio.open_nursery() as nursery:

                async def stop_when_signalled() -> None:
                    sys.exit(128 + await anext(signals))

                nursery.start_soon(stop_when_signalled)
                address = where if isinstance(where, Address) else _host(nursery, session, *where)
                await visit(address, hello, session, FullScreen(session))
                nursery.cancel_scope.cancel()

    run_as_guest(main)


def _host(nursery: trio.Nursery, session: Session, config: Config, listening: socket.socket) -> Address:
    """Start the server, and return the address that its host uses."""
    bound = Address(*listening.getsockname()[:2])
    everywhere = ipaddress.ip_address(bound.host).is_unspecified
    if config.host_table:
        hosts = (_lan_addresses() or [LOOPBACK]) if everywhere else [bound.host]
        session.invitation = [f"hearts join {Address(host, bound.port).short}" for host in hosts[:3]]
    nursery.start_soon(Server(config).run, listening)
    return Address(LOOPBACK, bound.port) if everywhere else bound


def _lan_addresses() -> list[str]:
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return [ip for ip in found if isinstance(ip, str) and not ip.startswith("127.")]
