"""What a table's host can do: change its rules or its players, end its game early, and act for others.

A change of rules or players, or an early end, leaves the table waiting to be started. Stepping away is here
too, since the host can do it for someone else.
"""

import itertools
from collections.abc import Iterator, Sequence

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Game
from hearts_protocol.text import counted, listed, quote, suggest
from hearts_protocol.wire import commands
from hearts_server.dispatch import Role, handles
from hearts_server.names import find_name
from hearts_server.ratings import GameOutcome
from hearts_server.table import game_record, inputs, play, seats
from hearts_server.table.state import NEVER, Person, Seat, TableState, Watcher, shared
from hearts_server.table.updates import ask_house, tell_of_change

_MOST_REMOVED = 50

# Any other option is announced by its name, with or without "no".
_OPTION_WORDS = {
    "private": ("private", "public"),
    "clock": ("{} s a turn", "no clock"),
    "rated": ("rated, if the rules allow", "not rated"),
}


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
        table.announce(f"{asker.name} has put a bot in {person.name}'s seat. Either of them can undo that.")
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


def reconfigure(table: TableState, asked: inputs.Reconfigure) -> None:
    """Change a table's name, rules, options or bots. The lobby has already checked that this player may."""
    person = table.member(asked.player)
    size = asked.rules.players
    people = len(table.seated)
    if asked.bots and len(asked.bots) + people > size:
        room = counted(max(0, size - people), "bot")
        raise Refusal(
            Code.TABLE_FULL, f"A table of {size} with {counted(people, 'player')} has room for {room}."
        )
    changes = dict(_changes(table, asked))
    if not changes:
        return
    table.name = asked.name
    table.policy = asked.policy
    had_seats = table.seated
    seated = _wait_for_a_game(table, asked.rules, asked.bots)
    tell_of_change(table, events.Configured(person.name, tuple(changes)), *seated)
    table.announce(f"{person.name} has changed the table: {'; '.join(changes.values())}.")
    if standing := [person.name for person in had_seats if person in table.queue]:
        table.announce(f"There is now no seat for {listed(standing)}.")
    if not table.started and table.policy.autostart and not table.empty_seats and "bots" in changes:
        play.ask_for_game(table)


def amend(table: TableState, asked: inputs.Amend) -> None:
    """Carry out a returning host's new options. Only the name can change during a rated game."""
    if asked.policy != table.policy or asked.bots is not None:
        table.check_unrated("change its clock or its bots")
    if asked.policy.clock != table.policy.clock:
        for seat in table.seats:
            if not seat.bot:
                seat.prompted = None  # The turn is given again, with the new clock.
    table.name = asked.name
    table.policy = asked.policy
    seated = []
    if asked.bots is not None and not table.in_play:
        seated = _wait_for_a_game(table, table.game.rules, asked.bots)
    elif asked.bots:
        bots = itertools.chain(asked.bots, itertools.repeat(asked.bots[-1]))
        for seat in table.seats:
            if not seat.person and seat.bot != (bot := next(bots)):
                seat.bot = bot
                game_record.note_new_bot(table, seat)
    tell_of_change(table, *seated)


@handles(commands.Rotate, who=Role.HOST, verb="rotate the players")
def rotate(table: TableState, host: Person, asked: commands.Rotate) -> None:
    """Give the first in the queue the seat of the last game's loser, or of whoever has played longest."""
    table.check_between_games(host.id, "rotate the players")
    coming = next((person for person in table.queue if person.connected), None)
    if coming is None:
        raise Refusal(Code.NO_SUCH_PLAYER, "Nobody is waiting for a seat.")
    if seated := _wait_for_a_game(table, table.game.rules, None):
        tell_of_change(table, *seated)
        table.announce(f"There is room for {listed(each.name for each in seated)}, so nobody sits out.")
        return

    def due(person: Person) -> tuple[int, int]:
        by_total, by_turn = person.last_total, person.games_in_a_row
        return (by_total, by_turn) if asked.out == "loser" else (by_turn, by_total)

    seat = table.seat_of((going := max(table.seated, key=due)).id)
    _stand_up(table, going)
    tell_of_change(table, play.place(table, coming, seat))
    table.announce(f"{coming.name} comes in, and {going.name} sits out.")


@handles(commands.End, who=Role.HOST, verb="end the game", unrated_only=True)
def end(table: TableState, host: Person, _: commands.End) -> None:
    call_time(table, inputs.CallTime(host.name))


def call_time(table: TableState, given: inputs.CallTime) -> None:
    """End the game with no winner."""
    if not table.in_play:
        raise Refusal(Code.WRONG_PHASE, "There is no game to end.")
    table.effects.append(game_record.give_up(table))
    seated = _wait_for_a_game(table, table.game.rules, None)
    tell_of_change(table, events.Ended(given.by), *seated)
    table.announce(f"{given.by} has ended the game early.")


def _wait_for_a_game(table: TableState, rules: Rules, bots: Sequence[str] | None) -> list[events.Seated]:
    """Set the table up for a new game, and return the events of those who come in from the queue.

    People keep their seats where the size allows, and come before house bots. The rest join the queue.
    """
    old = table.seats
    table.game = Game(shared(rules))
    table.game_number = 0
    table.lines = []
    table.paused_by = None
    table.seats = [Seat(number) for number in range(rules.players)]
    table.header = None
    table.outcome = GameOutcome()
    heirs = [seat.heir for seat in old if seat.heir]
    table.people = table.people + heirs
    table.queue = heirs + table.queue
    _reseat(table, old)
    seated = seats.seat_the_queue(table)
    if bots is None:
        for was, seat in zip(old, table.seats, strict=False):
            seat.bot = was.bot if seat.empty and not was.person and not was.left else seat.bot
    else:
        for seat, bot in zip(reversed(table.empty_seats), reversed(bots), strict=False):
            seat.bot = bot
    return seated


def _reseat(table: TableState, old: list[Seat]) -> None:
    """Put people back in their seats. If there are too many, the last to arrive stand up."""
    size = len(table.seats)
    staying = sorted((seat.person for seat in old if seat.person), key=table.people.index)[:size]
    for seat in old:
        if seat.person and seat.person not in staying:
            _stand_up(table, seat.person)
        elif seat.person:
            _keep(seat, table.seats[seat.number] if seat.number < size else table.empty_seats[0])


def _keep(was: Seat, seat: Seat) -> None:
    """Move a person to their new seat. Their wish for a rematch lapses, so that they see what has changed."""
    assert was.person
    seat.person = was.person
    seat.bot = was.bot if was.person.away else None


def _stand_up(table: TableState, person: Person) -> None:
    person.games_in_a_row = person.last_total = 0
    table.queue.append(person)
    table.watchers.append(Watcher(person))


def _changes(table: TableState, asked: inputs.Reconfigure) -> Iterator[tuple[str, str]]:
    """Yield the name of each field of `configure` that has changed, and a few words on how it now stands."""
    old, new = table.policy, asked.policy
    if asked.name != table.name:
        yield "table", f"it is called {asked.name}"
    if asked.rules != table.game.rules:
        yield "rules", _rule_changes(table.game.rules, asked.rules)
    if asked.bots is not None and list(asked.bots) != [seat.bot for seat in table.house_seats]:
        yield "bots", f"bots {listed(asked.bots)}" if asked.bots else "no bots"
    for name, value in new.options.items():
        if value != getattr(old, name):
            yield name, _option_in_words(name, value)


def _option_in_words(name: str, value: object) -> str:
    when_on, when_off = _OPTION_WORDS.get(name, (name, f"no {name}"))
    return when_on.format(value) if value else when_off


def _rule_changes(old: Rules, new: Rules) -> str:
    was, now = (rules.summary().split(" · ") for rules in (old, new))
    added = [part for part in now if part not in was]
    gone = [f"no more {part}" for part in old.in_brief() if part not in now and not part.startswith("no ")]
    return ", ".join(added + gone) or new.summary()
