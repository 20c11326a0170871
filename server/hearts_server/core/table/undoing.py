"""Taking back a decision, for someone who is alone with house bots in a game that is not rated."""

from hearts_protocol import record
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_server.core.table import inputs, recording
from hearts_server.core.table.broadcast import tell_of_change
from hearts_server.core.table.effects import NeedSeries
from hearts_server.core.table.prompts import PromptIds
from hearts_server.core.table.state import TableState


def undo(table: TableState, asked: inputs.Undo) -> None:
    own = table.seat_of(asked.player)
    table.check_unrated("take a move back")
    if _has_company(table, asked.player):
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
    table.game = games[own_steps[-1]]
    for person in table.people:
        person.last_move = None
    recording.rewind(table, own_steps[-1])
    table.held_events, table.awaited = (events.Undone(own.number),), inputs.NewSeries
    table.effects.append(NeedSeries())


def go_on(table: TableState, given: inputs.NewSeries) -> None:
    """With new ids, so that no move that was on its way can count."""
    held, table.held_events, table.prompt_ids = table.held_events, (), PromptIds(given.series)
    tell_of_change(table, *held)


def _has_company(table: TableState, player: str) -> bool:
    """Someone who has left still counts, since an undo could take their leaving out of the record."""
    others = set(table.outcome.people) | {person.id for person in table.people}
    return bool(others - {player, ""} or table.watchers) or table.policy.organised
