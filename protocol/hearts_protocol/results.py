"""What a game came to for each participant. It follows from the record alone, and every reader uses it.

A hand belongs to whoever holds the seat when it is scored, unless a stand-in made most of its moves. The
seat's total, place and win belong to whoever had its latest hand, unless a stand-in has made too many of
their moves in the game. Whatever does not belong to a person belongs to the house bot that played it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import add, sub
from typing import NamedTuple, TypeVar

from attrs import evolve, frozen

from hearts_protocol.game.cards import QUEEN_OF_SPADES
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Game
from hearts_protocol.record import Entry, Header, Moment, Move, Seated
from hearts_protocol.wire.messages import Departure, PastGame

K = TypeVar("K", bound=Hashable)
HOUSE_NAMES = ("Wren", "Otter", "Heron", "Badger", "Finch", "Lynx")  # what a house bot is called, by seat
# The share of someone's moves that they can miss, as when their connection drops, and still keep their seat.
_MOST_MISSED, _MOST_MISSED_IF_RATED = 1 / 4, 1 / 10


@frozen
class Result:
    """One participant's result in one seat. Servers save these, so a new field needs a default."""

    seat: int
    name: str
    kind: str
    person: int | None = None  # their number in the record; None for a house bot
    bot: str | None = None  # which house bot, if the record says
    began: bool = False  # They had the seat at the first deal.
    rated: bool = False  # Their rating is at stake.

    seated: bool = True  # They hold the seat now, though a stand-in may be playing it.
    gone: str = ""  # why a person's seat is not theirs: the reason that they left, or "away"
    moves: int = 0  # This counts the seat's moves since they first took it.
    missed: int = 0  # how many of those a bot made

    # These are counted over the hands that belong to them.
    hands: int = 0
    points: int = 0
    queens: int = 0
    moons: int = 0

    total: int | None = None  # This is the seat's total, if that belongs to them.
    place: int | None = None  # from 1, once the game is over; tied seats share the better place
    won: bool = False
    forfeits: bool = False  # They left a rated game, or it ended as a bot's. That is a last place, for good.


Results = tuple[Result, ...]


class Figures(NamedTuple):
    """What games add to a player's statistics."""

    games: int = 0
    wins: int = 0
    hands: int = 0
    points: int = 0
    queens: int = 0
    moons: int = 0

    def plus(self, other: "Figures") -> "Figures":
        return Figures._make(map(add, self, other))

    def minus(self, other: "Figures") -> "Figures":
        return Figures._make(map(sub, self, other))


_COUNTED_BY_HAND = Figures._fields[2:]  # A `Result` has each of these under the same name.


def results(header: Header, moments: Iterable[Moment]) -> Results:
    """Return the results of a replayed record, as they stand after its last scored hand and who left since.

    A table gets the same as its game goes on, from `at_the_deal`, `after_hand` and `after_giving_up`.
    """
    so_far, unscored = at_the_deal(header), list[Entry]()
    for moment in moments:
        unscored.append(moment.entry)
        if isinstance(moment.entry, HandScore):
            so_far, unscored = after_hand(header, so_far, unscored, moment.game), []
    return after_giving_up(so_far, unscored)


def at_the_deal(header: Header) -> Results:
    bots, kinds = dict(enumerate(header.bots)), dict(enumerate(header.kinds))
    first = []
    for seat, name in enumerate(header.players):
        # In a record with no `kinds`, a house bot may be known only by its name.
        kind = kinds.get(seat) or ("house" if bots.get(seat) or name == HOUSE_NAMES[seat] else "human")
        person = None if kind == "house" else seat
        first.append(
            Result(seat, name, kind, person, bots.get(seat), began=True, rated=header.rated, total=0)
        )
    return tuple(first)


def after_hand(header: Header, before: Results, entries: Iterable[Entry], game: Game) -> Results:
    """Add one hand, given its entries and the game as it was when the hand had been scored."""
    rows = list(before)
    holders = {each.seat: at for at, each in enumerate(rows) if each.seated}
    moves_by_seat = [0] * game.rules.players
    claimed_by_seat = [0] * game.rules.players  # Nobody chose these, so nobody has missed them.
    moves_by_row = defaultdict[int, int](int)
    for entry in entries:
        if isinstance(entry, Seated):
            holders[entry.seat] = _change_hands(rows, entry)
        elif isinstance(entry, Move):
            moves_by_seat[entry.seat] += 1
            if entry.claimed:
                claimed_by_seat[entry.seat] += 1
            elif not entry.by or header.chosen_deal:  # A chosen deal begins with moves made for everyone.
                moves_by_row[holders[entry.seat]] += 1
    missed = [moves_by_seat[r.seat] - claimed_by_seat[r.seat] - moves_by_row[at] for at, r in enumerate(rows)]
    for at, each in enumerate(rows):
        made, not_own = (0, 0) if each.person is None else (moves_by_seat[each.seat], missed[at])
        rows[at] = evolve(each, moves=each.moves + made, missed=each.missed + not_own, total=None)

    most_missed = _MOST_MISSED_IF_RATED if header.rated else _MOST_MISSED
    piles = game.piles
    for seat, at in holders.items():
        holder = rows[at]
        has_hand = holder.person is None or (moves_by_row[at] > 0 and 2 * missed[at] <= moves_by_seat[seat])
        has_seat = has_hand and holder.missed <= most_missed * holder.moves and not holder.forfeits
        if not holder.forfeits and (holder.gone or not has_seat):
            forfeits = holder.rated and bool(game.winners) and not has_seat
            rows[at] = evolve(holder, gone="" if has_seat else "away", forfeits=forfeits)
        stand_in = at if has_seat else _row_of(rows, _house_bot(seat, header.stand_in or None))
        player = at if has_hand else stand_in
        rows[player] = _with_hand(rows[player], game, QUEEN_OF_SPADES in piles[seat])
        rows[stand_in] = _with_seat(rows[stand_in], game)
    return tuple(rows)


def after_giving_up(before: Results, entries: Iterable[Entry]) -> Results:
    """Add the entries of a hand that was never scored. All that counts of it is who left."""
    rows = list(before)
    for entry in entries:
        if isinstance(entry, Seated):
            _change_hands(rows, entry)
    return tuple(rows)


def _change_hands(rows: list[Result], change: Seated) -> int:
    """Give the seat to its new holder, and return the index of their row."""
    for at, each in enumerate(rows):
        if each.seat == change.seat and each.seated:
            gone = "" if each.person is None else change.reason or "left"
            rows[at] = evolve(each, seated=False, gone=gone, forfeits=each.rated and bool(gone))
    if change.kind == "house":
        at = _row_of(rows, _house_bot(change.seat, change.bot))
    else:
        number = _next_person(rows) if change.person is None else change.person
        at = _row_of(rows, Result(change.seat, change.name, change.kind, number))
    rows[at] = evolve(rows[at], name=change.name, seated=True)
    return at


def _next_person(rows: Sequence[Result]) -> int:
    """Return the number that the next latecomer gets."""
    return 1 + max(max(each.seat, each.person or 0) for each in rows)


def _house_bot(seat: int, bot: str | None) -> Result:
    return Result(seat, HOUSE_NAMES[seat], "house", bot=bot, seated=False)


def _row_of(rows: list[Result], new: Result) -> int:
    """Return the index of that participant's row for that seat, which is added if they have none."""
    for at, each in enumerate(rows):
        if (each.seat, each.person, each.bot) == (new.seat, new.person, new.bot):
            return at
    rows.append(new)
    return len(rows) - 1


def _with_hand(result: Result, game: Game, took_queen: bool) -> Result:
    score = game.sheet[-1]
    moon = score.moon == result.seat
    return evolve(
        result,
        hands=result.hands + 1,
        points=result.points + score.scores[result.seat],
        queens=result.queens + (took_queen and not moon),
        moons=result.moons + moon,
    )


def _with_seat(result: Result, game: Game) -> Result:
    totals = game.sheet[-1].totals
    total = totals[result.seat]
    place = 1 + sum(totals[side[0]] < total for side in game.rules.sides)
    return evolve(result, total=total, place=place if game.winners else None, won=result.seat in game.winners)


def owners(results: Results) -> list[Result]:
    """Return, by seat, the participant to whom its total belongs."""
    return sorted((each for each in results if each.total is not None), key=lambda each: each.seat)


def figures_by(results: Results, player_of: Callable[[Result], K]) -> dict[K, Figures]:
    """Add up each player's results. Several seats, as a house bot may have, are still one game."""
    figures: dict[K, Figures] = {}
    for each in results:
        games, wins = int(each.place is not None), int(each.won)
        own = Figures(games, wins, *(getattr(each, name) for name in _COUNTED_BY_HAND))
        if earlier := figures.get(player := player_of(each)):
            own = earlier.plus(own)._replace(games=max(games, earlier.games), wins=max(wins, earlier.wins))
        figures[player] = own
    return figures


def summary(number: int, header: Header, game: Game, results: Results) -> PastGame:
    """Return the game's line in the history."""
    by_seat = owners(results)
    return PastGame(
        number,
        header.table,
        header.started,
        game.rules,
        players=tuple(each.name for each in by_seat),
        hands=len(game.sheet),
        totals=tuple(each.total or 0 for each in by_seat),
        winners=tuple(each.seat for each in by_seat if each.won),
        undone=header.undone,
        rated=header.rated,
        departures=tuple(Departure(each.name, each.seat, each.gone) for each in results if each.gone),
    )
