"""A recorded game that can be stepped through, with a caption for each step."""

from collections.abc import Iterator

from attrs import evolve

from hearts_client.text.wording import labels, narrate
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.game.events import Buried, CardsExchanged, Events, KittyTaken, Passed
from hearts_protocol.game.state import Deal
from hearts_protocol.game.view import Occupant, View, project
from hearts_protocol.record import Moment
from hearts_protocol.results import owners, results


def view_of(moment: Moment, seat: int | None) -> View:
    return project(moment.game, seat, tuple(map(Occupant, moment.players)))


def caption(moment: Moment) -> list[str]:
    """Return sentences on what has just happened, which name the cards that were secret at the time."""
    game = moment.game
    view = view_of(moment, None)
    lines = []
    for event in moment.events:
        match event:
            case Passed(seat):
                lines.append(f"{moment.players[seat]} passes {labels(game.passed[seat])}.")
            case KittyTaken(seat):
                lines.append(f"The kitty is {labels(game.kitty)}.")
            case Buried(seat):
                lines.append(f"{moment.players[seat]} buries {labels(game.buried)}.")
            case _ if not isinstance(event, CardsExchanged) and (line := narrate(event, view)):
                lines.append(line)
    if lines and isinstance(moment.entry, record.Move) and moment.entry.by == "timeout":
        lines[0] = f"Out of time: {lines[0]}"
    return lines


def _deals_and_moves(moments: list[Moment]) -> Iterator[Moment]:
    """Yield only the deals and moves. The events of a change of seats are added to the next of them."""
    untold: Events = ()
    for each in moments:
        if isinstance(each.entry, record.Seated):
            untold += each.events
        elif isinstance(each.entry, Deal | record.Move):
            yield evolve(each, events=untold + each.events) if untold else each
            untold = ()


class Replay:
    def __init__(self, data: bytes) -> None:
        """Read a record. Raises `Failure` if it is damaged, or has no finished hand."""
        self.header, moments = record.replay(data)
        self.results = results(self.header, moments)
        self.moments = list(_deals_and_moves(moments))
        if not self.moments:
            raise Failure("No hand of that game has been played to its end.")
        if (last := self.moments[-1]).game.winners:
            self.moments[-1] = evolve(last, players=tuple(each.name for each in owners(self.results)))
        self.at = 0

    def seat_of(self, name: str) -> int | None:
        """Return the last seat that someone of that name took, even if they left it."""
        return next((each.seat for each in reversed(self.results) if each.name == name), None)

    @property
    def moment(self) -> Moment:
        return self.moments[self.at]

    @property
    def hands_scored(self) -> int:
        return len(self.moments[-1].game.sheet)

    def go(self, direction: int, unit: str = "move") -> None:
        """Step forward (1) or back (-1) to the nearest "move", finished "trick" or start of a "hand".

        If there is none, it stops at that end of the game.
        """
        while 0 <= self.at + direction < len(self.moments):
            self.at += direction
            game = self.moment.game
            dealt = isinstance(self.moment.entry, Deal)
            taken = bool(game.tricks) and game.tricks[-1].winner is not None
            if unit == "move" or dealt or (unit == "trick" and taken):
                return
