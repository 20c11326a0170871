"""The deadlines that keep a table from waiting for ever on someone who is not there.

- When a turn's clock runs out, a house bot makes that move.
- Nobody can hurry a rated game, so there even a turn with no clock ends at last, and a house bot stands in.
- A dropped player has a grace period. Then a house bot stands in or, outside a game, the seat is freed.
- With nobody there, a game is paused rather than played out by bots, and in the end it is closed. A table
  that `plays_on` is played out unless it is rated, and there a bot also stands in for whoever keeps
  timing out.
- Once someone has asked for a rematch, the others have one turn's time to agree or lose their seats.
"""

from hearts_protocol.game import events
from hearts_server.table import game_record, inputs, pauses, seats
from hearts_server.table.effects import StandInBegan
from hearts_server.table.state import NEVER, Seat, TableState
from hearts_server.table.updates import ask_house, tell_of_change

_AFTER_RESTART_SECONDS = _QUEUE_GRACE_SECONDS = 600
_ROUND_HELD_UP_SECONDS = 30 * 60  # Others wait only this long for a rated table that nobody is at.
_TIMEOUTS_ALLOWED = 2  # This counts only those that come in a row.


def review(table: TableState) -> None:
    """Start each wait that the table's seating now calls for, and end the others."""

    def wait(wanted: object, ends: float, seconds: float) -> float:
        return NEVER if not wanted else table.deadline(seconds) if ends == NEVER else ends

    attended = table.attended
    absence = table.absence
    clock = table.policy.clock
    since = table.now if table.unattended_since is None else min(table.unattended_since, table.now)
    table.unattended_since = None if attended else since
    # The wait goes on across restarts, but after one there is always a little time to come back.
    patience = min(
        absence.abandon_seconds, _ROUND_HELD_UP_SECONDS if table.policy.plays_on and table.in_play else NEVER
    )
    left = max(patience - (table.now - since), min(patience, _AFTER_RESTART_SECONDS))
    table.abandoned_at = wait(not attended, table.abandoned_at, left)
    table.rematch_ends = wait(clock and _rematch_is_timed(table), table.rematch_ends, clock)
    limited = table.paused_by is not None and pauses.is_limited(table)
    table.pause_ends = wait(limited, table.pause_ends, pauses.PAUSE_SECONDS)
    for watcher in table.watchers:
        watcher.grace_ends = wait(not watcher.person.connected, watcher.grace_ends, _QUEUE_GRACE_SECONDS)
    for seat in table.seats:
        dropped = seat.person and not seat.person.connected
        missed = dropped and (
            attended and not seat.bot if table.in_play else attended or not table.policy.among_friends
        )
        seat.grace_ends = wait(missed, seat.grace_ends, absence.grace_seconds)


def _rematch_is_timed(table: TableState) -> bool:
    """Return whether people must agree to a rematch in time.

    Among friends nobody loses their seat for being slow, since the host can put a bot in it.
    """
    asked = any(seat.wants_rematch for seat in table.seats)
    return asked and table.policy.rematches and not table.policy.among_friends


def timer_fired(table: TableState, _: inputs.TimerFired) -> None:
    """Act on the earliest deadline, if it has come. If another has too, the timer is set for the past."""
    table.timer = NEVER
    first = _earliest(table)
    if first <= table.now:
        if first == table.abandoned_at:
            for seat in table.seats:
                if seat.person and table.in_play:
                    game_record.note_departure(table, seat, "abandoned")
            table.close("abandoned")
            return
        if first == table.rematch_ends:
            _unseat_undecided(table)
        elif first == table.pause_ends:
            pauses.end_pause(table, None)
        elif gone := [each.person for each in table.watchers if first == each.grace_ends]:
            seats.send_away(table, inputs.SendAway(gone[0].id))
        elif late := [seat for seat in table.seats if first == seat.turn_ends]:
            _time_out(table, late[0])
        else:
            _give_up_on(table, next(seat for seat in table.seats if first == seat.grace_ends))
    if not table.closed:
        table.wake_by(_earliest(table))


def _earliest(table: TableState) -> float:
    by_seat = (min(seat.turn_ends, seat.grace_ends) for seat in table.seats)
    return min(
        table.abandoned_at,
        table.rematch_ends,
        table.pause_ends,
        *by_seat,
        *(each.grace_ends for each in table.watchers),
    )


def _time_out(table: TableState, seat: Seat) -> None:
    seat.turn_ends = NEVER
    keeps_timing_out = table.policy.plays_on and seat.timeouts >= _TIMEOUTS_ALLOWED
    if seat.person and (keeps_timing_out or (table.attended and not table.policy.clock)):
        seat.person.away = seat.person.connected
        _give_up_on(table, seat)
    elif table.attended:
        ask_house(table, seat, table.absence.stand_in, "timeout")


def _give_up_on(table: TableState, seat: Seat) -> None:
    assert seat.person
    seat.grace_ends = NEVER
    if table.in_play:
        seat.bot = table.absence.stand_in
        seat.prompted = None
        table.effects.append(StandInBegan(seat.name))
        tell_of_change(table, events.StoodIn(seat.number))
    else:
        seats.send_away(table, inputs.SendAway(seat.person.id))


def _unseat_undecided(table: TableState) -> None:
    table.rematch_ends = NEVER
    for person in table.undecided:
        seats.send_away(table, inputs.SendAway(person.id, "idle"))
