"""The operator's commands: the reports that they can ask for, and the actions that they can take.

Each action yields a sentence, which is both its answer and its line in the operator's log.
"""

import logging
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.limits import DAY, origin_of
from hearts_protocol.text import MAX_REMARK, duration, listed, quote, tidy
from hearts_protocol.wire import admin
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import Report
from hearts_server.config.certificate import load_operators_certificate
from hearts_server.config.settings import reload
from hearts_server.core.connections import Connections
from hearts_server.core.context import Context
from hearts_server.core.devices import DeviceManager
from hearts_server.core.directory import ALL, IN_PLAY, Directory, OpenTable
from hearts_server.core.moderation import BAN, MUTE
from hearts_server.core.players import Connection, Player, Roster
from hearts_server.core.tables import TableManager
from hearts_server.dispatch import Role, handles
from hearts_server.store.backups import read_note
from hearts_server.store.players import Sanction

Fields = dict[str, Any]
_ROWS_A_PAGE = 100  # This many rows fit in one line of the protocol.
_NO_BOUND = 1 << 62

_RECOVERY_SECONDS = DAY

log = logging.getLogger(__name__)


class AdminReports:
    def __init__(
        self,
        context: Context,
        roster: Roster,
        tables: Directory,
        connections: Connections,
        devices: DeviceManager,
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
        page = self._tables.members(ALL, asked.skip, asked.skip + _ROWS_A_PAGE)
        return Report({"tables": [_table(each) for each in page]})

    @handles(admin.AdminBans, who=Role.OPERATOR)
    def bans(self, _: Connection, asked: admin.AdminBans) -> Report:
        sanctions = self._connections.admission.sanctions
        page = list(sanctions)[asked.skip :][:_ROWS_A_PAGE]
        return Report({"rows": [(each.kind, self._name_now(each), sanctions.terms(each)) for each in page]})

    @handles(admin.AdminLog, who=Role.OPERATOR)
    def log(self, _: Connection, asked: admin.AdminLog) -> Report:
        return Report({"rows": self._store.moderation.log_entries(asked.before or _NO_BOUND, _ROWS_A_PAGE)})

    @handles(admin.AdminChat, who=Role.OPERATOR)
    def chat(self, _: Connection, asked: admin.AdminChat) -> Report:
        rows = self._store.moderation.remarks(asked.before or _NO_BOUND, _ROWS_A_PAGE)
        return Report({"rows": rows, "days": self._config.chat_log_days})

    @handles(admin.AdminDevices, who=Role.OPERATOR)
    def devices(self, _: Connection, asked: admin.AdminDevices) -> Report:
        player = self.player(asked.name)
        return Report({"name": player.name, "devices": converter.unstructure(self._devices.of(player))})

    @handles(admin.AdminReach, who=Role.OPERATOR)
    def reach(self, _: Connection, asked: admin.AdminReach) -> Report:
        origin = self.origin(asked.target, asked.with_address)
        there = self._connections.admission.connections_from(origin) if origin else []
        names = [each.player.name for each in there if each.player][:1000]
        named = self.player(asked.target).name if origin and not _is_address(asked.target) else None
        return Report({"address": origin, "names": names, "others": len(set(names) - {named})})

    def status(self) -> Fields:
        file = self._store.file
        sanctions = list(self._connections.admission.sanctions)
        backup = read_note(file.parent)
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
        """Name whoever is under a sanction, or the address that was banned with a player."""
        if _is_origin(sanction.target) and not _is_address(sanction.name):
            return f"{sanction.name}'s address {sanction.target}"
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
            origin = self._roster.last_origin(self.player(target))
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
        "bots": [{"name": seat.name, "bot": seat.bot} for seat in state.house_seats],
    }


class AdminActions:
    def __init__(
        self,
        context: Context,
        roster: Roster,
        tables: TableManager,
        connections: Connections,
        devices: DeviceManager,
        reports: AdminReports,
    ) -> None:
        self._context = context
        self._config = context.config
        self._store = context.store
        self._roster = roster
        self._tables = tables
        self._connections = connections
        self._sanctions = connections.admission.sanctions
        self._devices = devices
        self._reports = reports

    def record(self, done: str) -> Report:
        """Put a sentence in the operator's log, and return it as the answer."""
        log.info("operator: %s", done)
        self._store.moderation.add_log_entry(self._context.wall_clock(), done)
        return Report({"done": done})

    @handles(admin.AdminRecover, who=Role.OPERATOR)
    def recover(self, _: Connection, asked: admin.AdminRecover) -> Report:
        """Give the operator a recovery code for a player. The code itself is kept out of the log."""
        code = self._devices.new_code(player := self._exactly(asked.name), _RECOVERY_SECONDS)
        done = self.record(f"{player.name} has a recovery code, for {duration(_RECOVERY_SECONDS)}.")
        return Report(done.report | {"code": code})

    @handles(admin.AdminKick, who=Role.OPERATOR)
    def kick(self, _: Connection, asked: admin.AdminKick) -> Report:
        if not (player := self._reports.player(asked.name)).here:
            raise Refusal(Code.NO_SUCH_PLAYER, f"{player.name} is not here.")
        self._connections.expel(player, Refusal(Code.KICKED, "The operator has sent you away."))
        return self.record(f"{player.name} has been sent away.")

    @handles(admin.AdminBan, who=Role.OPERATOR)
    def ban(self, _: Connection, asked: admin.AdminBan) -> Report:
        origin = self._reports.origin(asked.target, asked.with_address)
        reason = _reason(asked.reason)
        player = self._reports.player(asked.target) if not _is_address(asked.target) else None
        name = player.name if player else asked.target
        for target in filter(None, (player.id if player else None, origin)):
            ban = self._sanctions.impose(BAN, target, name, reason, asked.seconds)
        why = self._sanctions.refusal(ban)
        if player:
            self._connections.expel(player, why)
        for connection in self._connections.admission.connections_from(origin) if origin else ():
            if connection.player:
                self._connections.expel(connection.player, why)
            elif not connection.is_operator:
                self._connections.refuse(connection, why)
        who = f"{name}, with the address {origin}," if player and origin else name
        return self.record(f"{who} is banned{self._sanctions.terms(ban)}")

    @handles(admin.AdminMute, who=Role.OPERATOR)
    def mute(self, _: Connection, asked: admin.AdminMute) -> Report:
        player = self._reports.player(asked.name)
        mute = self._sanctions.impose(MUTE, player.id, player.name, _reason(asked.reason), asked.seconds)
        self._context.notify([player.connection], self._sanctions.refusal(mute).message)
        return self.record(f"{player.name} is muted{self._sanctions.terms(mute)}")

    @handles(admin.AdminUnban, admin.AdminUnmute, who=Role.OPERATOR)
    def lift(self, _: Connection, asked: admin.AdminUnban | admin.AdminUnmute) -> Report:
        """Lift a ban or mute. A player is found by their name now, or by the one that they had then."""
        kind = BAN if isinstance(asked, admin.AdminUnban) else MUTE
        if _is_address(name := asked.target):
            target = origin_of(name)
        else:
            target = player.id if (player := self._roster.called(name)) else None
        of_kind = [each for each in self._sanctions if each.kind == kind]
        then = [each for each in of_kind if each.name.casefold() == name.casefold()]
        lifted = [each for each in of_kind if each.target == target]
        # An address that was banned with them goes too, but not another player who once had the name.
        lifted += [each for each in then if each not in lifted and (not lifted or _is_origin(each.target))]
        if not lifted:
            raise Refusal(
                Code.NO_SUCH_PLAYER, f"{quote(name)} is not {'banned' if kind == BAN else 'muted'}."
            )
        for each in lifted:
            self._sanctions.lift(each)
        return self.record(f"{lifted[0].name} may {'come back' if kind == BAN else 'talk again'}.")

    @handles(admin.AdminAnnounce, who=Role.OPERATOR)
    def announce(self, _: Connection, asked: admin.AdminAnnounce) -> Report:
        self._tell_everyone(text := tidy(asked.text, "An announcement", MAX_REMARK))
        return self.record(f"Announced: {text}")

    @handles(admin.AdminClose, who=Role.OPERATOR)
    def close(self, _: Connection, asked: admin.AdminClose) -> Report:
        tables = self._tables.directory
        key = tables.key_meant_by(asked.table).casefold()
        private = [each for each in tables if each.state.name.casefold() == key]
        if not (table := tables.by_key.get(key) or (private[0] if len(private) == 1 else None)):
            problem = (
                "Several tables have that name. Give the code of one" if private else "There is no such table"
            )
            raise Refusal(Code.NO_SUCH_TABLE, f"{problem}: see hearts admin tables.")
        self._tables.close(table, "closed")
        return self.record(f"{table.state.name} has been closed.")

    @handles(admin.AdminReload, who=Role.OPERATOR)
    def reload(self, _: Connection, asked: admin.AdminReload) -> Report:
        greeting = self._config.greeting
        try:
            changed, waiting = reload(self._config, check=load_operators_certificate)
        except Failure as failure:
            raise Refusal(Code.MALFORMED, f"Nothing has been changed. {failure}") from None
        if changed:
            self._connections.admission.follow_config()
        if self._config.greeting not in (greeting, ""):
            self._tell_everyone(self._config.greeting)
        done = f"Reloaded {listed(changed)}." if changed else "Reloaded. No setting in force has changed."
        return self.record(done + (f" It takes a restart to change {listed(waiting)}." if waiting else ""))

    @handles(admin.AdminRename, who=Role.OPERATOR)
    def rename(self, _: Connection, asked: admin.AdminRename) -> Report:
        player = self._reports.player(asked.name)
        name = tidy(asked.new_name, "A name")
        self._devices.check_free(player)
        if self._roster.holder(name) not in (None, player.id):
            raise Refusal(Code.NAME_TAKEN, f"{name} is someone else's name. Rename or merge them first.")
        if self._roster.is_kept_for_house(name, player.kind):
            raise Refusal(Code.NAME_TAKEN, f"{name} is a house bot's name.")
        had = player.name
        self._roster.give_name(player, name)
        if player.reserved:
            self._roster.reserve(player)
        if player.connection:
            self._connections.welcome(player.connection, player)
            self._context.notify([player.connection], f"The operator has renamed you {name}.")
        return self.record(f"{had} is now {name}.")

    @handles(admin.AdminMerge, who=Role.OPERATOR)
    def merge(self, _: Connection, asked: admin.AdminMerge) -> Report:
        self._devices.merge(gone := self._exactly(asked.name), kept := self._exactly(asked.into))
        return self.record(f"{gone.name} has been merged into {kept.name}.")

    @handles(admin.AdminRevoke, who=Role.OPERATOR)
    def revoke(self, _: Connection, asked: admin.AdminRevoke) -> Report:
        self._devices.revoke(player := self._reports.player(asked.name), asked.number)
        return self.record(f"{player.name}'s device {asked.number} has been revoked.")

    @handles(admin.AdminErase, who=Role.OPERATOR)
    def erase(self, _: Connection, asked: admin.AdminErase) -> Report:
        self._devices.check_free(player := self._exactly(asked.name))
        ids = self._roster.ids_of(player.id)
        for table in self._tables.directory:  # An open table would write their name to the store again.
            if any(map(table.state.has_had_part, ids)):
                problem = f"{table.state.name}, where {player.name} has played, has to close first."
                raise Refusal(Code.ALREADY_SEATED, problem)
        self._connections.expel(player, Refusal(Code.KICKED, "The operator has erased your player."))
        self._roster.erase(player)
        self._context.announce.player_erased()
        unchanged = self._store.erase_from_earlier_stores(ids)
        may_remain = f" The name may still be in {listed(map(str, unchanged))}, which you can delete."
        # The operator is told the name, but the log must not keep it.
        self.record("A player has been erased.")
        return Report({"done": f"{player.name} has been erased.{may_remain if unchanged else ''}"})

    def _exactly(self, name: str) -> Player:
        """Return the player with exactly this name. A look-alike will not do for what cannot be undone."""
        if (player := self._reports.player(name)).name.casefold() != name.strip().casefold():
            raise Refusal(
                Code.NO_SUCH_PLAYER, f"There is no player {quote(name)}. Did you mean {player.name}?"
            )
        return player

    def _tell_everyone(self, text: str) -> None:
        self._context.notify(
            [connection for connection in self._connections.admission.connections if connection.player], text
        )


def _reason(typed: str) -> str:
    return typed and tidy(typed, "A reason", MAX_REMARK)


def _is_origin(target: str) -> bool:
    """Return whether a sanction's target is an address, and not a player's id."""
    return not target.isalnum()


def _is_address(text: str) -> bool:
    with suppress(ValueError):
        origin_of(text)
        return True
    return False
