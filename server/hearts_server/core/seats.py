"""A place at a table."""

from attrs import Factory, define

from hearts_protocol.events import Event
from hearts_protocol.view import Occupant
from hearts_server.core.players import Player

_HOUSE_NAMES = ("Wren", "Otter", "Heron", "Badger", "Finch", "Lynx")


@define(eq=False)
class Seat:
    number: int
    player: Player | None = None
    bot: str | None = None  # the house bot that plays here
    wants_rematch: bool = False
    unheard: list[Event] = Factory(list)
    prompted: int | None = None  # the last prompt sent

    @property
    def empty(self) -> bool:
        return self.player is None and self.bot is None

    @property
    def name(self) -> str:
        return self.player.name if self.player else _HOUSE_NAMES[self.number]

    def occupant(self, may_start: bool) -> Occupant | None:
        if self.player:
            connected = self.player.link is not None
            return Occupant(self.name, self.player.kind, self.bot, connected, may_start, self.wants_rematch)
        return Occupant(self.name, "house", self.bot) if self.bot else None
