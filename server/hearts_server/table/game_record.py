"""Writing a game down as it is played: its record, and the results that follow from that."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from attrs import evolve

from hearts_protocol import record, results
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import Sheet
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.wire.converter import to_json
from hearts_protocol.wire.messages import Tally
from hearts_server.ratings import GameOutcome
from hearts_server.table.effects import (
    GameBegan,
    GameFinished,
    GameGivenUp,
    HandFinished,
    Joined,
    Recorded,
    Rewound,
)
from hearts_server.table.state import Seat, TableState

_TALLIES = 20  # A table keeps this many people's standings, and drops those who played longest ago.
_A_DEAL = b'{"type":"deal"'


@lru_cache(maxsize=2048)
def move_line(seat: int, choice: tuple[str, ...], by: record.StandIn | None, claimed: bool) -> bytes:
    return record.write_line(record.Move(seat, choice, by, claimed))


def played_again(rules: Rules, sheet: Sheet, lines: Sequence[bytes]) -> tuple[list[record.Entry], list[Game]]:
    """Replay the hand that follows `sheet`. Return its entries, and the game before and after each."""
    entries = list(map(record.read_entry, lines))
    start = Game(rules, Phase.SCORED, hand_number=len(sheet), sheet=sheet)
    return entries, list(accumulate(entries, lambda game, entry: record.apply(game, entry)[0], initial=start))


def begin_game(table: TableState) -> None:
    seats = table.seats
    bots = tuple(None if seat.person else seat.bot for seat in seats)
    table.lines = []
    table.why_unrated_at_deal = table.why_next_is_unrated
    table.header = header = evolve(
        record.Header.of(table.game.rules, (seat.name for seat in seats), table.name, table.started),
        bots=bots if any(bots) else (),
        kinds=tuple(seat.person.kind if seat.person else "house" for seat in seats),
        stand_in=table.absence.stand_in,
        rated=not table.why_unrated_at_deal,
        chosen_deal=bool(table.policy.set_deal),
    )
    people = tuple(seat.person.id if seat.person else "" for seat in seats)
    table.outcome = GameOutcome(table.game_number, results.at_the_deal(header), people)
    table.effects.append(GameBegan(table.game_number, record.write_line(header), _summary(table)))
    table.effects += [Joined(table.game_number, person.id, person.name) for person in table.seated]


def add_line(table: TableState, line: bytes) -> None:
    table.lines.append(line)
    table.effects.append(Recorded(table.game_number, len(table.lines), line))


def note_latecomer(table: TableState, seat: Seat) -> None:
    assert seat.person
    person = seat.person
    people = table.outcome.people
    if person.id not in people:
        table.outcome = evolve(table.outcome, people=(people := (*people, person.id)))
    change = record.Seated(seat.number, person.name, person.kind, people.index(person.id))
    add_line(table, record.write_line(change))
    table.effects.append(Joined(table.game_number, person.id, person.name))


def note_departure(table: TableState, seat: Seat, reason: str) -> None:
    """Record that the seat's player has gone, and that the stand-in has it from now on."""
    name = results.HOUSE_NAMES[seat.number]
    change = record.Seated(seat.number, name, "house", bot=table.absence.stand_in, reason=reason)
    add_line(table, record.write_line(change))


def note_new_bot(table: TableState, seat: Seat) -> None:
    add_line(table, record.write_line(record.Seated(seat.number, seat.name, "house", bot=seat.bot)))


def rewind(table: TableState, steps: int) -> None:
    assert table.header
    del table.lines[steps:]
    table.header = evolve(table.header, undone=True)
    table.effects.append(Rewound(table.game_number, steps, record.write_line(table.header), _summary(table)))


def finish_hand(table: TableState) -> None:
    assert table.header
    game = table.game
    before = table.outcome
    score = game.sheet[-1]
    after = results.after_hand(table.header, before.results, _moves_and_changes(table), game)
    table.outcome = evolve(before, results=after)
    lines = [*table.lines, record.write_line(score)]
    table.lines = []
    table.effects.append(
        HandFinished(game.hand_number, lines, _summary(table), score.scores, before, table.outcome)
    )
    if game.winners:
        table.effects.append(GameFinished(table.outcome))
        _tally(table)


def give_up(table: TableState) -> GameGivenUp:
    changes = [each for each in _moves_and_changes(table) if isinstance(each, record.Seated)]
    table.outcome = evolve(table.outcome, results=results.after_giving_up(table.outcome.results, changes))
    lines = list(map(record.write_line, changes))
    return GameGivenUp(table.outcome, len(table.game.sheet), lines, _summary(table))


def _moves_and_changes(table: TableState) -> list[record.Entry]:
    """Return the entries of the hand in play without its deal, which is slow to read and not needed."""
    return [record.read_entry(line) for line in table.lines if not line.startswith(_A_DEAL)]


def _tally(table: TableState) -> None:
    for seat, total in zip(table.seats, table.game.sheet[-1].totals, strict=True):
        if seat.person:
            seat.person.last_total = total
    for owner in results.owners(table.outcome.results):
        # A house bot may hold several seats, and here it goes by the name that it has in each.
        key = owner.name if owner.person is None else table.outcome.player_of(owner)
        was = table.tallies.pop(key, Tally(owner.name))
        points = was.points + (owner.total or 0)
        table.tallies[key] = Tally(owner.name, was.games + 1, was.wins + owner.won, points)
    for key in list(table.tallies)[:-_TALLIES]:
        del table.tallies[key]


def _summary(table: TableState) -> bytes:
    assert table.header
    return to_json(results.summary(table.game_number, table.header, table.game, table.outcome.results))
