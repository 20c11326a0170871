"""What a table's host can do about the people at it, and stepping away for a while."""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.text import quote, suggest
from hearts_protocol.wire import commands
from hearts_server.dispatch import Role, handles
from hearts_server.names import find_name
from hearts_server.table import inputs, play, seats
from hearts_server.table.state import NEVER, Person, Seat, TableState
from hearts_server.table.updates import ask_house, tell_of_change

_MOST_REMOVED = 50


@handles(commands.Away, who=Role.MEMBER, is_remark=True)
def away(table: TableState, asker: Person, command: commands.Away) -> None:
    _set_away(table, asker, command.name, is_away=True)


@handles(commands.Back, who=Role.MEMBER)
def back(table: TableState, asker: Person, command: commands.Back) -> None:
    _set_away(table, asker, command.name, is_away=False)


def _set_away(table: TableState, asker: Person, name: str | None, is_away: bool) -> None:
    """Put a house bot in a person's seat, or give it back. Only the host can do it for someone else."""
    person = asker if name is None else _named(table, name)
    if person is not asker:
        table.check_unrated("do that for someone else")
        table.check_host(asker.id, "do that for someone else")
    seat = _seat_of(table, person)
    if person.away == is_away:
        return
    if is_away and seat.prompted and seat.stepped_away_from[0] != seat.prompted:
        seat.stepped_away_from = seat.prompted, seat.turn_ends
    person.away = is_away
    seat.prompted = None
    seat.bot = table.absence.stand_in if is_away else None
    tell_of_change(table, (events.StoodIn if is_away else events.Returned)(seat.number), newcomer=person)
    if person is not asker and is_away:
        table.announce(f"{asker.name} has put a bot in {person.name}'s seat, and can undo that.")
    elif person is not asker:
        table.announce(f"{asker.name} has given {person.name} their seat back.")
    play.rematch_if_agreed(table)


@handles(commands.MoveFor, who=Role.HOST, verb="move for someone", unrated_only=True)
def move_for(table: TableState, host: Person, command: commands.MoveFor) -> None:
    """Have a house bot make one move, as if the clock had run out. It does not count as a timeout."""
    seat = _seat_of(table, _named(table, command.name))
    if seat.prompted is None or seat.bot:
        raise Refusal(Code.WRONG_PHASE, f"Nobody is waiting for {seat.name}.")
    if table.paused_by is not None:
        raise Refusal(Code.WRONG_PHASE, "The game is paused. Resume it first.")
    seat.turn_ends = NEVER
    seat.hurried = seat.prompted
    table.changed = True
    table.announce(f"{host.name} has had a bot move for {seat.name}.")
    ask_house(table, seat, table.absence.stand_in, "timeout")


@handles(commands.Remove, who=Role.HOST, verb="remove someone", unrated_only=True)
def remove(table: TableState, host: Person, command: commands.Remove) -> None:
    person = _named(table, command.name)
    if person is host:
        raise Refusal(Code.NOT_ALLOWED, "To go yourself, leave the table.")
    table.removed = [*table.removed, person.id][-_MOST_REMOVED:]
    table.changed = True
    seats.send_away(table, inputs.SendAway(person.id, "removed"))
    table.announce(f"{host.name} has removed {person.name} from the table.")


@handles(commands.HandOver, who=Role.HOST, verb="hand the table on", is_remark=True)
def hand_over(table: TableState, host: Person, command: commands.HandOver) -> None:
    person = _named(table, command.name)
    if person not in table.people or not person.connected:
        raise Refusal(Code.NOT_ALLOWED, f"{person.name} has to be connected, and seated or in the queue.")
    table.people.sort(key=lambda each: each is not person)
    tell_of_change(table)
    table.announce(f"{host.name} has made {person.name} the host.")


def _named(table: TableState, name: str) -> Person:
    everyone = {each.name: each for each in (*table.people, *(watcher.person for watcher in table.watchers))}
    if found := find_name(name, everyone):
        return everyone[found]
    raise Refusal(Code.NO_SUCH_PLAYER, f"There is no player {quote(name)} here. {suggest(name, everyone)}")


def _seat_of(table: TableState, person: Person) -> Seat:
    if not table.is_seated(person.id):
        raise Refusal(Code.NOT_SEATED, f"{person.name} has no seat.")
    return table.seat_of(person.id)
