"""When two names are the same: when a reader could take one for the other."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from hearts_protocol.text import MAX_NAME

_ALIKE = str.maketrans("01i|", "olll", " ")
_ACCENTS = range(0x300, 0x370)
# These leave no mark, and the library lets them through: Khmer and Mongolian selectors, and two blanks.
_UNSEEN = frozenset((0x17B4, 0x17B5, *range(0x180B, 0x1810), 0xFFFC, 0x1D159))


@lru_cache(maxsize=4096)
def likeness(name: str) -> str:
    """Return a key that is equal for names which differ only in case, accents, spacing or look-alike letters.

    It is the name's skeleton, as Unicode's UTS 39 defines it, with a little more folded away.
    """
    if not re.fullmatch("[A-Za-z0-9 ]*", name):  # The skeleton of such a name needs no tables.
        from disarm import skeleton_key  # Importing it would slow every start by a twentieth of a second.

        name = _without_marks(skeleton_key(_without_marks(name.replace("´", "'")), digit_policy="tr39"))
    return name.lower().translate(_ALIKE).replace("rn", "m").replace("vv", "w")


def _without_marks(name: str) -> str:
    """Drop accents and whatever shows as nothing, including the code points reserved for that."""
    letters = unicodedata.normalize("NFD", name)
    return "".join(each for each in letters if not (ord(each) in _ACCENTS or _is_unseen(ord(each))))


def _is_unseen(point: int) -> bool:
    return point in _UNSEEN or point == 0x2065 or 0xFFF0 <= point <= 0xFFF8 or 0xE0000 <= point <= 0xE0FFF


def likenesses(name: str) -> list[str]:
    """Return the name's key in each letter case. They can differ: Greek Ν looks like N, and ν like v."""
    return list(dict.fromkeys(map(likeness, (name, name.title(), name.lower(), name.upper()))))


def find_name(typed: str, names: Collection[str]) -> str | None:
    """Return the name that was meant: the same in any letter case, or else one that looks like it."""
    folded = typed.strip().casefold()
    key = likeness(typed)
    same = (name for name in names if name.casefold() == folded)
    alike = (name for name in names if likeness(name) == key)
    return next(itertools.chain(same, alike), None)


def numbered(name: str, numbers: Iterable[int]) -> Iterator[str]:
    """Yield the name itself, and then the name with each number."""
    return itertools.chain([name], (f"{name[: MAX_NAME - len(f' {n}')]} {n}" for n in numbers))


def is_numbered(name: str, wanted: str) -> bool:
    stem, _, number = name.rpartition(" ")
    return number.isdecimal() and wanted.startswith(stem)
