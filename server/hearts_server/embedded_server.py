"""A server inside a player's own process, for `hearts play` and `hearts host`.

Each has its own folder in the user's data folder (solo1, solo2, host1, ...), so any number can run at once.
"""

import itertools
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import trio
from attrs import Factory, evolve, frozen

from hearts_io.files import FOLDERS, read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire.address import Outside
from hearts_protocol.wire.commands import Secret
from hearts_protocol.wire.converter import from_json, to_json
from hearts_protocol.wire.tournaments import Stage
from hearts_server.cli.admin import leave_key
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.core.players import digest
from hearts_server.net.addresses import Binding, keep_forwarded
from hearts_server.net.gateway import Gateway, open_gateway
from hearts_server.net.listener import LOOPBACK, fit_to_open_files, listen, own_address
from hearts_server.server import Server
from hearts_server.store.backups import OWN_KEY
from hearts_server.store.database import FolderInUse, StoreFailure
from hearts_server.store.store import Store
from hearts_server.table import inputs
from hearts_server.tournament.registry import TournamentRows
from hearts_server.tournament.state import TournamentProgress

_SECRET_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # None is mistaken for another when it is typed.
_SECRET_LENGTH = 10


class LeftTable(NamedTuple):
    """A table that was still open when the server last stopped."""

    id: int
    name: str
    rules: Rules
    bots: tuple[str, ...]
    clock: int
    in_play: bool
    hands_scored: int
    rated: bool
    saved_at: int
    has_host: bool


@frozen
class LastRun:
    host: str = ""  # This is the id of the host's device.
    rules: dict[str, Any] = Factory(dict)  # as asked for on the command line


class EmbeddedServer:
    def __init__(
        self, config: Config, store: Store, listening: socket.socket, gateway: Gateway | None
    ) -> None:
        fit_to_open_files(config)
        self._listening = listening
        self._gateway = gateway
        self._folder = store.file.parent
        # Solo play never leaves loopback, and starts sooner without a key.
        certificate = Certificate(config, self._folder / OWN_KEY) if config.host_table else None
        self._server = Server(config, store, certificate)
        self._secret_file = store.file.with_name("invitation-secret")
        self._password_mark = store.file.with_name("had-password")
        self._last_run_file = store.file.with_name("last-run.json")
        self.last_run = LastRun()
        with suppress(OSError, ValueError, Failure):
            self.last_run = from_json(read_text(self._last_run_file), LastRun)
        self.config = config
        self._binding = Binding(listening)
        self.address = own_address(listening)
        self.lan_addresses = self._binding.lan_addresses()
        if certificate:
            self.address = evolve(self.address, scheme="", key=certificate.fingerprint)
        if config.internet and not self.lan_addresses:
            raise Failure("--internet needs a network, and this server has no address on one.")
        self.outside: Outside | None = None
        self.ssh_port: int | None = gateway.listening.getsockname()[1] if gateway else None
        self.stop = self._server.stop

    @property
    def tables(self) -> list[LeftTable]:
        return [
            LeftTable(
                each.id,
                each.state.name,
                each.state.game.rules,
                tuple(seat.bot for seat in each.state.seats if seat.bot and not seat.person),
                each.state.policy.clock,
                each.state.in_play,
                len(each.state.game.sheet),
                each.state.in_rated_game if each.state.in_play else not each.state.is_friendly,
                each.saved_at,
                self._server.hub.roster.owner(self.last_run.host) in each.company,
            )
            for each in self._server.hub.tables.directory
            if not each.opening.group
        ]

    @property
    def faults(self) -> dict[str, int]:
        """How many faults each house bot has had."""
        return self._server.house.faults

    def note_host(self, token: Secret, rules: dict[str, Any]) -> None:
        """Remember who the host is and what rules they asked for, and point guests to their table."""
        if self.config.host_table:
            self._server.hub.host.has_come(token)
        with suppress(Failure):
            replace_bytes(self._last_run_file, to_json(LastRun(digest(token), rules)))

    def change_rules(self, left: LeftTable, rules: Rules) -> None:
        """Give a table new rules. Everyone keeps their seat, and a game in play is ended.

        Only walking out can end a rated game, so a table that has one, or has no host, is given up instead.
        """
        tables = self._server.hub.tables
        table = tables.directory.by_id[left.id]
        if not (host := table.state.host) or table.state.in_rated_game:
            self.give_up(left)
            return
        if left.in_play:
            tables.give(table, inputs.CallTime(host.name))
        tables.give(table, inputs.Reconfigure(host.id, left.name, rules, table.state.policy, None))

    def give_up(self, left: LeftTable) -> None:
        """Close the table. In a rated game this server's own player forfeits, and their guests do not."""
        hub = self._server.hub
        table = hub.tables.directory.by_id[left.id]
        own = hub.roster.owner(self.last_run.host)
        if table.state.in_rated_game and own and table.state.is_seated(own):
            hub.tables.give(table, inputs.SendAway(own))
        hub.tables.close(table, "abandoned")

    @property
    def tournaments(self) -> list[TournamentProgress]:
        """The tournaments that have not ended."""
        return [each.progress for each in self._server.tournaments.registry]

    def cancel_tournaments(self) -> None:
        tournaments = self._server.tournaments
        for each in tournaments.registry:
            tournaments.director.end(each, Stage.CANCELLED)

    def settle_password(self) -> str:
        """Give the server a secret if it needs one. Raises `Failure` if games would lose their password.

        A secret lasts as long as its evening, so that an invitation outlasts a restart but not the occasion.
        Return what the host should be told, if an evening goes on under different terms.
        """
        goes_on = bool(self.tables or self.tournaments)
        secret = ""
        news = ""
        if self.config.password:
            self._password_mark.touch()
        elif goes_on and self._password_mark.exists():
            raise Failure(
                "The game that you left had a password. Give --password again, or start afresh with --new."
            )
        else:
            self._password_mark.unlink(missing_ok=True)
            with suppress(OSError, Failure):
                secret = read_text(self._secret_file) if goes_on else ""
            if self.config.internet and not secret:
                secret = "".join(secrets.choice(_SECRET_LETTERS) for _ in range(_SECRET_LENGTH))
                news = "Everyone now needs the invitation, even in your own home." if goes_on else ""
            elif secret and not self.config.internet:
                news = (
                    "Guests still need the invitation, and those in other homes need you to add --internet."
                )
        if secret:
            replace_bytes(self._secret_file, secret.encode(), private=True)
            self.config.password = secret
        else:
            self._secret_file.unlink(missing_ok=True)
        return news

    async def run(self, moved: Callable[[], None] = lambda: None) -> None:
        """Run until `stop`. Being cancelled does not end it, so that it always gets to tell its guests.

        `moved` is called when `lan_addresses` or `outside` may have changed.
        """
        with trio.CancelScope(shield=True):
            if not self.config.host_table:
                return await self._server.run(self._listening)
            with leave_key(self._folder, own_address(self._listening), self._server.hub.operator_secret):
                async with trio.open_nursery() as nursery:
                    self._start_being_found(nursery, moved)
                    await self._server.run(self._listening, self._gateway)
                    nursery.cancel_scope.cancel()
        return None

    def _start_being_found(self, nursery: trio.Nursery, moved: Callable[[], None]) -> None:
        from hearts_server.net.mdns import keep_announced  # It is slow to import.

        def moved_on_lan(addresses: list[str]) -> None:
            self.lan_addresses = addresses
            moved()

        def moved_outside(outside: Outside) -> None:
            self.outside = outside
            moved()

        nursery.start_soon(keep_announced, self._binding, moved_on_lan)
        if self.config.internet:
            ports = [self.address.port, *([self.ssh_port] if self.ssh_port else [])]
            nursery.start_soon(keep_forwarded, self._binding, ports, moved_outside)


@contextmanager
def open_server(
    config: Config, host: str, gateway_command: tuple[str, ...], complain: Callable[[str], None]
) -> Iterator[EmbeddedServer]:
    stem = "host" if config.host_table else "solo"
    with (
        listen(host, config.port) as listening,
        open_gateway(gateway_command, evolve(config, data=""), host) as gateway,
        closing(_free_store(stem, config.durability == "full", complain)) as store,
    ):
        yield EmbeddedServer(config, store, listening, gateway)


@contextmanager
def open_scratch_server(config: Config) -> Iterator[EmbeddedServer]:
    """Open a server on loopback, with a temporary store that is deleted afterwards."""
    with (
        TemporaryDirectory(prefix="hearts-") as folder,
        listen(LOOPBACK, 0) as listening,
        closing(Store(Path(folder))) as store,
    ):
        yield EmbeddedServer(config, store, listening, None)


def _free_store(stem: str, durable: bool, complain: Callable[[str], None]) -> Store:
    """Open a store that no other server is using. Prefer one that has a game to continue."""
    free: list[Store] = []
    for number in itertools.count(1):
        folder = FOLDERS.user_data_path / f"{stem}{number}"
        if (fresh := not folder.exists()) and free:
            break
        try:
            free.append(Store(folder, durable))
        except FolderInUse:
            continue
        except StoreFailure as failure:
            if fresh:
                raise
            complain(f"{failure}\nIf you do not need its games, delete {folder}")
    chosen = max(free, key=lambda store: bool(store.tables() or store.rows(TournamentRows).unfinished()))
    for store in free:
        if store is not chosen:
            store.close()
    return chosen
