"""One player on several devices: the codes that link them, and taking one away."""

from collections.abc import Callable
from datetime import UTC, datetime
from random import Random

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import Clock
from hearts_protocol.text import bare_code
from hearts_protocol.wire import commands, players
from hearts_server.core.directory import CODE_LETTERS, Directory
from hearts_server.core.links import Links
from hearts_server.core.players import Link, Player, Roster, digest
from hearts_server.names import likeness
from hearts_server.store.players import PlayerRows

REQUESTS = commands.Devices, commands.LinkDevice, commands.RevokeDevice
_CODE_SECONDS, _CODE_LENGTH = 10 * 60, 8
_MOST_DEVICES = 20


class Devices:
    def __init__(
        self,
        rows: PlayerRows,
        roster: Roster,
        links: Links,
        tables: Directory,
        chance: Random,
        clock: Clock,
        save: Callable[[], None],
    ) -> None:
        """These things are rare, so the store is their only memory: `save` brings it up to date."""
        self._rows, self._roster, self._links, self._tables = rows, roster, links, tables
        self._chance, self._clock, self._save = chance, clock, save
        self._warned: dict[str, str] = {}  # by player, whose code they were asked to give again

    def obey(self, link: Link, command: commands.Command) -> players.Devices:
        self._save()
        player, code = self._roster.with_device(own := digest(link.token)), None
        self._links.admission.check_ban(player.id)
        match command:
            case commands.LinkDevice(None):
                code = self.new_code(player, _CODE_SECONDS)
            case commands.LinkDevice(str(typed)):
                player = self._redeem(link, player, typed)
            case commands.RevokeDevice(number):
                self.revoke(player, number, by=own)
        self._save()
        return players.Devices(
            player.name,
            player.reserved == likeness(player.name),
            self.of(player, own),
            code,
            _CODE_SECONDS * bool(code),
        )

    def of(self, player: Player, own: str = "") -> tuple[players.Device, ...]:
        return tuple(
            players.Device(each.number, each.label, _iso(each.added), _iso(each.seen), each.id == own)
            for each in self._rows.devices(player.id)
        )

    def new_code(self, player: Player, seconds: float) -> str:
        """In place of any that they had."""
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
        self._rows.drop_code(player.id)  # It may have been asked for there.
        if player.link and digest(player.link.token) == device:
            self._links.refuse(player.link, Refusal(Code.KICKED, "This device has been revoked.", "revoked"))

    def check_free(self, player: Player) -> None:
        """Tables and tournaments know a player by their id and their name."""
        if table := self._tables.of(player):
            raise Refusal(Code.ALREADY_SEATED, f"{player.name} has to leave {table.state.name} first.")
        if player.holds:
            raise Refusal(
                Code.ALREADY_SEATED, f"{player.name} is part of a tournament, which has to end first."
            )

    def merge(self, gone: Player, kept: Player) -> None:
        """One's devices and games become the other's."""
        if gone is kept:
            raise Refusal(Code.NOT_ALLOWED, f"That is {kept.name} already.")
        self.check_free(gone)
        if {self._rows.board(gone.id), self._rows.board(kept.id)} >= {"people", "bots"}:
            raise Refusal(Code.NOT_ALLOWED, "One of those is a person and the other a bot. They stay apart.")
        if len(self._rows.devices(gone.id)) + len(self._rows.devices(kept.id)) > _MOST_DEVICES:
            message = f"A player can have {_MOST_DEVICES} devices. Revoke one first."
            raise Refusal(Code.LIMIT_REACHED, message, "devices")
        self._links.admission.sanctions.pass_on(gone.id, kept.id, kept.name)
        self._roster.merge(gone, kept)
        self._save()
        if kept.link:
            kept.link.reader_ids = self._roster.ids_of(kept.id)
        if link := gone.link:
            try:
                self._links.admission.check_ban(kept.id)
                self._links.welcome(link, kept)
            except Refusal as refusal:
                self._links.refuse(link, refusal)

    def _redeem(self, link: Link, asker: Player, typed: str) -> Player:
        guesses = self._links.admission.guesses_at_codes(link)
        code = bare_code(typed)
        if not (owner := self._rows.owner_of_code(digest(code), self._clock())):
            guesses.take()
            raise Refusal(Code.BAD_CODE, "That code is wrong, used or out of date. Ask for another.")
        self._links.admission.check_ban(owner)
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


def _iso(date: float) -> str:
    return datetime.fromtimestamp(date, UTC).isoformat(timespec="seconds")
