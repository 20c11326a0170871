"""Looking back at the rounds that have finished."""

import itertools

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.text import counted
from hearts_protocol.wire import commands
from hearts_protocol.wire.tournaments import Export, RecordPart, Results, TableResult
from hearts_server.store.archive import Archive
from hearts_server.tournament.scores import scores_of
from hearts_server.tournament.state import Tournament

_TABLES_A_PAGE = 20
_HANDS_A_PART, _HANDS_A_MESSAGE = 20, 60


def check_finished(tournament: Tournament, round: int) -> None:
    if not 0 < round <= (finished := len(tournament.finished_rounds)):
        so_far = f"{tournament.name} has finished {counted(finished, 'round')}"
        raise Refusal(Code.WRONG_PHASE, f"There are no results for round {round}: {so_far}.")


def results(tournament: Tournament, asked: commands.Results) -> Results:
    check_finished(tournament, asked.round)
    page, scored = max(asked.page, 0), scores_of(tournament, asked.round)
    rest = list(zip(tournament.rounds[asked.round - 1], scored.by_table, strict=True))[
        page * _TABLES_A_PAGE :
    ]
    tables = tuple(
        TableResult(
            fixture.table,
            fixture.game,
            tournament.names_of(fixture.players),
            tuple(hand.scores for hand in fixture.hands),
            tuple(each.score for each in seats),
        )
        for fixture, seats in rest[:_TABLES_A_PAGE]
    )
    return Results(tournament.name, asked.round, tables, page, len(rest) > _TABLES_A_PAGE, scored.share)


def export(tournament: Tournament, archive: Archive, skip: int) -> Export:
    """The records come in parts, of which the asker has `skip` already."""
    every_part = (
        (fixture, table, range(first, min(first + _HANDS_A_PART, len(fixture.hands) + 1)))
        for fixtures in tournament.finished_rounds
        for table, fixture in enumerate(fixtures, 1)
        for first in range(1, len(fixture.hands) + 1, _HANDS_A_PART)
    )
    parts: list[RecordPart] = []
    room = _HANDS_A_MESSAGE
    for fixture, table, hands in itertools.islice(every_part, min(max(skip, 0), 1 << 30), None):
        if (room := room - len(hands)) < 0:
            break
        lines = archive.record(fixture.game, None, hands)[0].splitlines()
        parts.append(RecordPart(fixture.round, table, tuple(line.decode() for line in lines)))
    return Export(tuple(parts), more=room < 0)
