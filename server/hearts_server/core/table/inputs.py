"""Everything that can happen to a table. A `player` is a player's id."""

from collections.abc import Sequence
from typing import NamedTuple

from hearts_protocol.game.deal import Deal
from hearts_protocol.game.rules import Rules
from hearts_protocol.record import StandIn
from hearts_protocol.wire.commands import Made, Rotation, Updates
from hearts_server.core.table.policy import Policy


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
    player: str
    bot: str  # for the empty seats


class SeatAll(NamedTuple):
    """From the maker of a new table: seat these, and deal."""

    visitors: Sequence[Visitor | None]  # by seat
    bot: str  # for the empty seats


class Hold(NamedTuple):
    """From the table's maker: pause it, or let it go on."""

    by: str | None  # whom to name; None to go on


class ChangeDeals(NamedTuple):
    """From the table's maker: the hands that have yet to be dealt follow from this seed."""

    deals: str


class CallTime(NamedTuple):
    """From the table's maker: end the game early."""

    by: str


class Rematch(NamedTuple):
    player: str


class Queue(NamedTuple):
    visitor: Visitor


class Configure(NamedTuple):
    player: str
    name: str
    rules: Rules
    policy: Policy
    bots: Sequence[str] | None  # None keeps those that still fit


class Rotate(NamedTuple):
    player: str
    out: Rotation


class Pause(NamedTuple):
    player: str


class Resume(NamedTuple):
    player: str


class SetAway(NamedTuple):
    player: str
    away: bool
    name: str | None = None  # of someone else, if the player is the host


class MoveFor(NamedTuple):
    player: str
    name: str


class Remove(NamedTuple):
    player: str
    name: str


class HandOver(NamedTuple):
    player: str
    name: str


class End(NamedTuple):
    player: str


class Claim(NamedTuple):
    player: str


class Undo(NamedTuple):
    player: str


class Move(NamedTuple):
    player: str
    prompt: int
    choice: Sequence[str]
    stand_in: bool = False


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
    moves: Sequence[Made] = ()  # with which its play begins


class NewSeries(NamedTuple):
    """The answer to `NeedSeries`."""

    series: int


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
    | SeatAll
    | Hold
    | ChangeDeals
    | CallTime
    | Rematch
    | Queue
    | Configure
    | Rotate
    | Pause
    | Resume
    | SetAway
    | MoveFor
    | Remove
    | HandOver
    | End
    | Claim
    | Undo
    | Move
    | HouseMove
    | NewGame
    | NewDeal
    | NewSeries
    | TimerFired
    | Open
)
