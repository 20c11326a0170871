"""What the operator can ask of a running server."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import quote, suggest
from hearts_protocol.wire.address import origin_of
from hearts_server.core.admission import Door
from hearts_server.core.lobby import Lobby
from hearts_server.core.players import Link, Player, Roster
from hearts_server.core.room import Room

Report = dict[str, Any]

log = logging.getLogger(__name__)


class Operator:
    def __init__(
        self, room: Room, door: Door, roster: Roster, lobby: Lobby, turn_out: Callable[[Link, Refusal], None]
    ) -> None:
        self._room, self._door, self._roster, self._lobby = room, door, roster, lobby
        self._turn_out = turn_out
        self._began = room.timers.clock()

    def act(self, action: str, target: str) -> Report:
        match action:
            case "status":
                return self._status()
            case "tables":
                return self._tables(int(target) if target.isdecimal() and len(target) < 9 else 0)
            case "kick":
                self._remove(self._player(target), Refusal(Code.KICKED, "The operator has sent you away."))
            case "ban":
                self._ban(target)
            case "unban":
                self._unban(target)
            case _:
                raise Refusal(Code.UNKNOWN_TYPE, f"There is no admin action {quote(action)}.")
        log.info("operator: %s %s", action, target)
        return {}

    def _status(self) -> Report:
        tables, file = self._lobby.tables, self._room.store.file
        return {
            "name": self._room.config.name,
            "uptime_seconds": int(self._room.timers.clock() - self._began),
            "connections": len(self._door.links),
            "players": sum(link.player is not None for link in self._door.links),
            "tables": len(tables),
            "games_in_play": sum(table.in_play for table in tables),
            "games_started": self._room.store.last_game,
            "store_bytes": sum(each.stat().st_size for each in file.parent.glob(f"{file.name}*")),
            "bans": sorted(set(self._door.bans.values())),
        }

    def _tables(self, skip: int) -> Report:
        """A hundred at a time, to stay within a line."""
        rows = [
            {
                "table": table.name,
                "code": table.customs.code,
                "phase": table.game.phase,
                "hand": table.game.hand_number,
                "players": [
                    {"name": p.name, "address": p.link.address if p.link else None} for p in table.company
                ],
            }
            for table in list(self._lobby.tables)[skip : skip + 100]
        ]
        return {"tables": rows}

    def _player(self, name: str) -> Player:
        if player := self._roster.named(name):
            return player
        names = [player.name for player in self._roster if player.link or player.table][:20]
        hint = suggest(name, names) if names else ""
        raise Refusal(Code.NO_SUCH_PLAYER, f"There is no player {quote(name)} here. {hint}".rstrip())

    def _remove(self, player: Player, why: Refusal) -> None:
        if player.table:
            self._lobby.leave(player, player.table, "kicked")
        if player.link:
            self._turn_out(player.link, why)

    def _ban(self, target: str) -> None:
        """An address; or a player, together with their address, since a new identity is free."""
        try:
            origin = origin_of(target)
            if origin is None:
                raise Refusal(Code.NOT_ALLOWED, "Banning loopback would shut out the operator too.")
            bans = {origin: target}
        except ValueError:
            earlier = None if self._roster.named(target) else self._room.store.player_called(target)
            player = self._roster.find(earlier) if earlier else self._player(target)
            origin = player.link.origin if player.link else None
            bans = {player.id: player.name} | ({origin: player.name} if origin else {})
        self._door.bans |= bans
        for each, name in bans.items():
            self._room.store.save_ban(each, name)
        why = Refusal(Code.BANNED, "The operator has banned you from this server.")
        for player in [p for p in self._roster if p.id in bans or (p.link and p.link.origin in bans)]:
            self._remove(player, why)
        for link in [link for link in self._door.links if link.origin in bans]:
            self._turn_out(link, why)

    def _unban(self, target: str) -> None:
        origin = None
        with suppress(ValueError):
            origin = origin_of(target)
        bans = self._door.bans
        kept = {
            key: name for key, name in bans.items() if key != origin and name.casefold() != target.casefold()
        }
        if kept == bans:
            raise Refusal(Code.NO_SUCH_PLAYER, f"{quote(target)} is not banned.")
        self._door.bans = kept
        for each in bans.keys() - kept:
            self._room.store.drop_ban(each)
