"""What the operator can see."""

from difflib import get_close_matches
from itertools import islice
from typing import Any

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Clock, origin_of
from hearts_protocol.text import quote
from hearts_protocol.wire.commands import Admin
from hearts_protocol.wire.converter import converter
from hearts_server.config.settings import Config
from hearts_server.core.devices import Devices
from hearts_server.core.directory import ALL, IN_PLAY, Directory, OpenTable
from hearts_server.core.links import Links
from hearts_server.core.players import Player, Roster
from hearts_server.core.sanctions import BAN, MUTE
from hearts_server.store import backup_note
from hearts_server.store.order import Sanction
from hearts_server.store.store import Store

Report = dict[str, Any]
_A_PAGE = 100  # to stay within a line


class Reports:
    def __init__(
        self,
        config: Config,
        store: Store,
        roster: Roster,
        tables: Directory,
        links: Links,
        devices: Devices,
        clock: Clock,
    ) -> None:
        self._config, self._store, self._roster, self._tables = config, store, roster, tables
        self._links, self._devices, self._clock, self._began = links, devices, clock, clock()

    def about(self, asked: Admin) -> Report | None:
        """None if no report goes by that name. A number as the target says where its page starts."""
        start = int(asked.target) if asked.target.isdecimal() and len(asked.target) < 18 else 0
        sanctions = self._links.admission.sanctions
        match asked.action:
            case "status":
                return self.status()
            case "tables":
                return {
                    "tables": [_table(each) for each in self._tables.members(ALL, start, start + _A_PAGE)]
                }
            case "bans":
                page = islice(sanctions, start, start + _A_PAGE)
                return {"rows": [(each.kind, self._name_now(each), sanctions.terms(each)) for each in page]}
            case "log":
                return {"rows": self._store.order.deeds(start or 1 << 62, _A_PAGE)}
            case "chat":
                rows = self._store.order.remarks(start or 1 << 62, _A_PAGE)
                return {"rows": rows, "days": self._config.chat_log_days}
            case "devices":
                player = self.player(asked.target)
                return {"name": player.name, "devices": converter.unstructure(self._devices.of(player))}
            case "reach":
                origin = self.origin(asked)
                links = self._links.admission.links_from(origin) if origin else []
                return {
                    "address": origin,
                    "names": [link.player.name for link in links if link.player][:1000],
                }
        return None

    def status(self) -> Report:
        file, sanctions = self._store.file, list(self._links.admission.sanctions)
        backup = backup_note.read(file.parent)
        return {
            "name": self._config.name,
            "uptime_seconds": int(self._clock() - self._began),
            "connections": len(self._links.admission.links),
            "players": self._links.players_connected,
            "tables": self._tables.count(ALL),
            "games_in_play": self._tables.count(IN_PLAY),
            "games_started": self._store.last_game,
            "store_bytes": sum(each.stat().st_size for each in file.parent.glob(f"{file.name}*")),
            "bans": sorted({self._name_now(each) for each in sanctions if each.kind == BAN}),
            "mutes": sorted({self._name_now(each) for each in sanctions if each.kind == MUTE}),
            "last_backup": backup.date,
            "last_backup_file": backup.file,
            "backup_trouble": backup.trouble,
        }

    def _name_now(self, sanction: Sanction) -> str:
        return saved.name if (saved := self._store.players.find(sanction.target)) else sanction.name

    def player(self, name: str) -> Player:
        """Whether or not they are here."""
        if player := self._roster.called(name):
            return player
        near = get_close_matches(name, self._store.players.names_like(name), 1)
        hint = f"Did you mean {near[0]}?" if near else ""
        raise Refusal(Code.NO_SUCH_PLAYER, f"There is no player {quote(name)} here. {hint}".rstrip())

    def origin(self, asked: Admin) -> str | None:
        """The address that a ban would shut out, if it would."""
        try:
            origin = origin_of(asked.target)
        except ValueError:
            if not asked.address:
                return None
            if not (link := (player := self.player(asked.target)).link):
                unknown = f"{player.name} is not connected, so their address is not known. The log has it."
                raise Refusal(Code.NO_SUCH_PLAYER, unknown) from None
            origin = link.origin
        if origin is None:
            raise Refusal(Code.NOT_ALLOWED, "Banning loopback would shut out the operator too.")
        return origin


def _table(table: OpenTable) -> Report:
    state = table.state
    return {
        "table": state.name,
        "code": state.policy.code,
        "phase": state.game.phase,
        "hand": state.game.hand_number,
        "players": [
            {
                "name": each.name,
                "address": each.link.address if each.link else None,
                "kind": each.kind,
                "watching": not state.is_seated(each.id),
                "stand_in": state.seat_of(each.id).bot if state.is_seated(each.id) else None,
            }
            for each in table.company.values()
        ],
        "bots": [
            {"name": seat.name, "bot": seat.bot} for seat in state.seats if seat.bot and not seat.person
        ],
    }
