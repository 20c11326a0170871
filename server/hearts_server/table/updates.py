"""Who at a table hears what, and whose clock runs. Every update that leaves the server is made here."""

from hearts_protocol.game.events import Event, Events, HandScored
from hearts_protocol.game.state import Phase, decision
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.record import StandIn
from hearts_protocol.results import owners
from hearts_protocol.wire.messages import Prompt, Setup, Update
from hearts_server.table.effects import AskHouse, SendUpdate
from hearts_server.table.state import NEVER, Person, Seat, TableState, Watcher

# Someone who has let the clock run out twice running gets no longer than this, until they move again.
_IDLE_SECONDS, _IDLE_AFTER = 10, 2
_STALLED_SECONDS = 15 * 60  # This limits a turn of a rated game that has company and no clock.
_BACKLOG = 500  # These are several hands' worth of events. Comings and goings have no bound of their own.


def tell(table: TableState, happened: Events, newcomer: Person | None = None) -> None:
    """Tell everyone as much as they asked to hear. A house bot hears only its prompts."""
    turn, effects = table.game.turn, table.effects
    hand_ended = not turn and any(isinstance(event, HandScored) for event in happened)
    prompted = [
        seat.number
        for seat in table.seats
        if (seat.prompted is not None or seat.number in turn) and _note_prompt(table, seat)
    ]
    clocks = _clocks(table)
    for seat in table.seats:
        seat.unheard += happened
        newly_prompted = seat.number in prompted
        person = seat.person
        if newly_prompted and seat.bot and table.paused_by is None:
            ask_house(table, seat, seat.bot, "house")
        wants_it = person and (newly_prompted or person.updates == "all" or hand_ended or person is newcomer)
        if person and (wants_it or person.just_seated) and person.connected:
            person.just_seated = False
            effects.append(SendUpdate(person.id, _update(table, seat, clocks, with_prompt=not seat.bot)))
            seat.unheard.clear()
    for watcher in table.watchers:
        watcher.unheard += happened
        person = watcher.person
        if person.connected and (person.updates == "all" or hand_ended or person is newcomer):
            show(table, watcher)


def tell_of_change(table: TableState, *happened: Event, newcomer: Person | None = None) -> None:
    """Tell everyone of a change to anything but the cards, and have the table saved again."""
    table.changed = True
    table.occupants = tuple(_occupant(table, seat) for seat in table.seats)
    refresh_setup(table)
    tell(table, happened, newcomer)
    for unheard in (*(seat.unheard for seat in table.seats), *(each.unheard for each in table.watchers)):
        del unheard[:-_BACKLOG]


def refresh_setup(table: TableState) -> None:
    policy, why_unrated = table.policy, table.why_unrated
    alone = sum(person.kind == "human" for person in table.seated) == 1
    tallies = () if table.in_play else table.tallies.values()
    hints = bool(why_unrated) and (alone if policy.hints is None else policy.hints)
    table.setup = Setup(
        **policy.options | {"hints": hints, "rated": not why_unrated},
        code=policy.code,
        watchers=len(table.watchers),
        game=table.game_number,
        host=table.host.name if table.host else None,
        paused_by=table.paused_by,
        queue=tuple(person.name for person in table.queue),
        standings=tuple(sorted(tallies, key=lambda each: (-each.wins, each.points / each.games))),
        organised=policy.organised,
        why_unrated=why_unrated,
        friendly=bool(why_unrated) and table.is_friendly,
        undone=bool(table.header and table.header.undone),
    )


def show(table: TableState, watcher: Watcher) -> None:
    view = project(table.game, None, table.occupants)
    update = Update(table.name, tuple(watcher.unheard[-_BACKLOG:]), view, None, table.setup, _clocks(table))
    table.effects.append(SendUpdate(watcher.person.id, update))
    watcher.unheard.clear()


def ask_house(table: TableState, seat: Seat, bot: str, by: StandIn) -> None:
    table.effects.append(AskHouse(bot, seat.number, by, _update(table, seat, _clocks(table))))
    if not seat.person:  # What an owner has yet to hear is kept for their return.
        seat.unheard.clear()


def _note_prompt(table: TableState, seat: Seat) -> bool:
    """Return whether the seat has a prompt that it has not been given. If so, start its clock."""
    game = table.game
    if seat.number not in game.turn:
        seat.prompted, seat.decision, seat.turn_ends = None, None, NEVER
        return False
    prompt = table.prompt_ids.of(game, seat.number)
    if prompt == seat.prompted:
        return False
    seat.prompted, seat.decision, seat.turn_ends = prompt, decision(game, seat.number), NEVER
    seat.turn_left = NEVER
    clock = table.policy.clock or (_STALLED_SECONDS if table.in_rated_game and table.seated[1:] else 0)
    if clock and not seat.bot:
        seat.turn_left = min(clock, _IDLE_SECONDS) if seat.timeouts >= _IDLE_AFTER else clock
        if seat.stepped_away_from[0] == prompt:  # Going and coming back wins no time.
            seat.turn_left = min(seat.turn_left, max(0, seat.stepped_away_from[1] - table.now))
        if seat.person and not seat.person.connected:
            seat.turn_left = max(seat.turn_left, table.opening_grace_ends - table.now)
        if table.paused_by is None:
            seat.turn_ends = table.deadline(seat.turn_left)
    return True


def _clocks(table: TableState) -> tuple[int | None, ...]:
    """Return the milliseconds that are left for each seat, with None for those whose clock is not running."""
    if not table.policy.clock:
        return ()
    now = table.now
    return tuple(
        [
            None if each.turn_ends == NEVER else max(0, round((each.turn_ends - now) * 1000))
            for each in table.seats
        ]
    )


def _update(
    table: TableState, seat: Seat, clocks: tuple[int | None, ...], with_prompt: bool = True
) -> Update:
    prompt = None
    if with_prompt and seat.prompted is not None and (asked := seat.decision):
        left = clocks[seat.number] if clocks else None
        prompt = Prompt(seat.prompted, asked.kind, asked.count, asked.options, left)
    view = project(table.game, seat.number, table.occupants)
    return Update(table.name, tuple(seat.unheard[-_BACKLOG:]), view, prompt, table.setup, clocks)


def _occupant(table: TableState, seat: Seat) -> Occupant | None:
    owner = owners(table.outcome.results)[seat.number].name if table.game.winners else seat.name
    credited = None if owner == seat.name else owner
    if person := seat.person:
        may_start = table.game.phase is Phase.WAITING and table.is_in_charge(person)
        return Occupant(
            seat.name,
            person.kind,
            seat.bot,
            connected=person.connected,
            may_start=may_start,
            wants_rematch=seat.wants_rematch,
            credited=credited,
        )
    if not seat.bot:
        return None
    heir = seat.heir.name if seat.heir else None
    return Occupant(seat.name, "house", seat.bot, connected=not seat.left, heir=heir, credited=credited)
