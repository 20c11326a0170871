"""Who sits where in a round. House bots are spread over the tables, and go to those who have met fewest."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from hearts_protocol.game.rules import Rules
from hearts_server.tournament.state import Draw

_SWAPS = 12_000  # One draw tries at most this many swaps, which bounds its time.
# With this few entrants, a careless round can spoil the later ones, so they are planned together.
_SMALL_FIELD = 24
_ROUNDS_PLANNED = 5
_SEATINGS_TRIED = 12
# Meeting a bot again counts as this many repeated meetings. A bot changes a score, so fairness over them
# comes first.
_BOT_WEIGHT = 6
# Each place that someone sits from their own table counts as this many repeated meetings.
_PLACE_WEIGHT = 1 / 3
_SWISS_PASSES = 3

Group = list[str | None]


class Meetings:
    """How often each pair has sat together. None, the house, is met once for each of its seats."""

    def __init__(self, rules: Rules, past: Iterable[Sequence[str | None]]) -> None:
        self.met: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
        self.partnered: Counter[tuple[str | None, str | None]] = Counter()
        for table in past:
            self.add(table)
            self.partnered.update(_partners(rules, table))

    def add(self, table: Sequence[str | None]) -> None:
        for one, other in itertools.permutations(table, 2):
            self.met[one][other] += 1

    def move(self, player: str | None, table: Group, seat: int, times: int) -> None:
        """Add, or take away, the meetings of a player with the others at the table."""
        for number, other in enumerate(table):
            if number != seat:
                self.met[player][other] += times
                self.met[other][player] += times

    def repeats(self, player: str | None, table: Group, seat: int) -> int:
        met = self.met[player]
        return sum([met[other] * (1 if other else _BOT_WEIGHT) for n, other in enumerate(table) if n != seat])


def mixed(rules: Rules, players: Sequence[str], past: Draw, rounds_left: int, chance: Random) -> Draw:
    """Draw a round with as few repeated meetings as a bounded search can find."""
    meetings = Meetings(rules, past)
    planned = min(rounds_left, _ROUNDS_PLANNED) if len(players) <= _SMALL_FIELD else 1
    rounds = [
        _split(chance.sample(players, len(players)), _sizes(rules, players), rules) for _ in range(planned)
    ]
    for table in itertools.chain(*rounds):
        meetings.add(table)
    seats = [(t, seat) for t, table in enumerate(rounds[0]) for seat, player in enumerate(table) if player]
    swaps = min(_SWAPS, 40 * len(players) ** 2) if len(rounds[0]) > 1 and (past or planned > 1) else 0
    for step in range(swaps):
        tables, (a, i), (b, j) = chance.choice(rounds), chance.choice(seats), chance.choice(seats)
        if a != b:  # Early on a slightly worse plan is allowed, as a way out of a dead end.
            allowed = -math.log(1 - chance.random()) * 0.5 * (1 - step / swaps) * (planned > 1)
            _try_swap(meetings, tables[a], i, tables[b], j, allowed)
    return [_seated(rules, table, meetings, chance) for table in rounds[0]]


def _try_swap(meetings: Meetings, here: Group, i: int, there: Group, j: int, allowed: float) -> None:
    one, other = here[i], there[j]
    # As they sit now, the counts include this very meeting.
    now = sum(len(t) - 1 - t.count(None) + _BOT_WEIGHT * t.count(None) ** 2 for t in (here, there))
    before = meetings.repeats(one, here, i) + meetings.repeats(other, there, j) - now
    if meetings.repeats(one, there, j) + meetings.repeats(other, here, i) - before <= allowed:
        for player, (old, seat), (new, to) in ((one, (here, i), (there, j)), (other, (there, j), (here, i))):
            meetings.move(player, old, seat, -1)
            meetings.move(player, new, to, 1)
        here[i] = other
        there[j] = one


def by_standing(rules: Rules, ranked: Sequence[str], past: Draw, chance: Random) -> Draw:
    """Draw a round in which neighbours in the standings sit together, with swaps to avoid rematches."""
    meetings = Meetings(rules, past)
    sizes = _sizes(rules, ranked)
    small = min(sizes)
    full = max(sizes)
    # For each number of small tables so far, this has the fewest bots met again, and the sizes that give it.
    best: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    for table in range(len(sizes)):
        options: defaultdict[int, list[tuple[int, tuple[int, ...]]]] = defaultdict(list)
        for smalls, (cost, chosen) in best.items():
            at = table * full - smalls * (full - small)
            options[smalls].append((cost, (*chosen, -full)))
            if smalls < sizes.count(small) and small < full:
                again = sum(meetings.met[player][None] for player in ranked[at : at + small])
                options[smalls + 1].append((cost + again, (*chosen, -small)))
        best = {smalls: min(ways) for smalls, ways in options.items()}
    sizes = [-size for size in best[max(best)][1]]
    tables = _split(ranked, sizes, rules)
    _avoid_rematches(tables, ranked, Meetings(rules, [*past, *past[-len(tables) :]]))  # The last count twice.
    return [_seated(rules, table, meetings, chance) for table in tables]


def _avoid_rematches(tables: list[Group], ranked: Sequence[str], meetings: Meetings) -> None:
    """Make the best swaps between neighbouring tables. Nobody ends up more than one table from their own."""
    rank = {player: place for place, player in enumerate(ranked)}
    home = {player: number for number, table in enumerate(tables) for player in table if player}
    spans = [[rank[player] for player in table if player] for table in tables]

    def cost(player: str, number: int, seat: int) -> float:
        if abs(number - home[player]) > 1:
            return math.inf
        places_away = max(0, spans[number][0] - rank[player], rank[player] - spans[number][-1])
        return meetings.repeats(player, tables[number], seat) + _PLACE_WEIGHT * places_away

    for upper, lower in list(itertools.pairwise(range(len(tables)))) * _SWISS_PASSES:
        here, there = tables[upper], tables[lower]
        gain, i, j = max(
            (cost(one, upper, i) + cost(other, lower, j) - cost(one, lower, j) - cost(other, upper, i), i, j)
            for (i, one), (j, other) in itertools.product(enumerate(here), enumerate(there))
            if one and other
        )
        if gain > 1e-9:
            here[i], there[j] = there[j], here[i]


def final(rules: Rules, ranked: Sequence[str]) -> Draw:
    """Seat the leaders at one table. With partners, the first plays with the last."""
    (table,), half = _split(ranked[: rules.players], [rules.players], rules), rules.players // 2
    return [(*table[:half], *reversed(table[half:]))]


def _sizes(rules: Rules, players: Sequence[str]) -> list[int]:
    """Return how many entrants each table has, as nearly the same as can be."""
    tables = -(-len(players) // rules.players)
    return [(len(players) + table) // tables for table in reversed(range(tables))]


def _split(players: Sequence[str], sizes: Sequence[int], rules: Rules) -> list[Group]:
    queue = iter(players)
    groups = [list(itertools.islice(queue, size)) for size in sizes]
    return [[*group, *[None] * (rules.players - len(group))] for group in groups]


def _seated(rules: Rules, table: Group, meetings: Meetings, chance: Random) -> tuple[str | None, ...]:
    """Put a table's players in a random order or, with partners, in one that repeats few partnerships."""
    orders = (chance.sample(table, len(table)) for _ in range(_SEATINGS_TRIED if rules.teams else 1))
    return tuple(min(orders, key=lambda order: sum(meetings.partnered[p] for p in _partners(rules, order))))


def _partners(rules: Rules, table: Sequence[str | None]) -> list[tuple[str | None, str | None]]:
    pairs = (pair for side in rules.sides for pair in itertools.permutations(side, 2))
    return [(table[one], table[other]) for one, other in pairs if table[one]]
