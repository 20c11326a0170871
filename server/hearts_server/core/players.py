"""Who is here. A token is the identity; a name is only a label; a link is one connection."""

import hashlib
import itertools
from random import Random
from typing import TYPE_CHECKING

from attrs import define

from hearts_protocol.commands import PlayerKind, Secret, Updates
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import MAX_NAME

if TYPE_CHECKING:
    from hearts_server.core.table import Table


@define(eq=False)
class Link:
    address: str
    player: "Player | None" = None
    updates: Updates = "all"
    open: bool = True


@define(eq=False)
class Player:
    name: str = "Player"
    kind: PlayerKind = "human"
    link: Link | None = None
    table: "Table | None" = None
    last_move: tuple[int, list[str]] | None = None  # the prompt and the sorted choice


class Roster:
    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._by_digest: dict[str, Player] = {}
        self._by_name: dict[str, Player] = {}

    def enrol(self) -> tuple[Player, Secret]:
        token = Secret(self._chance.randbytes(16).hex())
        player = self._by_digest[_digest(token)] = Player()
        return player, token

    def find(self, token: Secret) -> Player:
        if player := self._by_digest.get(_digest(token)):
            return player
        raise Refusal(Code.BAD_TOKEN, "This server does not know that token. Say hello without it.")

    def label(self, player: Player, wanted: str) -> None:
        """Name the player, with a number if someone else who is connected or seated has that name."""
        if self._by_name.get(player.name.casefold()) is player:
            del self._by_name[player.name.casefold()]
        numbered = (f"{wanted[: MAX_NAME - len(f' {n}')]} {n}" for n in itertools.count(2))
        for name in itertools.chain([wanted], numbered):
            holder = self._by_name.get(name.casefold())
            if holder is None or not (holder.link or holder.table):
                player.name, self._by_name[name.casefold()] = name, player
                return


def _digest(token: Secret) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
