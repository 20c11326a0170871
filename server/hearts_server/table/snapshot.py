"""A table's seating as it is saved. Its game is restored by playing the latest hand's record again.

These classes are part of the store's format: a field may be added with a default, and anything more needs
a migration in `store/migrations.py`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import Factory, frozen

from hearts_protocol import record
from hearts_protocol.game.rules import resolve_rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Game
from hearts_protocol.wire.converter import converter, from_json
from hearts_protocol.wire.messages import Tally
from hearts_server.ratings import GameOutcome
from hearts_server.table import inputs
from hearts_server.table.game_record import played_again
from hearts_server.table.state import (
    AbsenceRules,
    Person,
    PromptIds,
    Seat,
    TablePolicy,
    TableState,
    Watcher,
    shared,
)
from hearts_server.table.updates import tell_of_change


@frozen
class SavedSeat:
    player: str | None
    bot: str | None
    left: str
    wants_rematch: bool
    last_prompt: int
    last_choice: tuple[str, ...]
    pauses: int = 0


@frozen
class SavedPerson:
    player: str
    away: bool
    games_in_a_row: int
    last_total: int


@frozen
class SavedTally:
    key: str
    tally: Tally


@frozen
class Snapshot:
    name: str
    rules: dict[str, Any]
    policy: TablePolicy
    seats: tuple[SavedSeat, ...]
    arrivals: tuple[str, ...]
    game: int
    started: str
    prompt_ids: PromptIds
    lines: int = 0  # The hand in play had this many lines when the snapshot was taken.
    unattended_since: int | None = None
    people: tuple[SavedPerson, ...] = ()
    queue: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    tallies: tuple[SavedTally, ...] = ()
    paused_by: str | None = None
    why_unrated_at_deal: str = ""
    outcome: GameOutcome = Factory(GameOutcome)


def take(table: TableState) -> Snapshot:
    seats = tuple(
        SavedSeat(
            seat.person.id if seat.person else None,
            None if seat.person else seat.bot,
            seat.left,
            seat.wants_rematch,
            *(seat.person.last_move if seat.person and seat.person.last_move else (0, ())),
            pauses=seat.pauses,
        )
        for seat in table.seats
    )
    return Snapshot(
        table.name,
        converter.unstructure(table.game.rules),
        table.policy,
        seats,
        tuple(person.id for person in table.people),
        table.game_number,
        table.started,
        table.prompt_ids,
        len(table.lines),
        None if table.unattended_since is None else int(table.unattended_since),
        tuple(SavedPerson(each.id, each.away, each.games_in_a_row, each.last_total) for each in table.people),
        tuple(person.id for person in table.queue),
        tuple(table.removed),
        tuple(SavedTally(*each) for each in table.tallies.items()),
        table.paused_by,
        table.why_unrated_at_deal,
        table.outcome,
    )


def restore(
    saved: Snapshot,
    absence: AbsenceRules,
    visitors: Mapping[str, inputs.Visitor],
    header: bytes,
    scores: Sequence[bytes],
    lines: list[bytes],
) -> TableState:
    """Rebuild a saved table, with everyone disconnected.

    `lines` are the latest hand's, and `scores` are those of the hands before it.
    """
    people = {player: Person(*visitors[player]._replace(connected=False)) for player in saved.arrivals}
    rules = shared(resolve_rules(saved.rules))
    seats = []
    for number, was in zip(range(rules.players), saved.seats, strict=True):
        person = people[was.player] if was.player else None
        seats.append(
            Seat(
                number,
                was.bot,
                person,
                left=was.left,
                wants_rematch=was.wants_rematch,
                pauses=was.pauses,
            )
        )
        if person and was.last_prompt:
            person.last_move = was.last_prompt, was.last_choice
    table = TableState(saved.name, saved.policy, absence, Game(rules), seats, list(people.values()))
    table.game_number = saved.game
    table.started = saved.started
    table.prompt_ids = saved.prompt_ids
    table.unattended_since = saved.unattended_since
    table.awaited = inputs.Open
    for each in saved.people:
        person = people[each.player]
        person.away = each.away
        person.games_in_a_row = each.games_in_a_row
        person.last_total = each.last_total
    table.queue = [people[player] for player in saved.queue]
    table.watchers = [Watcher(person) for person in table.queue]
    table.removed = list(saved.removed)
    table.paused_by = saved.paused_by
    table.why_unrated_at_deal = saved.why_unrated_at_deal
    table.outcome = saved.outcome
    table.tallies = {each.key: each.tally for each in saved.tallies}
    if saved.game:
        table.header = from_json(header, record.Header)
        _play_again(table, scores, lines, saved.lines)
    return table


def open_table(table: TableState, given: inputs.Open) -> None:
    """Start a new or restored table. Open prompts keep their ids, so a move that was on its way counts."""
    game = table.game
    kept = () if given.went_back else tuple(table.prompt_ids.of(game, seat) for seat in game.turn)
    table.prompt_ids = PromptIds(given.series, kept)
    if table.policy.plays_on and table.in_play:
        table.opening_grace_ends = table.now + table.absence.grace_seconds
    tell_of_change(table)


def _play_again(table: TableState, scores: Sequence[bytes], lines: list[bytes], known: int) -> None:
    sheet = tuple(from_json(score, HandScore) for score in scores)
    entries, games = played_again(table.game.rules, sheet, lines)
    table.game = games[-1]
    table.lines = lines
    if table.game.needs_deal:
        raise ValueError("the next deal is missing")
    if table.game.winners:  # Its snapshot came after every move.
        return
    for entry, before in zip(entries[known:], games[known:], strict=False):
        if isinstance(entry, record.Move) and not entry.by and (person := table.seats[entry.seat].person):
            person.last_move = table.prompt_ids.of(before, entry.seat), entry.choice
