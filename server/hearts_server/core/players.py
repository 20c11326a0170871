"""Who is here. A token is the identity; a name is only a label; a link is one connection."""

import hashlib
import itertools
from collections.abc import Container, Iterator

from attrs import define

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Allowance, Clock
from hearts_protocol.text import MAX_NAME
from hearts_protocol.wire.commands import Secret, Updates
from hearts_server.core.table.inputs import Visitor
from hearts_server.store.store import Store

_DAY = 24 * 60 * 60
_EXPIRED_AT_ONCE = 200
_LOW_NUMBERS = range(2, 30)  # A name takes the first of these that is free, and then a number never used.


@define(eq=False)
class Link:
    address: str
    origin: str | None  # what the per-address limits count it under; None for loopback, which has none
    commands: Allowance
    chats: Allowance
    player: "Player | None" = None
    reader: str | None = None  # the player whose past it may read
    is_operator: bool = False
    updates: Updates = "all"
    open: bool = True
    over_rate: bool = False  # whether its last command was refused for coming too fast


@define(eq=False)
class Player:
    id: str  # the token's hash; the token itself is not kept
    name: str = "Player"
    kind: str = "human"
    missed_restore: bool = False  # games have gone back, and they have not been told
    link: Link | None = None
    table_id: int | None = None
    entered: str | None = None  # the tournament that they are playing in
    holds: int = 0  # unfinished tournaments that refer to them, so that they must not be forgotten
    last_move: tuple[int, tuple[str, ...]] | None = None  # Repeating it succeeds, even after leaving.

    @property
    def here(self) -> bool:
        return self.link is not None or self.table_id is not None or self.entered is not None

    @property
    def as_visitor(self) -> Visitor:
        return Visitor(
            self.id, self.name, self.kind, self.link.updates if self.link else "all", bool(self.link)
        )


class Roster:
    """In memory it keeps those who are connected, at a table or in a tournament. The store has the rest."""

    def __init__(self, store: Store, identity_days: int, clock: Clock, wall_clock: Clock) -> None:
        self._store, self._kept_for = store, identity_days * _DAY
        self._clock, self._wall_clock = clock, wall_clock
        self._by_id: dict[str, Player] = {}
        self._by_name: dict[str, Player] = {}
        self._high_numbers = itertools.count(_LOW_NUMBERS.stop)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._by_id.values())

    def knows(self, player_id: str) -> bool:
        return player_id in self._by_id or self._store.player(player_id) is not None

    def find(self, player_id: str, enrol: bool = False) -> Player:
        if player_id not in self._by_id:
            saved = self._store.player(player_id) or ()
            if not saved and not enrol:
                raise Refusal(Code.BAD_TOKEN, "This server does not know that token. Say hello without it.")
            self._by_id[player_id] = Player(player_id, *saved)
        return self._by_id[player_id]

    def named(self, name: str) -> Player | None:
        player = self._by_name.get(name.casefold())
        return player if player and player.here else None

    def label(self, player: Player, wanted: str, taken: Container[str] = ()) -> None:
        """Name the player, with a number if someone else who is here has that name, or it is `taken`."""
        self._unlabel(player)
        numbers = itertools.chain(_LOW_NUMBERS, self._high_numbers)
        numbered = (f"{wanted[: MAX_NAME - len(f' {n}')]} {n}" for n in numbers)
        names = itertools.chain([wanted], numbered)
        player.name = next(name for name in names if not self.named(name) and name.casefold() not in taken)
        self._by_name[player.name.casefold()] = player

    def save(self, player: Player) -> None:
        self._store.save_player(player.id, player.name, player.kind, self._wall_clock(), self._clock())

    def sweep(self) -> None:
        """Forget a few of those who have been away too long, and let go of those who have gone."""
        now = self._clock()
        for player_id in self._store.idle_players(now - self._kept_for, now - _DAY, _EXPIRED_AT_ONCE):
            if player := self._by_id.get(player_id):
                self.save(player)
            else:
                self._store.forget_player(player_id)
        for player in [player for player in self if not player.here and not player.holds]:
            self.save(player)
            self._unlabel(player)
            del self._by_id[player.id]

    def _unlabel(self, player: Player) -> None:
        if self._by_name.get(player.name.casefold()) is player:
            del self._by_name[player.name.casefold()]


def id_of(token: Secret) -> str:
    """Tokens are 128 random bits, so a quick hash is as good as a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()[:32]
