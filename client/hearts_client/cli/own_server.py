"""The servers behind `hearts play` and `hearts host`.

Each has its own folder in the user's data folder (solo1, solo2, host1, ...), so any number can run at once.
"""

import itertools
import socket
import time
from contextlib import closing

from hearts_client.cli.launch import log_to_a_file, sit_at_own
from hearts_client.cli.person import Person
from hearts_client.seating import Seating
from hearts_protocol.commands import Create
from hearts_protocol.rules import resolve_rules
from hearts_server.config import Config
from hearts_server.configure import data_root
from hearts_server.core.table import Table
from hearts_server.server import Server
from hearts_server.store.store import FolderInUse, Store

_ONE_EVENING = 12 * 60 * 60  # After this, a host's guests have gone home.


def play_at_own(config: Config, listening: socket.socket, person: Person, create: Create, new: bool) -> None:
    """Continue the game that was left unfinished, unless a `new` or a different one is asked for."""
    log_to_a_file()

    def will_do(table: Table) -> bool:
        fresh = not config.host_table or time.time() - table.saved_at < _ONE_EVENING
        same = not create.rules or table.game.rules == resolve_rules(create.rules)
        return table.in_play and fresh and same and config.host_table in (None, table.name)

    with listening, closing(_free_store("host" if config.host_table else "solo")) as store:
        server = Server(config, store)
        lobby = server.club.lobby
        if new or not any(map(will_do, lobby.tables)):
            for table in list(lobby.tables):
                lobby.close(table, "abandoned")
        sit_at_own(server, listening, person, Seating(config.host_table, create))


def _free_store(stem: str) -> Store:
    """One that has a game to continue, if there is such a one."""
    free: list[Store] = []
    for number in itertools.count(1):
        folder = data_root() / f"{stem}{number}"
        if free and not folder.exists():
            break
        try:
            free.append(Store(folder))
        except FolderInUse:
            continue
    chosen = max(free, key=lambda store: bool(store.tables()))
    for store in free:
        if store is not chosen:
            store.close()
    return chosen
