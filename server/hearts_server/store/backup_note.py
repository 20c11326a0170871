"""A note beside the store of its last good backup, and of why the latest failed if it did."""

from contextlib import suppress
from pathlib import Path

from attrs import frozen

from hearts_io.files import read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.wire.converter import from_json, to_json

NAME = "last-backup.json"


@frozen
class Note:
    date: str | None = None  # ISO 8601
    file: str | None = None
    trouble: str | None = None


def read(folder: Path) -> Note:
    with suppress(OSError, ValueError, Failure):
        return from_json(read_text(folder / NAME), Note)
    return Note()


def write(folder: Path, note: Note) -> None:
    with suppress(Failure, TypeError):  # A backup is no less good for it.
        replace_bytes(folder / NAME, to_json(note))
