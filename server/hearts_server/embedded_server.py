"""`hearts play` and `hearts host` run a server inside the player's own process.

Each has its own folder in the user's data folder (solo1, solo2, host1, ...), so any number can run at once.
"""

import itertools
import json
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import trio
from attrs import Factory, asdict, evolve, frozen

from hearts_io.files import FOLDERS, read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Dealer, shuffle_and_deal
from hearts_protocol.wire.address import Outside
from hearts_protocol.wire.commands import CLOCK, Secret
from hearts_protocol.wire.converter import from_json, to_json
from hearts_protocol.wire.tournaments import Stage
from hearts_server.cli.admin import leave_key
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config
from hearts_server.core.directory import OpenTable
from hearts_server.core.players import digest
from hearts_server.net.addresses import Binding, keep_forwarded
from hearts_server.net.gateway import open_gateway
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
_EVENING_FILE = "evening.json"


class LeftTable(NamedTuple):
    """This table was still open when the server last stopped."""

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
    tricks_begun: int  # These are in the hand that is being played.


@frozen
class LastRun:
    """This says who last ran the server, and what their command line asked of its table or tournament."""

    host: str = ""  # This is the id of the host's device.
    rules: dict[str, Any] = Factory(dict)
    terms: dict[str, Any] = Factory(dict)  # These are the other options, such as the clock and the bots.


@frozen
class Evening:
    """This says how a host's server was started. It counts until the tables and tournaments are over."""

    flags: dict[str, str] = Factory(dict)  # Each has the text that was typed, which is empty for "off".
    own_bots: dict[str, list[str]] = Factory(dict)  # Each name has the command that runs the bot.


def _read_evening(file: Path) -> Evening:
    """Return an empty evening if the file is missing or damaged.

    The converter is not used, since it would drop a password's control characters.
    """
    with suppress(OSError, ValueError, Failure):
        match json.loads(read_text(file)):
            case {"flags": dict(flags), "own_bots": dict(bots)}:
                commands = {name: list(map(str, each)) for name, each in bots.items() if type(each) is list}
                return Evening({name: str(text) for name, text in flags.items()}, commands)
    return Evening()


class OwnFolder:
    """This process holds the data folder. What it remembers can be read before a server is set up."""

    def __init__(self, store: Store) -> None:
        self._store = store
        has_evening = _has_something_to_continue(store)
        self.evening = _read_evening(store.file.with_name(_EVENING_FILE)) if has_evening else Evening()

    def load(self, config: Config, dealer: Dealer) -> "EmbeddedServer":
        self._store.durable = config.durability == "full"
        return EmbeddedServer(config, self._store, dealer)


class EmbeddedServer:
    """The saved games are loaded at once, but nothing that is done to them is saved until the server runs."""

    def __init__(self, config: Config, store: Store, dealer: Dealer = shuffle_and_deal) -> None:
        fit_to_open_files(config)
        self.config = config
        self._folder = store.file.parent
        # Solo play never leaves loopback, and starts sooner without a key.
        self._certificate = Certificate(config, self._folder / OWN_KEY) if config.host_table else None
        self._server = Server(config, store, self._certificate, dealer=dealer)
        self._secret_file = self._folder / "invitation-secret"
        self._password_mark = self._folder / "had-password"
        self._last_run_file = self._folder / "last-run.json"
        self.last_run = LastRun()
        with suppress(OSError, ValueError, Failure):
            self.last_run = from_json(read_text(self._last_run_file), LastRun)
        self.outside: Outside | None = None
        self.stop = self._server.stop

    @contextmanager
    def listening(self, host: str, gateway_command: Sequence[str] = ()) -> Iterator[None]:
        """Hold the server's ports, and set `address`, `lan_addresses` and `ssh_port`."""
        with (
            listen(host, self.config.port) as listening,
            open_gateway(gateway_command, evolve(self.config, data=""), host) as gateway,
        ):
            self._listening = listening
            self._gateway = gateway
            self._binding = Binding(listening)
            self.address = own_address(listening)
            self.lan_addresses = self._binding.lan_addresses()
            if self._certificate:
                self.address = evolve(self.address, scheme="", key=self._certificate.fingerprint)
            if self.config.internet and not self.lan_addresses:
                raise Failure("--internet needs a network, and this server has no address on one.")
            self.ssh_port: int | None = gateway.listening.getsockname()[1] if gateway else None
            yield

    @property
    def tables(self) -> list[LeftTable]:
        return [
            LeftTable(
                id=each.id,
                name=each.state.name,
                rules=each.state.game.rules,
                bots=tuple(seat.bot for seat in each.state.house_seats if seat.bot),
                clock=each.state.policy.clock,
                in_play=each.state.in_play,
                hands_scored=len(each.state.game.sheet),
                rated=each.state.in_rated_game if each.state.in_play else not each.state.is_friendly,
                saved_at=each.saved_at,
                has_host=self._server.hub.roster.owner(self.last_run.host) in each.company,
                tricks_begun=len(each.state.game.tricks),
            )
            for each in self._server.hub.tables.directory
            if not each.opening.group
        ]

    @property
    def faults(self) -> dict[str, int]:
        """This counts the faults that each house bot has had."""
        return self._server.house.faults

    def remember(
        self,
        flags: Mapping[str, str],
        own_bots: Mapping[str, Sequence[str]],
        rules: Mapping[str, Any],
        terms: Mapping[str, Any],
    ) -> None:
        """Keep a host's command line for their next run. The rules and terms are saved once they sit down."""
        self.last_run = evolve(self.last_run, rules=dict(rules), terms=dict(terms))
        evening = Evening(dict(flags), {name: list(command) for name, command in own_bots.items()})
        # It may hold a password. Unlike orjson, json can write a path that is not UTF-8.
        replace_bytes(self._folder / _EVENING_FILE, json.dumps(asdict(evening)).encode(), private=True)

    def note_host(self, token: Secret) -> None:
        """Remember who the host is, and point guests to their table."""
        if self.config.host_table:
            self._server.hub.host.has_come(token)
        with suppress(Failure):
            replace_bytes(self._last_run_file, to_json(evolve(self.last_run, host=digest(token))))

    def _open_table(self, left: LeftTable) -> OpenTable:
        return self._server.hub.tables.directory.by_id[left.id]

    def change_game(self, left: LeftTable, rules: Rules, rated: bool | None) -> None:
        """End any game in play, and set the rules and rating of the next. Everyone keeps their seat.

        Only walking out can end a rated game, so a table that has one, or has no host, is given up instead.
        """
        tables = self._server.hub.tables
        table = self._open_table(left)
        if not (host := table.state.host) or table.state.in_rated_game:
            self.give_up(left)
            return
        if left.in_play:
            tables.give(table, inputs.CallTime(host.name))
        policy = table.state.policy if rated is None else evolve(table.state.policy, rated=rated)
        tables.give(table, inputs.Reconfigure(host.id, left.name, rules, policy, None))

    def amend(self, left: LeftTable, changes: Mapping[str, Any]) -> None:
        """Change whichever of a table's `table` name, `clock` and `bots` are given. Its game goes on."""
        tables = self._server.hub.tables
        table = self._open_table(left)
        name = changes.get("table", left.name)
        policy = table.state.policy
        tables.directory.check_unused(policy.code or name, name, table)
        if "clock" in changes:
            clock = CLOCK.check(changes["clock"])
            policy = evolve(policy, clock=self.config.turn_seconds if clock is None else clock)
        tables.give(table, inputs.Amend(name, policy, changes.get("bots")))

    def give_up(self, left: LeftTable) -> None:
        """Close the table. In a rated game this server's own player forfeits, and their guests do not."""
        hub = self._server.hub
        table = self._open_table(left)
        own = hub.roster.owner(self.last_run.host)
        if table.state.in_rated_game and own and table.state.is_seated(own):
            hub.tables.give(table, inputs.SendAway(own))
        hub.tables.close(table, "abandoned")

    @property
    def tournaments(self) -> list[TournamentProgress]:
        """These are the tournaments that have not ended."""
        return [each.progress for each in self._server.tournaments.registry]

    def amend_tournament(self, left: TournamentProgress, changes: Mapping[str, Any]) -> None:
        tournaments = self._server.tournaments
        tournaments.organiser.amend(tournaments.registry.unfinished[left.number], changes)

    def cancel_tournaments(self) -> None:
        tournaments = self._server.tournaments
        for each in tournaments.registry:
            tournaments.director.end(each, Stage.CANCELLED)

    def settle_password(self, goes_on: bool, drops_password: bool) -> str:
        """Give the server a secret if it needs one. Raises `Failure` if games would lose their password.

        A secret lasts as long as its evening, so that an invitation outlasts a restart but not the occasion.
        It goes sooner only if the host `drops_password`. Return what the host should be told, if an evening
        `goes_on` under different terms.
        """
        secret = ""
        news = ""
        if self.config.password:
            self._password_mark.touch()
        elif goes_on and self._password_mark.exists() and not drops_password:
            raise Failure(
                "The game that you left had a password. Give --password again or --no-password, "
                "or start afresh with --new."
            )
        else:
            self._password_mark.unlink(missing_ok=True)
            with suppress(OSError, Failure):
                is_kept = goes_on and (self.config.internet or not drops_password)
                secret = read_text(self._secret_file) if is_kept else ""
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
def open_folder(stem: str, complain: Callable[[str], None]) -> Iterator[OwnFolder]:
    with closing(_free_store(stem, complain)) as store:
        yield OwnFolder(store)


@contextmanager
def open_scratch_server(config: Config) -> Iterator[EmbeddedServer]:
    """Open a server on loopback, with a temporary store that is deleted afterwards."""
    with TemporaryDirectory(prefix="hearts-") as folder, closing(Store(Path(folder))) as store:
        server = EmbeddedServer(evolve(config, port=0), store)
        with server.listening(LOOPBACK):
            yield server


def _has_something_to_continue(store: Store) -> bool:
    return bool(store.tables() or store.rows(TournamentRows).unfinished())


def _free_store(stem: str, complain: Callable[[str], None]) -> Store:
    """Open a store that no other server is using. Prefer one that has a game to continue."""
    free: list[Store] = []
    for number in itertools.count(1):
        folder = FOLDERS.user_data_path / f"{stem}{number}"
        if (fresh := not folder.exists()) and free:
            break
        try:
            free.append(Store(folder))
        except FolderInUse:
            continue
        except StoreFailure as failure:
            if fresh:
                raise
            complain(f"{failure}\nIf you do not need its games, delete {folder}")
    chosen = max(free, key=_has_something_to_continue)
    for store in free:
        if store is not chosen:
            store.close()
    return chosen
