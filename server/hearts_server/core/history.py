"""Answering questions about the past."""

import orjson

from hearts_protocol.wire import commands, messages
from hearts_protocol.wire.messages import GAMES_A_PAGE, HANDS_A_PAGE
from hearts_server.store.archive import Archive

_LAST_PAGE = 1_000_000


def games(archive: Archive, player: str, command: commands.History) -> messages.Games:
    page = min(max(command.page, 0), _LAST_PAGE)
    games, more = archive.games_of(player, GAMES_A_PAGE, page * GAMES_A_PAGE)
    return messages.Games(tuple(games), page, more)


def record(archive: Archive, player: str | None, command: commands.Replay) -> messages.Record:
    page = min(max(command.page, 0), _LAST_PAGE)
    hands = range(page * HANDS_A_PAGE + 1, (page + 1) * HANDS_A_PAGE + 1)
    lines, scored = archive.record(command.game, player, hands)
    return messages.Record(
        command.game, tuple(map(orjson.loads, lines.splitlines())), page, more=scored >= hands.stop
    )
