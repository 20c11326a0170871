"""Text that people write, made safe to show and easy to match."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from hearts_protocol.errors import Code, Failure, Refusal

MAX_NAME = 24
MAX_REMARK = 200
MAX_PASTE = 400  # This many characters are read of a pasted code, with whatever words come with it.
CODE_LETTERS = "ACDEFHJKMNPRTUVWXY34679"  # None of these can be mistaken for another.
TABLE_CODE_LENGTH = 5
_QUOTED = 40
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # These letters and symbols leave no mark.
_JOINERS = "\u200c\u200d"  # Persian, Indic scripts and emoji are spelled with these.


def printable(text: str) -> str:
    """Return one line that cannot steer a terminal or a log: it has no control, bidi or format characters."""
    if text.isprintable():
        return text
    spaced = (" " if char.isspace() else char for char in text)
    return "".join(c for c in spaced if c in _JOINERS or unicodedata.category(c) not in _UNSEEN_CATEGORIES)


def tidy(text: str, what: str, limit: int = MAX_NAME) -> str:
    """Return a name or remark as it will be shown. Refuse one that is empty or over `limit` characters."""
    text = unicodedata.normalize("NFC", " ".join(printable(text).split())).strip(_JOINERS + " ")
    if not any(unicodedata.category(char)[0] in "LNPS" and char not in _BLANKS for char in text):
        raise Refusal(Code.MALFORMED, f"{what} cannot be empty.", "empty_text")
    if len(text) > limit:
        raise Refusal(Code.MALFORMED, f"{what} can have at most {limit} characters.", "text_too_long")
    return text


def quote(value: object) -> str:
    """Return someone's value in a short and safe form, for an error message."""
    if isinstance(value, dict | list | tuple):
        return "an object" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    text = str(value)
    text = printable(text[:_QUOTED]) + ("..." if len(text) > _QUOTED else "")
    return f'"{text}"' if isinstance(value, str) else text


def keyword(text: str) -> str:
    """Return the form in which keywords are compared: `Jack-of-Diamonds` is `jack_of_diamonds`."""
    return "_".join(text.casefold().replace("-", " ").replace("_", " ").split())


def bare_code(pasted: str) -> str:
    """Return a code's letters and digits in upper case, without the command or label that came with it."""
    text = printable(unicodedata.normalize("NFKC", pasted[:MAX_PASTE]))
    text = re.sub(r"(?i)^(.*\W)?(table|link|deal|code( is)?)[\s:=]+", "", text)
    return "".join(filter(str.isalnum, re.split(r"\s--[a-z]", text)[0])).upper()


def by_keyword(written: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a mapping's keys into keywords. Raises `Failure` if two of them become the same."""
    read: dict[str, Any] = {}
    for name, value in written.items():
        if keyword(name) in read:
            raise Failure(f"{quote(name)} is there twice.")
        read[keyword(name)] = value
    return read


def is_unicode(text: str) -> bool:
    """Return False if the text has lone surrogates.

    That is how bytes that were not UTF-8, in an argument or a variable, reach Python.
    """
    return not any("\ud800" <= char <= "\udfff" for char in text)


def find_keyword(text: str, known: Iterable[str]) -> str | None:
    wanted = keyword(text)
    return next((word for word in known if keyword(word) == wanted), None)


def suggest(text: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the nearest known word, or else all of them."""
    words, wanted = {keyword(word): word for word in known}, keyword(text[:_QUOTED])
    nearest = difflib.get_close_matches(wanted, words, n=1) or [w for w in words if wanted and wanted in w]
    return f"Did you mean {words[nearest[0]]}?" if nearest else f"Choose from {listed(words.values(), 'or')}."


def listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = list(words) or ["nothing"]
    return f"{', '.join(others)} {last} {final}" if others else final


def when(date: float | str) -> str:
    """Write a timestamp or an ISO date in local time."""
    moment = (
        datetime.fromisoformat(date).astimezone() if isinstance(date, str) else datetime.fromtimestamp(date)
    )
    return f"{moment:%Y-%m-%d %H:%M}"


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Write a length of time roughly, in the largest unit of which there are at least two."""
    for unit, size in (("day", 24 * 60 * 60), ("hour", 60 * 60), ("minute", 60)):
        if seconds >= 2 * size - size / 60:
            return counted(round(seconds / size), unit)
    return counted(max(1, round(seconds)), "second")


def without_number(name: str) -> str:
    """Drop the number that a server adds to tell namesakes apart, so that Ada 2 becomes Ada."""
    stem, _, number = name.rpartition(" ")
    return stem if stem and number.isdecimal() else name
