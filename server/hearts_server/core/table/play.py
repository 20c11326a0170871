"""The course of a game: starting it, dealing, moving, and the rematch."""

from collections.abc import Sequence

from attrs import evolve

from hearts_protocol import record
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game import state as hearts
from hearts_protocol.game.claims import sure_card
from hearts_protocol.game.events import Event, Events
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.game.view import project
from hearts_server.core.table import inputs, recording
from hearts_server.core.table.broadcast import tell, tell_of_change
from hearts_server.core.table.effects import NeedDeal, NeedGame
from hearts_server.core.table.prompts import PromptIds
from hearts_server.core.table.state import Person, Seat, TableState


def start(table: TableState, asked: inputs.Start) -> None:
    table.check_start(asked.player)
    _fill_and_begin(table, asked.bot)


def seat_all(table: TableState, given: inputs.SeatAll) -> None:
    people = [(Person(*each), seat) for each, seat in zip(given.visitors, table.seats, strict=True) if each]
    _fill_and_begin(table, given.bot, *(place(table, person, seat) for person, seat in people))


def _fill_and_begin(table: TableState, bot: str, *happened: Event) -> None:
    filling = table.empty_seats
    for seat in filling:
        seat.bot = bot
    ask_for_game(table, *happened, *(events.Seated(seat.number, seat.name) for seat in filling))


def rematch(table: TableState, asked: inputs.Rematch) -> None:
    seat = table.seat_of(asked.player)
    if table.in_play or not table.started:
        raise Refusal(Code.WRONG_PHASE, "That has to wait for the end of the game.")
    if not seat.wants_rematch:
        seat.wants_rematch = True
        tell_of_change(table, events.RematchAsked(seat.number))
        rematch_if_agreed(table)


def rematch_if_agreed(table: TableState) -> None:
    """It takes one person to ask."""
    if table.policy.rematches and any(seat.wants_rematch for seat in table.seats) and not table.undecided:
        _fill_and_begin(table, table.absence.stand_in)


def ask_for_game(table: TableState, *happened: Event) -> None:
    table.held_events, table.awaited = happened, inputs.NewGame
    table.effects.append(NeedGame())


def new_game(table: TableState, given: inputs.NewGame) -> None:
    had_people = {each.seat for each in table.outcome.results if each.person is not None}
    vacated = [seat for seat in table.seats if seat.number in had_people and not (seat.person or seat.heir)]
    for seat in table.seats:
        seat.wants_rematch, seat.left, seat.pauses = False, "", 0
    table.removed = []
    table.held_events += _seat_heirs(table, vacated)
    for person in table.seated:
        person.games_in_a_row += 1
    table.game, table.game_number, table.started = Game(table.game.rules), given.number, given.date
    table.prompt_ids = PromptIds(given.series)
    recording.begin_game(table)
    _ask_for_deal(table)


def new_deal(table: TableState, given: inputs.NewDeal) -> None:
    table.game, happened = hearts.deal(table.game, given.cards)
    held, table.held_events = table.held_events, ()
    for seated in (latecomers := _seat_heirs(table)):
        recording.note_latecomer(table, table.seats[seated.seat])
    recording.add_line(table, record.write_line(given.cards))
    for made in given.moves:
        happened += _advance(table, made.seat, hearts.read_choice(made.choice), "house")
    tell_of_change(table, *held, *latecomers, *happened)


def change_deals(table: TableState, given: inputs.ChangeDeals) -> None:
    table.policy = evolve(table.policy, deals=given.deals)
    table.changed = True


def own_move(table: TableState, move: inputs.Move) -> None:
    seat = table.seat_of(move.player)
    if seat.bot:
        raise Refusal(Code.STALE_PROMPT, "A bot is playing for you until you are back.", "not_your_turn")
    _move(table, seat, move.prompt, move.choice, "house" if move.stand_in else None)


def house_move(table: TableState, move: inputs.HouseMove) -> None:
    if not table.wants_house_move(move.seat, move.prompt, move.by):
        raise Refusal(Code.STALE_PROMPT, "The house's move is no longer wanted.")
    _move(table, table.seats[move.seat], move.prompt, move.choice, move.by)


def _move(
    table: TableState, seat: Seat, prompt: int, choice: Sequence[str], by: record.StandIn | None
) -> None:
    """The one way in which anyone moves: a person, a bot, the house or the clock."""
    if seat.prompted is None or seat.decision is None:
        raise Refusal(Code.STALE_PROMPT, "It is not your turn.", "not_your_turn")
    if seat.prompted != prompt:
        raise Refusal(Code.STALE_PROMPT, f"Your open prompt is {seat.prompted}, not {prompt}.", "wrong_id")
    picks = hearts.checked(table.game, seat.number, seat.decision, choice)
    happened = _advance(table, seat.number, picks, by)
    if seat.person and not by:
        seat.person.last_move = prompt, picks
    timed_out = by == "timeout" and seat.hurried != prompt
    seat.timeouts = seat.timeouts + 1 if timed_out else 0
    _tell_and_go_on(table, (events.TimedOut(seat.number), *happened) if timed_out else happened)


def claim(table: TableState, asked: inputs.Claim) -> None:
    """The rest is played out at once. Each plays their highest card: the others' choices cannot matter."""
    own = table.seat_of(asked.player)
    if table.game.phase is not Phase.PLAYING or own.number not in table.game.turn or own.bot:
        raise Refusal(Code.WRONG_PHASE, "You can claim only when it is your turn to play a card.")
    first = sure_card(project(table.game, claimant := own.number, ()))
    if not first:
        raise Refusal(Code.ILLEGAL_MOVE, "From what you have seen, you might lose a trick.", "claim_not_sure")
    told = (events.Claimed(claimant), *_advance(table, claimant, (first,), "house", claimed=True))
    while table.game.phase is Phase.PLAYING and (
        asked_of := hearts.decision(table.game, seat := table.game.turn[0])
    ):
        told += _advance(table, seat, (max(asked_of.options),), "house", claimed=True)
    table.announce(f"{table.seats[claimant].name} claims the rest, and takes every trick that is left.")
    _tell_and_go_on(table, told)


def _advance(
    table: TableState, seat: int, picks: tuple[str, ...], by: record.StandIn | None, claimed: bool = False
) -> Events:
    table.game, happened = hearts.advance(table.game, seat, picks)
    recording.add_line(table, recording.move_line(seat, picks, by, claimed))
    return happened


def _tell_and_go_on(table: TableState, happened: Events) -> None:
    if table.game.turn:
        tell(table, happened)
        return
    recording.finish_hand(table)
    if table.game.winners:
        table.paused_by = None
        tell_of_change(table, *happened)
    else:
        tell(table, happened)
        table.changed = True
        _ask_for_deal(table)


def place(table: TableState, person: Person, seat: Seat) -> events.Seated:
    seat.person, seat.bot, seat.heir, person.away = person, None, None, False
    person.just_seated = True
    seat.unheard.clear()
    table.queue = [each for each in table.queue if each is not person]
    if person not in table.people:
        table.people.append(person)
    table.watchers = [each for each in table.watchers if each.person is not person]
    return events.Seated(seat.number, person.name)


def _seat_heirs(table: TableState, vacated: Sequence[Seat] = ()) -> tuple[events.Seated, ...]:
    """Where latecomers may have a house bot's seat, so may those in the queue. So too a `vacated` one."""
    seats = dict.fromkeys([*vacated, *table.open_seats()])
    for seat, person in zip(seats, [each for each in table.queue if each.connected], strict=False):
        seat.heir = person
    return tuple(place(table, seat.heir, seat) for seat in table.seats if seat.heir)


def _ask_for_deal(table: TableState) -> None:
    table.awaited = inputs.NewDeal
    table.effects.append(
        NeedDeal(table.game.rules, table.game.hand_number + 1, table.policy.set_deal or table.policy.deals)
    )
