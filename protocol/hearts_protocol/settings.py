"""Settings, each declared once. Its parsing, checking, help and form field all follow from the declaration.

A setting has a kind of value. Each kind can `check` a JSON value (strictly), `parse` what a person typed
(generously) and `show` a value so that `parse` reads it back. The first two raise ValueError with the rest of
a sentence that starts with the setting's name.
"""

import re
import shlex
import sys
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from attrs import field, fields, frozen

from hearts_protocol.errors import Code, Failure, Refusal
from hearts_protocol.text import (
    by_keyword,
    find_keyword,
    is_unicode,
    keyword,
    listed,
    printable,
    quote,
    suggest,
)

MAX_EXACT = 2**53  # Past this, a float may not be the number that was written.


def whole_number(value: object) -> int | None:
    """Return the value as an integer, or None if it is not one. JSON has one kind of number, so 3.0 is 3."""
    if type(value) is float and value.is_integer() and abs(value) <= MAX_EXACT:
        return int(value)
    return value if type(value) is int else None


class Values(Protocol):
    @property
    def expected(self) -> str: ...

    def check(self, value: object) -> Any: ...

    def parse(self, text: str) -> Any: ...

    def show(self, value: Any) -> str: ...

    @property
    def stops(self) -> Sequence[Any]:
        """The values that a form's arrows go through."""


def wrong(values: Values, value: object, hint: str = "") -> ValueError:
    return ValueError(f"must be {values.expected}, not {quote(value)}. {hint}".rstrip())


@frozen
class Flag:
    unset: str = ""  # If it may be left to a default, this is the word for that. Its value is then None.
    expected = "true or false"

    @property
    def stops(self) -> Sequence[bool | None]:
        return (None, True, False) if self.unset else (False, True)

    def check(self, value: object) -> bool | None:
        if not isinstance(value, bool) and not (value is None and self.unset):
            raise wrong(self, value)
        return value

    def parse(self, text: str) -> bool | None:
        word = text.strip().casefold()
        if self.unset and word == self.unset:
            return None
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise wrong(self, text, suggest(text, filter(None, ("true", "false", "yes", "no", self.unset))))

    def show(self, value: bool | None) -> str:
        return self.unset if value is None and self.unset else "yes" if value else "no"


def typed_as(values: Values) -> str:
    """Describe what a person may type, in the words that `show` uses."""
    if not isinstance(values, Flag):
        return values.expected
    return f"{values.unset}, yes or no" if values.unset else "yes or no"


@frozen
class OneOf:
    words: tuple[str, ...]

    @property
    def expected(self) -> str:
        return listed(self.words, "or")

    @property
    def stops(self) -> Sequence[str]:
        return self.words

    def check(self, value: object) -> str:
        if not isinstance(value, str):
            raise wrong(self, value)
        return self.parse(value)

    def parse(self, text: str) -> str:
        if word := find_keyword(text, self.words):
            return word
        if {"yes", "no"} <= set(self.words):
            with suppress(ValueError):
                return Flag().show(Flag().parse(text))
        raise ValueError(f"cannot be {quote(text)}. {suggest(text, self.words)}")

    def show(self, value: str) -> str:
        return value


@frozen
class Number:
    low: int
    high: int
    usual: tuple[int, ...] = ()
    optional: bool = False
    unset: str = "none"  # the word for None
    bare: int | None = None  # what its flag means with no number after it, if that is allowed

    @property
    def stops(self) -> Sequence[int | None]:
        return [*([None] if self.optional else []), *(self.usual or range(self.low, self.high + 1))]

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}" + (
            f", or {self.unset}" if self.optional else ""
        )

    def check(self, value: object) -> int | None:
        if value is None and self.optional:
            return None
        number = whole_number(value)
        if number is None or not self.low <= number <= self.high:
            raise wrong(self, value)
        return number

    def parse(self, text: str) -> int | None:
        word = keyword(text)
        if self.optional and word in (self.unset, "null"):
            return None
        if word in ("none", "off"):  # Zero is off, unless being unset is.
            if self.optional and self.unset == "none":
                return None
            if self.low <= 0 <= self.high:
                return 0
        digits = text.strip().replace("−", "-").replace("–", "-")
        if not re.fullmatch(r"[-+]?(\d{1,18}|\d{1,3}(,\d{3}){1,5})", digits):
            raise wrong(self, text)
        return self.check(int(digits.replace(",", "")))

    def show(self, value: int | None) -> str:
        return self.unset if value is None else str(value)


@frozen
class Text:
    limit: int
    secret: bool = False  # never echoed, and kept exactly as it is
    stops = ()

    @property
    def expected(self) -> str:
        return f"text of up to {self.limit} characters"

    def check(self, value: object) -> str:
        if not isinstance(value, str) or len(value) > self.limit:
            raise ValueError(f"must be {self.expected}, in quotes.") if self.secret else wrong(self, value)
        if self.secret and not is_unicode(value):
            raise ValueError("has bytes that are not UTF-8.")
        return value if self.secret else unicodedata.normalize("NFC", printable(value))

    def parse(self, text: str) -> str:
        return self.check(text if self.secret else text.strip())

    def show(self, value: str) -> str:
        return value


T = TypeVar("T")


def invalid(message: str, reason: str) -> Refusal:
    return Refusal(Code.INVALID_RULES, message, reason)


@frozen
class Setting:
    name: str
    default: Any
    values: Values
    help: str
    brief: str = ""  # a few words for a value other than the default, which goes in at `{}`

    def check(self, value: object) -> Any:
        try:
            return self.values.check(value)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None

    def parse(self, text: str) -> Any:
        try:
            return self.values.parse(text)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None

    def read(self, value: object) -> Any:
        """Read a value from a file that a person wrote, where `"50"` means 50."""
        return self.parse(value) if isinstance(value, str) else self.check(value)


Settings = Mapping[str, Setting]


def setting(default: T, values: Values, help: str, brief: str = "") -> T:
    """Declare a setting as a field of an attrs class. `declared` gathers them."""
    return field(default=default, metadata={"values": values, "help": help, "brief": brief})


def declared(cls: Any) -> Settings:
    return {
        each.name: Setting(each.name, each.default, **each.metadata) for each in fields(cls) if each.metadata
    }


def find_setting(name: str, among: Settings) -> Setting:
    if found := among.get(keyword(name)):
        return found
    shown_as = [
        each.name for each in among.values() if keyword(each.brief.replace("{}", "")) == keyword(name) != ""
    ]
    hint = suggest(shown_as[0] if shown_as else name, among)
    raise invalid(f"There is no option {quote(name)}. {hint}", "unknown_option")


def read_setting(text: str, among: Settings) -> tuple[str, Any]:
    """Read `NAME=VALUE` as people type it. The bare name of a yes-or-no setting switches it on."""
    name, equals, value = text.partition("=")
    found = find_setting(name, among)
    if not equals and not isinstance(found.values, Flag):
        raise invalid(f"Write {found.name}=VALUE, with {found.values.expected}.", "bad_value")
    return found.name, found.parse(value) if equals else True


_MOST_DOTS = 200  # tomllib's time and memory grow with the square of a dotted key's length.


def read_config(text: str) -> dict[str, Any]:
    """Parse a TOML file, and return its top level with the keys turned into keywords."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > _MOST_DOTS and not line.lstrip().startswith("#"):
            raise Failure(f"Line {number} has over {_MOST_DOTS} full stops.")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = 'Text needs straight "quotes", numbers have no commas, and true and false are in lower case.'
        raise Failure(f"It is not TOML: {printable(str(error))}. {hint}") from None
    return by_keyword(table)


def engine_command(text: str) -> tuple[str, ...] | None:
    """Return the words of `exec:COMMAND`, or None for any other name.

    They are split as a shell would split them, but are never given to one.
    """
    prefix, _, line = text.strip().partition(":")
    if prefix.casefold() != "exec":
        return None
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if sys.platform == "win32" else "\\"  # There, a backslash is part of a path.
    try:
        words = list(lexer)
    except ValueError as error:
        raise Failure(f"{quote(text)} cannot be read: {error}.") from None
    if not words:
        raise Failure('Put the command after exec:, as in "exec:node bot.js".')
    return tuple(words)
