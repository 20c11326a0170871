"""What is to be played, and who sits where."""

from functools import cached_property
from itertools import combinations

from attrs import frozen

from hearts_client.runners.catalog import Named
from hearts_protocol.game.rules import Rules

Seating = tuple[int, ...]  # by seat, which bot is there
Pair = tuple[int, int]


@frozen(kw_only=True)
class Match:
    bots: tuple[Named, ...]
    rules: Rules
    seed: int
    whole_games: bool = False
    timeout: float = 10
    echo: bool = False  # what the bots print
    keep_records: bool = False

    @cached_property
    def pairs(self) -> list[Pair]:
        return list(combinations(range(len(self.bots)), 2))

    def seatings(self, pair: Pair) -> list[Seating]:
        """Every way to share the table as evenly as can be, so each bot holds every hand equally often.

        Partners are always the same bot.
        """
        sides, (first, second) = len(self.rules.sides), pair
        shares = [
            each
            for size in sorted({sides // 2, (sides + 1) // 2})
            for each in combinations(range(sides), size)
        ]
        return [
            tuple(first if seat % sides in share else second for seat in range(self.rules.players))
            for share in shares
        ]
