"""What can go wrong without there being a bug."""

from enum import StrEnum, auto


class Code(StrEnum):
    MALFORMED = auto()
    UNKNOWN_TYPE = auto()
    HELLO_FIRST = auto()
    ALREADY_WELCOMED = auto()
    BAD_TOKEN = auto()
    INVALID_RULES = auto()
    NO_SUCH_BOT = auto()
    NO_SUCH_TABLE = auto()
    NO_SUCH_SEAT = auto()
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
    SERVER_FAULT = auto()
    UNSUPPORTED_VERSION = auto()
    BAD_PASSWORD = auto()
    LINE_TOO_LONG = auto()
    SUPERSEDED = auto()


FATAL = frozenset({Code.UNSUPPORTED_VERSION, Code.BAD_PASSWORD, Code.LINE_TOO_LONG, Code.SUPERSEDED})


class Failure(Exception):
    """Its text is a sentence or two for the user, who never needs to see a traceback."""


class Refusal(Failure):
    """The asker's fault, and nothing has changed. Programs branch on `code` and `reason`."""

    def __init__(self, code: str, message: str, reason: str | None = None) -> None:
        super().__init__(code, message, reason)
        self.code = code
        self.message = message
        self.reason = reason

    def __str__(self) -> str:
        return self.message
