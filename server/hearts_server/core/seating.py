"""People coming to a table and going from it.

Each function checks before it changes anything, so a `Refusal` leaves the table as it was.
"""

import logging

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game.state import Phase
from hearts_server.core.players import Player
from hearts_server.core.seats import Seat, Watcher
from hearts_server.core.table import Table
from hearts_server.core.telling import show

log = logging.getLogger(__name__)


def _numbered(table: Table, number: int) -> Seat:
    if not 0 <= number < len(table.seats):
        raise Refusal(Code.NO_SUCH_SEAT, f"The seats at {table.name} are 0 to {len(table.seats) - 1}.")
    return table.seats[number]


def free_seat(table: Table, number: int | None) -> Seat:
    """The seat asked for, or else the first open one."""
    asked = None if number is None else _numbered(table, number)
    if not table.open_seats:
        raise Refusal(Code.TABLE_FULL, f"Every seat at {table.name} is taken.")
    seat = asked or table.open_seats[0]
    if seat not in table.open_seats:
        raise Refusal(Code.SEAT_TAKEN, f"{(seat.heir or seat).name} has that seat.")
    return seat


def sit(table: Table, player: Player, seat: Seat) -> None:
    """Once the cards are out, a latecomer watches until the next deal: the bot's hand stays hidden."""
    table.stop_watching(player)
    if table.game.phase is not Phase.WAITING:
        seat.heir, player.table = player, table
        table.watchers.append(Watcher(player))
        table.reseated(newcomer=player)
        return
    table.reseated(table.place(player, seat), newcomer=player)
    if table.customs.autostart and not table.empty_seats:
        table.begin()


def change_seat(table: Table, player: Player, number: int) -> None:
    """Before the first deal, to an empty seat or in exchange with a house bot."""
    old = table.seat_of(player)
    if table.game.phase is not Phase.WAITING:
        raise Refusal(Code.WRONG_PHASE, "Seats are kept once the game has started.")
    new = _numbered(table, number)
    if new.player not in (None, player):
        raise Refusal(Code.SEAT_TAKEN, f"{new.name} has that seat.")
    old.player, old.bot, new.player, new.bot = None, new.bot, player, None
    old.unheard, new.unheard = new.unheard, old.unheard
    table.reseated(events.Seated(number, player.name), newcomer=player)


def watch(table: Table, player: Player) -> None:
    """The others hear the new count with their next update, so coming and going cannot flood them."""
    player.table = table
    table.watchers.append(Watcher(player))
    table.set_up()
    show(table, table.watchers[-1])


def leave(table: Table, player: Player) -> None:
    """Once the cards are out, a seat goes to a house bot."""
    player.table = None
    heir = any(seat.heir is player for seat in table.seats)
    if table.stop_watching(player):
        if heir:
            table.reseated()
        return
    seat = table.seat_of(player)
    seat.left = table.game.phase is Phase.OVER
    if table.game.phase is not Phase.WAITING:
        seat.bot = table.room.config.default_bot
    table.players.remove(player)
    seat.player, seat.prompted, seat.wants_rematch, seat.timeouts = None, None, False, 0
    if table.players:
        _pause_if_unattended(table)
        table.reseated(events.Unseated(seat.number, player.name))
        table.rematch_if_agreed()


def dropped(table: Table, player: Player) -> None:
    if player not in table.players:
        leave(table, player)
        return
    _pause_if_unattended(table)
    table.reseated(events.Dropped(table.seat_of(player).number))


def _pause_if_unattended(table: Table) -> None:
    if not table.attended:
        for seat in table.seats:
            seat.bot = None if seat.player else seat.bot


def stand_in(table: Table, seat: Seat) -> None:
    """A house bot plays for a player who is away, until they return."""
    log.info("a house bot stands in for %s at %s", seat.name, table.name)
    seat.bot, seat.prompted = table.room.config.default_bot, None
    table.reseated(events.StoodIn(seat.number))


def returned(table: Table, player: Player) -> None:
    if player not in table.players:
        show(table, next(watcher for watcher in table.watchers if watcher.player is player))
        return
    own = table.seat_of(player)
    after_pause = not any(
        occupant and occupant.kind != "house" and occupant.connected for occupant in table.occupants
    )
    # A clock starts afresh only if it was stopped, so that reconnecting wins no time.
    for seat in table.seats:
        if seat.player and (after_pause or (seat is own and seat.bot)):
            seat.bot = seat.prompted = None
    table.reseated(events.Returned(own.number), newcomer=player)
