"""This module reads a tournament's entrants, from a name on each line or from a spreadsheet's table."""

import csv
import io
import re
import unicodedata
from collections import Counter
from pathlib import Path

import chardet

from hearts_io.files import MAX_TEXT_BYTES, read_start, unreadable
from hearts_protocol.errors import Failure
from hearts_protocol.text import listed, quote, tidy
from hearts_protocol.wire.tournaments import MOST_ENTRANTS

Row = tuple[int, list[str]]  # A row is its line number in the file, and its cells.
_SEPARATORS = "\t;,|"
# Only these are read, because a few names are not enough to tell other old encodings apart.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_MISREAD = re.compile("[\ufffd£¥³¹¯¿¼¾]|[À-ÿ]{4}")  # Polish or Russian looks like this in cp1252.
_BULLET = re.compile(r"^([0-9]{1,4}[.)]|[-*•·–])\s+")
_ROWS_ABOVE = 10  # A title and notes may come before the headings.
_PERSON = "(?:student|pupil|player|entrant|participant|member|attendee)s?"
_ASKING = f"(?:(?:please|enter|what is|what s|your|full|display|screen|preferred|{_PERSON}(?: s)?) ?)*"
_NAME = re.compile(f"{_ASKING}(?:names?|nick ?names?)(?: of {_PERSON})?|{_PERSON}")
_FIRST_NAME = re.compile(f"{_ASKING}(?:first|given|fore) ?names?|first")
_LAST_NAME = re.compile(f"{_ASKING}(?:last|family|sur) ?names?|last")
_HOW_TO_SAY = "Head the column of names with the word name, and no other column like it."


def read_names(file: Path) -> tuple[str, ...]:
    """Return the names in the file. Raises `Failure` unless it is plain which are meant."""
    try:
        return names_in(read_start(file, MAX_TEXT_BYTES))
    except OSError as error:
        raise unreadable(file, error) from None
    except (Failure, csv.Error) as error:
        raise Failure(f"{file}: {error}") from None


def names_in(data: bytes) -> tuple[str, ...]:
    if len(data) > MAX_TEXT_BYTES:
        raise Failure(f"It can have at most {MAX_TEXT_BYTES >> 20} MiB.")
    if not (encoding := chardet.detect(data, include_encodings=_ENCODINGS)["encoding"]):
        raise Failure("It is not text. From a spreadsheet, save it as CSV.")
    rows = _rows(re.sub(r"(?i)^sep=.(?=[\r\n])", "", data.decode(encoding, "replace")))
    lines_by_name: dict[str, int] = {}
    for line, cell in _cells_with_names(rows):
        if _MISREAD.search(cell) and not encoding.casefold().startswith("utf"):
            raise Failure(f"Line {line} reads as {quote(cell)}. Save the file again, as CSV UTF-8.")
        lines_by_name.setdefault(tidy(_BULLET.sub("", cell), f"The name {quote(cell)} on line {line}"), line)
    if not lines_by_name:
        raise Failure("There are no names in it.")
    if len(lines_by_name) > MOST_ENTRANTS:
        raise Failure(f"It has {len(lines_by_name):,} names, and at most {MOST_ENTRANTS:,} can enter.")
    return tuple(lines_by_name)


def _rows(text: str) -> list[Row]:
    """Split the text by the separator that gives the most rows one width. A plain list is left unsplit."""
    best: tuple[int, list[Row]] = 0, _split(text, "\0")
    for separator in _SEPARATORS:
        rows = _split(text, separator)
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        headed = any(len(cells) > 1 and _name_columns(cells) for _, cells in rows[:_ROWS_ABOVE])
        alike = max(widths.values(), default=0)
        if (headed or 2 * widths.total() > len(rows)) and (score := headed * len(text) + alike) > best[0]:
            best = score, rows
    return best[1]


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [(line, cells) for line, cells in rows if any(cells)]


def _cells_with_names(rows: list[Row]) -> list[tuple[int, str]]:
    for at, (_, headings) in enumerate(rows[:_ROWS_ABOVE]):
        below = rows[at + 1 :]
        is_alone = sum(map(bool, headings)) == 1
        if is_alone and any(_is_surely_headings(cells) for _, cells in below[:_ROWS_ABOVE]):
            continue  # It is a title.
        if (choices := _name_columns(headings)) and (at == 0 or _is_surely_headings(headings)):
            choices = [each for each in choices if _read_columns(below, each)] or choices[:1]
            choices = [each for each in choices if _words(headings[each[0]]) == "name"][:2] or choices
            if choices[1:]:
                found = listed((quote(" ".join(headings[n] for n in each)) for each in choices), "or")
                raise Failure(f"The names could be under {found}. {_HOW_TO_SAY}")
            return _read_columns([row for row in below if row[1] != headings], choices[0])
    filled = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    if len(filled) > 1:
        line, cells = next((row for row in rows if sum(map(bool, row[1])) > 1), rows[0])
        found = listed(map(quote, list(filter(None, cells))[:6]))
        raise Failure(f"It has several columns, and line {line} has {found}. {_HOW_TO_SAY}")
    return _read_columns(rows, tuple(filled))


def _is_surely_headings(cells: list[str]) -> bool:
    """Return whether a row below the first has headings. There, a lone word like Player is someone's name."""
    return bool(_name_columns(cells)) and (len(cells) > 1 or "name" in cells[0].casefold())


def _read_columns(rows: list[Row], columns: tuple[int, ...]) -> list[tuple[int, str]]:
    joined = ((line, " ".join(cells[n] for n in columns if n < len(cells)).strip()) for line, cells in rows)
    return [(line, name) for line, name in joined if name]


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold()))


def _name_columns(headings: list[str]) -> list[tuple[int, ...]]:
    """Return each way in which these headings could give a name: one column, or a first name and a last."""
    words = list(map(_words, headings))
    whole, first, last = (
        [column for column, each in enumerate(words) if len(each) < 60 and pattern.fullmatch(each)]
        for pattern in (_NAME, _FIRST_NAME, _LAST_NAME)
    )
    if "name" in words and bool(first) != bool(last):  # Then "name" means the missing half.
        whole.remove(half := words.index("name"))
        first = first or [half]
        last = last or [half]
    both: list[tuple[int, ...]] = [(one, other) for one in first for other in last]
    parts = both or [(each,) for each in first + last]
    return [*((each,) for each in whole), *parts]
