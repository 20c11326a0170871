"""What the operator can see."""

from difflib import get_close_matches
from typing import Any

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import origin_of
from hearts_protocol.text import quote
from hearts_protocol.wire import admin
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Report
from hearts_server.core.connections import Connections
from hearts_server.core.context import Context
from hearts_server.core.devices import Devices
from hearts_server.core.directory import ALL, IN_PLAY, Directory, OpenTable
from hearts_server.core.players import Connection, Player, Roster
from hearts_server.core.sanctions import BAN, MUTE
from hearts_server.dispatch import Role, handles
from hearts_server.store import backup_note
from hearts_server.store.moderation import Sanction

Fields = dict[str, Any]
_A_PAGE = 100  # This many rows fit in one line of the protocol.
_NO_BOUND = 1 << 62


class AdminReports:
    def __init__(
        self, context: Context, roster: Roster, tables: Directory, connections: Connections, devices: Devices
    ) -> None:
        self._config = context.config
        self._store = context.store
        self._clock = context.clock
        self._began = context.clock()
        self._roster = roster
        self._tables = tables
        self._connections = connections
        self._devices = devices

    @handles(admin.AdminStatus, who=Role.OPERATOR)
    def report_status(self, connection: Connection, _: admin.AdminStatus) -> Report:
        return Report(self.status())

    @handles(admin.AdminTables, who=Role.OPERATOR)
    def tables(self, _: Connection, asked: admin.AdminTables) -> Report:
        page = self._tables.members(ALL, asked.skip, asked.skip + _A_PAGE)
        return Report({"tables": [_table(each) for each in page]})

    @handles(admin.AdminBans, who=Role.OPERATOR)
    def bans(self, _: Connection, asked: admin.AdminBans) -> Report:
        sanctions = self._connections.admission.sanctions
        page = list(sanctions)[asked.skip :][:_A_PAGE]
        return Report({"rows": [(each.kind, self._name_now(each), sanctions.terms(each)) for each in page]})

    @handles(admin.AdminLog, who=Role.OPERATOR)
    def log(self, _: Connection, asked: admin.AdminLog) -> Report:
        return Report({"rows": self._store.moderation.deeds(asked.before or _NO_BOUND, _A_PAGE)})

    @handles(admin.AdminChat, who=Role.OPERATOR)
    def chat(self, _: Connection, asked: admin.AdminChat) -> Report:
        rows = self._store.moderation.remarks(asked.before or _NO_BOUND, _A_PAGE)
        return Report({"rows": rows, "days": self._config.chat_log_days})

    @handles(admin.AdminDevices, who=Role.OPERATOR)
    def devices(self, _: Connection, asked: admin.AdminDevices) -> Report:
        player = self.player(asked.name)
        return Report({"name": player.name, "devices": converter.unstructure(self._devices.of(player))})

    @handles(admin.AdminReach, who=Role.OPERATOR)
    def reach(self, _: Connection, asked: admin.AdminReach) -> Report:
        origin = self.origin(asked.target, asked.with_address)
        there = self._connections.admission.connections_from(origin) if origin else []
        return Report(
            {"address": origin, "names": [each.player.name for each in there if each.player][:1000]}
        )

    def status(self) -> Fields:
        file, sanctions = self._store.file, list(self._connections.admission.sanctions)
        backup = backup_note.read(file.parent)
        return {
            "name": self._config.name,
            "uptime_seconds": int(self._clock() - self._began),
            "connections": len(self._connections.admission.connections),
            "players": self._connections.players_connected,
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
        """Return the player of that name, whether or not they are here. Raises `Refusal`."""
        if player := self._roster.called(name):
            return player
        near = get_close_matches(name, self._store.players.names_like(name), 1)
        hint = f"Did you mean {near[0]}?" if near else ""
        raise Refusal(Code.NO_SUCH_PLAYER, f"There is no player {quote(name)} here. {hint}".rstrip())

    def origin(self, target: str, with_address: bool) -> str | None:
        """Return the address that a ban of this target would shut out, if there is one."""
        try:
            origin = origin_of(target)
        except ValueError:
            if not with_address:
                return None
            if not (connection := (player := self.player(target)).connection):
                unknown = f"{player.name} is not connected, so their address is not known. The log has it."
                raise Refusal(Code.NO_SUCH_PLAYER, unknown) from None
            origin = connection.origin
        if origin is None:
            raise Refusal(Code.NOT_ALLOWED, "Banning loopback would shut out the operator too.")
        return origin


def _table(table: OpenTable) -> Fields:
    state = table.state
    return {
        "table": state.name,
        "code": state.policy.code,
        "phase": state.game.phase,
        "hand": state.game.hand_number,
        "players": [
            {
                "name": each.name,
                "address": each.connection.address if each.connection else None,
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
