"""The course of a game: starting it, dealing, moving, claiming, undoing, and the rematch."""

from collections.abc import Sequence

from attrs import evolve

from hearts_protocol import record
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game import state as hearts
from hearts_protocol.game.events import Event, Events
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.game.view import project, sure_card
from hearts_protocol.wire import commands
from hearts_server.dispatch import Role, handles
from hearts_server.table import game_record, inputs
from hearts_server.table.effects import NeedDeal, NeedGame, NeedSeries
from hearts_server.table.state import Person, PromptIds, Seat, TableState
from hearts_server.table.updates import tell, tell_of_change


def fill_and_deal(table: TableState, given: inputs.FillAndDeal) -> None:
    _fill_and_begin(table, given.bot)


def seat_all(table: TableState, given: inputs.SeatAll) -> None:
    people = [(Person(*each), seat) for each, seat in zip(given.visitors, table.seats, strict=True) if each]
    _fill_and_begin(table, given.bot, *(place(table, person, seat) for person, seat in people))


def _fill_and_begin(table: TableState, bot: str, *happened: Event) -> None:
    filling = table.empty_seats
    for seat in filling:
        seat.bot = bot
    ask_for_game(table, *happened, *(events.Seated(seat.number, seat.name) for seat in filling))


@handles(commands.Rematch, who=Role.SEATED)
def rematch(table: TableState, person: Person, _: commands.Rematch) -> None:
    seat = table.seat_of(person.id)
    if table.in_play or not table.started:
        raise Refusal(Code.WRONG_PHASE, "That has to wait for the end of the game.")
    if not seat.wants_rematch:
        seat.wants_rematch = True
        tell_of_change(table, events.RematchAsked(seat.number))
        rematch_if_agreed(table)


def rematch_if_agreed(table: TableState) -> None:
    """Deal again if someone has asked for a rematch, and nobody is left to wait for."""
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
    game_record.begin_game(table)
    _ask_for_deal(table)


def new_deal(table: TableState, given: inputs.NewDeal) -> None:
    table.game, happened = hearts.deal(table.game, given.cards)
    held, table.held_events = table.held_events, ()
    for seated in (latecomers := _seat_heirs(table)):
        game_record.note_latecomer(table, table.seats[seated.seat])
    game_record.add_line(table, record.write_line(given.cards))
    for made in given.moves:
        happened += _advance(table, made.seat, hearts.read_choice(made.choice), "house")
    tell_of_change(table, *held, *latecomers, *happened)


def change_deals(table: TableState, given: inputs.ChangeDeals) -> None:
    table.policy = evolve(table.policy, deals=given.deals)
    table.changed = True


def own_move(table: TableState, given: inputs.OwnMove) -> None:
    seat, move = table.seat_of(given.player), given.move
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
    """Make a move. This is the one way in which anyone does: a person, a program, the house or the clock."""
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


@handles(commands.Claim, who=Role.SEATED)
def claim(table: TableState, person: Person, _: commands.Claim) -> None:
    """Play the rest of the hand out at once. Each seat plays its highest card, since it cannot matter."""
    own = table.seat_of(person.id)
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
    game_record.add_line(table, game_record.move_line(seat, picks, by, claimed))
    return happened


def _tell_and_go_on(table: TableState, happened: Events) -> None:
    if table.game.turn:
        tell(table, happened)
        return
    game_record.finish_hand(table)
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
    """Seat the latecomers who were promised seats, and give the queue any that are open or `vacated`."""
    seats = dict.fromkeys([*vacated, *table.open_seats()])
    for seat, person in zip(seats, [each for each in table.queue if each.connected], strict=False):
        seat.heir = person
    return tuple(place(table, seat.heir, seat) for seat in table.seats if seat.heir)


def _ask_for_deal(table: TableState) -> None:
    table.awaited = inputs.NewDeal
    table.effects.append(
        NeedDeal(table.game.rules, table.game.hand_number + 1, table.policy.set_deal or table.policy.deals)
    )


@handles(commands.Undo, who=Role.SEATED, verb="take a move back", unrated_only=True)
def undo(table: TableState, person: Person, _: commands.Undo) -> None:
    """Take back the last decision of someone who is alone with house bots."""
    own = table.seat_of(person.id)
    if _has_company(table, person.id):
        raise Refusal(Code.NOT_ALLOWED, "You can undo only when you are alone with house bots.", "in_company")
    if own.bot:
        raise Refusal(Code.WRONG_PHASE, "A bot is playing for you until you are back.")
    entries, games = game_record.played_again(
        table.game.rules, table.game.sheet, table.lines if table.in_play else []
    )
    own_steps = [
        step
        for step, each in enumerate(entries)
        if isinstance(each, record.Move) and each.seat == own.number and not each.by
    ]
    if not own_steps:
        raise Refusal(Code.WRONG_PHASE, "You have no move to take back since the deal.", "nothing_to_undo")
    table.game = games[own_steps[-1]]
    person.last_move = None
    game_record.rewind(table, own_steps[-1])
    table.held_events, table.awaited = (events.Undone(own.number),), inputs.NewSeries
    table.effects.append(NeedSeries())


def go_on_after_undo(table: TableState, given: inputs.NewSeries) -> None:
    """Prompt again with new ids, so that no move that was on its way can count."""
    held, table.held_events, table.prompt_ids = table.held_events, (), PromptIds(given.series)
    tell_of_change(table, *held)


def _has_company(table: TableState, player: str) -> bool:
    """Return whether anyone else has been part of this game, is watching it, or organises it.

    Someone who has left still counts, since an undo could take their leaving out of the record.
    """
    others = set(table.outcome.people) | {person.id for person in table.people}
    return bool(others - {player, ""} or table.watchers) or table.policy.organised
