"""The open tables, indexed so that finding, counting or paging them costs the same however many there are."""

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterator
from random import Random

from attrs import Factory, define, frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.state import Phase
from hearts_protocol.text import CODE_LETTERS, TABLE_CODE_LENGTH, bare_code, printable, tidy
from hearts_protocol.wire.codec import UpdateEncoder
from hearts_server.core.players import Connection, Player
from hearts_server.table.state import TableState
from hearts_server.table.table import Table

ALL, IN_PLAY = "all", "in play"
# The public tables, in the lobby's order: by whether they are full, then by whether they are paused.
LISTED = [("listed", full, paused) for full in (False, True) for paused in (False, True)]


@frozen
class Opening:
    """How a table came to be opened. It is saved with the table, so a new field needs a default."""

    opener: str = ""  # the player, and the origin, whose limits it counts against
    origin: str | None = None
    quick: bool = False
    group: int = 0  # Tables that one organiser runs together share a number. They are never listed.
    sealed: bool = False  # Nothing of its game may show, even in the statistics, until its opener says so.


@define(eq=False)
class OpenTable:
    """A table, with what the server needs to know of it and the table itself does not."""

    id: int
    table: Table
    opening: Opening
    saved_at: int = 0  # by the calendar, when it was last changed
    company: dict[str, Player] = Factory(dict)  # by id: everyone seated or watching
    encoder: UpdateEncoder = Factory(UpdateEncoder)
    filed_as: str = ""  # This was its key when the directory last saw it.
    groups: frozenset[Hashable] = frozenset()

    @property
    def state(self) -> TableState:
        return self.table.state

    @property
    def connections(self) -> list[Connection | None]:
        return [player.connection for player in self.company.values()]

    @property
    def key(self) -> str:
        """The table's code or else its name, in the form in which those are looked up."""
        return (self.state.policy.code or self.state.name).casefold()


def opened_by(owner: str) -> Hashable:
    """Return the group of the tables that a player, or an address, has opened."""
    return "opened by", owner


def in_group(number: int) -> Hashable:
    return "group", number


def gathering(seat: int | None) -> Hashable:
    """Return the group of the quick-play tables that have this seat free or, with None, any seat."""
    return "gathering", seat


class Directory:
    def __init__(self) -> None:
        self.by_id: dict[int, OpenTable] = {}
        self.by_key: dict[str, OpenTable] = {}
        # These names and codes belong to things that are joined as tables are. Each has a noun for its kind.
        self.taken_keys: dict[str, str] = {}
        self._groups: dict[Hashable, list[int]] = {}  # ids, in order

    def __iter__(self) -> Iterator[OpenTable]:
        return iter(self.by_id.values())

    def of(self, player: Player) -> OpenTable | None:
        return None if player.table_id is None else self.by_id[player.table_id]

    def check_free(self, player: Player) -> None:
        """Refuse a player who is seated at a game that is waiting or running.

        A seat at a finished game is no obstacle, since going elsewhere gives it up.
        """
        table = self.of(player)
        if table and table.state.is_seated(player.id) and not table.state.played_out:
            raise Refusal(Code.ALREADY_SEATED, f"You are at {table.state.name}. Leave it first.")

    def count(self, group: Hashable) -> int:
        return len(self._groups.get(group, ()))

    def members(self, group: Hashable, start: int = 0, stop: int | None = None) -> list[OpenTable]:
        """Return some of the group's tables, the oldest first."""
        return [self.by_id[each] for each in self._groups.get(group, [])[start:stop]]

    def is_free(self, key: str) -> bool:
        return key.casefold() not in self.by_key and key.casefold() not in self.taken_keys

    def key_meant_by(self, typed: str, what: str = "A table's name") -> str:
        """Return the name that was typed or, if nothing has that name, the code that was pasted."""
        code = bare_code(typed)
        is_a_code = len(code) == TABLE_CODE_LENGTH and set(code) <= set(CODE_LETTERS)
        if is_a_code and not self.is_free(code) and self.is_free(printable(typed).strip()):
            return code
        return tidy(typed, what)

    def check_unused(self, key: str, name: str, table: OpenTable | None = None) -> None:
        if not self.is_free(key) and (table is None or self.by_key.get(key.casefold()) is not table):
            what = self.taken_keys.get(key.casefold(), "table")
            raise Refusal(Code.TABLE_EXISTS, f"There is already a {what} called {name}.")

    def unused_code(self, chance: Random) -> str:
        while not self.is_free(code := "".join(chance.choices(CODE_LETTERS, k=TABLE_CODE_LENGTH))):
            pass
        return code

    def add(self, table: OpenTable) -> None:
        self.check_unused(table.key, table.state.name, table)
        self.by_id[table.id] = table
        self.refile(table)

    def remove(self, table: OpenTable) -> None:
        del self.by_id[table.id], self.by_key[table.filed_as]
        self._regroup(table, frozenset())

    def refile(self, table: OpenTable) -> None:
        """Bring the indexes up to date after a change to the table's seating or its game."""
        if table.filed_as != table.key:
            self.by_key.pop(table.filed_as, None)
            self.by_key[table.key] = table
            table.filed_as = table.key
        self._regroup(table, frozenset(_groups_of(table)))

    def _regroup(self, table: OpenTable, groups: frozenset[Hashable]) -> None:
        for group in table.groups - groups:
            ids = self._groups[group]
            del ids[bisect_left(ids, table.id)]
            if not ids:
                del self._groups[group]
        for group in groups - table.groups:
            insort(self._groups.setdefault(group, []), table.id)
        table.groups = groups


def _groups_of(table: OpenTable) -> Iterator[Hashable]:
    state, opening = table.state, table.opening
    empty = [seat.number for seat in state.empty_seats]
    yield ALL
    yield from (opened_by(owner) for owner in (opening.opener, opening.origin) if owner)
    if state.in_play:
        yield IN_PLAY
    if opening.group:
        yield in_group(opening.group)
    elif not state.policy.code:
        yield "listed", not empty, not state.attended
    if opening.quick and empty and state.game.phase is Phase.WAITING:
        yield from map(gathering, [None, *empty])
