"""Starting a person's client and, for solo play or hosting, the server beside it."""

import ipaddress
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import click
import platformdirs
import trio
from attrs import frozen

from hearts_client.cli.person import Person
from hearts_client.seating import Seating
from hearts_client.session.session import Session
from hearts_client.session.shell import Display, visit
from hearts_protocol.address import Address
from hearts_protocol.commands import VERSIONS, Hello, Secret
from hearts_server.cli import LOG_FORMAT
from hearts_server.config import Config
from hearts_server.listener import LOOPBACK, lan_addresses
from hearts_server.server import Server

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@frozen
class Hosted:
    config: Config
    listening: socket.socket


def sit_down(where: Address | Hosted, person: Person, seating: Seating) -> None:
    _log_to_a_file()
    hosted = where.config if isinstance(where, Hosted) else None
    session = Session(
        seating, person.preferences, time.monotonic, solo=bool(hosted and not hosted.host_table)
    )
    hello = Hello(
        VERSIONS, person.name, password=Secret(hosted.password) if hosted and hosted.password else None
    )
    display, run = _choose_display(session, person.plain)

    async def main() -> None:
        with trio.open_signal_receiver(*_STOP_SIGNALS) as signals:
            async with trio.open_nursery() as nursery:

                async def stop_when_signalled() -> None:
                    sys.exit(128 + await anext(signals))

                nursery.start_soon(stop_when_signalled)
                address = where if isinstance(where, Address) else _host(nursery, session, where)
                await visit(address, hello, session, display)
                nursery.cancel_scope.cancel()

    run(main)


def _choose_display(
    session: Session, plain: bool
) -> tuple[Display, Callable[[Callable[[], Awaitable[None]]], None]]:
    """The display, and the way to run Trio beside it."""
    at_keyboard = sys.stdin.isatty()
    if plain or not at_keyboard or not sys.stdout.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
        from hearts_client.plain.display import Plain

        if not at_keyboard:
            session.preferences.speed = "instant"
        return Plain(session, lambda text: click.echo(text, nl=False), scripted=not at_keyboard), trio.run
    from hearts_client.tui.app import FullScreen
    from hearts_client.tui.guest import run_as_guest

    return FullScreen(session), run_as_guest


def _log_to_a_file() -> None:
    """On standard error, a log line would land in the middle of the table."""
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        folder = platformdirs.user_log_path("hearts", appauthor=False, ensure_exists=True)
        handler = logging.FileHandler(folder / "hearts.log", encoding="utf-8")
    logging.basicConfig(handlers=[handler], format=LOG_FORMAT)


def _host(nursery: trio.Nursery, session: Session, hosted: Hosted) -> Address:
    """Start the server, and return the address that its host uses."""
    bound, lan = Address(*hosted.listening.getsockname()[:2]), lan_addresses(hosted.listening)
    own = Address(LOOPBACK, bound.port) if ipaddress.ip_address(bound.host).is_unspecified else bound
    if hosted.config.host_table:
        by_address = f"hearts join {(Address(lan[0], bound.port) if lan else own).short}"
        session.invitation = ["hearts join", by_address] if lan else [by_address]
    nursery.start_soon(Server(hosted.config).run, hosted.listening, lan)
    return own
