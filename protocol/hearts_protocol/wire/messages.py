"""What a server sends. A message's `type` on the wire is its class name in snake case."""

from typing import Any

import orjson
from attrs import field, frozen

from hearts_protocol.errors import FATAL, Code, Failure, Refusal
from hearts_protocol.game.cards import Card, read_card
from hearts_protocol.game.events import Events
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat
from hearts_protocol.game.view import Occupants, View
from hearts_protocol.text import printable
from hearts_protocol.wire.commands import VERSIONS, CommandId, Secret, TableOptions
from hearts_protocol.wire.players import Devices, Profile, Standings
from hearts_protocol.wire.tournaments import Board, Export, Results, Tournaments, TournamentSummary

GAMES_A_PAGE, HANDS_A_PAGE = 50, 20  # of `Games`, and of a `Record`


@frozen
class Info:
    name: str
    server_id: str
    versions: tuple[int, ...]
    needs_password: bool = True  # A server that does not say may need one.


@frozen
class NamedPreset:
    name: str
    summary: str
    options: dict[str, Any]


@frozen
class Left:
    """The client is no longer at this table or, if it was at none, in the tournament of this name."""

    table: str
    reason: str


@frozen
class Welcome:
    version: int
    name: str
    token: Secret = field(repr=False)
    bots: tuple[str, ...] = ()
    table: str | None = None  # This names the table at which a seat is being resumed.
    host_table: str | None = None
    server: str = ""
    presets: tuple[NamedPreset, ...] = ()  # These are the operator's own presets.
    tournament: str | None = None  # the one that the player has entered
    motd: str = ""
    left: Left | None = None  # The player was sent from this table while they were not connected.


@frozen
class Ok:
    id: CommandId


@frozen
class Error:
    code: str
    message: str
    fatal: bool
    reason: str | None = None
    id: CommandId = None
    versions: tuple[int, ...] = ()

    @classmethod
    def of(cls, refusal: Refusal, command_id: CommandId = None) -> "Error":
        versions = VERSIONS if refusal.code == Code.UNSUPPORTED_VERSION else ()
        return cls(refusal.code, refusal.message, refusal.code in FATAL, refusal.reason, command_id, versions)

    def refusal(self) -> Refusal:
        return Refusal(self.code, self.message, self.reason)


@frozen
class Listing:
    """A table as the lobby shows it."""

    table: str
    phase: str
    rules: Rules
    players: Occupants
    hand_number: int
    open_seats: tuple[int, ...]
    clock: int = 0
    rated: bool = False


@frozen
class Tables:
    tables: tuple[Listing, ...]
    page: int
    pages: int
    tournaments: tuple[TournamentSummary, ...] = ()  # those that have not ended, on the first page


def _with_cards(options: tuple[str, ...]) -> tuple[str, ...]:
    if options and isinstance(options[0], Card):
        return options
    return tuple([read_card(option) or option for option in options])


@frozen(slots=False)
class Prompt:
    id: int
    kind: str  # a `Kind`, or one that a newer server has
    count: int
    options: tuple[str, ...] = field(converter=_with_cards)
    time_left_ms: int | None = None

    @property
    def first_options(self) -> tuple[str, ...]:
        """A legal answer that takes no thought."""
        return self.options[: self.count]


@frozen(slots=False)
class Tally:
    """How someone has done in the games at one table."""

    name: str
    games: int = 0
    wins: int = 0
    points: int = 0


@frozen(kw_only=True, slots=False)
class Setup(TableOptions):
    """What there is to know of a table besides its game."""

    # These three options are given as they now apply, and not as they were asked for.
    clock: int = 0
    hints: bool = False
    rated: bool = False

    code: str | None = None
    watchers: int = 0
    game: int = 0
    host: str | None = None
    paused_by: str | None = None
    queue: tuple[str, ...] = ()
    standings: tuple[Tally, ...] = ()  # only between games
    organised: bool = False  # Nobody at the table runs it.
    why_unrated: str = ""
    friendly: bool = False  # It is unrated whatever its rules, by request or by default.
    undone: bool = False  # A move of this game has been taken back.


_PLAIN = Setup()


@frozen(slots=False)
class Update:
    table: str
    events: Events
    view: View
    prompt: Prompt | None = None
    setup: Setup = _PLAIN
    # These are the milliseconds that are left on each seat's clock. There are none if the table has no clock.
    clocks: tuple[int | None, ...] = ()


@frozen
class Chat:
    name: str
    text: str
    table: str | None  # None in the lobby
    notice: bool = False  # from the server itself, whose name it has


@frozen
class Departure:
    """Someone who did not play their seat to the end."""

    name: str
    seat: int
    reason: str  # as in `Left`, or "away" if a stand-in played too much of it


@frozen
class PastGame:
    game: int
    table: str
    started: str
    rules: Rules
    players: tuple[str, ...]  # by seat, whose result it is
    hands: int
    totals: BySeat
    winners: BySeat  # none if it is still going on, or was abandoned
    undone: bool = False
    rated: bool = False
    departures: tuple[Departure, ...] = ()


@frozen
class Games:
    games: tuple[PastGame, ...]
    page: int
    more: bool


@frozen
class Record:
    game: int
    lines: tuple[dict[str, Any], ...]
    page: int
    more: bool

    @property
    def as_saved(self) -> bytes:
        return b"".join(orjson.dumps(line) + b"\n" for line in self.lines)


@frozen
class Report:
    """The answer to one of the operator's commands."""

    report: dict[str, Any]


Message = (
    Info | Welcome | Ok | Error | Tables | Update | Chat | Left | Games | Record | Standings | Report
) | (Profile | Devices | Tournaments | Board | Results | Export)


# This variable is set for an engine whose host is ours, and so can read its reports of faults.
TELLS_FAULTS = "HEARTS_TELL_FAULTS"
_DETAIL_BYTES = 6000  # The line must fit the limit though JSON writes each of them as two.


class Fault(Failure):
    """A bot has gone wrong. `detail` has whatever else may help its author, on any number of lines."""

    def __init__(self, kind: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail

    def as_line(self) -> bytes:
        tail = _shown(self.detail[-_DETAIL_BYTES:]).encode()[-_DETAIL_BYTES:].decode(errors="ignore")
        return orjson.dumps([self.kind, printable(str(self))[:500], tail]) + b"\n"

    @classmethod
    def from_line(cls, line: bytes) -> "Fault | None":
        """Return the fault that an engine has reported on this line, or None if the line is anything else."""
        try:
            report = orjson.loads(line) if line.startswith(b"[") else None
        except orjson.JSONDecodeError:
            return None
        match report:
            case ["crash" | "illegal" | "timeout" | "flood" as kind, str(message), str(detail)]:
                return cls(kind, printable(message), _shown(detail))
        return None


def _shown(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
