"""Everything that can happen to a table. A `player` is a player's id."""

from collections.abc import Sequence
from typing import NamedTuple

from hearts_protocol.game.deal import Deal
from hearts_protocol.record import StandIn
from hearts_protocol.wire.commands import Updates


class Visitor(NamedTuple):
    id: str
    name: str
    kind: str = "human"
    updates: Updates = "all"
    connected: bool = True


class Sit(NamedTuple):
    visitor: Visitor
    seat: int | None = None  # None for the first that is open to them


class Watch(NamedTuple):
    visitor: Visitor


class ChangeSeat(NamedTuple):
    player: str
    seat: int


class Leave(NamedTuple):
    player: str
    reason: str = "left"


class Dropped(NamedTuple):
    player: str


class Returned(NamedTuple):
    player: str
    updates: Updates = "all"


class Start(NamedTuple):
    player: str | None  # None for the table's maker
    bot: str  # for the empty seats


class Rematch(NamedTuple):
    player: str


class Move(NamedTuple):
    player: str
    prompt: int
    choice: Sequence[str]


class HouseMove(NamedTuple):
    """The answer to `AskHouse`."""

    seat: int
    prompt: int
    choice: Sequence[str]
    by: StandIn


class NewGame(NamedTuple):
    """The answer to `NeedGame`."""

    number: int
    series: int  # a block of prompt ids that has never been used
    date: str  # ISO 8601


class NewDeal(NamedTuple):
    """The answer to `NeedDeal`."""

    cards: Deal


class TimerFired(NamedTuple):
    """The time of the last `SetTimer` has come."""


class Open(NamedTuple):
    """The first input to a table, whether it is new or restored."""

    series: int = 0  # for the prompts of a game that is in play
    went_back: bool = False  # The store has lost play, so the open prompts may have been answered before.


Input = (
    Sit
    | Watch
    | ChangeSeat
    | Leave
    | Dropped
    | Returned
    | Start
    | Rematch
    | Move
    | HouseMove
    | NewGame
    | NewDeal
    | TimerFired
    | Open
)
