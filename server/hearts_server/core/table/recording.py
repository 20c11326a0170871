"""Writing a game down as it is played: its record, its summary, and each player's share of it."""

from functools import lru_cache

import orjson

from hearts_protocol import record
from hearts_protocol.game.cards import QUEEN_OF_SPADES
from hearts_protocol.game.rules.scoring import totals_of
from hearts_protocol.wire.converter import converter
from hearts_protocol.wire.messages import PastGame, Tally
from hearts_server.core.table.effects import Credited, GameBegan, GameFinished, HandFinished, Recorded, Share
from hearts_server.core.table.state import Credit, Seat, TableState

_TALLIES = 20  # Those who played longest ago make way.

# Most lines are the same few hundred plays.
read_line = lru_cache(maxsize=2048)(record.read_entry)


@lru_cache(maxsize=2048)
def move_line(seat: int, choice: tuple[str, ...], by: record.StandIn | None, claimed: bool) -> bytes:
    return record.write_line(record.Move(seat, choice, by, claimed))


def begin_game(table: TableState) -> None:
    table.lines = []
    for seat in table.seats:
        credit(table, seat)
    header = record.Header.of(
        table.game.rules, (seat.name for seat in table.seats), table.name, table.started
    )
    table.effects.append(GameBegan(table.game_number, record.write_line(header), _summary(table)))


def credit(table: TableState, seat: Seat) -> None:
    """The seat's results are its holder's from now on, even if they leave: nobody walks out on a loss."""
    seat.credit = Credit(seat.person.id if seat.person else f"house:{seat.bot}", seat.name)
    table.effects.append(Credited(table.game_number, seat.credit.player, None if seat.person else seat.bot))


def add_line(table: TableState, line: bytes) -> None:
    table.lines.append(line)
    table.effects.append(Recorded(table.game_number, len(table.lines), line))


def finish_hand(table: TableState) -> None:
    game, number = table.game, table.game_number
    score, players = game.sheet[-1], [seat.credit.player for seat in table.seats]
    lines, table.lines = [*table.lines, record.write_line(score)], []
    shares = [
        Share(player, score.scores[seat], QUEEN_OF_SPADES in pile and seat != score.moon, seat == score.moon)
        for seat, (player, pile) in enumerate(zip(players, game.piles, strict=True))
    ]
    table.effects.append(HandFinished(number, game.hand_number, lines, _summary(table), shares))
    if game.winners:
        table.effects.append(GameFinished(number, players, game.rules.sides, score.totals, game.winners))
        _tally(table)


def _tally(table: TableState) -> None:
    game = table.game
    for seat, total in zip(table.seats, game.sheet[-1].totals, strict=True):
        if seat.person:
            seat.person.last_total = total
        player, name = seat.credit.player, seat.credit.name
        key = player if seat.credit.is_a_persons else name  # A house bot may hold several seats.
        was = table.tallies.pop(key, Tally(name))
        table.tallies[key] = Tally(
            name, was.games + 1, was.wins + (seat.number in game.winners), was.points + total
        )
    for key in list(table.tallies)[:-_TALLIES]:
        del table.tallies[key]


def _summary(table: TableState) -> bytes:
    game, names = table.game, tuple(seat.credit.name for seat in table.seats)
    result = len(game.sheet), totals_of(game.rules, game.sheet), game.winners
    past = PastGame(table.game_number, table.name, table.started, game.rules, names, *result)
    return orjson.dumps(converter.unstructure(past))
