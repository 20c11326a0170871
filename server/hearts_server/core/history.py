"""Answering questions about the past: a player's games, their records, and the statistics."""

from datetime import UTC, date, datetime

import orjson

from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.messages import GAMES_A_PAGE, HANDS_A_PAGE
from hearts_protocol.wire.players import Profile, Standings
from hearts_server.core.context import Context
from hearts_server.core.players import Connection
from hearts_server.dispatch import Role, handles
from hearts_server.store.archive import Archive

_LAST_PAGE = 1_000_000


class HistoryQueries:
    def __init__(self, context: Context) -> None:
        self._store = context.store
        self._wall_clock = context.wall_clock

    @handles(commands.History, who=Role.READER, cost=10)
    def games(self, connection: Connection, command: commands.History) -> messages.Games:
        page = min(max(command.page, 0), _LAST_PAGE)
        games, more = self._store.archive.games_of(connection.reader or "", GAMES_A_PAGE, page * GAMES_A_PAGE)
        return messages.Games(tuple(games), page, more)

    @handles(commands.Replay, who=Role.READER, cost=25)
    def replay(self, connection: Connection, command: commands.Replay) -> messages.Record:
        return page_of_record(self._store.archive, connection.reader or "", command)

    @handles(commands.Leaderboard, who=Role.READER, cost=5)
    def leaderboard(self, connection: Connection, command: commands.Leaderboard) -> Standings:
        return self._store.statistics.standings(command, connection.reader or "", self._today)

    @handles(commands.Profile, who=Role.READER, cost=10)
    def profile(self, connection: Connection, command: commands.Profile) -> Profile:
        return self._store.statistics.profile(command, connection.reader or "", self._today)

    @property
    def _today(self) -> date:
        return datetime.fromtimestamp(self._wall_clock(), UTC).date()


def page_of_record(archive: Archive, player: str | None, command: commands.Replay) -> messages.Record:
    """Return a page of one of this player's games or, if the player is None, of anyone's."""
    page = min(max(command.page, 0), _LAST_PAGE)
    hands = range(page * HANDS_A_PAGE + 1, (page + 1) * HANDS_A_PAGE + 1)
    lines, scored = archive.record(command.game, player, hands)
    entries = tuple(map(orjson.loads, lines.splitlines()))
    return messages.Record(command.game, entries, page, more=scored >= hands.stop)
