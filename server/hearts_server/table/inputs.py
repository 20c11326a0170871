"""Everything that can happen to a table. A `player` is a player's id.

A command from someone at the table comes as it is, in `Obey`. The other inputs come from the server.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal
from hearts_protocol.record import StandIn
from hearts_protocol.wire.commands import Command, Made, Move, Updates
from hearts_server.table.state import TablePolicy


class Visitor(NamedTuple):
    """A player, as the server introduces them to a table."""

    id: str
    name: str
    kind: str = "human"
    updates: Updates = "all"
    connected: bool = True


class Obey(NamedTuple):
    """Carry out a command whose handler is in this package."""

    player: str
    command: Command


class OwnMove(NamedTuple):
    """A player answers their prompt. The server sees moves first, since it forgives one that is repeated."""

    player: str
    move: Move


# These come from the lobby, once it has checked the server's limits and looked up any names.


class SeatVisitor(NamedTuple):
    visitor: Visitor
    seat: int | None = None  # Without one, they get the first that is open to them.


class AddWatcher(NamedTuple):
    visitor: Visitor


class AddToQueue(NamedTuple):
    visitor: Visitor


class FillAndDeal(NamedTuple):
    bot: str  # It takes the empty seats.


class Reconfigure(NamedTuple):
    player: str
    name: str
    rules: Rules
    policy: TablePolicy
    bots: Sequence[str] | None  # None keeps those that still fit.


# These come from the players' connections.


class Dropped(NamedTuple):
    player: str


class Returned(NamedTuple):
    player: str
    updates: Updates = "all"


class SendAway(NamedTuple):
    player: str
    reason: str = "left"


# These come from whoever has opened an organised table.


class SeatAll(NamedTuple):
    """Seat these visitors at a new table, and deal."""

    visitors: Sequence[Visitor | None]  # They are in the order of the seats.
    bot: str  # It takes the empty seats.


class Hold(NamedTuple):
    """Pause the game in this name or, with None, let it go on."""

    by: str | None


class ChangeDeals(NamedTuple):
    """Deal the hands that are still to come from this seed."""

    deals: str


class CallTime(NamedTuple):
    """End the game early, in this name."""

    by: str


# This comes from a host who has restarted their own server with other options.


class Amend(NamedTuple):
    """Change the table's name, options or house bots, without ending any game in play or starting one."""

    name: str
    policy: TablePolicy
    bots: Sequence[str] | None  # None keeps them. In a game in play, the last takes any other bot's seat.


# These answer the table's own effects.


class HouseMove(NamedTuple):
    """This answers `AskHouse`."""

    seat: int
    prompt: int
    choice: Sequence[str]
    by: StandIn


class NewGame(NamedTuple):
    """This answers `NeedGame`."""

    number: int
    series: int  # It is a block of prompt ids that has never been used.
    date: str  # It is in ISO 8601.


class NewDeal(NamedTuple):
    """The cards for the next hand, in answer to `NeedDeal`."""

    cards: Deal
    moves: Sequence[Made] = ()  # The hand begins with these already made.


class NewSeries(NamedTuple):
    """This answers `NeedSeries`."""

    series: int


class TimerFired(NamedTuple):
    """The time of the last `SetTimer` has come."""


class Open(NamedTuple):
    """This is the first input to a table, whether it is new or restored."""

    series: int = 0  # A game that is in play numbers its new prompts from it.
    went_back: bool = False  # The store has lost play, so the open prompts may have been answered before.


Input = (
    Obey
    | OwnMove
    | SeatVisitor
    | AddWatcher
    | AddToQueue
    | FillAndDeal
    | Reconfigure
    | Dropped
    | Returned
    | SendAway
    | SeatAll
    | Hold
    | ChangeDeals
    | CallTime
    | Amend
    | HouseMove
    | NewGame
    | NewDeal
    | NewSeries
    | TimerFired
    | Open
)
