"""The kinds of value that an option can take.

Each kind can `check` a JSON value (strictly), `parse` what a person typed (generously) and `show` a
value so that `parse` reads it back. Both raise ValueError with the rest of a sentence that starts with
the option's name.
"""

import re
from typing import Any, Protocol

from attrs import frozen

from hearts_protocol.cards import Card, Cards, cards, in_order
from hearts_protocol.text import find_keyword, keyword, listed, quote, suggest


class Values(Protocol):
    @property
    def expected(self) -> str: ...

    def check(self, value: object) -> Any: ...

    def parse(self, text: str) -> Any: ...

    def show(self, value: Any) -> str: ...


def _wrong(values: Values, value: object, hint: str = "") -> ValueError:
    return ValueError(f"must be {values.expected}, not {quote(value)}. {hint}".rstrip())


@frozen
class Flag:
    expected = "true or false"

    def check(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise _wrong(self, value)
        return value

    def parse(self, text: str) -> bool:
        word = text.strip().casefold()
        if word in ("true", "yes", "on", "y", "1"):
            return True
        if word in ("false", "no", "off", "n", "0"):
            return False
        raise _wrong(self, text)

    def show(self, value: bool) -> str:
        return "true" if value else "false"


@frozen
class OneOf:
    words: tuple[str, ...]

    @property
    def expected(self) -> str:
        return listed(self.words, "or")

    def check(self, value: object) -> str:
        if not isinstance(value, str):
            raise _wrong(self, value)
        return self.parse(value)

    def parse(self, text: str) -> str:
        if word := find_keyword(text, self.words):
            return word
        raise ValueError(f"cannot be {quote(text)}. {suggest(text, self.words)}")

    def show(self, value: str) -> str:
        return value


@frozen
class Number:
    low: int
    high: int
    optional: bool = False

    @property
    def expected(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}" + (", or none" if self.optional else "")

    def check(self, value: object) -> int | None:
        if value is None and self.optional:
            return None
        if type(value) is not int or not self.low <= value <= self.high:
            raise _wrong(self, value)
        return value

    def parse(self, text: str) -> int | None:
        if keyword(text) in ("none", "null", "off") and (self.optional or self.low <= 0 <= self.high):
            return None if self.optional else 0
        digits = text.strip().replace("−", "-").replace("–", "-")
        if not re.fullmatch(r"[-+]?(\d{1,18}|\d{1,3}(,\d{3}){1,5})", digits):
            raise _wrong(self, text)
        return self.check(int(digits.replace(",", "")))

    def show(self, value: int | None) -> str:
        return "none" if value is None else str(value)


@frozen
class CardList:
    expected = "a list of cards"

    def check(self, value: object) -> Cards | None:
        if value is None:
            return None
        if not isinstance(value, list | tuple) or not all(isinstance(text, str) for text in value):
            raise _wrong(self, value, 'An example is ["2C"].')
        try:
            return in_order(map(Card, value))
        except ValueError as error:
            raise ValueError(f"must be {self.expected}. {error}") from None

    def parse(self, text: str) -> Cards | None:
        if keyword(text) in ("", "none", "default"):
            return None
        try:
            return in_order(cards(re.sub(r"""[][()"']""", " ", text)))
        except ValueError as error:
            raise ValueError(f"must be {self.expected}. {error}") from None

    def show(self, value: Cards | None) -> str:
        return ",".join(value or ()) or "none"
