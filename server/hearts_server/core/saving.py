"""Tables to and from the store: what their effects say to record, and their snapshots."""

import logging
from collections.abc import Collection
from typing import Any

import orjson
from attrs import evolve, frozen

from hearts_protocol.wire.converter import structure, to_json
from hearts_server.core.directory import Opening, OpenTable
from hearts_server.core.players import Roster
from hearts_server.core.table import effects, recording, snapshot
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
        case effects.GameGivenUp(outcome):
            store.drop_open_hand(outcome.game)
            if outcome.rated:  # Even at a sealed table, since a forfeit tells nothing of the cards.
                store.credit_game(date, outcome)
            if not effect.any_scored:
                store.drop_game(outcome.game, [each.player for each in outcome.seats])
        case effects.GameBegan():
            store.begin_game(*effect)
            log.info("game %d at %s: %s", effect.game, state.name, ", ".join(s.name for s in state.seats))
        case effects.Rewound():
            store.rewind(*effect)
        case effects.Credited(house_bot=None):
            store.note_player(effect.game, effect.player, effect.name)
        case effects.Credited():
            store.players.save(effect.player, str(effect.house_bot), "house", 0, 0, came_back=False)
        case effects.HandFinished():
            store.close_hand(effect.game, effect.hand_number, effect.lines, effect.summary)
            for share in effect.shares if counts else ():
                store.credit_hand(date, share.player, share.points, share.queen, share.moon)
        case effects.GameFinished(outcome):
            if counts:
                store.credit_game(date, outcome)
            totals = ", ".join(f"{seat.name} {outcome.seats[seat.number].total}" for seat in state.seats)
            log.info("game %d at %s is over: %s", outcome.game, state.name, totals)


def save(store: Store, table: OpenTable) -> None:
    saved = _Saved(snapshot.take(table.state), table.opening, table.saved_at)
    store.save_table(table.id, to_json(saved))


def drop(store: Store, table: OpenTable, date: str, keep_open_hand: bool) -> None:
    """Its scored hands stay in the history."""
    store.drop_table(table.id)
    if table.state.in_play and not keep_open_hand:
        record(store, table, recording.given_up(table.state), date)


def restore(
    store: Store, roster: Roster, absence: AbsenceRules, house: Collection[str], table_id: int, seating: bytes
) -> OpenTable:
    """It has yet to be opened, and its players to be seated. Raises if it cannot be read."""
    saved = structure(_in_todays_form(orjson.loads(seating)), _Saved)
    company = {player: roster.find(player) for player in saved.table.arrivals}
    if any(player.table_id is not None for player in company.values()):
        raise ValueError("one of its players is at another table")
    seats = (
        evolve(s, bot=absence.stand_in) if s.bot and s.bot not in house else s for s in saved.table.seats
    )
    scores, lines = store.latest_hand(saved.table.game) if saved.table.game else ([], [])
    visitors = {player.id: player.as_visitor for player in company.values()}
    state = snapshot.restore(evolve(saved.table, seats=tuple(seats)), absence, visitors, scores, lines)
    return OpenTable(table_id, Table(state), saved.opening, saved.saved_at, company)


def _in_todays_form(fields: dict[str, Any]) -> dict[str, Any]:
    """Schema 1 had one flat object, in which `customs` held both the policy and the opening."""
    if "customs" not in fields:
        return fields
    customs = fields["customs"]
    policy = customs | {"in_charge": "anyone" if customs["quick"] else "first"}
    table = fields | {"policy": policy, "prompt_ids": {"series": fields["game"]}}
    return {"table": table, "opening": customs, "saved_at": fields["saved_at"]}
