"""Tables to and from the store: what their effects say to record, and their snapshots."""

import logging
from collections.abc import Collection
from typing import Any

import orjson
from attrs import evolve, frozen

from hearts_protocol.wire.converter import converter, structure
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


def record(store: Store, table: OpenTable, effect: effects.ToRecord) -> None:
    state = table.state
    match effect:
        case effects.GameGivenUp():
            store.drop_open_hand(effect.game)
            if not effect.any_scored:
                store.drop_game(effect.game, effect.players)
        case effects.GameBegan():
            store.begin_game(*effect)
            log.info("game %d at %s: %s", effect.game, state.name, ", ".join(s.name for s in state.seats))
        case effects.Credited(house_bot=None):
            store.note_player(effect.game, effect.player)
        case effects.Credited():
            store.save_player(effect.player, str(effect.house_bot), "house", 0, 0)
        case effects.HandFinished():
            store.close_hand(effect.game, effect.hand_number, effect.lines, effect.summary)
            for share in () if table.opening.sealed else effect.shares:
                store.credit_hand(*share)
        case effects.GameFinished():
            if not table.opening.sealed:
                store.credit_game(effect.players, effect.sides, effect.totals, effect.winners)
            totals = ", ".join(f"{seat.name} {effect.totals[seat.number]}" for seat in state.seats)
            log.info("game %d at %s is over: %s", effect.game, state.name, totals)


def save(store: Store, table: OpenTable) -> None:
    saved = _Saved(snapshot.take(table.state), table.opening, table.saved_at)
    store.save_table(table.id, orjson.dumps(converter.unstructure(saved)))


def drop(store: Store, table: OpenTable, keep_open_hand: bool) -> None:
    """Its scored hands stay in the history."""
    state = table.state
    store.drop_table(table.id)
    if not keep_open_hand:
        players = [seat.credit.player for seat in state.seats]
        record(store, table, effects.GameGivenUp(state.game_number, players, bool(state.game.sheet)))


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
