"""Starting a person's client and, for solo play or hosting, the server beside it."""

import logging
import os
import secrets
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING

import click
import trio
from attrs import evolve

from hearts_client.cli.player_options import Person
from hearts_client.coach.notebook import Notebook
from hearts_client.history import guest_games
from hearts_client.net.reconnecting import Route
from hearts_client.net.seat_request import SeatRequest
from hearts_client.runners.catalog import find_bot, house_commands
from hearts_client.session.following import ROWS
from hearts_client.session.session import Session
from hearts_client.session.shell import Display, Shell
from hearts_client.text.invitation import Invitation
from hearts_io.files import FOLDERS
from hearts_io.signals import until_signalled
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret
from hearts_protocol.wire.messages import Welcome
from hearts_server.embed import LOG_FORMAT, Config, open_scratch_server

if TYPE_CHECKING:
    from hearts_client.tui.screen import Desk, Screen
    from hearts_server.embed import EmbeddedServer

Runner = Callable[[Callable[[], Awaitable[None]]], None]


def visit(address: Address, password: str | None, person: Person, wanted: SeatRequest) -> None:
    session = Session(wanted, person.preferences, time.monotonic, keep=guest_games.keep, notebook=Notebook())
    display, run = _choose_display(session, person)
    hello = Hello(VERSIONS, person.name, password=Secret(password) if password else None)
    route = Route(address, hello, warn=partial(_announce, session, person))
    run(partial(_shell(session, display, person).visit, route))


def show_board(address: Address, password: str | None, person: Person, tournament: str) -> None:
    """As an onlooker of its own, so that the user's identity stays free to play."""
    board = commands.Board(tournament, count=ROWS, follow=True)
    visit(address, password, evolve(person, name="Scoreboard"), SeatRequest(instead=board))


def sit_at_own(server: "EmbeddedServer", person: Person, wanted: SeatRequest, news: str) -> None:
    config = server.config
    address = evolve(server.address, secret=config.password)
    session = Session(wanted, person.preferences, time.monotonic, not config.host_table, notebook=Notebook())

    def moved() -> None:
        ways_in = server.lan_addresses, server.ssh_port, config.internet, server.outside
        before, session.invitation = session.invitation, Invitation(address, *ways_in)
        if before and session.sitting and session.sitting.view.hand_number:  # The table does not show it.
            change = session.invitation.change_from(before)
            session.announcement = f"{session.announcement} {change}".strip()
        session.changed()

    if config.host_table:
        moved()
    display, run = _choose_display(session, person)
    _announce(session, person, news)
    hello = Hello(VERSIONS, person.name)
    route = Route(address, hello, own=True, patience=0, warn=partial(_announce, session, person))

    def welcomed(welcome: Welcome) -> None:
        server.note_host(welcome.token, wanted.create.rules if wanted.create else {})

    async def main() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run, moved)
            try:
                await _shell(session, display, person, welcomed).visit(route)
            finally:
                server.stop()

    run(main)


def show(session: Session, person: Person, screen: "Callable[[Desk], Screen] | None" = None) -> None:
    """With no server, but those of any practice hands."""
    display, run = _choose_display(session, person, screen)
    run(_shell(session, display, person).show)


def _announce(session: Session, person: Person, news: str) -> None:
    session.announcement = news
    if news and wants_plain(person):
        session.journal.note(news)


def _shell(
    session: Session, display: Display, person: Person, welcomed: Callable[[Welcome], None] | None = None
) -> Shell:
    log_to_a_file()
    return Shell(session, display, welcomed, partial(_practice_server, person))


@asynccontextmanager
async def _practice_server(person: Person) -> AsyncIterator[Route]:
    house = house_commands() | {"expert": find_bot("expert,repeatable=true").command}
    with open_scratch_server(Config(house=house, password=secrets.token_urlsafe())) as server:
        hello = Hello(VERSIONS, person.name, password=Secret(server.config.password))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run)
            try:
                yield Route(server.address, hello, own=True, uses_keyring=False, patience=0)
            finally:
                server.stop()


def wants_plain(person: Person) -> bool:
    on_screen = (
        sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")
    )
    return person.plain or not on_screen


def _choose_display(
    session: Session, person: Person, screen: "Callable[[Desk], Screen] | None" = None
) -> tuple[Display, Runner]:
    """The display, and the way to run Trio beside it."""
    if wants_plain(person):
        from hearts_client.plain.display import Plain

        scripted = not sys.stdin.isatty()
        if scripted:
            session.preferences.speed = "instant"
        display = Plain(session, lambda text: click.echo(text, nl=False), scripted)
        return display, lambda main: trio.run(until_signalled, main)
    from hearts_client.tui.app import FullScreen
    from hearts_client.tui.trio_on_asyncio import run_as_guest
    from hearts_client.tui.window import GameWindow

    def run(main: Callable[[], Awaitable[None]]) -> None:
        run_as_guest(partial(until_signalled, main))
        if session.practising.shared:
            click.echo(f"To play the deal that you shared: {session.practising.shared}")

    return FullScreen(GameWindow(session, screen)), run


@cache
def log_to_a_file() -> Path:
    """On standard error, a log line would land in the middle of the table."""
    file = FOLDERS.user_log_path / "hearts.log"
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(file, maxBytes=1 << 20, delay=True, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format=LOG_FORMAT)
    logging.getLogger("hearts_server.house").setLevel(logging.INFO)  # what an author's bot prints
    logging.getLogger("hearts_server.net.gateway").setLevel(logging.INFO)
    return file
