"""What a table's host can do about the people at it, and stepping away for a while."""

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.text import quote, suggest
from hearts_server.core.table import inputs, play, seating
from hearts_server.core.table.broadcast import ask_house, tell_of_change
from hearts_server.core.table.state import NEVER, Person, Seat, TableState
from hearts_server.names import find_name

_MOST_REMOVED = 50


def check_host(table: TableState, player: str, deed: str) -> Person:
    """Where anyone may start the table, they are strangers, and none has any say over the others."""
    if table.policy.in_charge == "anyone":
        raise Refusal(Code.NOT_ALLOWED, f"{table.name} has no host, so nobody can {deed}.")
    return table.check_has_say(player, deed)


def check_power(table: TableState, player: str, deed: str) -> Person:
    """Check that the player is the host, and that the game is one which its host may steer."""
    table.member(player)
    table.check_unrated(deed)
    return check_host(table, player, deed)


def set_away(table: TableState, asked: inputs.SetAway) -> None:
    asker = table.member(asked.player)
    person = asker if asked.name is None else _named(table, asked.name)
    if person is not asker:
        check_power(table, asked.player, "do that for someone else")
    seat = _seat_of(table, person)
    if person.away == asked.away:
        return
    if asked.away and seat.prompted and seat.stepped_away_from[0] != seat.prompted:
        seat.stepped_away_from = seat.prompted, seat.turn_ends
    person.away, seat.prompted = asked.away, None
    seat.bot = table.absence.stand_in if asked.away else None
    tell_of_change(table, (events.StoodIn if asked.away else events.Returned)(seat.number), newcomer=person)
    if person is not asker:
        deed = (
            f"has put a bot in {person.name}'s seat, and can undo that"
            if asked.away
            else f"has given {person.name} their seat back"
        )
        table.announce(f"{asker.name} {deed}.")
    else:
        state = "is away, and a bot plays for them" if asked.away else "is back"
        table.announce(f"{person.name} {state}.", echo=True)
    play.rematch_if_agreed(table)


def move_for(table: TableState, asked: inputs.MoveFor) -> None:
    """By the path of a timeout, though it does not count as one."""
    host = check_power(table, asked.player, "move for someone")
    seat = _seat_of(table, _named(table, asked.name))
    if seat.prompted is None or seat.bot:
        raise Refusal(Code.WRONG_PHASE, f"Nobody is waiting for {seat.name}.")
    if table.paused_by is not None:
        raise Refusal(Code.WRONG_PHASE, "The game is paused. Resume it first.")
    seat.turn_ends, seat.hurried = NEVER, seat.prompted
    table.changed = True
    table.announce(f"{host.name} has had a bot move for {seat.name}.")
    ask_house(table, seat, table.absence.stand_in, "timeout")


def remove(table: TableState, asked: inputs.Remove) -> None:
    host, person = check_power(table, asked.player, "remove someone"), _named(table, asked.name)
    if person is host:
        raise Refusal(Code.NOT_ALLOWED, "To go yourself, leave the table.")
    table.removed = [*table.removed, person.id][-_MOST_REMOVED:]
    table.changed = True
    seating.leave(table, inputs.Leave(person.id, "removed"))
    table.announce(f"{host.name} has removed {person.name} from the table.")


def hand_over(table: TableState, asked: inputs.HandOver) -> None:
    host, person = check_host(table, asked.player, "hand the table on"), _named(table, asked.name)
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
