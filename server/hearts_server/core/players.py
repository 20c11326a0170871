"""Who is here. A token is the identity; a name is only a label; a link is one connection."""

import hashlib
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import define

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Allowance
from hearts_protocol.text import MAX_NAME
from hearts_protocol.wire.commands import Secret, Updates

if TYPE_CHECKING:
    from hearts_server.core.room import Room
    from hearts_server.core.table import Table

_DAY = 24 * 60 * 60
_EXPIRED_AT_ONCE = 200

LastMove = tuple[int, tuple[str, ...]]  # the prompt, and the choice


@define(eq=False)
class Link:
    address: str
    origin: str | None  # what the per-address limits count it under; None for loopback, which has none
    commands: Allowance
    chats: Allowance
    player: "Player | None" = None
    reader: str | None = None  # the player whose past it may read
    updates: Updates = "all"
    open: bool = True
    over_rate: bool = False  # whether its last command was refused for coming too fast


@define(eq=False)
class Player:
    id: str  # the token's hash; the token itself is not kept
    name: str = "Player"
    kind: str = "human"
    missed_restore: bool = False  # games have gone back to a backup, and they have not been told
    link: Link | None = None
    table: "Table | None" = None
    last_move: LastMove | None = None


class Roster:
    """In memory it keeps only those who are connected or at a table. The rest are in the store."""

    def __init__(self, room: "Room") -> None:
        self._room = room
        self._by_id: dict[str, Player] = {}
        self._by_name: dict[str, Player] = {}

    def __iter__(self) -> Iterator[Player]:
        return iter(self._by_id.values())

    def find(self, player_id: str, enrol: bool = False) -> Player:
        if player_id not in self._by_id:
            saved = self._room.store.player(player_id) or ()
            if not saved and not enrol:
                raise Refusal(Code.BAD_TOKEN, "This server does not know that token. Say hello without it.")
            self._by_id[player_id] = Player(player_id, *saved)
        return self._by_id[player_id]

    def named(self, name: str) -> Player | None:
        player = self._by_name.get(name.casefold())
        return player if player and (player.link or player.table) else None

    def label(self, player: Player, wanted: str) -> None:
        """Name the player, with a number if someone else who is here has that name."""
        self._unlabel(player)
        numbered = (f"{wanted[: MAX_NAME - len(f' {n}')]} {n}" for n in itertools.count(2))
        player.name = next(name for name in itertools.chain([wanted], numbered) if not self.named(name))
        self._by_name[player.name.casefold()] = player

    def save(self, player: Player) -> None:
        self._room.store.save_player(
            player.id, player.name, player.kind, self._room.wall_clock(), self._room.age()
        )

    def release(self) -> None:
        """Let go of those who have gone."""
        for player in [player for player in self if not player.link and not player.table]:
            self.save(player)
            self._unlabel(player)
            del self._by_id[player.id]

    def expire(self) -> None:
        """Forget a few of those who have been away too long. It goes by the server's age, never the date."""
        store, age = self._room.store, self._room.age()
        kept_for = self._room.config.identity_days * _DAY
        for player_id in store.idle_players(age - kept_for, age - _DAY, _EXPIRED_AT_ONCE):
            if player := self._by_id.get(player_id):
                self.save(player)
            else:
                store.forget_player(player_id)

    def _unlabel(self, player: Player) -> None:
        if self._by_name.get(player.name.casefold()) is player:
            del self._by_name[player.name.casefold()]


def id_of(token: Secret) -> str:
    """Tokens are 128 random bits, so a quick hash is as good as a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()[:32]
