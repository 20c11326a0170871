"""One player on several devices: the codes that link them, and taking one away."""

from collections.abc import Callable

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import CODE_LETTERS, bare_code
from hearts_protocol.wire import commands, players
from hearts_server.core.connections import Connections
from hearts_server.core.context import Context, iso_date
from hearts_server.core.directory import Directory
from hearts_server.core.players import Connection, Player, Roster, digest
from hearts_server.dispatch import Role, handles
from hearts_server.names import likeness

_CODE_SECONDS, _CODE_LENGTH = 10 * 60, 8
_MOST_DEVICES = 20


class DeviceManager:
    def __init__(
        self,
        context: Context,
        roster: Roster,
        connections: Connections,
        tables: Directory,
        commit: Callable[[], None],
    ) -> None:
        """Keep devices and codes only in the store, as they seldom change. `commit` brings it up to date."""
        self._rows = context.store.players
        self._chance = context.chance
        self._clock = context.clock
        self._roster = roster
        self._connections = connections
        self._tables = tables
        self._commit = commit
        self._warned: dict[str, str] = {}  # For each player, this is whose code they were told to give again.

    @handles(commands.Devices, who=Role.READER, cost=10)
    def list_devices(self, connection: Connection, _: commands.Devices) -> players.Devices:
        return self._answer(connection, self._asker(connection))

    @handles(commands.LinkDevice, who=Role.READER, cost=10)
    def link_device(self, connection: Connection, command: commands.LinkDevice) -> players.Devices:
        player = self._asker(connection)
        if command.code is None:
            return self._answer(connection, player, self.new_code(player, _CODE_SECONDS))
        return self._answer(connection, self._redeem(connection, player, command.code))

    @handles(commands.RevokeDevice, who=Role.READER, cost=10)
    def revoke_device(self, connection: Connection, command: commands.RevokeDevice) -> players.Devices:
        self.revoke(player := self._asker(connection), command.number, by=digest(connection.token))
        return self._answer(connection, player)

    def _asker(self, connection: Connection) -> Player:
        self._commit()
        player = self._roster.with_device(digest(connection.token))
        self._connections.admission.check_ban(player.id)
        return player

    def _answer(self, connection: Connection, player: Player, code: str | None = None) -> players.Devices:
        self._commit()
        return players.Devices(
            player.name,
            player.reserved == likeness(player.name),
            self.of(player, digest(connection.token)),
            code,
            _CODE_SECONDS * bool(code),
        )

    def of(self, player: Player, own: str = "") -> tuple[players.Device, ...]:
        return tuple(
            players.Device(each.number, each.label, iso_date(each.added), iso_date(each.seen), each.id == own)
            for each in self._rows.devices(player.id)
        )

    def new_code(self, player: Player, seconds: float) -> str:
        """Return a new code for the player, in place of any that they had."""
        code = "".join(self._chance.choices(CODE_LETTERS, k=_CODE_LENGTH))
        self._rows.save_code(player.id, digest(code), self._clock() + seconds)
        return f"{code[:4]}-{code[4:]}"

    def revoke(self, player: Player, number: int, by: str = "") -> None:
        device = next((each.id for each in self._rows.devices(player.id) if each.number == number), None)
        if device is None:
            raise Refusal(Code.NO_SUCH_DEVICE, f"{player.name} has no device {number}.")
        if device == by:
            raise Refusal(
                Code.NOT_ALLOWED, "That is this device. Revoke it from another, or you would be shut out."
            )
        self._roster.revoke(player, device)
        self._rows.drop_code(player.id)  # The code may have been asked for on the revoked device.
        if player.connection and digest(player.connection.token) == device:
            self._connections.refuse(
                player.connection, Refusal(Code.KICKED, "This device has been revoked.", "revoked")
            )

    def check_free(self, player: Player) -> None:
        """Refuse unless the player's id and name can be changed. A table, or a hold, depends on them."""
        if table := self._tables.of(player):
            raise Refusal(Code.ALREADY_SEATED, f"{player.name} has to leave {table.state.name} first.")
        if player.holds:
            raise Refusal(
                Code.ALREADY_SEATED, f"{player.name} is part of {player.holds[0]}, which has to end first."
            )

    def merge(self, gone: Player, kept: Player) -> None:
        """Make one player's devices and games the other's."""
        if gone is kept:
            raise Refusal(Code.NOT_ALLOWED, f"That is {kept.name} already.")
        self.check_free(gone)
        if {self._rows.board(gone.id), self._rows.board(kept.id)} >= {"people", "bots"}:
            raise Refusal(Code.NOT_ALLOWED, "One of those is a person and the other a bot. They stay apart.")
        if len(self._rows.devices(gone.id)) + len(self._rows.devices(kept.id)) > _MOST_DEVICES:
            message = f"A player can have {_MOST_DEVICES} devices. Revoke one first."
            raise Refusal(Code.LIMIT_REACHED, message, "devices")
        self._connections.admission.sanctions.pass_on(gone.id, kept.id, kept.name)
        self._roster.merge(gone, kept)
        self._commit()
        if kept.connection:
            kept.connection.reader_ids = self._roster.ids_of(kept.id)
        if connection := gone.connection:
            try:
                self._connections.admission.check_ban(kept.id)
                self._connections.welcome(connection, kept)
            except Refusal as refusal:
                self._connections.refuse(connection, refusal)

    def _redeem(self, connection: Connection, asker: Player, typed: str) -> Player:
        guesses = self._connections.admission.guesses_at_codes(connection)
        code = bare_code(typed)
        if not (owner := self._rows.owner_of_code(digest(code), self._clock())):
            guesses.take()
            raise Refusal(Code.BAD_CODE, "That code is wrong, used or out of date. Ask for another.")
        self._connections.admission.check_ban(owner)
        if owner == asker.id:
            raise Refusal(Code.NOT_ALLOWED, "That is your own code. Type it on the other device.")
        kept = self._roster.find(owner)
        if asker.reserved and self._warned.pop(asker.id, None) != owner:
            self._warned[asker.id] = owner
            cost = f"You would become {kept.name} for good, and give up the name {asker.name}."
            raise Refusal(Code.NOT_ALLOWED, f"{cost} If you mean that, give the code again.", "would_merge")
        self.merge(asker, kept)
        self._rows.drop_code(owner)
        return kept
