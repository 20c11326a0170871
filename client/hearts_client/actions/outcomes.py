"""What an action can leave for the front end to show. Each front end shows every one, in its own way."""

from collections.abc import Callable
from enum import Enum, auto

from attrs import frozen

from hearts_client.history.deals import Practice
from hearts_client.history.replay import Replay
from hearts_client.session.forms import Form
from hearts_client.session.practice import Exercise
from hearts_protocol.wire import commands


class Page(Enum):
    """Something to look at, for which the session has all that is needed."""

    RULES = auto()
    SCORES = auto()
    LAST_TRICK = auto()
    UNSEEN = auto()
    HINT = auto()
    REVIEW = auto()
    PROGRESS = auto()
    CHAT = auto()
    EVENING = auto()
    INVITATION = auto()
    BOARD = auto()


@frozen
class Reply:
    """A sentence that says what has been done."""

    text: str


@frozen
class Confirmation:
    """A question that must be answered before `go_ahead` is called."""

    verb: str  # This is the label of the button that goes ahead.
    warning: str
    go_ahead: Callable[[], "Outcome"]


@frozen
class FormToFill:
    """A form, and what to do once it is filled in."""

    title: str
    form: Form
    button: str
    submit: Callable[[], "Outcome"]
    typed: str = ""  # These are settings that were typed with the action's word.
    # A form that opens something stays until we have gone there, so that a refusal loses nothing. It also
    # makes sense unchanged, so `--plain` submits it even if no settings were typed.
    opens_a_place: bool = False


@frozen
class Sharing:
    hand: Practice


@frozen
class RoundResults:
    round: int


# The front end sends such a command itself, as only it knows what to do with the answer.
Query = (
    commands.Leaderboard | commands.Profile | commands.Devices | commands.LinkDevice | commands.RevokeDevice
)

Outcome = Page | Reply | Confirmation | FormToFill | Sharing | RoundResults | Exercise | Replay | Query | None
