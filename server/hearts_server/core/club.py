"""The core's front door. Each input is handled whole, and `take_effects` then says what to do.

A bug costs as little as it can: it closes the table it happened at, or else the one connection.
"""

import hmac
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from hearts_protocol import commands, messages
from hearts_protocol.commands import VERSIONS, Command
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import read_choice
from hearts_protocol.messages import Error, Message
from hearts_protocol.text import listed, tidy
from hearts_server.config import Config
from hearts_server.core.effects import AskHouse, Effect, HangUp, Send
from hearts_server.core.lobby import Lobby
from hearts_server.core.players import Link, Player, Roster
from hearts_server.core.table import Room, Table

log = logging.getLogger(__name__)


class Club:
    def __init__(self, config: Config, chance: Random) -> None:
        self._config = config
        self._room = Room(config, chance)
        self._roster = Roster()
        self._lobby = Lobby(self._room)
        self._id = secrets.token_hex(8)

    def take_effects(self) -> list[Effect]:
        effects, self._room.effects = self._room.effects, []
        return effects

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
            table = link.player.table if link.player else None
            self._fault(table)
            message = "The server failed at this. The fault is in its log."
            self._refuse(link, Error(Code.SERVER_FAULT, message, fatal=table is None, id=command.id))
        else:
            if command.id is not None:
                self._room.effects.insert(before, Send(link, messages.Ok(command.id)))

    def disconnected(self, link: Link) -> None:
        player, link.open = link.player, False
        if player is None or player.link is not link:
            return
        player.link = None
        if table := player.table:
            try:
                table.dropped(player)
                self._lobby.close_if_deserted(table)
            except Exception:
                self._fault(table)

    def house_moved(self, ask: AskHouse, choice: Sequence[str]) -> None:
        if ask.table not in self._lobby:
            return
        try:
            with suppress(Refusal):  # The decision was made while the bot thought.
                ask.table.move(ask.table.seats[ask.seat], ask.prompt.id, choice)
            self._lobby.close_if_deserted(ask.table)
        except Exception:
            self._fault(ask.table)

    def _obey(self, link: Link, command: Command) -> None:
        player = link.player
        match command:
            case commands.Info():
                self._send(link, messages.Info(self._config.name, self._id, VERSIONS))
            case commands.Hello():
                self._greet(link, command)
            case _ if player is None:
                raise Refusal(Code.HELLO_FIRST, 'Say hello first: {"type":"hello","versions":[1]}')
            case commands.Move():
                _move(player, command)
            case commands.List():
                self._send(link, self._lobby.page(command.page))
            case commands.Create():
                self._lobby.create(player, command)
            case commands.Join():
                self._lobby.join(player, command)
            case commands.Leave():
                self._lobby.leave(player, _table_of(player))
            case commands.Start():
                _table_of(player).start(player)
            case commands.Rematch():
                _table_of(player).ask_rematch(player)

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
        self._send(
            link, messages.Welcome(version, player.name, token, bots, resuming, self._config.host_table)
        )
        if table:
            table.returned(player)

    def _send(self, link: Link, message: Message) -> None:
        self._room.effects.append(Send(link, message))

    def _refuse(self, link: Link, error: Error) -> None:
        self._send(link, error)
        if error.fatal:
            self._room.effects.append(HangUp(link))
            self.disconnected(link)

    def _fault(self, table: Table | None) -> None:
        log.exception("fault at %s", table.name if table else "a connection")
        if table and table in self._lobby:
            self._lobby.close(table, "fault")


def _table_of(player: Player) -> Table:
    if player.table is None:
        raise Refusal(Code.NOT_SEATED, "You are not at a table.")
    return player.table


def _move(player: Player, move: commands.Move) -> None:
    made = move.prompt, sorted(map(str, read_choice(move.choice)))
    if made != player.last_move:
        table = _table_of(player)
        table.move(table.seat_of(player), move.prompt, move.choice)
        player.last_move = made
