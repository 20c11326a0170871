"""Not waiting for ever on someone who is not there.

`review` sets whichever timers a table's present state calls for, and cancels the rest:
- A dropped player has a grace period. Then a house bot stands in or, outside a game, the seat is freed.
- With nobody there, a game is paused rather than played out by bots, and in the end it is closed.
- Once someone has asked for a rematch, the others have one turn's time to agree or lose their seats.
"""

from collections.abc import Callable
from functools import partial

from hearts_server.core import seating
from hearts_server.core.lobby import Lobby
from hearts_server.core.seats import Seat
from hearts_server.core.table import Table

_AFTER_RESTART_SECONDS = 600


def review(lobby: Lobby, table: Table) -> None:
    config, timers = table.room.config, table.room.timers

    def keep(name: str, wanted: object, seconds: float, act: Callable[[], None]) -> None:
        if not wanted:
            timers.cancel((table, name))
        elif (table, name) not in timers:
            timers.set((table, name), seconds, act)

    attended, clock = table.attended, table.customs.clock
    # The wait goes on across restarts, but after one there is always a little time to come back.
    left = config.abandon_seconds - (int(table.room.age()) - table.changed_at_age)
    keep(
        "abandon",
        not attended,
        max(left, min(config.abandon_seconds, _AFTER_RESTART_SECONDS)),
        partial(lobby.close, table, "abandoned"),
    )
    asked = clock and any(seat.wants_rematch for seat in table.seats)
    keep("rematch", asked, clock, partial(_unseat_undecided, lobby, table))
    for seat in table.seats:
        missed = seat.player and not seat.player.link and (not table.in_play or (attended and not seat.bot))
        keep(f"grace {seat.number}", missed, config.grace_seconds, partial(_give_up, lobby, table, seat))


def _give_up(lobby: Lobby, table: Table, seat: Seat) -> None:
    if seat.player and not seat.player.link:
        if not table.in_play:
            lobby.leave(seat.player, table)
        elif table.attended:
            seating.stand_in(table, seat)


def _unseat_undecided(lobby: Lobby, table: Table) -> None:
    if any(seat.wants_rematch for seat in table.seats):
        for player in [seat.player for seat in table.seats if seat.player and not seat.wants_rematch]:
            lobby.leave(player, table, "idle")
