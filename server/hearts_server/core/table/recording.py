"""Writing a game down as it is played: its record, its summary, and each player's share of it."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from attrs import evolve

from hearts_protocol import record
from hearts_protocol.game.cards import QUEEN_OF_SPADES
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.rules.scoring import Sheet, totals_of
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.wire.converter import to_json
from hearts_protocol.wire.messages import PastGame, Tally
from hearts_server.core.table.effects import (
    Credited,
    GameBegan,
    GameFinished,
    GameGivenUp,
    HandFinished,
    Recorded,
    Rewound,
    Share,
)
from hearts_server.core.table.state import Credit, Seat, Stake, TableState
from hearts_server.rating.outcomes import HOUSE, Finish, Outcome

_TALLIES = 20  # Those who played longest ago make way.
_A_MOVE = b'{"type":"move"'

# Most lines are the same few hundred plays.
read_line = lru_cache(maxsize=2048)(record.read_entry)


@lru_cache(maxsize=2048)
def move_line(seat: int, choice: tuple[str, ...], by: record.StandIn | None, claimed: bool) -> bytes:
    return record.write_line(record.Move(seat, choice, by, claimed))


def played_again(rules: Rules, sheet: Sheet, lines: Sequence[bytes]) -> tuple[list[record.Entry], list[Game]]:
    """The entries of the hand that follows `sheet`; and the game before each of them, and after the last."""
    entries = list(map(read_line, lines))
    start = Game(rules, Phase.SCORED, hand_number=len(sheet), sheet=sheet)
    return entries, list(accumulate(entries, lambda game, entry: record.apply(game, entry)[0], initial=start))


def begin_game(table: TableState) -> None:
    table.lines = []
    for seat in table.seats:
        credit(table, seat)
        seat.stake = Stake(seat.credit.player, seat.person.kind if seat.person else "house")
    table.effects.append(GameBegan(table.game_number, _header(table), _summary(table)))


def rewind(table: TableState, steps: int) -> None:
    del table.lines[steps:]
    table.effects.append(Rewound(table.game_number, steps, _header(table), _summary(table)))


def _header(table: TableState) -> bytes:
    header = record.Header.of(table.game.rules, (s.name for s in table.seats), table.name, table.started)
    bots = tuple(None if seat.person else seat.bot for seat in table.seats)
    return record.write_line(evolve(header, bots=bots if any(bots) else (), undone=table.undone))


def credit(table: TableState, seat: Seat) -> None:
    """The seat's results are its holder's from now on, even if they leave: nobody walks out on a loss."""
    seat.credit = Credit(seat.person.id if seat.person else f"{HOUSE}{seat.bot}", seat.name)
    bot = None if seat.person else seat.bot
    table.effects.append(Credited(table.game_number, seat.credit.player, seat.name, bot))


def add_line(table: TableState, line: bytes) -> None:
    table.lines.append(line)
    table.effects.append(Recorded(table.game_number, len(table.lines), line))


def finish_hand(table: TableState) -> None:
    game, score = table.game, table.game.sheet[-1]
    entries = (read_line(line) for line in table.lines if line.startswith(_A_MOVE))
    made = [each for each in entries if isinstance(each, record.Move) and not each.claimed]
    moves, stood_in = Counter(each.seat for each in made), Counter(each.seat for each in made if each.by)
    lines, table.lines, shares = [*table.lines, record.write_line(score)], [], []
    for number, (seat, pile) in enumerate(zip(table.seats, game.piles, strict=True)):
        moon, counts = number == score.moon, (moves[number], stood_in[number])
        queen = QUEEN_OF_SPADES in pile and not moon
        shares.append(Share(seat.credit.player, score.scores[number], queen, moon, *counts))
        seat.stake.moves += moves[number]
        seat.stake.stood_in += stood_in[number]
    table.effects.append(HandFinished(table.game_number, game.hand_number, lines, _summary(table), shares))
    if game.winners:
        table.effects.append(GameFinished(_outcome(table), game.winners))
        _tally(table)


def given_up(table: TableState, by_host: bool = False) -> GameGivenUp:
    """Someone alone with house bots may still change their mind, until their first move."""
    outcome, staked = _outcome(table), [seat.number for seat in table.seats if seat.stake.kind != "house"]
    moved = any(isinstance(each, record.Move) and each.seat in staked for each in map(read_line, table.lines))
    scored = bool(table.game.sheet)
    begun = scored or moved or len(staked) > 1
    return GameGivenUp(evolve(outcome, rated=outcome.rated and begun, cut_short=by_host and scored), scored)


def _outcome(table: TableState) -> Outcome:
    game, seats = table.game, []
    for seat, total in zip(table.seats, totals_of(game.rules, game.sheet), strict=True):
        stake, player = seat.stake, seat.credit.player
        own = player == stake.starter
        kind = stake.kind if own or not seat.person else seat.person.kind
        won = _has_won(game, seat) and not (own and stake.conduct == "forfeit")
        seats.append(Finish(player, stake.starter, kind, total, won, stake.conduct))
    return Outcome(table.game_number, tuple(seats), not table.why_unrated, bool(game.winners))


def _has_won(game: Game, seat: Seat) -> bool:
    """A bot that took over from someone who has gone wins nothing for them."""
    return seat.number in game.winners and not (seat.credit.is_a_persons and seat.person is None)


def _tally(table: TableState) -> None:
    game = table.game
    for seat, total in zip(table.seats, game.sheet[-1].totals, strict=True):
        if seat.person:
            seat.person.last_total = total
        player, name = seat.credit.player, seat.credit.name
        key = player if seat.credit.is_a_persons else name  # A house bot may hold several seats.
        was = table.tallies.pop(key, Tally(name))
        table.tallies[key] = Tally(name, was.games + 1, was.wins + _has_won(game, seat), was.points + total)
    for key in list(table.tallies)[:-_TALLIES]:
        del table.tallies[key]


def _summary(table: TableState) -> bytes:
    game, names = table.game, tuple(seat.credit.name for seat in table.seats)
    result = len(game.sheet), totals_of(game.rules, game.sheet), game.winners, table.undone
    past = PastGame(table.game_number, table.name, table.started, game.rules, names, *result)
    return to_json(past)
