"""What the operator can ask of a running server."""

import logging
from contextlib import suppress
from itertools import islice
from typing import Any

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Clock, origin_of
from hearts_protocol.text import quote, suggest
from hearts_server.core.admission import BANNED
from hearts_server.core.directory import ALL, IN_PLAY
from hearts_server.core.links import Links
from hearts_server.core.players import Player, Roster
from hearts_server.core.router import Router
from hearts_server.core.table import inputs
from hearts_server.store.store import Store

Report = dict[str, Any]
_TABLES_A_PAGE = 100  # to stay within a line

log = logging.getLogger(__name__)


class Admin:
    def __init__(
        self, name: str, store: Store, roster: Roster, router: Router, links: Links, clock: Clock
    ) -> None:
        self._name, self._store, self._roster, self._router, self._links = name, store, roster, router, links
        self._admission, self._clock, self._began = links.admission, clock, clock()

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
        tables, file = self._router.directory, self._store.file
        return {
            "name": self._name,
            "uptime_seconds": int(self._clock() - self._began),
            "connections": len(self._admission.links),
            "players": self._links.players_connected,
            "tables": tables.count(ALL),
            "games_in_play": tables.count(IN_PLAY),
            "games_started": self._store.last_game,
            "store_bytes": sum(each.stat().st_size for each in file.parent.glob(f"{file.name}*")),
            "bans": sorted(set(self._admission.bans.values())),
        }

    def _tables(self, skip: int) -> Report:
        rows = [
            {
                "table": table.state.name,
                "code": table.state.policy.code,
                "phase": table.state.game.phase,
                "hand": table.state.game.hand_number,
                "players": [
                    {"name": each.name, "address": each.link.address if each.link else None}
                    for each in table.company.values()
                ],
            }
            for table in self._router.directory.members(ALL, skip, skip + _TABLES_A_PAGE)
        ]
        return {"tables": rows}

    def _player(self, name: str) -> Player:
        if player := self._roster.named(name):
            return player
        names = [player.name for player in islice(self._roster, 100) if player.here][:20]
        hint = suggest(name, names) if names else ""
        raise Refusal(Code.NO_SUCH_PLAYER, f"There is no player {quote(name)} here. {hint}".rstrip())

    def _remove(self, player: Player, why: Refusal) -> None:
        if table := self._router.directory.of(player):
            self._router.give(table, inputs.Leave(player.id, "kicked"))
        self._links.tournaments.expel(player)
        if player.link:
            self._links.refuse(player.link, why)

    def _ban(self, target: str) -> None:
        """An address; or a player, together with their address, since a new identity is free."""
        player = None
        try:
            origin = origin_of(target)
            if origin is None:
                raise Refusal(Code.NOT_ALLOWED, "Banning loopback would shut out the operator too.")
        except ValueError:
            earlier = None if self._roster.named(target) else self._store.player_called(target)
            player = self._roster.find(earlier) if earlier else self._player(target)
            origin, target = player.link.origin if player.link else None, player.name
        for banned in filter(None, (player.id if player else None, origin)):
            self._admission.bans[banned] = target
            self._store.save_ban(banned, target)
        if player:
            self._remove(player, Refusal(*BANNED))
        for link in self._admission.links_from(origin) if origin else ():
            if link.player:
                self._remove(link.player, Refusal(*BANNED))
            else:
                self._links.refuse(link, Refusal(*BANNED))

    def _unban(self, target: str) -> None:
        origin, bans = None, self._admission.bans
        with suppress(ValueError):
            origin = origin_of(target)
        lifted = [key for key, name in bans.items() if key == origin or name.casefold() == target.casefold()]
        if not lifted:
            raise Refusal(Code.NO_SUCH_PLAYER, f"{quote(target)} is not banned.")
        for key in lifted:
            del bans[key]
            self._store.drop_ban(key)
