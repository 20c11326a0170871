"""What a server sends. A message's `type` on the wire is its class name in snake case."""

from typing import Any

import orjson
from attrs import field, frozen

from hearts_protocol.errors import FATAL, Code, Refusal
from hearts_protocol.game.cards import Card, read_card
from hearts_protocol.game.events import Events
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.rules.scoring import BySeat
from hearts_protocol.game.view import Occupants, View
from hearts_protocol.wire.commands import VERSIONS, CommandId, Secret
from hearts_protocol.wire.players import Devices, Profile, Standings
from hearts_protocol.wire.tournaments import Bill, Board, Export, Results, Tournaments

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
class Welcome:
    version: int
    name: str
    token: Secret = field(repr=False)
    bots: tuple[str, ...] = ()
    table: str | None = None  # where a seat is being resumed
    host_table: str | None = None
    server: str = ""
    presets: tuple[NamedPreset, ...] = ()  # the operator's own
    tournament: str | None = None  # the one that the player has entered
    motd: str = ""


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
    tournaments: tuple[Bill, ...] = ()  # those that have not ended, on the first page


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


@frozen(slots=False)
class Setup:
    """What there is to know of a table besides its game."""

    code: str | None = None
    latecomers: bool = False
    watchers: int = 0
    clock: int = 0
    hints: bool = False
    game: int = 0
    host: str | None = None
    paused_by: str | None = None
    queue: tuple[str, ...] = ()
    standings: tuple[Tally, ...] = ()  # only between games
    organised: bool = False  # Nobody at the table runs it.
    rated: bool = False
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


@frozen
class Chat:
    name: str
    text: str
    table: str | None  # None in the lobby
    notice: bool = False  # from the server itself, whose name it has
    echo: bool = False  # It only puts an event into words.


@frozen
class Left:
    """The client is no longer at this table."""

    table: str
    reason: str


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
    """The answer to `admin`."""

    report: dict[str, Any]


Message = (
    Info | Welcome | Ok | Error | Tables | Update | Chat | Left | Games | Record | Standings | Report
) | (Profile | Devices | Tournaments | Board | Results | Export)
