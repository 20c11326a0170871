"""Asking a server about its tournaments, and running one, from the command line."""

from collections import defaultdict
from functools import partial

import trio
from attrs import evolve

from hearts_client.net.connection import Connection
from hearts_client.net.errands import Caller
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Ok
from hearts_protocol.wire.tournaments import (
    MOST_ENTRANTS,
    Board,
    Export,
    Results,
    TableResult,
    Tournaments,
    TournamentSummary,
)

_NAMES_A_LINE = 100  # The longest of them then fit.


class Office:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def create(self, asked: commands.CreateTournament) -> Board:
        async def errand(connection: Connection) -> Board:
            board = await connection.ask(evolve(asked, names=asked.names[:_NAMES_A_LINE]), Board)
            if rest := asked.names[_NAMES_A_LINE:]:
                await _organise(connection, commands.Organise(asked.tournament, "admit", rest))
            return board

        return trio.run(self.caller.run_as_someone, errand)

    def organise(self, asked: commands.Organise) -> Board:
        async def errand(connection: Connection) -> Board:
            await _organise(connection, asked)
            return await _board(connection, asked.tournament)

        return trio.run(self.caller.run, errand)

    def board(self, tournament: str) -> Board:
        return trio.run(self.caller.run, lambda connection: _board(connection, tournament))

    def results(self, tournament: str, round: int) -> list[TableResult]:
        for_page = partial(commands.Results, tournament, round)
        pages = trio.run(self.caller.run, lambda connection: connection.ask_pages(for_page, Results))
        return [table for page in pages for table in page.tables]

    def records(self, tournament: str) -> dict[tuple[int, int], bytes]:
        """By round and table."""

        async def errand(connection: Connection) -> dict[tuple[int, int], bytes]:
            records, parts = defaultdict[tuple[int, int], bytes](bytes), 0
            while True:
                page = await connection.ask(commands.Export(tournament, parts), Export)
                parts += len(page.parts)
                for part in page.parts:
                    records[part.round, part.table] += "".join(f"{line}\n" for line in part.lines).encode()
                if not page.more or not page.parts:
                    return records

        return trio.run(self.caller.run, errand)

    def bills(self) -> list[TournamentSummary]:
        pages = trio.run(
            self.caller.run, lambda connection: connection.ask_pages(commands.Tournaments, Tournaments)
        )
        return [bill for page in pages for bill in page.tournaments]


async def _board(connection: Connection, tournament: str) -> Board:
    return await connection.ask(commands.Board(tournament, count=MOST_ENTRANTS), Board)


async def _organise(connection: Connection, asked: commands.Organise) -> None:
    for first in range(0, max(1, len(asked.names)), _NAMES_A_LINE):
        await connection.ask(evolve(asked, id=1, names=asked.names[first : first + _NAMES_A_LINE]), Ok)
