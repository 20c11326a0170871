"""Tables to and from the store: what their effects say to record, and their snapshots."""

import logging
from collections.abc import Collection

from attrs import evolve, frozen

from hearts_protocol.results import owners
from hearts_protocol.wire.converter import from_json, to_json
from hearts_server.core.directory import Opening, OpenTable
from hearts_server.core.players import Roster
from hearts_server.core.table import effects, snapshot
from hearts_server.core.table.policy import AbsenceRules
from hearts_server.core.table.snapshot import Snapshot
from hearts_server.core.table.table import Table
from hearts_server.store.store import Store

log = logging.getLogger(__name__)


@frozen
class _Saved:
    table: Snapshot
    opening: Opening
    saved_at: int


def record(store: Store, table: OpenTable, effect: effects.ToRecord, date: str) -> None:
    state = table.state
    counts = not table.opening.sealed and not state.policy.set_deal
    match effect:
        case effects.GameBegan():
            store.begin_game(*effect)
            log.info("game %d at %s: %s", effect.game, state.name, ", ".join(s.name for s in state.seats))
        case effects.Rewound():
            store.rewind(*effect)
        case effects.Joined():
            store.note_player(*effect)
        case effects.HandFinished(outcome=outcome):
            store.close_hand(outcome.game, effect.hand_number, effect.lines, effect.summary)
            if counts:
                store.credit_hands(date, effect.before, outcome)
        case effects.GameFinished(outcome):
            if counts:
                store.credit_game(date, outcome)
            totals = ", ".join(f"{each.name} {each.total}" for each in owners(outcome.results))
            log.info("game %d at %s is over: %s", outcome.game, state.name, totals)
        case effects.GameGivenUp(outcome):
            if counts:
                store.credit_game(date, outcome)
            if effect.hands_scored or any(each.forfeits for each in outcome.results):
                store.cut_short(outcome.game, effect.hands_scored, effect.lines, effect.summary)
            else:
                store.drop_game(outcome.game, outcome.people)


def save(store: Store, table: OpenTable) -> None:
    saved = _Saved(snapshot.take(table.state), table.opening, table.saved_at)
    store.save_table(table.id, to_json(saved))


def restore(
    store: Store, roster: Roster, absence: AbsenceRules, house: Collection[str], table_id: int, seating: bytes
) -> OpenTable:
    """It has yet to be opened, and its players to be seated. Raises if it cannot be read."""
    saved = from_json(seating, _Saved)
    company = {player: roster.find(player) for player in saved.table.arrivals}
    if any(player.table_id is not None for player in company.values()):
        raise ValueError("one of its players is at another table")
    seats = (
        evolve(s, bot=absence.stand_in) if s.bot and s.bot not in house else s for s in saved.table.seats
    )
    so_far = store.game_so_far(saved.table.game) if saved.table.game else (b"", [], [])
    visitors = {player.id: player.as_visitor for player in company.values()}
    state = snapshot.restore(evolve(saved.table, seats=tuple(seats)), absence, visitors, *so_far)
    return OpenTable(table_id, Table(state), saved.opening, saved.saved_at, company)
