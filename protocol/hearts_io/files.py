"""Where users' files go, and reading and writing them in bounded memory, whole or not at all."""

import glob
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from hearts_io.system import copy_owner, make_private, sync_to_disk
from hearts_protocol.errors import Failure

FOLDERS = platformdirs.PlatformDirs("hearts", appauthor=False)


MAX_TEXT_BYTES = 1024 * 1024
_STALE_SECONDS = 60 * 60


def read_start(file: Path, limit: int) -> bytes:
    """Read at most `limit` + 1 bytes, so that the caller can tell if there are too many. Raises OSError."""
    with file.open("rb") as opened:
        return opened.read(limit + 1)


def read_text(file: Path) -> str:
    """Read a small file that a person may have edited.

    Raises OSError, or a `Failure` that leaves the caller to name the file.
    """
    data = read_start(file, MAX_TEXT_BYTES)
    if len(data) > MAX_TEXT_BYTES:
        raise Failure(f"It can have at most {MAX_TEXT_BYTES >> 20} MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("It is not UTF-8 text. Save it again as UTF-8.") from None


def unreadable(file: Path, error: OSError) -> Failure:
    return Failure(f"Cannot read {file}: {error.strerror or error}.")


@contextmanager
def writing(file: Path) -> Iterator[None]:
    """Turn an OSError into a `Failure` that names this file, and not a draft of it."""
    try:
        yield
    except OSError as error:
        raise Failure(f"Cannot write {file}: {error.strerror or error}.") from None


@contextmanager
def replacing(file: Path, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft, which takes the file's place unless the block raises.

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
            if private:
                make_private(draft)
            yield draft
            with draft.open("r+b") as written:
                sync_to_disk(written.fileno())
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
    """Create a file, or raise `Failure` if it exists. If it cannot be finished, none of it is left."""
    with writing(file):
        opened = file.open("xb")
        try:
            with opened:
                opened.write(data)
        except BaseException:
            file.unlink()
            raise


def private_folder(folder: Path) -> None:
    """Make a folder that only this user can open, unless it exists already. Raises OSError."""
    if not folder.is_dir():
        folder.mkdir(0o700, parents=True, exist_ok=True)
        make_private(folder)


def _clear_stale_drafts(folder: Path, prefix: str) -> None:
    """Delete the drafts that were left behind by writers that were killed."""
    for draft in folder.glob(f"{glob.escape(prefix)}*.partial"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _STALE_SECONDS:
                shutil.rmtree(draft)


def _sync_folder(folder: Path) -> None:
    """Wait until the disk has the folder's entries, so that a power cut cannot undo a rename."""
    with suppress(OSError):  # Windows and some network file systems cannot do it.
        handle = os.open(folder, os.O_RDONLY)
        try:
            sync_to_disk(handle)
        finally:
            os.close(handle)
