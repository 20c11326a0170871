"""A note beside the store of its last good backup, and of why the latest failed if it did."""

from contextlib import suppress
from pathlib import Path

import orjson
from attrs import asdict, frozen

from hearts_io.files import read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.wire.converter import structure

NAME = "last-backup.json"


@frozen
class Note:
    date: str | None = None  # ISO 8601
    file: str | None = None
    trouble: str | None = None


def read(folder: Path) -> Note:
    with suppress(OSError, ValueError, Failure):
        return structure(orjson.loads(read_text(folder / NAME)), Note)
    return Note()


def write(folder: Path, note: Note) -> None:
    with suppress(Failure, TypeError):  # A backup is no less good for it.
        replace_bytes(folder / NAME, orjson.dumps(asdict(note)))
