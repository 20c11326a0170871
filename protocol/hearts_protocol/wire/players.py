"""What a server says of its players: their figures, their ratings and their devices."""

from attrs import field, frozen

LEADERS_A_PAGE = 20
PAGES_OF_LEADERS = 500


@frozen
class Standing:
    name: str
    kind: str
    games: int
    wins: int
    hands: int
    points: int
    queens: int
    moons: int
    rating: int | None
    provisional: bool = False
    change: int | None = None  # in the rating, over a month or a year
    place: int | None = None  # on a board


@frozen
class Anchor:
    """A house bot, whose rating is the same on every server."""

    name: str
    rating: int


@frozen
class Standings:
    leaders: tuple[Standing, ...]
    you: Standing | None
    page: int = 0
    more: bool = False
    who: str = "all"
    period: str = ""  # a year or a month, as in ISO 8601; empty for all time
    anchors: tuple[Anchor, ...] = ()


@frozen
class RatedGame:
    game: int
    date: str
    rating: int  # This is the rating after the game.
    change: int


@frozen
class Rival:
    name: str
    games: int
    ahead: int  # those that the profile's player finished ahead in
    behind: int


@frozen
class Profile:
    standing: Standing
    period: str
    trend: tuple[RatedGame, ...]  # oldest first
    rivals: tuple[Rival, ...]


@frozen
class Device:
    number: int
    label: str
    added: str
    seen: str
    this: bool


@frozen
class Devices:
    name: str
    reserved: bool
    devices: tuple[Device, ...]
    code: str | None = field(default=None, repr=False)
    code_seconds: int = 0
