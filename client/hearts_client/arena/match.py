"""What a match is: its bots and their labels, its rules, and who sits where in each deal."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import combinations, count
from random import Random

from attrs import evolve, frozen

from hearts_client.runners.catalog import NamedBot
from hearts_protocol.game.rules import PASS_CYCLE, Rules
from hearts_protocol.game.state import Game
from hearts_protocol.text import MAX_NAME, printable

Seating = tuple[int, ...]  # by seat, which bot is there
Pair = tuple[int, int]
Group = tuple[int, ...]  # the bots that share a table


@frozen(kw_only=True)
class Match:
    bots: tuple[NamedBot, ...]
    entries: tuple[NamedBot, ...] = ()  # every entrant, including those that could not be loaded
    rules: Rules
    seed: int
    whole_games: bool = False
    mixed: bool = False  # Each side of a table is a different bot.
    gauntlet: bool = False  # Only the first bot meets the others.
    timeout: float = 10
    fresh: bool = False  # Start new processes for each seating of each deal, and not only of each batch.
    sandbox: int = 0  # the megabytes that each bot has in its sandbox, or 0 for no sandbox
    echo: bool = False  # Show what the bots print.
    keep_records: bool = False

    @cached_property
    def pairs(self) -> list[Pair]:
        return [pair for pair in combinations(range(len(self.bots)), 2) if not (self.gauntlet and pair[0])]

    @property
    def fewest_bots(self) -> int:
        return len(self.rules.sides) if self.mixed else 2

    def new_game(self, deal: int) -> tuple[Game, Random]:
        """Return the game that a deal begins with, and what shuffles its cards."""
        hands_before = 0 if self.whole_games else (deal - 1) % PASS_CYCLE
        return Game(self.rules, hand_number=hands_before), Random(f"{self.seed} {deal}")

    def groups(self, deal: int, out: Collection[int] = ()) -> list[Group]:
        """Return the groups of bots that play a deal: every pair, or else one mixed table.

        A group is left out if it has a bot that is `out`. In each run of as many mixed deals as there are
        bots, every bot plays equally often.
        """
        if not self.mixed:
            return [pair for pair in self.pairs if pair[0] not in out and pair[1] not in out]
        bots = len(self.bots)
        run, turn = divmod(deal - 1, bots)
        chance = Random(f"{self.seed} run {run}")
        order = chance.sample(range(bots), bots)
        steps = chance.sample(range(bots), len(self.rules.sides))
        table = tuple(order[(turn + step) % bots] for step in steps)
        return [] if any(bot in out for bot in table) else [table]

    def seatings(self, group: Group) -> list[Seating]:
        """Return the ways in which a group is seated, so that each bot holds every hand equally often.

        A mixed table is rotated. A pair splits the table's sides as evenly as it can, in every possible way.
        Partners are always the same bot.
        """
        sides, seats = len(self.rules.sides), range(self.rules.players)
        if self.mixed:
            return [tuple(group[(seat - turn) % sides] for seat in seats) for turn in range(sides)]
        sizes = sorted({sides // 2, (sides + 1) // 2})
        first, second = group
        shares = [each for size in sizes for each in combinations(range(sides), size)]
        return [tuple(first if seat % sides in share else second for seat in seats) for share in shares]


def with_distinct_labels(bots: Sequence[NamedBot]) -> tuple[NamedBot, ...]:
    """Relabel bots that share a label by what differs in their parameters or paths, or else by number."""
    labels = [_by_parameters(each, bots) for each in bots]
    for label in (label for label, times in Counter(labels).items() if times > 1):
        twins = {
            n: each.script.parent.parts
            for n, each in enumerate(bots)
            if labels[n] == label and each.script and not each.is_renamed
        }
        depth = min(map(len, twins.values()), default=0)
        start = next((at for at in range(depth) if len({parts[at] for parts in twins.values()}) > 1), depth)
        end = next(
            (at for at in range(depth - start) if len({parts[-1 - at] for parts in twins.values()}) > 1), 0
        )
        for number, parts in twins.items():
            labels[number] = printable("/".join(parts[start : len(parts) - end]))[-2 * MAX_NAME :] or label
    for number, label in enumerate(labels):
        if label in labels[:number]:
            labels[number] = next(each for n in count(2) if (each := f"{label} {n}") not in labels)
    return tuple(evolve(each, label=label) for each, label in zip(bots, labels, strict=True))


def _by_parameters(named: NamedBot, bots: Sequence[NamedBot]) -> str:
    """Return a label with only the parameters that differ, as the usual one may be cut short before them."""
    twins = [each for each in bots if each.label == named.label and not each.is_renamed]
    own = [pair for pair in named.parameters if any(pair not in each.parameters for each in twins)]
    if named.is_renamed or not own:
        return named.label
    differing = ",".join(f"{name}={value}" for name, value in own)
    return printable(f"{named.label.partition(',')[0]},{differing}")[: 2 * MAX_NAME]
