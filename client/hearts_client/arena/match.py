"""What is to be played, and who sits where."""

from collections.abc import Collection
from functools import cached_property
from itertools import combinations
from random import Random

from attrs import frozen

from hearts_client.runners.catalog import Named
from hearts_protocol.game.rules import PASS_CYCLE, Rules
from hearts_protocol.game.state import Game

Seating = tuple[int, ...]  # by seat, which bot is there
Pair = tuple[int, int]
Group = tuple[int, ...]  # the bots that share a table


@frozen(kw_only=True)
class Match:
    bots: tuple[Named, ...]
    entries: tuple[Named, ...] = ()  # the bots, and those that have been disqualified
    rules: Rules
    seed: int
    whole_games: bool = False
    mixed: bool = False  # Each side of a table is a different bot.
    gauntlet: bool = False  # Only the first bot meets the others.
    timeout: float = 10
    fresh: bool = False  # a new process for each seating of each deal, and not only of each batch
    sandbox: int = 0  # the megabytes that each bot has in one; 0 for none
    echo: bool = False  # what the bots print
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
        """Those that play a deal: every pair, or else one mixed table; but none with a bot that is `out`.

        In each run of as many mixed deals as there are bots, every bot plays equally often.
        """
        if not self.mixed:
            return [pair for pair in self.pairs if pair[0] not in out and pair[1] not in out]
        count = len(self.bots)
        run, turn = divmod(deal - 1, count)
        chance = Random(f"{self.seed} run {run}")
        order, steps = chance.sample(range(count), count), chance.sample(range(count), len(self.rules.sides))
        table = tuple(order[(turn + step) % count] for step in steps)
        return [] if any(bot in out for bot in table) else [table]

    def seatings(self, group: Group) -> list[Seating]:
        """Each bot holds every hand equally often. Partners are always the same bot.

        A mixed table is turned round. A pair shares it in every way that is as even as can be.
        """
        sides, seats = len(self.rules.sides), range(self.rules.players)
        if self.mixed:
            return [tuple(group[(seat - turn) % sides] for seat in seats) for turn in range(sides)]
        sizes, (first, second) = sorted({sides // 2, (sides + 1) // 2}), group
        shares = [each for size in sizes for each in combinations(range(sides), size)]
        return [tuple(first if seat % sides in share else second for seat in seats) for share in shares]
