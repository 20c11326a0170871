"""Writing a game down as it is played: its record, its summary, and each player's share of it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

import orjson

from hearts_protocol import record
from hearts_protocol.game.cards import QUEEN_OF_SPADES
from hearts_protocol.game.rules.scoring import totals_of
from hearts_protocol.game.state import Game
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import PastGame
from hearts_server.core.room import Room
from hearts_server.core.seats import Credit, Seat


@lru_cache(maxsize=2048)  # Most lines are the same few hundred plays.
def _move_line(seat: int, choice: tuple[str, ...], by: record.StandIn | None) -> bytes:
    return record.write_line(record.Move(seat, choice, by))


class Scribe:
    def __init__(self, room: Room, table: str, seats: Sequence[Seat]) -> None:
        self._room, self._store = room, room.store
        self._table = table
        self._seats = seats
        self.game_number = 0
        self.started = ""
        self.lines: list[bytes] = []  # of the hand in play

    def begin(self, game: Game) -> None:
        self.game_number, self.lines = self._store.next_game(), []
        self.started = datetime.fromtimestamp(self._room.wall_clock(), UTC).isoformat(timespec="seconds")
        for seat in self._seats:
            self.credit(seat)
        header = record.Header.of(game.rules, (seat.name for seat in self._seats), self._table, self.started)
        self._store.begin_game(self.game_number, record.write_line(header), self._summary(game))

    def credit(self, seat: Seat) -> None:
        """The seat's results are its holder's from now on, even if they leave: nobody walks out on a loss."""
        seat.credit = Credit(seat.player.id if seat.player else f"house:{seat.bot}", seat.name)
        if seat.player:
            self._store.note_player(self.game_number, seat.player.id)
        else:
            self._store.save_player(seat.credit.player, str(seat.bot), "house", 0, 0)

    def write(self, entry: record.Entry) -> None:
        self._add(record.write_line(entry))

    def write_move(self, seat: int, choice: tuple[str, ...], by: record.StandIn | None) -> None:
        self._add(_move_line(seat, choice, by))

    def _add(self, line: bytes) -> None:
        self.lines.append(line)
        self._store.add_line(self.game_number, len(self.lines), line)

    def close_hand(self, game: Game) -> None:
        line, players = game.sheet[-1], [seat.credit.player for seat in self._seats]
        lines, self.lines = [*self.lines, record.write_line(line)], []
        self._store.close_hand(self.game_number, game.hand_number, lines, self._summary(game))
        for seat, (player, pile) in enumerate(zip(players, game.piles, strict=True)):
            moon = seat == line.moon
            self._store.credit_hand(player, line.scores[seat], QUEEN_OF_SPADES in pile and not moon, moon)
        if game.winners:
            self._store.credit_game(players, game.rules.sides, line.totals, game.winners)

    def _summary(self, game: Game) -> bytes:
        names, totals = tuple(seat.credit.name for seat in self._seats), totals_of(game.rules, game.sheet)
        past = PastGame(
            self.game_number,
            self._table,
            self.started,
            game.rules,
            names,
            len(game.sheet),
            totals,
            game.winners,
        )
        return orjson.dumps(converter.unstructure(past))
