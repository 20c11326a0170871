"""What a table's effects mean for its fixture."""

from hearts_server.core.table import effects
from hearts_server.core.tournaments.state import Fixture, Hand


def note(fixture: Fixture, effect: effects.Effect) -> bool:
    """Whether it was news."""
    seats = range(len(fixture.players))
    match effect:
        case effects.HandFinished(shares=shares):
            hand = Hand(
                tuple(share.points for share in shares),
                tuple(share.moves for share in shares),
                tuple(share.stood_in for share in shares),
                queen=next((seat for seat in seats if shares[seat].queen), None),
                moon=next((seat for seat in seats if shares[seat].moon), None),
            )
            fixture.hands += (hand,)
        case effects.GameFinished(outcome, winners):
            fixture.done, fixture.outcome, fixture.winners = True, outcome, tuple(winners)
        case effects.Closed(reason):
            fixture.done, fixture.absent = True, tuple(seats) if reason == "deserted" else ()
        case _:
            return False
    return True
