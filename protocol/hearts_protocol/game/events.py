"""What happens at a table. Every event is public: all seats hear the same ones.

An event's `type` on the wire is its class name in snake case.
"""

from attrs import frozen

from hearts_protocol.game.cards import Card, Cards
from hearts_protocol.game.scoring import BySeat


@frozen(slots=False)
class Seated:
    seat: int
    name: str


@frozen(slots=False)
class Unseated:
    seat: int
    name: str


@frozen(slots=False)
class Dropped:
    seat: int


@frozen(slots=False)
class Returned:
    seat: int


@frozen(slots=False)
class StoodIn:
    seat: int


@frozen(slots=False)
class TimedOut:
    seat: int


@frozen(slots=False)
class RematchAsked:
    seat: int


@frozen(slots=False)
class Configured:
    name: str
    changed: tuple[str, ...]


@frozen(slots=False)
class Paused:
    name: str


@frozen(slots=False)
class Resumed:
    name: str | None  # None if the pause ran out


@frozen(slots=False)
class Ended:
    name: str


@frozen(slots=False)
class Claimed:
    seat: int


@frozen(slots=False)
class Undone:
    seat: int


@frozen(slots=False)
class Dealt:
    hand_number: int
    pass_offset: int


@frozen(slots=False)
class Passed:
    seat: int


@frozen(slots=False)
class CardsExchanged:
    pass


@frozen(slots=False)
class Played:
    seat: int
    card: Card


@frozen(slots=False)
class HeartsBroken:
    seat: int


@frozen(slots=False)
class TrickTaken:
    seat: int
    points: int


@frozen(slots=False)
class KittyTaken:
    seat: int


@frozen(slots=False)
class Buried:
    seat: int


@frozen(slots=False)
class HandScored:
    hand_number: int
    scores: BySeat
    totals: BySeat
    moon: int | None
    buried: Cards = ()


@frozen(slots=False)
class GameOver:
    winners: BySeat
    totals: BySeat


@frozen(slots=False)
class UnknownEvent:
    """This stands in for an event that only a newer server knows."""


Event = (
    Seated
    | Unseated
    | Dropped
    | Returned
    | StoodIn
    | TimedOut
    | RematchAsked
    | Configured
    | Paused
    | Resumed
    | Ended
    | Claimed
    | Undone
    | Dealt
    | Passed
    | CardsExchanged
    | Played
    | HeartsBroken
    | TrickTaken
    | KittyTaken
    | Buried
    | HandScored
    | GameOver
    | UnknownEvent
)
Events = tuple[Event, ...]
