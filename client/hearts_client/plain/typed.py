"""Reading what follows an order's first word."""

import re
import shlex
from collections.abc import Callable
from typing import TypeVar

from hearts_client.session.draft import Draft
from hearts_protocol.errors import Failure
from hearts_protocol.settings import Settings, read_setting, typed_as
from hearts_protocol.text import quote

D = TypeVar("D", bound=Draft)


def number_from_one(text: str) -> int:
    """People count from 1, and the protocol from 0."""
    if not re.fullmatch(r"[1-9]\d{0,5}", text):
        raise Failure(f"That needs a number from 1, not {quote(text)}.")
    return int(text) - 1


def filled(draft: D, line: str) -> D:
    """What sets many things goes first, so that it does not undo those given with it."""
    settings = [read_setting(text, draft.settings) for text in _split(line)]
    for name, value in sorted(settings, key=lambda each: each[0] not in ("preset", "opponents")):
        draft[name] = value
    return draft


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.commenters = True, '"', ""  # An apostrophe is part of a name.
    try:
        return list(lexer)
    except ValueError as error:
        raise Failure(f"{error}.") from None


def described(settings: Settings, value_of: Callable[[str], object]) -> list[str]:
    return [
        f"{name}={each.values.show(value_of(name))}: {each.help} ({typed_as(each.values)})"
        for name, each in settings.items()
    ]
