"""The tables of one server: opening, finding, leaving and closing them."""

import itertools
import logging

from hearts_protocol import commands
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import Phase
from hearts_protocol.messages import Chat, Left
from hearts_protocol.rules import Rules, resolve_rules
from hearts_protocol.text import MAX_REMARK, counted, find_keyword, quote, suggest, tidy
from hearts_server.core.board import Board
from hearts_server.core.players import Player
from hearts_server.core.room import Room
from hearts_server.core.table import Customs, Table

_CODE_LETTERS = "ACDEFHJKMNPRTUVWXY34679"  # None can be mistaken for another.
_CODE_LENGTH = 5

log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._tables: dict[str, Table] = {}
        self._numbers = itertools.count(1)
        self.board = Board(room, self._tables.values())

    def get(self, key: str) -> Table | None:
        return self._tables.get(key)

    def create(self, player: Player, command: commands.Create) -> None:
        _must_be_free(player)
        rules = resolve_rules(command.rules)
        if len(command.bots) >= rules.players:
            room = counted(rules.players - 1, "bot")
            raise Refusal(Code.TABLE_FULL, f"A table of {rules.players} has room for you and {room}.")
        bots = [self.house_bot(name) for name in command.bots]
        name = self._unused_name("table") if command.table is None else tidy(command.table, "A table's name")
        code = self._unused_code() if command.private else None
        table = self._open(
            name, rules, Customs(autostart=command.autostart, latecomers=command.latecomers, code=code)
        )
        for seat, bot in zip(table.seats[len(table.seats) - len(bots) :], bots, strict=True):
            seat.bot = bot
        self._sit(player, table, None)

    def join(self, player: Player, command: commands.Join) -> None:
        _must_be_free(player)
        table = self._quick_table(command.seat) if command.table is None else self._find(command.table)
        if player in table.players:
            raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already. Ask for a rematch.")
        self._sit(player, table, command.seat)

    def watch(self, player: Player, command: commands.Watch) -> None:
        _must_be_free(player)
        table = self._find(command.table)
        if player.table is table:
            raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already.")
        self._walk_to(player, table)
        table.watch(player)

    def say(self, player: Player, text: str) -> None:
        """To the speaker's table, or else to the people who are following the lobby."""
        table = player.table
        remark = Chat(player.name, tidy(text, "A remark", MAX_REMARK), table.name if table else None)
        links = [each.link for each in table.company] if table else [player.link, *self.board.followers]
        for link in dict.fromkeys(links):
            if link and link.updates == "all":
                self._room.send(link, remark)

    def leave(self, player: Player, table: Table) -> None:
        self._room.send(player.link, Left(table.name, "left"))
        table.leave(player)
        if not table.players:
            self.close(table, "deserted")

    def close(self, table: Table, reason: str) -> None:
        log.info("table %s closed: %s", table.name, reason)
        del self._tables[table.key]
        for player in table.company:
            self._room.send(player.link, Left(table.name, reason))
            player.table = None
        self._room.tables_changed()

    def house_bot(self, name: str | None) -> str:
        config = self._room.config
        if bot := config.default_bot if name is None else find_keyword(name, config.house):
            return bot
        raise Refusal(
            Code.NO_SUCH_BOT, f"There is no house bot {quote(name)}. {suggest(name or '', config.house)}"
        )

    def _sit(self, player: Player, table: Table, number: int | None) -> None:
        seat = table.free_seat(number)
        self._walk_to(player, table)
        table.sit(player, seat)

    def _walk_to(self, player: Player, table: Table) -> None:
        self.board.forget(player.link)
        if player.table and player.table is not table:
            self.leave(player, player.table)

    def _open(self, name: str, rules: Rules, customs: Customs) -> Table:
        table = Table(self._room, name, rules, customs)
        if self._tables.setdefault(table.key, table) is not table:
            raise Refusal(Code.TABLE_EXISTS, f"There is already a table called {name}.")
        return table

    def _find(self, name: str) -> Table:
        if table := self._tables.get(tidy(name, "A table's name").casefold()):
            return table
        raise Refusal(Code.NO_SUCH_TABLE, f"There is no table with the name or code {quote(name)}.")

    def _quick_table(self, seat: int | None) -> Table:
        rules = Rules()
        if seat is not None and not 0 <= seat < rules.players:
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at a quick table are 0 to {rules.players - 1}.")
        for table in self._tables.values():
            if table.customs.quick and any(seat in (None, each.number) for each in table.empty_seats):
                return table
        return self._open(self._unused_name("quick"), rules, Customs(quick=True))

    def _unused_name(self, stem: str) -> str:
        return next(name for n in self._numbers if (name := f"{stem}-{n}") not in self._tables)

    def _unused_code(self) -> str:
        while True:
            code = "".join(self._room.chance.choices(_CODE_LETTERS, k=_CODE_LENGTH))
            if code.casefold() not in self._tables:
                return code


def _must_be_free(player: Player) -> None:
    """Going elsewhere gives up a seat at a finished game, but never at one that is waiting or running."""
    table = player.table
    if table and player in table.players and table.game.phase is not Phase.OVER:
        raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name}. Leave it first.")
