"""When two names are the same: when a reader could take one for the other."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hearts_protocol.text import MAX_NAME

_ALIKE = str.maketrans("01i|", "olll")
_UNSEEN = frozenset(map(chr, (*range(0x300, 0x370), *range(0xFE00, 0xFE10), 0x200C, 0x200D)))
_UNSEEN |= frozenset(" \u115f\u1160\u2800")


def likeness(name: str) -> str:
    """Equal for names that differ only in case, accents, spacing or letters that look alike."""
    letters = name.casefold()
    if not letters.isascii():
        letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", name).casefold())
    seen = (letter for letter in letters if letter not in _UNSEEN)
    plain = "".join(each if each.isascii() else _in_ascii(each, not at) for at, each in enumerate(seen))
    return plain.translate(_ALIKE).replace("rn", "m").replace("vv", "w")


def numbered(name: str, numbers: Iterable[int]) -> Iterator[str]:
    """The name itself, and then the name with each number."""
    return itertools.chain([name], (f"{name[: MAX_NAME - len(f' {n}')]} {n}" for n in numbers))


def is_numbered(name: str, wanted: str) -> bool:
    stem, _, number = name.rpartition(" ")
    return number.isdecimal() and wanted.startswith(stem)


@lru_cache(maxsize=4096)
def _in_ascii(letter: str, initial: bool) -> str:
    """Greek ν is like v and its capital like N. An initial is most likely to have been the capital."""
    from confusable_homoglyphs.confusables import is_confusable  # Its tables take a tenth of a second.

    for form in (letter.upper(), letter) if initial else (letter, letter.upper()):
        for found in is_confusable(form, greedy=True) or ():
            for other in (each["c"] for each in found["homoglyphs"]):
                if (bare := "".join(c for c in other if c not in _UNSEEN)).isascii() and bare:
                    return bare.casefold()
    return letter
