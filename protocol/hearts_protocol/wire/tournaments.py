"""What a server sends about tournaments."""

from enum import StrEnum, auto

from attrs import frozen

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat

FEWEST_ENTRANTS, MOST_ENTRANTS = 3, 1000


class Stage(StrEnum):
    OPEN = auto()  # taking entries
    PLAYING = auto()
    BREAK = auto()  # between rounds
    OVER = auto()
    CANCELLED = auto()


_UNDER_WAY = (Stage.PLAYING, Stage.BREAK)
# An organiser's action that is not listed here can be taken at any stage before the end.
_STAGES_FOR = {
    "start": (Stage.OPEN,),
    "next": (Stage.BREAK,),
    "call_time": (Stage.PLAYING,),
    "pause": _UNDER_WAY,
    "resume": _UNDER_WAY,
    "correct": tuple(Stage),
}
_STAGES_IN_WORDS: dict[str, str] = {
    Stage.OPEN: "has not started",
    Stage.PLAYING: "has a round in play",
    Stage.BREAK: "is between rounds",
    Stage.OVER: "is over",
    Stage.CANCELLED: "has been cancelled",
}
# These actions stop every game in play, so they are refused while any of those is rated.
STOPS_GAMES = {"call_time": "call time", "pause": "pause the tournament", "cancel": "cancel the tournament"}


def why_not_at_this_stage(action: str, tournament: str, stage: str) -> str:
    """Return why an organiser cannot take this action at this stage, or the empty string if they can."""
    if stage in _STAGES_FOR.get(action, (Stage.OPEN, *_UNDER_WAY)):
        return ""
    return f"{tournament} {_STAGES_IN_WORDS.get(stage, 'is at another stage')}."


@frozen
class TournamentSummary:
    """What a tournament is, and how far it has got."""

    tournament: str
    number: int
    organiser: str
    stage: str  # a `Stage`, or one that a newer server has
    round: int  # the latest to have begun. A final is the one after the last of `rounds`.
    rounds: int
    entrants: int
    rules: Rules
    seating: str = "mixed"
    duplicate: bool = False
    final: bool = False
    restricted: bool = False  # Entering takes a code, or a place on a list of names.
    paused: bool = False
    rated: bool = False

    @property
    def ended(self) -> bool:
        return self.stage in (Stage.OVER, Stage.CANCELLED)

    @property
    def rounds_finished(self) -> int:
        return self.round - (self.stage == Stage.PLAYING)


@frozen
class Tournaments:
    tournaments: tuple[TournamentSummary, ...]
    page: int
    more: bool


@frozen
class Entry:
    """One entrant's line of the standings."""

    name: str
    place: int
    score: float
    scores: tuple[float, ...]  # by round
    final: float | None
    missed: tuple[int, ...]  # rounds
    corrected: tuple[int, ...]
    wins: int
    points: int
    withdrawn: bool

    @property
    def leads(self) -> bool:
        """Whether they are in first place, having played at least one round."""
        return self.place == 1 and len(self.missed) < len(self.scores) + (self.final is not None)


@frozen
class Placing:
    table: str
    seat: int
    players: tuple[str | None, ...]  # None for a house bot


@frozen
class Board:
    bill: TournamentSummary
    standings: tuple[Entry, ...]
    skip: int = 0
    time_left_ms: int | None = None  # of the round, or of the break
    # This counts the tables that are still playing or, in a break, the entrants who are not ready.
    waiting: int = 0
    waiting_for: tuple[str, ...] = ()  # These are the names of the first few of those.
    you: Entry | None = None
    placing: Placing | None = None  # In a break, it is for the next round.
    ready: bool = False
    organising: bool = False
    code: str | None = None
    asking: tuple[str, ...] = ()  # those who have been turned away, and could be admitted


@frozen
class TableResult:
    table: str
    game: int
    players: tuple[str | None, ...]
    hands: tuple[BySeat, ...]
    scores: tuple[float, ...]  # by seat, for the round


@frozen
class Results:
    tournament: str
    round: int
    tables: tuple[TableResult, ...]
    page: int
    more: bool
    share: float = 0  # in duplicate, how much of the others' results with the same cards was taken off


@frozen
class RecordPart:
    round: int
    table: int  # from 1
    lines: tuple[str, ...]


@frozen
class Export:
    parts: tuple[RecordPart, ...]
    more: bool
