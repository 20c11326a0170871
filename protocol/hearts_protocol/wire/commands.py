"""What a client sends. A command's `type` on the wire is its class name in snake case."""

from typing import Any, Literal, NewType, get_args

from attrs import Factory, field, frozen

from hearts_protocol.game.cards import Cards
from hearts_protocol.limits import DAY
from hearts_protocol.settings.declaring import Setting, declared, setting
from hearts_protocol.settings.values import Flag, Number, OneOf

VERSIONS = (1,)
MAX_CLOCK = DAY
CLOCK = Setting(
    "clock",
    None,
    Number(0, MAX_CLOCK, (0, 15, 30, 60, 120, 300), optional=True, unset="default"),
    "Seconds for each turn before a bot moves for you. 0 is no clock.",
)

# Compared, never shown: the one kind of text that the codec leaves exactly as it came.
Secret = NewType("Secret", str)
CommandId = int | str | None
PlayerKind = Literal["human", "bot"]
Rotation = Literal["loser", "turn"]
Updates = Literal["all", "turns"]
Seating = Literal["mixed", "swiss"]
Who = Literal["people", "bots", "all"]
Deed = Literal[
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


@frozen
class Create(Command):
    table: str | None = None
    rules: dict[str, Any] = Factory(dict)
    bots: tuple[str, ...] = ()
    autostart: bool = True
    private: bool = False
    latecomers: bool = False
    clock: int | None = None
    hints: bool | None = None  # None: only while there is one person
    rated: bool | None = None  # None: unless it is among friends, or one person is alone with house bots
    deal: SetDeal | None = None


@frozen
class Configure(Command):
    """Whatever is None stays as it is."""

    table: str | None = None
    rules: dict[str, Any] | None = None
    bots: tuple[str, ...] | None = None
    autostart: bool | None = None
    private: bool | None = None
    latecomers: bool | None = None
    clock: int | None = None
    hints: bool | None = None
    rated: bool | None = None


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
    name: str | None = None  # someone else's, for the host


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
    code: str | None = field(default=None, repr=False)  # None asks for one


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
    action: Deed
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


@frozen
class Admin(Command):
    secret: Secret = field(repr=False)
    action: str
    target: str = ""
    text: str = ""  # a reason, or a second name
    seconds: int = 0  # how long a ban or a mute lasts; 0 is for ever
    address: bool = False  # The target's address is meant too.


COMMANDS: tuple[type[Command], ...] = (
    *(Info, Hello, Ping, List, Create, Join, Watch, Sit, Say, Leave, Start, Rematch, Move),
    *(Configure, Queue, Rotate, Pause, Resume, Away, Back, MoveFor, Remove, HandOver, End, Claim, Undo),
    *(CreateTournament, Organise, Tournaments, Board, Results, Export),
    *(History, Replay, Leaderboard, Profile, Devices, LinkDevice, RevokeDevice, Admin),
)
