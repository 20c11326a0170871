"""What can go wrong without there being a bug."""

from enum import StrEnum, auto
from typing import TypeVar

E = TypeVar("E", bound=BaseException)


class Code(StrEnum):
    MALFORMED = auto()
    UNKNOWN_TYPE = auto()
    HELLO_FIRST = auto()
    ALREADY_WELCOMED = auto()
    BAD_TOKEN = auto()
    BAD_CODE = auto()
    INVALID_RULES = auto()
    NO_SUCH_BOT = auto()
    NO_SUCH_TABLE = auto()
    NO_SUCH_SEAT = auto()
    NO_SUCH_GAME = auto()
    NO_SUCH_PLAYER = auto()
    NO_SUCH_TOURNAMENT = auto()
    NO_SUCH_DEVICE = auto()
    NAME_TAKEN = auto()
    TABLE_EXISTS = auto()
    TABLE_FULL = auto()
    SEAT_TAKEN = auto()
    ALREADY_SEATED = auto()
    NOT_SEATED = auto()
    NOT_ALLOWED = auto()
    WRONG_PHASE = auto()
    STALE_PROMPT = auto()
    ILLEGAL_MOVE = auto()
    RATE_LIMITED = auto()
    LIMIT_REACHED = auto()
    SERVER_FAULT = auto()
    UNSUPPORTED_VERSION = auto()
    BAD_PASSWORD = auto()
    LINE_TOO_LONG = auto()
    SUPERSEDED = auto()
    TOO_MANY_GUESSES = auto()
    TOO_MANY_CONNECTIONS = auto()
    HANDSHAKE_TIMEOUT = auto()
    TOO_SLOW = auto()
    KICKED = auto()
    BANNED = auto()
    SERVER_STOPPING = auto()
    TLS_REQUIRED = auto()


# After one of these, the server hangs up.
FATAL = frozenset(
    {
        Code.UNSUPPORTED_VERSION,
        Code.BAD_PASSWORD,
        Code.LINE_TOO_LONG,
        Code.SUPERSEDED,
        Code.TOO_MANY_GUESSES,
        Code.TOO_MANY_CONNECTIONS,
        Code.HANDSHAKE_TIMEOUT,
        Code.TOO_SLOW,
        Code.KICKED,
        Code.BANNED,
        Code.SERVER_STOPPING,
        Code.TLS_REQUIRED,
    }
)


class Failure(Exception):
    """An expected error. Its text is a sentence or two for the user, who never needs a traceback."""

    code = ""  # a `Code`, if a server gave one


class Refusal(Failure):
    """A request was at fault, and has changed nothing. Programs branch on `code` and `reason`."""

    def __init__(self, code: str, message: str, reason: str | None = None) -> None:
        super().__init__(code, message, reason)
        self.code = code
        self.message = message
        self.reason = reason

    def __str__(self) -> str:
        return self.message


def first_of(group: BaseExceptionGroup[E]) -> E:
    """Return a group's first exception, however deeply it is nested."""
    first = group.exceptions[0]
    return first_of(first) if isinstance(first, BaseExceptionGroup) else first
