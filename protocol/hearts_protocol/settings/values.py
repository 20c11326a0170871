"""The kinds of value that a setting can take.

Each kind can `check` a JSON value (strictly), `parse` what a person typed (generously) and `show` a
value so that `parse` reads it back. Both raise ValueError with the rest of a sentence that starts with
the setting's name.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

from attrs import frozen

from hearts_protocol.text import find_keyword, is_unicode, keyword, listed, printable, quote, suggest

MAX_EXACT = 2**53  # Past this, a float may not be the number that was written.


def whole_number(value: object) -> int | None:
    """JSON has one kind of number, so 3.0 is 3."""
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
    expected = "true or false"
    stops = (False, True)

    def check(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise wrong(self, value)
        return value

    def parse(self, text: str) -> bool:
        word = text.strip().casefold()
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise wrong(self, text, suggest(text, ("true", "false", "yes", "no")))

    def show(self, value: bool) -> str:
        return "yes" if value else "no"


def typed_as(values: Values) -> str:
    """What a person may type. It is `expected`, but in the words that `show` uses."""
    return "yes or no" if isinstance(values, Flag) else values.expected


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
