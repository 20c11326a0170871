"""Taking back a decision, for someone who is alone with house bots."""

from hearts_protocol import record
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_server.core.table import inputs, recording
from hearts_server.core.table.broadcast import tell_of_change
from hearts_server.core.table.effects import NeedSeries
from hearts_server.core.table.prompts import PromptIds
from hearts_server.core.table.state import Seat, TableState


def undo(table: TableState, asked: inputs.Undo) -> None:
    own = table.seat_of(asked.player)
    if _has_company(table, own):
        raise Refusal(Code.NOT_ALLOWED, "You can undo only when you are alone with house bots.", "in_company")
    if own.bot:
        raise Refusal(Code.WRONG_PHASE, "A bot is playing for you until you are back.")
    entries, games = recording.played_again(
        table.game.rules, table.game.sheet, table.lines if table.in_play else []
    )
    own_steps = [
        step
        for step, each in enumerate(entries)
        if isinstance(each, record.Move) and each.seat == own.number and not each.by
    ]
    if not own_steps:
        raise Refusal(Code.WRONG_PHASE, "You have no move to take back since the deal.", "nothing_to_undo")
    table.game, table.undone = games[own_steps[-1]], True
    for person in table.people:
        person.last_move = None
    recording.rewind(table, own_steps[-1])
    table.held_events, table.awaited = (events.Undone(own.number),), inputs.NewSeries
    table.effects.append(NeedSeries())


def go_on(table: TableState, given: inputs.NewSeries) -> None:
    """With new ids, so that no move that was on its way can count."""
    held, table.held_events, table.prompt_ids = table.held_events, (), PromptIds(given.series)
    tell_of_change(table, *held)


def _has_company(table: TableState, own: Seat) -> bool:
    """Someone who has walked out still counts, or an undo would spare them their forfeit."""
    others = [seat for seat in table.seats if seat is not own]
    people = any(seat.person or seat.heir or seat.credit.is_a_persons for seat in others)
    began = any(
        seat.stake.kind != "house" and seat.stake.starter != own.credit.player for seat in table.seats
    )
    return people or began or bool(table.watchers) or table.policy.organised
