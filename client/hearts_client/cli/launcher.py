"""This module starts a person's client and, for solo play or hosting, runs the server beside it."""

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
from typing import TYPE_CHECKING, Any

import click
import trio
from attrs import evolve

from hearts_client.cli.options import Person, complain
from hearts_client.coach.notebook import Notebook
from hearts_client.history.deals import Practice
from hearts_client.history.sources import keep_guest_game
from hearts_client.net.reconnection import stay
from hearts_client.net.route import Route, SeatRequest
from hearts_client.runners.catalog import find_bot, house_commands
from hearts_client.session.practice import PracticeState
from hearts_client.session.session import Session
from hearts_client.session.shell import Server, Shell
from hearts_client.session.tournament import ROWS
from hearts_client.text.invitation import Invitation
from hearts_io.files import FOLDERS
from hearts_io.signals import until_signalled
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted
from hearts_protocol.wire import commands
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import VERSIONS, Hello, Secret
from hearts_protocol.wire.messages import Welcome
from hearts_server.embed import LOG_FORMAT, Config, open_scratch_server

if TYPE_CHECKING:
    from hearts_client.tui.screen import DialogStack, Screen
    from hearts_server.embed import EmbeddedServer

Runner = Callable[[Callable[[], Awaitable[None]]], None]


def visit(address: Address, password: str | None, person: Person, wanted: SeatRequest) -> None:
    session = new_session(person, wanted, keep=keep_guest_game, notebook=Notebook())
    shell, run = _prepare(session, person)
    hello = Hello(VERSIONS, person.name, password=Secret(password) if password else None)
    route = Route(address, hello, warn=partial(_announce, session, person))

    def arrived(_: Welcome) -> None:
        with suppress(Failure):
            person.preferences.remember_server(address.short)

    run(partial(shell.visit, partial(stay, route), arrived))


def new_session(person: Person, wanted: SeatRequest | None = None, **options: Any) -> Session:
    """Return a session on this machine, where practice hands can be offered."""
    practice = PracticeState(is_offered=True)
    return Session(wanted or SeatRequest(), person.preferences, time.monotonic, practice=practice, **options)


def show_board(address: Address, password: str | None, person: Person, tournament: str) -> None:
    """Follow a tournament's board under a separate identity, so that the user's own stays free to play."""
    board = commands.Board(tournament, count=ROWS, follow=True)
    visit(address, password, evolve(person, name="Scoreboard"), SeatRequest(instead=board))


def sit_at_own(server: "EmbeddedServer", person: Person, wanted: SeatRequest, news: str) -> None:
    """Run our own server, which is already listening, and play at it until the user quits."""
    config = server.config
    address = evolve(server.address, secret=config.password)
    session = new_session(person, wanted, solo=not config.host_table, notebook=Notebook())

    def moved() -> None:
        ways_in = server.lan_addresses, server.ssh_port, config.internet, server.outside
        session.invite_with(Invitation(address, *ways_in))

    if config.host_table:
        moved()
    shell, run = _prepare(session, person)
    _announce(session, person, news)
    hello = Hello(VERSIONS, person.name)
    route = Route(address, hello, own=True, patience=0, warn=partial(_announce, session, person))

    def welcomed(welcome: Welcome) -> None:
        server.note_host(welcome.token)

    async def main() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run, moved)
            try:
                await shell.visit(partial(stay, route), welcomed)
            finally:
                server.stop()

    run(main)
    for name, faults in server.faults.items():
        complain(f"The bot {name} failed {counted(faults, 'time')}. See {log_to_a_file()}")


def show(session: Session, person: Person, screen: "Callable[[DialogStack], Screen]") -> None:
    """Show one screen. No server is started unless the user opens a practice hand from it."""
    shell, run = _prepare(session, person, screen)
    run(shell.show)


def practise(person: Person, hand: Practice) -> None:
    shell, run = _prepare(new_session(person, solo=True), person)
    run(partial(shell.only_practise, hand))


def _announce(session: Session, person: Person, news: str) -> None:
    session.notices.announce(news)
    if news and wants_plain(person):
        session.log.note(news)


@asynccontextmanager
async def _practice_server(person: Person) -> AsyncIterator[Server]:
    house = house_commands() | {"expert": find_bot("expert,repeatable=true").command}
    with open_scratch_server(Config(house=house, password=secrets.token_urlsafe())) as server:
        hello = Hello(VERSIONS, person.name, password=Secret(server.config.password))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.run)
            try:
                yield partial(stay, Route(server.address, hello, own=True, uses_keyring=False, patience=0))
            finally:
                server.stop()


def wants_plain(person: Person) -> bool:
    on_screen = (
        sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")
    )
    return person.plain or not on_screen


def _prepare(
    session: Session, person: Person, screen: "Callable[[DialogStack], Screen] | None" = None
) -> tuple[Shell, Runner]:
    """Return a shell with the display that suits this terminal, and the way to run Trio beside that."""
    log_to_a_file()
    practice_server = partial(_practice_server, person)
    if wants_plain(person):
        from hearts_client.plain.display import Plain

        scripted = not sys.stdin.isatty()
        if scripted:
            session.preferences.speed = "instant"
        display = Plain(session, lambda text: click.echo(text, nl=False), scripted)
        return Shell(session, display, practice_server), lambda main: trio.run(until_signalled, main)
    from hearts_client.tui.app import FullScreen
    from hearts_client.tui.trio_on_asyncio import run_as_guest
    from hearts_client.tui.window import GameWindow

    def run(main: Callable[[], Awaitable[None]]) -> None:
        run_as_guest(partial(until_signalled, main))
        if session.practice.shared:
            click.echo(f"To play the deal that you shared: {session.practice.shared}")

    return Shell(session, FullScreen(GameWindow(session, screen)), practice_server), run


@cache
def log_to_a_file() -> Path:
    """Send the log to a file, and return its path. On standard error it would be printed over the table."""
    file = FOLDERS.user_log_path / "hearts.log"
    handler: logging.Handler = logging.NullHandler()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(file, maxBytes=1 << 20, delay=True, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format=LOG_FORMAT)
    logging.getLogger("hearts_server.house").setLevel(logging.INFO)  # This has what an author's bot prints.
    logging.getLogger("hearts_server.net.gateway").setLevel(logging.INFO)
    return file
