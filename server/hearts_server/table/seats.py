"""People coming to a table and going from it."""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game.state import Phase
from hearts_protocol.wire import commands
from hearts_server.dispatch import Role, handles
from hearts_server.table import game_record, inputs, pauses, play
from hearts_server.table.effects import Departed
from hearts_server.table.state import Person, Seat, TableState, Watcher
from hearts_server.table.updates import refresh_setup, show, tell_of_change


def seat_visitor(table: TableState, asked: inputs.SeatVisitor) -> None:
    """Seat a visitor.

    Once the cards are out, they watch until the next deal, so the bot's hand stays hidden.
    """
    _check_welcome(table, asked.visitor.id)
    seat = _free_seat(table, asked.visitor.id, asked.seat)
    watcher = table.watcher(asked.visitor.id)
    person = watcher.person if watcher else Person(*asked.visitor)
    _stop_watching(table, person.id)
    if table.game.phase is not Phase.WAITING:
        seat.heir = person
        table.people = [each for each in table.people if each is not person]
        table.watchers.append(Watcher(person))
        tell_of_change(table, newcomer=person)
        return
    fills_it = table.empty_seats == [seat]  # One that was full already is waiting for its host.
    tell_of_change(table, play.place(table, person, seat), newcomer=person)
    if table.policy.autostart and fills_it:
        play.ask_for_game(table)


@handles(commands.Sit, who=Role.SEATED)
def change_seat(table: TableState, person: Person, asked: commands.Sit) -> None:
    """Before the first deal, move a person to an empty seat, or swap them with a house bot."""
    old = table.seat_of(person.id)
    if table.game.phase is not Phase.WAITING:
        raise Refusal(Code.WRONG_PHASE, "Seats are kept once the game has started.")
    new = _numbered(table, asked.seat)
    if new.person not in (None, person):
        raise _taken(new)
    if new is not old:
        old.person, old.bot, new.person, new.bot = None, new.bot, person, old.bot
        old.wants_rematch, new.wants_rematch = False, old.wants_rematch
    old.unheard, new.unheard = new.unheard, old.unheard
    tell_of_change(table, events.Seated(new.number, new.name), newcomer=person)


def add_watcher(table: TableState, asked: inputs.AddWatcher) -> None:
    """Let someone watch. The others hear only with their next update, so that this cannot flood them."""
    if table.is_seated(asked.visitor.id) or table.watcher(asked.visitor.id):
        raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already.")
    _check_welcome(table, asked.visitor.id)
    table.watchers.append(Watcher(Person(*asked.visitor)))
    refresh_setup(table)
    show(table, table.watchers[-1])


def add_to_queue(table: TableState, asked: inputs.AddToQueue) -> None:
    """Let someone watch, and take the next seat that comes free."""
    player = asked.visitor.id
    watcher = table.watcher(player)
    if any(person.id == player for person in table.people) or table.is_heir(player):
        raise Refusal(Code.ALREADY_SEATED, f"You have a seat at {table.name}, or are waiting for one.")
    _check_welcome(table, player)
    if table.policy.organised:
        raise Refusal(Code.NOT_ALLOWED, f"The seats at {table.name} are given out by its organiser.")
    if table.game.phase is Phase.WAITING and table.open_seats():
        seat_visitor(table, inputs.SeatVisitor(asked.visitor))
        return
    person = watcher.person if watcher else Person(*asked.visitor)
    if not watcher:
        table.watchers.append(Watcher(person))
    table.people.append(person)
    table.queue.append(person)
    tell_of_change(table, newcomer=person)
    table.announce(f"{person.name} is watching, and waiting for a seat.")


def seat_the_queue(table: TableState) -> list[events.Seated]:
    """Before a game, give the empty seats to those in the queue."""
    waiting = [person for person in table.queue if person.connected]
    return [play.place(table, person, seat) for seat, person in zip(table.empty_seats, waiting, strict=False)]


@handles(commands.Leave, who=Role.AT_TABLE)
def leave(table: TableState, person: Person, _: commands.Leave) -> None:
    send_away(table, inputs.SendAway(person.id))


def send_away(table: TableState, asked: inputs.SendAway) -> None:
    """Take someone from the table. Once the cards are out, their seat goes to a house bot."""
    if watcher := table.watcher(asked.player):
        table.effects.append(Departed(*asked))
        expected = watcher.person in table.queue or table.is_heir(asked.player)
        _stop_watching(table, asked.player)
        table.people = [person for person in table.people if person is not watcher.person]
        if expected:
            tell_of_change(table)
        pauses.end_pause_of(table, watcher.person.name)
        return
    seat = table.seat_of(asked.player)
    unseated = events.Unseated(seat.number, seat.name)
    was_host = table.host is seat.person
    table.effects.append(Departed(*asked))
    seat.left = seat.name if table.game.phase is Phase.OVER else ""
    if table.in_play:
        game_record.note_departure(table, seat, asked.reason)
    seat.bot = None if table.game.phase is Phase.WAITING else table.absence.stand_in
    table.people = [person for person in table.people if person is not seat.person]
    seat.person = None
    seat.prompted = None
    seat.wants_rematch = False
    seat.timeouts = 0
    newcomers = seat_the_queue(table) if table.game.phase is Phase.WAITING else []
    if not table.seated:
        table.close("deserted")
        return
    _stop_stand_ins_if_unattended(table)
    tell_of_change(table, unseated, *newcomers)
    if was_host and table.host and table.people[1:]:
        table.announce(f"{table.host.name} is now the host.")
    pauses.end_pause_of(table, unseated.name)
    play.rematch_if_agreed(table)


def dropped(table: TableState, gone: inputs.Dropped) -> None:
    if watcher := table.watcher(gone.player):
        if watcher.person in table.queue:  # They keep their place for a while.
            watcher.person.connected = False
            tell_of_change(table)
        else:
            send_away(table, inputs.SendAway(gone.player))
        return
    seat = table.seat_of(gone.player)
    assert seat.person
    seat.person.connected = False
    _stop_stand_ins_if_unattended(table)
    tell_of_change(table, events.Dropped(seat.number))


def returned(table: TableState, back: inputs.Returned) -> None:
    """Welcome someone back. This is also used when a new connection takes over from one that is open."""
    if watcher := table.watcher(back.player):
        watcher.person.connected = True
        watcher.person.updates = back.updates
        if watcher.person in table.queue:
            newcomers = seat_the_queue(table) if table.game.phase is Phase.WAITING else []
            tell_of_change(table, *newcomers, newcomer=watcher.person)
        else:
            show(table, watcher)
        return
    own = table.seat_of(back.player)
    after_pause = not table.attended
    assert own.person
    own.person.connected = True
    own.person.updates = back.updates
    # A clock starts afresh only if it was stopped, so that reconnecting wins no time.
    for seat in table.seats:
        if seat.person and (after_pause or (seat is own and (seat.bot or own.person.away))):
            seat.bot = table.absence.stand_in if seat.person.away else None
            seat.prompted = None
    tell_of_change(table, events.Returned(own.number), newcomer=own.person)


def _stop_stand_ins_if_unattended(table: TableState) -> None:
    if not table.attended:
        for seat in table.seats:
            seat.bot = None if seat.person else seat.bot


def _check_welcome(table: TableState, player: str) -> None:
    if not table.policy.watchable:
        raise Refusal(Code.NOT_ALLOWED, f"Nobody may watch {table.name}, whose cards are sealed.", "sealed")
    if player in table.removed and (table.in_play or not table.policy.among_friends):
        raise Refusal(Code.NOT_ALLOWED, f"You have been removed from {table.name} until its next game.")


def _free_seat(table: TableState, player: str, number: int | None) -> Seat:
    """Return the seat that was asked for, or else the first open one."""
    if table.is_seated(player):
        raise Refusal(Code.ALREADY_SEATED, f"You are at {table.name} already. Ask for a rematch.")
    if number is None and table.is_heir(player):
        raise Refusal(Code.ALREADY_SEATED, "You have a seat from the next deal already.")
    asked = None if number is None else _numbered(table, number)
    free = table.open_seats()
    if not free:
        raise Refusal(Code.TABLE_FULL, f"Every seat at {table.name} is taken.")
    if asked and asked not in free:
        raise _taken(asked)
    return asked or free[0]


def _numbered(table: TableState, number: int) -> Seat:
    if not 0 <= number < len(table.seats):
        raise Refusal(Code.NO_SUCH_SEAT, f"The seats at {table.name} are 0 to {len(table.seats) - 1}.")
    return table.seats[number]


def _taken(seat: Seat) -> Refusal:
    return Refusal(Code.SEAT_TAKEN, f"{(seat.heir or seat).name} has that seat.")


def _stop_watching(table: TableState, player: str) -> None:
    for seat in table.seats:
        if seat.heir and seat.heir.id == player:
            seat.heir = None
    table.watchers = [each for each in table.watchers if each.person.id != player]
    table.queue = [each for each in table.queue if each.id != player]
    refresh_setup(table)
