"""The servers behind `hearts play` and `hearts host`.

Each has its own folder in the user's data folder (solo1, solo2, host1, ...), so any number can run at once.
"""

import itertools
import socket
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click

from hearts_client.cli.launch import log_to_a_file, sit_at_own
from hearts_client.cli.player_options import Person
from hearts_client.net.seat_request import SeatRequest
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.text import counted
from hearts_protocol.wire.commands import Create
from hearts_server.config.loading import data_root
from hearts_server.config.settings import Config
from hearts_server.core.table import Table
from hearts_server.net.gateway import Gateway
from hearts_server.net.open_files import within_open_files
from hearts_server.server import Server
from hearts_server.store.database import FolderInUse, StoreFailure
from hearts_server.store.store import Store

_ONE_EVENING = 12 * 60 * 60  # After this, a host's guests have probably gone home.


def play_at_own(
    config: Config,
    listening: socket.socket,
    person: Person,
    create: Create,
    new: bool,
    gateway: Gateway | None = None,
) -> None:
    """Continue the game that was left unfinished, unless a `new` or a different one is asked for."""
    log_file = log_to_a_file()

    def will_do(table: Table) -> bool:
        if new:
            return False
        if config.host_table in (None, table.name) and (
            not table.in_play or (create.rules and table.game.rules != resolve_rules(create.rules))
        ):
            return False
        if config.host_table and time.time() - table.saved_at > _ONE_EVENING:
            return table.in_play and _still_wanted(table)
        return True

    stem = "host" if config.host_table else "solo"
    with listening, closing(_free_store(stem, config.durability == "full")) as store:
        server = Server(within_open_files(config), store)
        lobby = server.club.lobby
        for table in [table for table in lobby.tables if not will_do(table)]:
            if table.in_play:
                click.echo(f"The unfinished game at {table.name} has been given up.", err=True)
            lobby.close(table, "abandoned")
        if config.host_table:
            _keep_password_on(store.file.with_name("had-password"), config, continuing=bool(lobby.tables))
        sit_at_own(server, listening, person, SeatRequest(config.host_table, create), gateway)
        for name, faults in server.faults.items():
            click.echo(f"The bot {name} failed {counted(faults, 'time')}. See {log_file}", err=True)


def _still_wanted(table: Table) -> bool:
    """The date may be wrong, so only the host can give a game up."""
    when = datetime.fromtimestamp(table.saved_at).strftime("%Y-%m-%d %H:%M")
    question = f"The game at {table.name} has been unfinished since {when}. Continue it?"
    return not sys.stdin.isatty() or click.confirm(question, default=None, err=True)


def _keep_password_on(mark: Path, config: Config, continuing: bool) -> None:
    if config.password:
        mark.touch()
    elif continuing and mark.exists():
        raise Failure(
            "The game that you left had a password. Give --password again, or start afresh with --new."
        )
    else:
        mark.unlink(missing_ok=True)


def _free_store(stem: str, durable: bool) -> Store:
    """One that has a game to continue, if there is such a one."""
    free: list[Store] = []
    for number in itertools.count(1):
        folder = data_root() / f"{stem}{number}"
        if (fresh := not folder.exists()) and free:
            break
        try:
            free.append(Store(folder, durable))
        except FolderInUse:
            continue
        except StoreFailure as failure:
            if fresh:
                raise
            click.echo(f"{failure}\nIf you do not need its games, delete {folder}", err=True)
    chosen = max(free, key=lambda store: bool(store.tables()))
    for store in free:
        if store is not chosen:
            store.close()
    return chosen
