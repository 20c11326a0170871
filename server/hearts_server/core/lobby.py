"""The tables of one server: opening, finding, leaving and closing them."""

import itertools
import logging

from hearts_protocol import commands
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import Phase
from hearts_protocol.messages import Left, Tables
from hearts_protocol.rules import Rules, resolve_rules
from hearts_protocol.text import counted, find_keyword, quote, suggest, tidy
from hearts_server.core.effects import Send
from hearts_server.core.players import Player
from hearts_server.core.table import Room, Table

PAGE = 20

log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._tables: dict[str, Table] = {}
        self._numbers = itertools.count(1)

    def __contains__(self, table: Table) -> bool:
        return self._tables.get(table.name.casefold()) is table

    def page(self, number: int) -> Tables:
        """Tables with an open seat come first; a number past either end gives the page at that end."""
        tables = sorted(self._tables.values(), key=lambda table: not table.open_seats)
        pages = max(1, -(-len(tables) // PAGE))
        number = min(max(number, 0), pages - 1)
        return Tables(tuple(t.listing() for t in tables[number * PAGE : (number + 1) * PAGE]), number, pages)

    def create(self, player: Player, command: commands.Create) -> None:
        _must_be_free(player)
        rules = resolve_rules(command.rules)
        if len(command.bots) >= rules.players:
            room = counted(rules.players - 1, "bot")
            raise Refusal(Code.TABLE_FULL, f"A table of {rules.players} has room for you and {room}.")
        bots = [self._house_bot(name) for name in command.bots]
        name = self._unused_name("table") if command.table is None else tidy(command.table, "A table's name")
        if name.casefold() in self._tables:
            raise Refusal(Code.TABLE_EXISTS, f"There is already a table called {name}.")
        table = self._open(name, rules, autostart=command.autostart, quick=False)
        for seat, bot in zip(table.seats[len(table.seats) - len(bots) :], bots, strict=True):
            seat.bot = bot
        self._sit(player, table, None)

    def join(self, player: Player, command: commands.Join) -> None:
        _must_be_free(player)
        table = self._quick_table(command.seat) if command.table is None else self._find(command.table)
        self._sit(player, table, command.seat)

    def leave(self, player: Player, table: Table) -> None:
        self._say_left(player, table, "left")
        table.unseat(player)
        self.close_if_deserted(table)

    def close_if_deserted(self, table: Table) -> None:
        finished = table.game.phase is Phase.OVER and not any(player.link for player in table.players)
        if finished or not table.players:
            self.close(table, "deserted")

    def close(self, table: Table, reason: str) -> None:
        log.info("table %s closed: %s", table.name, reason)
        del self._tables[table.name.casefold()]
        for player in table.players:
            self._say_left(player, table, reason)
            player.table = None

    def _say_left(self, player: Player, table: Table, reason: str) -> None:
        if player.link:
            self._room.effects.append(Send(player.link, Left(table.name, reason)))

    def _sit(self, player: Player, table: Table, number: int | None) -> None:
        seat = table.free_seat(number)
        if player.table:
            self.leave(player, player.table)
        table.sit(player, seat)

    def _open(self, name: str, rules: Rules, *, autostart: bool, quick: bool) -> Table:
        table = self._tables[name.casefold()] = Table(
            self._room, name, rules, autostart=autostart, quick=quick
        )
        return table

    def _find(self, name: str) -> Table:
        if table := self._tables.get(tidy(name, "A table's name").casefold()):
            return table
        raise Refusal(Code.NO_SUCH_TABLE, f"There is no table called {quote(name)}.")

    def _quick_table(self, seat: int | None) -> Table:
        rules = Rules()
        if seat is not None and not 0 <= seat < rules.players:
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at a quick table are 0 to {rules.players - 1}.")
        for table in self._tables.values():
            if table.quick and any(seat in (None, each.number) for each in table.open_seats):
                return table
        return self._open(self._unused_name("quick"), rules, autostart=True, quick=True)

    def _unused_name(self, stem: str) -> str:
        return next(name for n in self._numbers if (name := f"{stem}-{n}") not in self._tables)

    def _house_bot(self, name: str) -> str:
        house = self._room.config.house
        if bot := find_keyword(name, house):
            return bot
        raise Refusal(Code.NO_SUCH_BOT, f"There is no house bot {quote(name)}. {suggest(name, house)}")


def _must_be_free(player: Player) -> None:
    """Sitting down elsewhere leaves a finished game, but never one that is waiting or running."""
    if player.table and player.table.game.phase is not Phase.OVER:
        raise Refusal(Code.ALREADY_SEATED, f"You are at {player.table.name}. Leave it first.")
