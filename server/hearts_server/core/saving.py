"""A table's seating to and from the store. Its game is restored by playing the latest hand again.

These classes are part of the store's schema: a field may be added with a default, and anything more needs
a migration.
"""

from functools import lru_cache
from typing import Any

import orjson
from attrs import frozen

from hearts_protocol import record
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.game.rules.scoring import HandScore
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.wire.converter import converter, structure
from hearts_server.core.players import Roster
from hearts_server.core.prompts import prompt_id
from hearts_server.core.room import Room
from hearts_server.core.seats import Credit
from hearts_server.core.table import Customs, Table

_read_entry = lru_cache(maxsize=2048)(record.read_entry)  # Most lines are the same few hundred plays.


@frozen
class SavedSeat:
    player: str | None
    bot: str | None
    credit: Credit
    left: bool
    wants_rematch: bool
    last_prompt: int
    last_choice: tuple[str, ...]


@frozen
class SavedTable:
    name: str
    rules: dict[str, Any]
    customs: Customs
    seats: tuple[SavedSeat, ...]
    arrivals: tuple[str, ...]
    game: int
    started: str
    saved_at: int
    changed_at_age: int = 0


def save(table: Table) -> None:
    seats = tuple(
        SavedSeat(
            seat.player.id if seat.player else None,
            None if seat.player else seat.bot,
            seat.credit,
            seat.left,
            seat.wants_rematch,
            *(seat.player.last_move if seat.player and seat.player.last_move else (0, ())),
        )
        for seat in table.seats
    )
    table.saved_at, table.changed_at_age = int(table.room.wall_clock()), int(table.room.age())
    rules, arrivals = converter.unstructure(table.game.rules), tuple(player.id for player in table.players)
    scribe = table.scribe
    saved = SavedTable(
        table.name,
        rules,
        table.customs,
        seats,
        arrivals,
        scribe.game_number,
        scribe.started,
        table.saved_at,
        table.changed_at_age,
    )
    table.room.store.save_table(table.id, orjson.dumps(converter.unstructure(saved)))


def restore(room: Room, roster: Roster, table_id: int, seating: bytes) -> Table:
    """With everyone absent. If it raises, no player has been seated."""
    saved = structure(orjson.loads(seating), SavedTable)
    table = Table(room, table_id, saved.name, resolve_rules(saved.rules), saved.customs)
    table.scribe.game_number, table.scribe.started, table.saved_at = saved.game, saved.started, saved.saved_at
    table.changed_at_age = saved.changed_at_age
    table.players = [roster.find(player) for player in saved.arrivals]
    for seat, was in zip(table.seats, saved.seats, strict=True):
        seat.credit, seat.left, seat.wants_rematch = was.credit, was.left, was.wants_rematch
        seat.bot = was.bot if was.bot is None or was.bot in room.config.house else room.config.default_bot
        if was.player:
            seat.player = roster.find(was.player)
            seat.player.last_move = (was.last_prompt, was.last_choice) if was.last_prompt else None
    if saved.game:
        _play_latest_hand(table)
    return table


def _play_latest_hand(table: Table) -> None:
    scores, lines = table.room.store.latest_hand(table.scribe.game_number)
    sheet = tuple(structure(orjson.loads(score), HandScore) for score in scores)
    game = Game(table.game.rules, Phase.SCORED, hand_number=len(sheet), sheet=sheet)
    for entry in map(_read_entry, lines):
        if isinstance(entry, record.Move) and not entry.by and (player := table.seats[entry.seat].player):
            player.last_move = prompt_id(game, table.scribe.game_number, entry.seat), entry.choice
        game, _ = record.apply(game, entry)
    if game.needs_deal:
        raise ValueError("the next deal is missing")
    table.game, table.scribe.lines = game, lines
