"""What a table's effects mean for its fixture."""

from collections import Counter

from hearts_protocol import record
from hearts_server.core.table import effects
from hearts_server.core.table.recording import read_line
from hearts_server.core.tournaments.state import Fixture, Hand


def note(fixture: Fixture, effect: effects.Effect) -> bool:
    """Whether it was news."""
    seats = range(len(fixture.players))
    match effect:
        case effects.HandFinished(shares=shares):
            made = [
                e for e in map(read_line, effect.lines[1:-1]) if isinstance(e, record.Move) and not e.claimed
            ]
            moves, stood_in = (
                Counter(each.seat for each in made),
                Counter(each.seat for each in made if each.by),
            )
            hand = Hand(
                tuple(share.points for share in shares),
                tuple(moves[seat] for seat in seats),
                tuple(stood_in[seat] for seat in seats),
                queen=next((seat for seat in seats if shares[seat].queen), None),
                moon=next((seat for seat in seats if shares[seat].moon), None),
            )
            fixture.hands += (hand,)
        case effects.GameFinished():
            fixture.done, fixture.totals, fixture.winners = True, effect.totals, effect.winners
        case effects.Closed(reason):
            fixture.done, fixture.absent = True, tuple(seats) if reason == "deserted" else ()
        case _:
            return False
    return True
