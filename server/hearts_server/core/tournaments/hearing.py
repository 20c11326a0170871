"""What a table's effects mean for its fixture."""

from hearts_server.core.table import effects
from hearts_server.core.tournaments.state import Fixture, Hand


def note(fixture: Fixture, effect: effects.Effect) -> bool:
    """Whether it was news."""
    match effect:
        case effects.HandFinished(scores=scores, before=before, outcome=outcome):
            missed = [[each.missed for each in known.results if each.began] for known in (before, outcome)]
            fixture.hands += (Hand(scores, tuple(now - then for then, now in zip(*missed, strict=True))),)
            fixture.outcome = outcome
        case effects.GameFinished(outcome) | effects.GameGivenUp(outcome):
            fixture.done, fixture.outcome = True, outcome
        case effects.Closed():
            fixture.done = True
        case _:
            return False
    return True
