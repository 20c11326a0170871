"""The places at a table: its seats, and standing room for those who watch."""

from collections import deque

from attrs import Factory, define, frozen

from hearts_protocol.game.events import Event
from hearts_protocol.game.view import Occupant
from hearts_server.core.players import Player

_HOUSE_NAMES = ("Wren", "Otter", "Heron", "Badger", "Finch", "Lynx")


def _backlog() -> deque[Event]:
    return deque(maxlen=500)  # Several hands' worth, but comings and goings have no bound of their own.


@frozen
class Credit:
    """Whose results a seat's are."""

    player: str
    name: str


_NOBODY = Credit("", "")


@define(eq=False)
class Watcher:
    player: Player
    unheard: deque[Event] = Factory(_backlog)


@define(eq=False)
class Seat:
    number: int
    player: Player | None = None
    bot: str | None = None  # the house bot that plays here, perhaps for a player who is away
    heir: Player | None = None  # a latecomer who takes over from the bot at the next deal
    credit: Credit = _NOBODY
    left: bool = False  # whoever finished the game here has since gone
    timeouts: int = 0  # in a row
    wants_rematch: bool = False
    unheard: deque[Event] = Factory(_backlog)
    prompted: int | None = None  # the last prompt sent

    @property
    def empty(self) -> bool:
        return self.player is None and self.bot is None

    @property
    def name(self) -> str:
        holder = self.player or (self.credit if self.left else None)
        return holder.name if holder else _HOUSE_NAMES[self.number]

    def occupant(self, may_start: bool) -> Occupant | None:
        heir = self.heir.name if self.heir else None
        if self.player:
            connected = self.player.link is not None
            return Occupant(self.name, self.player.kind, self.bot, connected, may_start, self.wants_rematch)
        return Occupant(self.name, "house", self.bot, not self.left, heir=heir) if self.bot else None
