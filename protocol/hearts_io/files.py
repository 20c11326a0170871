"""Reading and writing users' files: in bounded memory, and whole or not at all."""

import glob
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hearts_protocol.errors import Failure

MAX_TEXT_BYTES = 1024 * 1024
_STALE_SECONDS = 60 * 60


def read_text(file: Path) -> str:
    """A small file that a person may have edited. Raises OSError, or `Failure` with the file unnamed."""
    with file.open("rb") as opened:
        data = opened.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise Failure(f"It can have at most {MAX_TEXT_BYTES >> 20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("It is not UTF-8 text. Save it again as UTF-8.") from None


@contextmanager
def writing(file: Path) -> Iterator[None]:
    """Turns an OSError into a `Failure` that names this file, and not a draft of it."""
    try:
        yield
    except OSError as error:
        raise Failure(f"Cannot write {file}: {error.strerror or error}.") from None


@contextmanager
def replacing(file: Path, private: bool = False) -> Iterator[Path]:
    """Yields an empty draft, which takes the file's place unless the block raises.

    A symbolic link stays a link, and an existing file keeps its owner. It keeps its mode too, unless the new
    one is `private`.
    """
    with writing(file):
        real = Path(os.path.realpath(file))
        if real.exists() and not real.is_file():
            raise Failure(f"Cannot write {file}: it is not an ordinary file.")
        _clear_stale_drafts(real.parent, prefix := f".{real.name[:40]}.")
        # A whole folder, because SQLite makes more files beside the one that it is given.
        with tempfile.TemporaryDirectory(".partial", prefix, real.parent) as scratch:
            draft = Path(scratch, real.name)
            draft.touch(0o600 if private else 0o666)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written)
            if real.exists():
                copy_owner(real, draft)
                if not private:
                    shutil.copymode(real, draft)
            draft.replace(real)
        _sync_folder(real.parent)


def replace_bytes(file: Path, data: bytes, private: bool = False) -> None:
    with replacing(file, private) as draft:
        draft.write_bytes(data)


def write_new(file: Path, data: bytes) -> None:
    """Raises `Failure` if the file is already there. If it cannot be finished, none of it is left."""
    with writing(file):
        opened = file.open("xb")
        try:
            with opened:
                opened.write(data)
        except BaseException:
            file.unlink()
            raise


def copy_owner(model: Path, file: Path) -> None:
    """So that what root writes for a server can be opened by the server's own user."""
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(file, model.stat().st_uid, model.stat().st_gid)


def _clear_stale_drafts(folder: Path, prefix: str) -> None:
    """A writer that was killed leaves its draft behind."""
    for draft in folder.glob(f"{glob.escape(prefix)}*.partial"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _STALE_SECONDS:
                shutil.rmtree(draft)


def _sync_folder(folder: Path) -> None:
    """Without this, a power cut could undo the rename."""
    with suppress(OSError):  # Windows and some network file systems cannot do it.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
