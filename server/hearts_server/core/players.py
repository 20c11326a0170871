"""Who is here, and under what name. A player has a token for each device, and one connection at most."""

import hashlib
import itertools
from collections import OrderedDict
from collections.abc import Container, Iterator

from attrs import Factory, define, field

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.limits import DAY, HOUR, Allowance, Clock
from hearts_protocol.results import HOUSE_NAMES
from hearts_protocol.text import MAX_NAME
from hearts_protocol.wire.commands import Secret, Updates
from hearts_protocol.wire.messages import Chat
from hearts_server.config.settings import Config
from hearts_server.names import is_numbered, likeness, likenesses, numbered
from hearts_server.store.store import Store
from hearts_server.table.inputs import Visitor

_EXPIRED_AT_ONCE = 200
_ORIGINS_KEPT = 10_000
GUEST_LABEL = "SSH guest"  # The store knows a guest by this label on their device.
_LOW_NUMBERS = range(2, 30)  # A name takes the first of these that is free, and then a number never used.


@define(eq=False)
class Connection:
    address: str
    origin: str | None  # what the per-address limits count it under; None for loopback, which has none
    commands: Allowance
    chats: Allowance
    player: "Player | None" = None
    reader: str | None = None  # the player whose past it may read
    reader_ids: tuple[str, ...] = ()  # every id that means that player, their own first
    token: Secret = field(default=Secret(""), repr=False)
    version: int = 0
    is_operator: bool = False
    updates: Updates = "all"
    open: bool = True
    over_rate: bool = False  # whether its last command was refused for coming too fast


@define(eq=False)
class Player:
    id: str
    name: str = "Player"
    kind: str = "human"
    missed_restore: bool = False  # The store has gone back to an earlier state, and they have not been told.
    reserved: str = ""  # This is the likeness of the name that stays theirs while they are away.
    # They have returned after an absence. Until they do, their reserved name can lapse.
    came_back: bool = False
    seen_at: float = 0
    guest: bool = False  # They came by a gateway with no key, so no name is reserved for them.
    devices: set[str] = Factory(set)  # These are the devices that they have come with lately.
    connection: Connection | None = None
    table_id: int | None = None
    booked_by: str | None = None  # This names the event that gives them their seats, if one does.
    # Each of these describes something unfinished that refers to them, so that they must not be forgotten.
    holds: list[str] = Factory(list)
    missed_remarks: tuple[Chat, ...] = ()  # These were made at their table while they were not connected.
    last_move: tuple[int, tuple[str, ...]] | None = None  # Repeating it succeeds, even after leaving.

    @property
    def here(self) -> bool:
        return self.connection is not None or self.table_id is not None or self.booked_by is not None

    @property
    def as_visitor(self) -> Visitor:
        return Visitor(
            self.id,
            self.name,
            self.kind,
            self.connection.updates if self.connection else "all",
            bool(self.connection),
        )


class Roster:
    """All the players.

    Those who are connected, at a table or booked are in memory; the store has the rest.
    """

    def __init__(self, config: Config, store: Store, clock: Clock, wall_clock: Clock) -> None:
        self._config = config
        self._rows = store.players
        self._clock = clock
        self._wall_clock = wall_clock
        self._by_id: dict[str, Player] = {}
        self._by_name: dict[str, Player] = {}  # by likeness
        self._by_device: dict[str, Player] = {}
        # This has where each of the latest players to leave was. It is never written to the store.
        self._left_from: OrderedDict[str, str | None] = OrderedDict()
        self._high_numbers = itertools.count(_LOW_NUMBERS.stop)

    def __iter__(self) -> Iterator[Player]:
        return iter(self._by_id.values())

    def owner(self, device: str) -> str | None:
        if player := self._by_device.get(device):
            return player.id
        return saved.player if (saved := self._rows.device(device)) else None

    def with_device(self, device: str, enrol: bool = False) -> Player:
        if owner := self.owner(device):
            return self.find(owner)
        if not enrol:
            raise Refusal(Code.BAD_TOKEN, "This server does not know that token. Say hello without it.")
        # A new player takes their device's id, so a ban holds for an SSH key even after its player has been
        # forgotten.
        player = device
        while player in self._by_id or self._rows.was_ever(player):
            player = digest(player)
        return self.find(player)

    def ids_of(self, player: str) -> tuple[str, ...]:
        return self._rows.ids_of(player) if player else ()

    def find(self, player_id: str) -> Player:
        if player_id not in self._by_id:
            saved = self._rows.find(player_id)
            player = Player(player_id, *saved) if saved else Player(player_id, seen_at=self._clock())
            player.guest = {device.label for device in self._rows.devices(player_id)} == {GUEST_LABEL}
            self._by_id[player_id] = player
        return self._by_id[player_id]

    def has_seated_guest(self, name: str) -> bool:
        """Return whether a guest who asked for this name has a place at a table or in an event.

        It counts even if they seem to be connected, since a dead connection takes a while to be noticed.
        """
        stem = name[: MAX_NAME // 2].casefold()  # A number may have taken the place of the name's end.
        return any(
            device.label == GUEST_LABEL and device.asked.casefold() == name.casefold()
            for player in self
            if (player.table_id is not None or player.booked_by) and player.name.casefold().startswith(stem)
            for device in self._rows.devices(player.id)
        )

    def named(self, name: str) -> Player | None:
        """Return the player of that name among those who are here."""
        player = self._by_name.get(likeness(name))
        return player if player and player.here else None

    def called(self, name: str) -> Player | None:
        """Return the player of that name, here or not.

        Of several, it is whoever has it now or had it last.
        """
        player = self.holder(name) or self._rows.holder(likeness(name)) or self._rows.last_called(name)
        return self.find(player) if player else None

    def holder(self, name: str) -> str | None:
        """Return the id of the player who keeps others from having that name."""
        return next(filter(None, map(self._holder_of, likenesses(name))), None)

    def is_kept_for_house(self, name: str, kind: str) -> bool:
        """Return whether the name is kept for the house.

        A program may be named after the bot that it runs.
        """
        kept = (*HOUSE_NAMES, *(self._config.house if kind == "human" else ()))
        return likeness(name).removesuffix("(house)") in map(likeness, kept)

    def _holder_of(self, key: str) -> str | None:
        hours = self._config.name_hours
        if (player := self._by_name.get(key)) and (player.here or (player.reserved == key and hours)):
            return player.id
        if not hours or not (absent := self._rows.holder(key)) or not (saved := self._rows.find(absent)):
            return None
        renamed = absent in self._by_id and self._by_id[absent].reserved != key
        lapsed = not saved.came_back and self._clock() - saved.seen_at > hours * HOUR
        return None if renamed or lapsed else absent

    def may_be_returning(self, newcomer: Player, name: str) -> bool:
        """Return whether a newcomer might be the player who has reserved that name, on a new device."""
        holder = self.holder(name)
        return (
            not newcomer.reserved
            and holder not in (None, newcomer.id)
            and bool(self.find(holder or "").reserved)
        )

    def arrive(self, player: Player, device: str, label: str, asked: str | None, kind: str) -> None:
        """Note a player's device, and name them. Someone who is at a table or booked keeps their name."""
        before = saved.asked if (saved := self._rows.device(device)) else ""
        player.came_back |= not player.here and self._clock() - player.seen_at > HOUR
        if player.table_id is not None or player.booked_by:
            asked = None
        else:
            # A device asks for its usual name each time, whatever the player has come to be called.
            kept = player.reserved and self._config.name_hours
            usual = asked == before and (kept or not is_numbered(player.name, before))
            if likeness(before) == player.reserved != likeness(player.name):
                usual = False  # Another device has come under a name that the player has yet to make theirs.
            player.kind = kind
            self.give_name(player, player.name if usual or asked is None else asked)
        player.devices.add(device)
        self._by_device[device] = player
        self._rows.save_device(device, player.id, label, asked or before, self._wall_clock())

    def disconnect(self, player: Player, origin: str | None) -> None:
        """Note that a player's connection has closed, and from where, so that the operator can ban that."""
        player.connection = None
        player.seen_at = self._clock()
        self._left_from[player.id] = origin
        self._left_from.move_to_end(player.id)
        if len(self._left_from) > _ORIGINS_KEPT:
            self._left_from.popitem(last=False)

    def last_origin(self, player: Player) -> str | None:
        """Return where a player is connected from, or last was. Raises `Refusal` if that is not known."""
        if player.connection:
            return player.connection.origin
        if player.id not in self._left_from:
            raise Refusal(
                Code.NO_SUCH_PLAYER,
                f"Nobody has been banned, as {player.name}'s address is no longer known. Leave out --address,"
                " and then ban the address by itself. The server's output said it when they came.",
            )
        return self._left_from[player.id]

    def give_name(self, player: Player, wanted: str, taken: Container[str] = ()) -> None:
        """Name the player, with a number if that name is someone else's, or its likeness is `taken`."""
        self._release_name(player)
        names = numbered(wanted, itertools.chain(_LOW_NUMBERS, self._high_numbers))
        player.name = next(
            name for name in names if self._may_have(player, name) and likeness(name) not in taken
        )
        self._by_name[likeness(player.name)] = player
        self.save(player)

    def _may_have(self, player: Player, name: str) -> bool:
        return self.holder(name) in (None, player.id) and not self.is_kept_for_house(name, player.kind)

    def reserve(self, player: Player) -> None:
        if self._config.name_hours and not player.guest:
            player.reserved = likeness(player.name)
            self._rows.reserve(player.id, player.name)

    def save(self, player: Player) -> None:
        player.seen_at = self._clock()
        self._rows.save(
            player.id, player.name, player.kind, self._wall_clock(), player.seen_at, player.came_back
        )

    def revoke(self, player: Player, device: str) -> None:
        player.devices.discard(device)
        self._by_device.pop(device, None)
        self._rows.drop_device(device)

    def merge(self, gone: Player, kept: Player) -> None:
        self._let_go(gone)
        self._rows.merge(gone.id, kept.id)
        kept.came_back = True
        kept.guest = False
        if not kept.here:
            self.give_name(kept, kept.name)
        if gone.reserved and not kept.reserved:
            self.reserve(kept)

    def erase(self, player: Player) -> None:
        self._let_go(player)
        self._left_from.pop(player.id, None)
        self._rows.erase(player.id)

    def sweep(self) -> None:
        """Forget a few of those who have been away too long, and let go of those who have gone."""
        now = self._clock()
        kept_for = self._config.identity_days * DAY
        for player_id in self._rows.idle(now - kept_for, now - DAY, _EXPIRED_AT_ONCE):
            if player := self._by_id.get(player_id):
                self.save(player)
            elif self._rows.is_referred_to(player_id):
                self._rows.keep(player_id, now)
            else:
                self._rows.forget(player_id)
        for player in [player for player in self if not player.here and not player.holds]:
            self.save(player)
            self._let_go(player)

    def _let_go(self, player: Player) -> None:
        self._release_name(player)
        del self._by_id[player.id]
        for device in player.devices:
            del self._by_device[device]

    def _release_name(self, player: Player) -> None:
        if self._by_name.get(key := likeness(player.name)) is player:
            del self._by_name[key]


def digest(secret: str) -> str:
    """Return the hash that is stored in place of a token.

    A token is 128 random bits, so a quick one will do.
    """
    return hashlib.sha256(secret.encode()).hexdigest()[:32]
