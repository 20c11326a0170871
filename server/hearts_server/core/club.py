"""The core's front door. Each input is handled whole, and `take_effects` then says what to do.

A bug costs as little as it can: the table that it happened at, or else the one command.
"""

import hmac
import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from random import Random

from hearts_protocol import commands, messages
from hearts_protocol.commands import VERSIONS, Command
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import Phase, read_choice
from hearts_protocol.messages import Error
from hearts_protocol.text import listed, tidy
from hearts_server.config import Config
from hearts_server.core.effects import AskHouse, Effect, HangUp, Send
from hearts_server.core.lobby import Lobby
from hearts_server.core.players import Link, Player, Roster
from hearts_server.core.room import Room
from hearts_server.core.table import Table
from hearts_server.core.timers import Clock, Timers

log = logging.getLogger(__name__)


class Club:
    def __init__(self, config: Config, chance: Random, clock: Clock) -> None:
        self._config = config
        self._room = Room(config, chance, Timers(clock))
        self._roster = Roster(chance)
        self._lobby = Lobby(self._room)
        self._id = chance.randbytes(8).hex()

    def take_effects(self) -> list[Effect]:
        effects, self._room.effects = self._room.effects, []
        return effects

    @property
    def next_tick(self) -> float:
        return self._room.timers.next_due

    def tick(self) -> None:
        """Do whatever has fallen due."""
        for _, act in self._room.timers.take_due():
            with _contained():
                act()

    def received(self, link: Link, command: Command | Error) -> None:
        """A line from a client: its command, or the error that reading it gave."""
        if not link.open:
            return
        if isinstance(command, Error):
            self._refuse(link, command)
            return
        before = len(self._room.effects)
        try:
            self._obey(link, command)
        except Refusal as refusal:
            self._refuse(link, Error.of(refusal, command.id))
        except Exception:
            log.exception("fault in %s from %s", type(command).__name__, link.address)
            message = "The server failed at this. The fault is in its log."
            self._refuse(link, Error(Code.SERVER_FAULT, message, fatal=False, id=command.id))
        else:
            if command.id is not None:
                self._room.effects.insert(before, Send(link, messages.Ok(command.id)))

    def disconnected(self, link: Link) -> None:
        player, link.open = link.player, False
        self._lobby.board.forget(link)
        if player is None or player.link is not link:
            return
        player.link = None
        if player.table:
            with _contained(), self._at(player) as table:
                table.dropped(player)
            self._room.timers.set(player, self._config.grace, partial(self._give_up_on, player))

    def _give_up_on(self, player: Player) -> None:
        """Someone who is gone does not hold up a start or a rematch."""
        if player.table and not player.link:
            if player.table.game.phase in (Phase.WAITING, Phase.OVER):
                with self._at(player) as table:
                    self._lobby.leave(player, table)
            else:
                self._room.timers.set(player, self._config.grace, partial(self._give_up_on, player))

    def still_wanted(self, ask: AskHouse) -> bool:
        table = self._lobby.get(ask.table_key)
        return table is not None and table.seats[ask.seat].prompted == ask.prompt.id

    def house_moved(self, ask: AskHouse, choice: Sequence[str]) -> None:
        if self.still_wanted(ask) and (table := self._lobby.get(ask.table_key)):
            with _contained(), self._closing_on_fault(table):
                table.move(table.seats[ask.seat], ask.prompt.id, choice)

    def _obey(self, link: Link, command: Command) -> None:
        player = link.player
        match command:
            case commands.Info():
                self._room.send(link, messages.Info(self._config.name, self._id, VERSIONS))
            case commands.Hello():
                self._greet(link, command)
            case _ if player is None:
                raise Refusal(Code.HELLO_FIRST, 'Say hello first: {"type":"hello","versions":[1]}')
            case commands.List():
                self._lobby.board.show(link, command.page, command.follow)
            case commands.Create():
                self._lobby.create(player, command)
            case commands.Join():
                self._lobby.join(player, command)
            case commands.Watch():
                self._lobby.watch(player, command)
            case commands.Say():
                self._lobby.say(player, command.text)
            case commands.Move() if _made(command) == player.last_move:
                pass
            case _:
                with self._at(player) as table:
                    self._obey_at(table, player, command)

    def _obey_at(self, table: Table, player: Player, command: Command) -> None:
        match command:
            case commands.Move():
                table.move(table.seat_of(player), command.prompt, command.choice)
                player.last_move = _made(command)
            case commands.Sit():
                table.change_seat(player, command.seat)
            case commands.Start():
                table.start(player, self._lobby.house_bot(command.bot))
            case commands.Rematch():
                table.ask_rematch(player)
            case commands.Leave():
                self._lobby.leave(player, table)

    def _greet(self, link: Link, hello: commands.Hello) -> None:
        if link.player:
            raise Refusal(Code.ALREADY_WELCOMED, "You have already said hello.")
        version = max(set(hello.versions) & set(VERSIONS), default=None)
        if version is None:
            raise Refusal(
                Code.UNSUPPORTED_VERSION, f"This server speaks version {listed(map(str, VERSIONS))}."
            )
        password = self._config.password
        if password and not hmac.compare_digest(password.encode(), (hello.password or "").encode()):
            problem = (
                "That is not this server's password." if hello.password else "This server needs a password."
            )
            raise Refusal(Code.BAD_PASSWORD, problem)
        name = None if hello.name is None else tidy(hello.name, "A name")
        player, token = (self._roster.find(hello.token), hello.token) if hello.token else self._roster.enrol()
        older, player.link = player.link, link
        link.player, link.updates = player, hello.updates
        if older:
            self._refuse(older, Error.of(Refusal(Code.SUPERSEDED, "You have connected from somewhere else.")))
        table = player.table
        if table is None:
            player.kind = hello.kind
            self._roster.label(player, name or player.name)
        bots, resuming = tuple(self._config.house), table.name if table else None
        self._room.send(
            link,
            messages.Welcome(
                version, player.name, token, bots, resuming, self._config.host_table, self._config.name
            ),
        )
        if table:
            with self._at(player):
                table.returned(player)

    def _refuse(self, link: Link, error: Error) -> None:
        self._room.send(link, error)
        if error.fatal:
            self._room.effects.append(HangUp(link))
            self.disconnected(link)

    def _at(self, player: Player) -> AbstractContextManager[Table]:
        if player.table is None:
            raise Refusal(Code.NOT_SEATED, "You are not at a table.")
        return self._closing_on_fault(player.table)

    @contextmanager
    def _closing_on_fault(self, table: Table) -> Iterator[Table]:
        """A table that a bug has left half changed cannot be trusted to go on."""
        try:
            yield table
        except Refusal:
            raise
        except Exception:
            if self._lobby.get(table.key) is table:
                self._lobby.close(table, "fault")
            raise


@contextmanager
def _contained() -> Iterator[None]:
    """For work that nobody asked for, and so nobody can be told has failed."""
    try:
        yield
    except Exception:
        log.exception("fault")


def _made(move: commands.Move) -> tuple[int, list[str]]:
    return move.prompt, sorted(map(str, read_choice(move.choice)))
