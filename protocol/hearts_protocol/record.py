"""The record of a game: JSON lines that hold every deal and move, and are checked by playing them again."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, get_args

import orjson
from attrs import frozen

from hearts_protocol.errors import Failure
from hearts_protocol.game import events
from hearts_protocol.game import state as hearts
from hearts_protocol.game.events import Events
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Deal, Game
from hearts_protocol.text import keyword, quote, suggest, tidy
from hearts_protocol.wire.converter import converter, structure, tag, to_json

VERSION = 1
MAX_BYTES = 16 * 1024 * 1024  # A game of 1,000 hands takes about 3 MiB.

# This says who chose a move, if it was not a player in their own seat.
StandIn = Literal["house", "timeout"]


@frozen
class Header:
    version: int
    rules: dict[str, Any]
    players: tuple[str, ...]
    table: str = ""
    started: str = ""  # ISO 8601
    bots: tuple[str | None, ...] = ()  # by seat, the house bot that began there
    undone: bool = False  # A move was taken back, and the record has only what replaced it.
    kinds: tuple[str, ...] = ()  # by seat, what began there: a human, a bot or the house
    stand_in: str = ""  # the house bot that moves for someone who is away or out of time
    rated: bool = False
    chosen_deal: bool = False

    @classmethod
    def of(cls, rules: Rules, players: Iterable[str], table: str, started: str) -> "Header":
        return cls(VERSION, converter.unstructure(rules), tuple(players), table, started)


@frozen
class Move:
    seat: int
    choice: tuple[str, ...]
    by: StandIn | None = None
    claimed: bool = False  # It was played out after a claim, when no choice could matter.


@frozen
class Seated:
    """A seat changes hands: a latecomer takes it from a house bot, or a house bot from someone who goes."""

    seat: int
    name: str
    kind: str = "human"
    # A game's people are numbered: first by their seats at the deal, and then in order of arrival. Someone
    # who comes back has the number that they had before.
    person: int | None = None
    bot: str | None = None  # which house bot, if it is one
    reason: str = ""  # why the person who had the seat has gone, as in the protocol's `left`


Entry = Deal | Move | Seated | HandScore
_ENTRIES: dict[str, type[Entry]] = {tag(cls): cls for cls in get_args(Entry)}
_ALWAYS_WRITTEN = ("seat", "table", "started", "kitty", "moon")  # Other fields are left out when empty.
_TAGS: dict[type, str] = {cls: tag(cls) for cls in (Header, *get_args(Entry))}


@frozen
class Moment:
    """The game just after an entry. It knows every card."""

    entry: Entry
    game: Game
    events: Events
    players: tuple[str, ...]


def write_line(entry: Header | Entry) -> bytes:
    fields = converter.unstructure(entry)
    fields = {name: value for name, value in fields.items() if name in _ALWAYS_WRITTEN or _is_set(value)}
    # Lines are kept, and adding the newline makes a copy without the kilobytes that orjson reserves.
    return orjson.dumps({"type": _TAGS[type(entry)], **fields}) + b"\n"


def _is_set(value: object) -> bool:
    return bool(value) or type(value) is int


@lru_cache(maxsize=2048)  # Most lines are the same few hundred plays.
def read_entry(line: str | bytes) -> Entry:
    name, fields = _read_object(line)
    if name not in _ENTRIES:
        raise Failure(f"There is no entry {quote(name)}. {suggest(name, _ENTRIES)}")
    return structure(fields, _ENTRIES[name])


def apply(game: Game, entry: Entry) -> hearts.Step:
    """Return the game after one more entry, and its events. Raises `Failure` if it cannot come next."""
    match entry:
        case Deal():
            try:
                return hearts.deal(game, entry)
            except ValueError as error:
                raise Failure(str(error)) from None
        case Move():
            return hearts.move(game, entry.seat, entry.choice)
        case Seated() if not 0 <= entry.seat < game.rules.players:
            raise Failure(f"There is no seat {entry.seat}.")
        case HandScore() if game.turn or not game.sheet:
            raise Failure("No hand has just ended.")
        case HandScore() if entry != game.sheet[-1]:
            raise Failure(f"The cards played give {to_json(game.sheet[-1]).decode()}.")
    return game, ()


def replay(data: bytes) -> tuple[Header, list[Moment]]:
    """Read a record and play it through. Raises `Failure`, naming the line, at the first thing wrong."""
    lines = _numbered_lines(data)
    number, line = next(lines, (1, "{}"))
    try:
        header = _read_header(line)
        game, players = Game(resolve_rules(header.rules)), [tidy(name, "A name") for name in header.players]
        if len(players) != game.rules.players:
            raise Failure(f"It names {len(players)} players for {game.rules.players} seats.")
        moments = []
        for number, line in lines:  # noqa: B007
            entry = read_entry(line)
            game, happened = apply(game, entry)
            if isinstance(entry, Seated):
                gone = events.Unseated(entry.seat, players[entry.seat])
                happened = (gone if entry.kind == "house" else events.Seated(entry.seat, entry.name),)
                players[entry.seat] = tidy(entry.name, "A name")
            moments.append(Moment(entry, game, happened, tuple(players)))
    except Failure as failure:
        raise Failure(f"Line {number} of the record: {failure}") from None
    return header, moments


def _numbered_lines(data: bytes) -> Iterator[tuple[int, str]]:
    if len(data) > MAX_BYTES:
        raise Failure(f"A record can have at most {MAX_BYTES >> 20} MiB.")
    try:
        lines = [line.decode("utf-8-sig") for line in data.splitlines()]
    except UnicodeDecodeError:
        raise Failure("The record is not UTF-8 text. Save it again as UTF-8.") from None
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _read_header(line: str) -> Header:
    name, fields = _read_object(line)
    if name != tag(Header):
        raise Failure('A Hearts record begins with a line of type "header".')
    version = fields.get("version")
    if type(version) is int and not 1 <= version <= VERSION:
        raise Failure(f"It has version {version}, and this Hearts reads up to {VERSION}. Upgrade to open it.")
    return structure(fields, Header)


def _read_object(line: str | bytes) -> tuple[str, dict[str, Any]]:
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise Failure(f"It is not one whole JSON object: {error.msg}.") from None
    if not isinstance(fields, dict):
        raise Failure(f"It must be a JSON object, not {quote(fields)}.")
    fields = {name.lower(): value for name, value in fields.items()}
    name = fields.get("type")
    return keyword(name) if isinstance(name, str) else "", fields
