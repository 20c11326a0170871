"""What a client sends. A command's `type` on the wire is its class name in snake case."""

from collections.abc import Mapping
from typing import Any, Literal, NewType, get_args

from attrs import Factory, field, frozen

from hearts_protocol.game.cards import Cards
from hearts_protocol.limits import DAY
from hearts_protocol.settings import Flag, Number, OneOf, declared, setting

VERSIONS = (1,)
MAX_CLOCK = DAY

# A secret is compared and never shown, so it is the one kind of text that the codec leaves as it came.
Secret = NewType("Secret", str)
CommandId = int | str | None
PlayerKind = Literal["human", "bot"]
Rotation = Literal["loser", "turn"]
Updates = Literal["all", "turns"]
# A gateway's guest is new, is new and has said that a seat held in their name is not theirs, or has a code.
Guest = Literal["new", "namesake", "returning"]
Seating = Literal["mixed", "swiss"]
Who = Literal["people", "bots", "all"]
OrganiserAction = Literal[
    "start", "next", "call_time", "pause", "resume", "admit", "withdraw", "correct", "rounds", "cancel"
]


@frozen(kw_only=True)
class Command:
    id: CommandId = None


@frozen
class Info(Command):
    pass


@frozen
class Hello(Command):
    versions: tuple[int, ...]
    name: str | None = None
    kind: PlayerKind = "human"
    token: Secret | None = field(default=None, repr=False)
    password: Secret | None = field(default=None, repr=False)
    updates: Updates = "all"
    look_only: bool = False
    on_behalf_of: str | None = None
    device: str = ""  # what the player's list of devices calls this one
    guest: Guest | None = None


@frozen
class List(Command):
    page: int = 0
    follow: bool = False


@frozen
class Made:
    seat: int
    choice: tuple[str, ...]


@frozen
class SetDeal:
    """Cards that were chosen and not shuffled, and the moves with which their play begins."""

    hands: tuple[Cards, ...]
    kitty: Cards = ()
    moves: tuple[Made, ...] = ()


@frozen(kw_only=True, slots=False)
class TableOptions:
    """How a table is run. Its commands, its saved form, its updates and the client's form all have these."""

    autostart: bool = setting(True, Flag(), "Start as soon as the last seat is taken.")
    private: bool = setting(False, Flag(), "Keep it out of the lobby. Friends join with a short code.")
    latecomers: bool = setting(False, Flag(), "Let someone take a house bot's seat from the next deal.")
    clock: int | None = setting(
        None,
        Number(0, MAX_CLOCK, (0, 15, 30, 60, 120, 300), optional=True, unset="default"),
        "Seconds for each turn before a bot moves for you. 0 is no clock.",
    )
    hints: bool | None = setting(
        None, Flag("alone"), "Whether the coach gives hints. With alone, only while one person plays."
    )
    rated: bool | None = setting(
        None,
        Flag("usual"),
        "A rated game has no hints or undo, and no host's powers. Usually, games with strangers are.",
    )

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in TABLE_OPTIONS}

    def given_options(self) -> dict[str, Any]:
        """Return the options that are not None. Raises `Refusal` if one is out of its range."""
        given = {name: value for name, value in self.options.items() if value is not None}
        return {name: TABLE_OPTIONS[name].check(value) for name, value in given.items()}


TABLE_OPTIONS = declared(TableOptions)
CLOCK = TABLE_OPTIONS["clock"]


@frozen
class Create(TableOptions, Command):
    table: str | None = None
    rules: dict[str, Any] = Factory(dict)
    bots: tuple[str, ...] = ()
    deal: SetDeal | None = None


def _with_optional_options(_: type, fields: list[Any]) -> list[Any]:
    return [
        each.evolve(default=None, type=each.type | None) if each.name in TABLE_OPTIONS else each
        for each in fields
    ]


@frozen(field_transformer=_with_optional_options)
class Configure(TableOptions, Command):
    """Change a table between games. Any field that is None, as all are by default, stays as it is."""

    table: str | None = None
    rules: dict[str, Any] | None = None
    bots: tuple[str, ...] | None = None


@frozen
class Queue(Command):
    table: str


@frozen
class Rotate(Command):
    out: Rotation = "loser"


@frozen
class Pause(Command):
    pass


@frozen
class Resume(Command):
    pass


@frozen
class Away(Command):
    name: str | None = None  # The host may name someone else.


@frozen
class Back(Command):
    name: str | None = None


@frozen
class MoveFor(Command):
    name: str


@frozen
class Remove(Command):
    name: str


@frozen
class HandOver(Command):
    name: str


@frozen
class End(Command):
    pass


@frozen
class Claim(Command):
    pass


@frozen
class Undo(Command):
    pass


@frozen
class Join(Command):
    table: str | None = None
    seat: int | None = None


@frozen
class Leave(Command):
    pass


@frozen
class Watch(Command):
    table: str


@frozen
class Sit(Command):
    seat: int


@frozen
class Say(Command):
    text: str


@frozen
class Start(Command):
    bot: str | None = None


@frozen
class Rematch(Command):
    pass


@frozen
class Move(Command):
    prompt: int
    choice: tuple[str, ...]
    stand_in: bool | None = None  # True if the player failed, and whatever runs it has chosen in its place.


@frozen
class Ping(Command):
    pass


@frozen
class History(Command):
    page: int = 0


@frozen
class Replay(Command):
    game: int
    page: int = 0


@frozen
class Leaderboard(Command):
    page: int = 0
    who: Who | None = None  # None: the asker's own kind
    period: str = ""


@frozen
class Profile(Command):
    name: str | None = None  # None: the asker
    period: str = ""
    against: str | None = None


@frozen
class Devices(Command):
    pass


@frozen
class LinkDevice(Command):
    code: str | None = field(default=None, repr=False)  # Without a code, this asks for one.


@frozen
class RevokeDevice(Command):
    number: int


@frozen
class CreateTournament(Command):
    tournament: str
    rules: dict[str, Any] = Factory(dict)
    rounds: int = setting(4, Number(1, 50, (1, 2, 3, 4, 5, 6, 8, 10)), "How many games everyone plays.")
    seating: Seating = setting(
        "mixed", OneOf(get_args(Seating)), "mixed: meet as many others as can be. swiss: sit by standing."
    )
    duplicate: bool = setting(False, Flag(), "Every table of a round gets the same deals.")
    final: bool = setting(False, Flag(), "The leaders play one more game, for the top places.")
    private: bool = setting(False, Flag(), "Entering takes a short code, which you hand out.")
    rated: bool = setting(False, Flag(), "The games count for ratings, so nobody can stop or steer them.")
    clock: int | None = setting(None, CLOCK.values, CLOCK.help)
    minutes: int | None = setting(
        None,
        Number(1, 24 * 60, (15, 30, 45, 60, 90, 120), optional=True, unset="default"),
        "A round's time. By default 10 minutes a hand, or 90 for a game to a target.",
    )
    break_seconds: int = setting(
        120, Number(0, MAX_CLOCK, (0, 30, 60, 120, 300, 900)), "The longest wait between rounds."
    )
    bot: str | None = None  # the house bot that fills the gaps
    names: tuple[str, ...] = ()  # If there are any, only these may enter.


FORMAT = declared(CreateTournament)


@frozen
class Organise(Command):
    tournament: str
    action: OrganiserAction
    names: tuple[str, ...] = ()
    round: int | None = None  # the one to correct; or, for `rounds`, how many there are to be
    score: float | None = None
    final: bool | None = None  # for `rounds`; None leaves it as it is


@frozen
class Tournaments(Command):
    page: int = 0


@frozen
class Board(Command):
    tournament: str
    skip: int = 0
    count: int = 20
    follow: bool = False


@frozen
class Results(Command):
    tournament: str
    round: int
    page: int = 0


@frozen
class Export(Command):
    tournament: str
    skip: int = 0


def commands_in(module: Mapping[str, object], base: type[Command]) -> tuple[type[Command], ...]:
    """Return the subclasses of `base` among a module's names."""
    classes = (each for each in module.values() if isinstance(each, type))
    return tuple(each for each in classes if issubclass(each, base) and each is not base)


COMMANDS = commands_in(globals(), Command)
