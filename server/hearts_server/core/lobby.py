"""The tables of one server: opening, finding, leaving and closing them."""

import itertools
import logging
from collections import defaultdict

from attrs import evolve

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.game.state import Phase
from hearts_protocol.text import MAX_REMARK, counted, find_keyword, quote, suggest, tidy
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import CLOCK
from hearts_protocol.wire.messages import Chat, Left
from hearts_server.core import saving, seating
from hearts_server.core.players import Player, Roster
from hearts_server.core.room import Room
from hearts_server.core.table import Customs, Table
from hearts_server.core.table_list import Board

_CODE_LETTERS = "ACDEFHJKMNPRTUVWXY34679"  # None can be mistaken for another.
_CODE_LENGTH = 5

log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._tables: dict[str, Table] = {}
        self._opened_by: defaultdict[str, set[Table]] = defaultdict(set)  # by player, and by origin
        self._gathering: dict[Table, None] = {}  # the quick-play tables that may have a seat
        self._ids = itertools.count(1)
        self._numbers = itertools.count(1)
        self.tables = self._tables.values()
        self.board = Board(room, self.tables)

    def get(self, key: str) -> Table | None:
        return self._tables.get(key)

    def restore(self, roster: Roster) -> None:
        """A table that cannot be read stays in the store, untouched, and holds up no other."""
        for table_id, saved in self._room.store.tables():
            self._ids = itertools.count(table_id + 1)
            try:
                table = saving.restore(self._room, roster, table_id, saved)
                if any(player.table for player in table.players):
                    raise ValueError("one of its players is at another table")
                self._add(table)
            except Exception as error:
                log.error("table %d cannot be restored, and is left in the store: %r", table_id, error)
                continue
            for player in table.players:
                roster.label(player, player.name)
                player.table = table
            table.reseated()

    def create(self, player: Player, command: commands.Create) -> None:
        _must_be_free(player)
        rules = resolve_rules(command.rules, self._room.config.presets)
        if len(command.bots) >= rules.players:
            room = counted(rules.players - 1, "bot")
            raise Refusal(Code.TABLE_FULL, f"A table of {rules.players} has room for you and {room}.")
        bots = [self._house_bot(name) for name in command.bots]
        self._check_bots(player, len(bots))
        name = self._unused_name("table") if command.table is None else tidy(command.table, "A table's name")
        clock = self._room.config.turn_seconds if command.clock is None else CLOCK.check(command.clock)
        code = self._unused_code() if command.private else None
        customs = Customs(
            autostart=command.autostart,
            latecomers=command.latecomers,
            code=code,
            clock=clock,
            hints=command.hints,
        )
        table = self._open(player, name, rules, customs)
        for seat, bot in zip(table.seats[len(table.seats) - len(bots) :], bots, strict=True):
            seat.bot = bot
        self._sit(player, table, None)

    def start(self, player: Player, table: Table, bot: str | None) -> None:
        table.check_start(player)
        self._check_bots(player, len(table.empty_seats))
        table.start(self._house_bot(bot))

    def join(self, player: Player, command: commands.Join) -> None:
        _must_be_free(player)
        table = (
            self._quick_table(player, command.seat) if command.table is None else self._find(command.table)
        )
        if player in table.players:
            raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already. Ask for a rematch.")
        if command.seat is None and any(seat.heir is player for seat in table.seats):
            raise Refusal(Code.ALREADY_SEATED, "You have a seat from the next deal already.")
        self._sit(player, table, command.seat)

    def watch(self, player: Player, command: commands.Watch) -> None:
        _must_be_free(player)
        table = self._find(command.table)
        if player.table is table:
            raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already.")
        if len(table.watchers) >= self._room.config.watchers_per_table:
            raise Refusal(Code.LIMIT_REACHED, f"No more can watch {table.name}.", "watchers_per_table")
        self._walk_to(player, table)
        seating.watch(table, player)

    def say(self, player: Player, text: str) -> None:
        """To the speaker's table, or else to the people who are following the lobby."""
        table = player.table
        remark = Chat(player.name, tidy(text, "A remark", MAX_REMARK), table.name if table else None)
        links = [each.link for each in table.company] if table else [player.link, *self.board.followers]
        for link in dict.fromkeys(links):
            if link and link.updates == "all":
                self._room.send(link, remark)

    def leave(self, player: Player, table: Table, reason: str = "left") -> None:
        self._room.send(player.link, Left(table.name, reason))
        seating.leave(table, player)
        if not table.players:
            self.close(table, "deserted")

    def close(self, table: Table, reason: str) -> None:
        """Its scored hands stay in the history. After a fault, so does the hand that led to it."""
        log.info("table %s closed: %s", table.name, reason)
        room = self._room
        del self._tables[table.key]
        for owner in _owners(table.customs):
            self._opened_by[owner].discard(table)
            if not self._opened_by[owner]:
                del self._opened_by[owner]
        for player in table.company:
            room.send(player.link, Left(table.name, reason))
            player.table = None
        self._gathering.pop(table, None)
        room.unsaved.pop(table, None)
        room.timers.cancel_group(table)
        room.store.drop_table(table.id)
        if reason != "fault":
            room.store.drop_open_hand(table.scribe.game_number)
            if not table.game.sheet:
                room.store.drop_game(table.scribe.game_number, [seat.credit.player for seat in table.seats])
        room.tables_changed()

    def _house_bot(self, name: str | None) -> str:
        house = self._room.config.house
        if bot := self._room.config.default_bot if name is None else find_keyword(name, house):
            return bot
        raise Refusal(Code.NO_SUCH_BOT, f"There is no house bot {quote(name)}. {suggest(name or '', house)}")

    def _check_bots(self, player: Player, more: int) -> None:
        seats = [seat for table in self._opened_by.get(player.id, ()) for seat in table.seats]
        limit = self._room.config.bots_per_player
        if more and more + sum(bool(seat.bot) and not seat.player for seat in seats) > limit:
            message = f"Your tables can have {counted(limit, 'house bot')} between them."
            raise Refusal(Code.LIMIT_REACHED, message, "bots_per_player")

    def _sit(self, player: Player, table: Table, number: int | None) -> None:
        seat = seating.free_seat(table, number)
        self._walk_to(player, table)
        seating.sit(table, player, seat)

    def _walk_to(self, player: Player, table: Table) -> None:
        self.board.forget(player.link)
        if player.table and player.table is not table:
            self.leave(player, player.table)

    def _open(self, player: Player, name: str, rules: Rules, customs: Customs) -> Table:
        config, origin = self._room.config, player.link.origin if player.link else None
        for limit, count, whose in (
            ("max_tables", len(self._tables), "This server has"),
            ("tables_per_player", len(self._opened_by.get(player.id, ())), "You have"),
            ("tables_per_address", len(self._opened_by.get(origin or "", ())), "Your address has"),
        ):
            if count >= getattr(config, limit):
                raise Refusal(Code.LIMIT_REACHED, f"{whose} {counted(count, 'table')} open already.", limit)
        table = Table(
            self._room, next(self._ids), name, rules, evolve(customs, opener=player.id, origin=origin)
        )
        self._add(table)
        return table

    def _add(self, table: Table) -> None:
        if self._tables.setdefault(table.key, table) is not table:
            raise Refusal(Code.TABLE_EXISTS, f"There is already a table called {table.name}.")
        for owner in _owners(table.customs):
            self._opened_by[owner].add(table)
        if table.customs.quick:
            self._gathering[table] = None

    def _find(self, name: str) -> Table:
        if table := self._tables.get(tidy(name, "A table's name").casefold()):
            return table
        raise Refusal(Code.NO_SUCH_TABLE, f"There is no table with the name or code {quote(name)}.")

    def _quick_table(self, player: Player, seat: int | None) -> Table:
        rules = Rules()
        if seat is not None and not 0 <= seat < rules.players:
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at a quick table are 0 to {rules.players - 1}.")
        self._gathering = {table: None for table in self._gathering if table.game.phase is Phase.WAITING}
        for table in self._gathering:
            if any(seat in (None, each.number) for each in table.empty_seats):
                return table
        return self._open(
            player,
            self._unused_name("quick"),
            rules,
            Customs(quick=True, clock=self._room.config.turn_seconds),
        )

    def _unused_name(self, stem: str) -> str:
        return next(name for n in self._numbers if (name := f"{stem}-{n}") not in self._tables)

    def _unused_code(self) -> str:
        while True:
            code = "".join(self._room.chance.choices(_CODE_LETTERS, k=_CODE_LENGTH))
            if code.casefold() not in self._tables:
                return code


def _owners(customs: Customs) -> list[str]:
    return [owner for owner in (customs.opener, customs.origin) if owner]


def _must_be_free(player: Player) -> None:
    """Going elsewhere gives up a seat at a finished game, but never at one that is waiting or running."""
    table = player.table
    if table and player in table.players and table.game.phase is not Phase.OVER:
        raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name}. Leave it first.")
