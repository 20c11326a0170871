"""What a match produces: each bot's conduct, each deal's outcome, and the final results."""

from collections import Counter
from typing import NamedTuple

import orjson
from attrs import Factory, asdict, define, frozen

from hearts_client.arena.match import Match, Pair
from hearts_protocol.text import counted

NOT_ASKED = "not asked"  # A move counts as this kind of fault while the bot is being passed over.
_MOST_TIMEOUTS = 6
_MOST_RESTARTS = 30
_MOVES_A_RESTART = 10
_MOST_FAULTS = 30
_EXAMPLES = 5


@frozen
class FaultExample:
    deal: int
    message: str
    detail: str
    position: str  # the update that it was sent, as JSON


@define
class Conduct:
    """How a bot has behaved, and the one rule by which it is disqualified.

    It is kept in journals, so a new field needs a default.
    """

    moves: int = 0  # the moves that it made without a fault
    seconds: float = 0
    longest: float = 0
    faults: Counter[str] = Factory(Counter)
    first_fault: str = ""
    restarts: int = 0  # how often a fault made its process start again
    examples: list[FaultExample] = Factory(list)  # one fault from each of a few deals
    stopped: str = ""  # why a referee asked it for nothing more, if one did

    def add(self, more: "Conduct") -> None:
        self.moves += more.moves
        self.seconds += more.seconds
        self.longest = max(self.longest, more.longest)
        self.faults += more.faults
        self.restarts += more.restarts
        self.first_fault = self.first_fault or more.first_fault
        self.examples += more.examples[: _EXAMPLES - len(self.examples)]
        self.stopped = self.stopped or more.stopped

    @property
    def ms_per_move(self) -> float:
        return 1000 * self.seconds / max(self.moves, 1)

    @property
    def longest_ms(self) -> float:
        return 1000 * self.longest

    def why_too_slow(self, timeout: float) -> str:
        """Return a sentence if the bot's timeouts or restarts are holding the match up, and otherwise ""."""
        if self.faults["timeout"] >= _MOST_TIMEOUTS:
            return f"It ran out of time {_MOST_TIMEOUTS} times, with {timeout:g} s for a move."
        if self.restarts >= max(_MOST_RESTARTS, self.moves / _MOVES_A_RESTART):
            return (
                f"Its process had to be started again {counted(self.restarts, 'time')}. {self._first_cause}"
            )
        return self.stopped

    def why_disqualified(self, timeout: float) -> str:
        """Return a sentence if the bot is to be disqualified, and otherwise "".

        A bot is disqualified for being too slow, or for failing at most of its moves, since its score would
        then not be its own.
        """
        failed = self.faults.total()
        is_clear = failed - self.faults[NOT_ASKED] >= _MOST_FAULTS
        if why := self.why_too_slow(timeout):
            return why
        return (
            f"It failed at most of its moves. {self._first_cause}" if failed > self.moves and is_clear else ""
        )

    @property
    def _first_cause(self) -> str:
        return self.first_fault.partition("\n")[0]


@define
class PairStats:
    """How one bot did against another, summed over seats and seatings."""

    seats: int = 0
    hands: int = 0
    points: int = 0
    moons: int = 0
    moons_allowed: int = 0
    wins: float = 0  # shares of whole games


class WorstPlay(NamedTuple):
    """The seat and seating of a deal in which a bot did worst. Its feedback is drawn from these."""

    loss: float  # the points a hand that it took beyond the mean for those cards
    seat: int
    moves: str  # every seat's moves, in order, with commas between them


@define
class DealOutcome:
    """What happened in one deal, over all its seatings."""

    number: int
    pair_stats: dict[Pair, PairStats]  # by the bot and its opponent
    conduct: dict[int, Conduct]  # by bot
    worst_seating: int = 1  # the seating in which the first bot did worst, counted from 1
    worst_plays: dict[int, WorstPlay] = Factory(dict)  # by bot, apart from the built-in ones
    records: list[bytes] = Factory(list)


@frozen
class Estimate:
    mean: float
    stderr: float | None  # None if there are too few deals to tell


@frozen(kw_only=True)
class BotResult:
    name: str
    points: Estimate  # the points that it takes in a hand
    rating: Estimate  # how many points a hand fewer it takes than the average entrant
    win_rate: Estimate | None  # None unless whole games were played
    hands: int  # the hands played at the tables where it sat
    moons: int
    moons_allowed: int
    conduct: Conduct


@frozen
class PairResult:
    """How two bots compare. `first` and `second` are places in `MatchResults.bots`."""

    first: int
    second: int
    gap: Estimate  # the first's points a hand minus the second's
    settled: bool = False  # whether it is clear which is better; this is not tested at mixed tables
    within: float | None = None  # the margin, if the gap has been shown to be no larger


@frozen
class WorstDeal:
    """One of the deals in which the first bot lost most."""

    deal: int
    seating: int  # the one in which it did worst, counted from 1
    difference: float  # how many more points a hand it took than the others


@frozen
class Disqualified:
    name: str
    reason: str
    faults: dict[str, int] = Factory(dict)  # by kind


@frozen
class MatchResults:
    """Everything that is reported of a match. Each entrant is in `bots`, `disqualified` or `unplayed`."""

    match: Match
    deals: int = 0
    bots: tuple[BotResult, ...] = ()  # in the order in which they were named
    pairs: tuple[PairResult, ...] = ()
    worst: tuple[WorstDeal, ...] | None = None  # None unless they were asked for
    disqualified: tuple[Disqualified, ...] = ()
    unplayed: tuple[str, ...] = ()  # the names of those for whom no deal has counted yet
    interrupted: bool = False

    @property
    def order(self) -> list[int]:
        """The places in `bots`, from the best rated to the worst."""
        return sorted(range(len(self.bots)), key=lambda bot: -self.bots[bot].rating.mean)

    @property
    def ranking(self) -> list[BotResult]:
        return [self.bots[bot] for bot in self.order]

    def to_json(self) -> bytes:
        """Return what `--json` prints. Scripts read it, so its keys and their order must not change."""
        match = self.match
        fields: dict[str, object] = {
            "deals": self.deals,
            "bots": [self._bot_fields(bot) for bot in self.bots],
            "pairs": [
                {"first": pair.first, "second": pair.second} | self._gap_fields(pair) for pair in self.pairs
            ],
        }
        if len(self.pairs) == 1 and not match.mixed:
            fields["difference"] = self._gap_fields(self.pairs[0])
        if self.worst is not None:
            fields["worst"] = [asdict(each) for each in self.worst]
        fields |= {
            "seed": match.seed,
            "whole_games": match.whole_games,
            "mixed": match.mixed,
            "rules": match.rules.summary(),
            "disqualified": [asdict(each) for each in self.disqualified],
            "unplayed": self.unplayed,
            "interrupted": self.interrupted,
        }
        return orjson.dumps(fields)

    def _bot_fields(self, bot: BotResult) -> dict[str, object]:
        rating = {"rating": asdict(bot.rating)}
        return {
            "name": bot.name,
            "points_per_hand": bot.points.mean,
            "stderr": bot.points.stderr,
            **({} if self.match.mixed else rating),
            **({"win_rate": asdict(bot.win_rate)} if bot.win_rate else {}),
            "hands": bot.hands,
            "moons": bot.moons,
            "moons_allowed": bot.moons_allowed,
            **(rating if self.match.mixed else {}),
            "ms_per_move": bot.conduct.ms_per_move,
            "longest_ms": bot.conduct.longest_ms,
            "faults": dict(bot.conduct.faults),
        }

    def _gap_fields(self, pair: PairResult) -> dict[str, object]:
        fields: dict[str, object] = asdict(pair.gap)
        if not self.match.mixed:
            fields["settled"] = pair.settled
        if pair.within is not None:
            fields["within"] = pair.within
        return fields
