"""Stopping the clocks and the house bots. People may still move.

Anyone seated may resume. Among strangers, and in a rated game, a pause also runs out, and each seat has
only a few.
"""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.text import counted
from hearts_protocol.wire import commands
from hearts_server.dispatch import Role, handles
from hearts_server.table import inputs
from hearts_server.table.state import NEVER, Person, TableState
from hearts_server.table.updates import tell_of_change

PAUSE_SECONDS, PAUSES = 300, 2


def is_limited(table: TableState) -> bool:
    """Return whether a pause here runs out, and counts against a seat's few."""
    policy = table.policy
    among_friends = (policy.among_friends or policy.code) and not table.in_rated_game
    return not (among_friends or policy.organised or len(table.seated) == 1)


@handles(commands.Pause, who=Role.MEMBER, is_remark=True)
def pause(table: TableState, person: Person, _: commands.Pause) -> None:
    _check_not_organised(table, person)
    own = None if person is table.host and not is_limited(table) else table.seat_of(person.id)
    if not table.in_play:
        raise Refusal(Code.WRONG_PHASE, "There is no game to pause.")
    if table.paused_by is not None:
        return
    if own and is_limited(table):
        if own.pauses >= PAUSES:
            raise Refusal(Code.LIMIT_REACHED, f"At this table you have {PAUSES} pauses in a game.", "pauses")
        own.pauses += 1
    _begin_pause(table, person.name)


def hold(table: TableState, given: inputs.Hold) -> None:
    if given.by and table.paused_by is None and table.in_play:
        _begin_pause(table, given.by)
    elif not given.by and table.paused_by is not None:
        end_pause(table, None)


def _check_not_organised(table: TableState, person: Person) -> None:
    if table.policy.organised:
        table.check_in_charge(person.id, "pause or resume this table")


def _begin_pause(table: TableState, name: str) -> None:
    table.paused_by = name
    for seat in table.seats:
        if seat.turn_left != NEVER:
            seat.turn_left = 0 if seat.turn_ends == NEVER else max(0, seat.turn_ends - table.now)
            seat.turn_ends = NEVER
    tell_of_change(table, events.Paused(name))
    limit = f", for up to {counted(PAUSE_SECONDS // 60, 'minute')}" if is_limited(table) else ""
    table.announce(f"{name} has paused the game{limit}.")


@handles(commands.Resume, who=Role.MEMBER)
def resume(table: TableState, person: Person, _: commands.Resume) -> None:
    _check_not_organised(table, person)
    if person is not table.host:
        table.seat_of(person.id)  # It refuses someone who has no seat.
    if table.paused_by is not None:
        end_pause(table, person.name)


def end_pause_of(table: TableState, leaver: str) -> None:
    """End a pause whose asker has gone, since those who are left may have no way to resume."""
    if table.paused_by == leaver and not table.policy.organised:
        end_pause(table, None)


def end_pause(table: TableState, name: str | None) -> None:
    """Let each clock go on from where it stopped."""
    table.paused_by = None
    table.pause_ends = NEVER
    for seat in table.seats:
        if seat.bot:
            seat.prompted = None  # The house is then asked again.
        elif seat.prompted is not None and seat.turn_left != NEVER:
            seat.turn_ends = table.deadline(seat.turn_left)
    tell_of_change(table, events.Resumed(name))
    table.announce(f"{name} has resumed the game." if name else "The pause is over, so the game goes on.")
