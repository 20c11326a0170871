"""What happens at a table. Every event is public: all seats hear the same ones.

An event's `type` on the wire is its class name in snake case.
"""

from attrs import frozen

from hearts_protocol.cards import Card, Cards
from hearts_protocol.rules.scoring import BySeat


@frozen
class Seated:
    seat: int
    name: str


@frozen
class Unseated:
    seat: int
    name: str


@frozen
class Dropped:
    seat: int


@frozen
class Returned:
    seat: int


@frozen
class StoodIn:
    seat: int


@frozen
class TimedOut:
    seat: int


@frozen
class RematchAsked:
    seat: int


@frozen
class Dealt:
    hand_number: int
    pass_offset: int


@frozen
class Passed:
    seat: int


@frozen
class CardsExchanged:
    pass


@frozen
class Played:
    seat: int
    card: Card


@frozen
class HeartsBroken:
    seat: int


@frozen
class TrickTaken:
    seat: int
    points: int


@frozen
class KittyTaken:
    seat: int


@frozen
class Buried:
    seat: int


@frozen
class HandScored:
    hand_number: int
    scores: BySeat
    totals: BySeat
    moon: int | None
    buried: Cards = ()


@frozen
class GameOver:
    winners: BySeat
    totals: BySeat


@frozen
class UnknownEvent:
    """Stands for an event from a newer server."""


Event = (
    Seated
    | Unseated
    | Dropped
    | Returned
    | StoodIn
    | TimedOut
    | RematchAsked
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
