"""The unpacking of a stranger's zip or tar file into the cache, within limits and inside its own folder."""

import hashlib
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from hearts_io.files import FOLDERS, private_folder, writing
from hearts_protocol.errors import Failure
from hearts_protocol.limits import DAY
from hearts_protocol.text import printable, quote

MOST_MEGABYTES = 500
MOST_FILES = 20_000
_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_LISTING = ".unpacked"
_KEPT_SECONDS = 30 * DAY  # An unpacked archive is removed once it has gone unused for this long.


class _Member(NamedTuple):
    name: str
    size: int
    executable: bool
    open: Callable[[], IO[bytes] | None] | None  # None for a folder, a link or a device


def is_archive(file: Path) -> bool:
    return file.name.casefold().endswith(_ENDINGS) and file.is_file()


def bare_name(archive: Path) -> str:
    ending = next(each for each in _ENDINGS if archive.name.casefold().endswith(each))
    return archive.name[: -len(ending)]


def unpacked(archive: Path) -> Path:
    """Return a folder with the archive's files in it. Raises `Failure`, and then leaves nothing behind."""
    import lzma  # Every command imports this module, and few unpack anything.
    import tarfile
    import zipfile
    import zlib

    cache = FOLDERS.user_cache_path / "hand-ins"
    with writing(cache):
        private_folder(cache)
    try:
        if archive.stat().st_size > MOST_MEGABYTES << 20:
            raise Failure(f"It has over {MOST_MEGABYTES} MB.")
        with archive.open("rb") as opened:
            folder = cache / hashlib.file_digest(opened, "sha256").hexdigest()[:24]
        if not _is_untouched(folder):
            shutil.rmtree(folder, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                (draft := Path(scratch, "files")).mkdir()
                _unpack(archive, draft)
                (draft / _LISTING).write_bytes(_listing(draft))
                with suppress(OSError):  # Another process has unpacked it meanwhile.
                    draft.rename(folder)
        folder.touch()
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        cause = "it needs a password" if "password" in str(error) else printable(str(error))[:200]
        raise Failure(f"It cannot be unpacked: {cause.rstrip('.')}.") from None
    _drop_the_unused(cache)
    return folder


def _is_untouched(folder: Path) -> bool:
    """Return whether the files are as they were unpacked. Outside a sandbox, a bot can write to them."""
    with suppress(OSError):
        return (folder / _LISTING).read_bytes() == _listing(folder)
    return False


def _listing(folder: Path) -> bytes:
    files = (each for each in folder.rglob("*") if each.is_file() and each.parent.name != "__pycache__")
    changed = (
        (str(each.relative_to(folder)), each.stat().st_mtime_ns) for each in files if each.name != _LISTING
    )
    return ascii(sorted(changed)).encode()


def _unpack(archive: Path, into: Path) -> None:
    """Write the archive's files into the folder, leaving out links. Raises `Failure` past the limits.

    The declared sizes can be trusted, because a reader never gives more of a file than was declared.
    """
    total = 0
    for count, member in enumerate(_members(archive), 1):
        total += member.size
        if count > MOST_FILES or total > MOST_MEGABYTES << 20:
            raise Failure(f"It holds over {MOST_FILES:,} files or over {MOST_MEGABYTES} MB.")
        path = PureWindowsPath(member.name)  # This splits at either kind of slash.
        if path.anchor or ".." in path.parts:
            raise Failure(f"It has a file, {quote(member.name)}, that would be unpacked outside its folder.")
        if member.open and (source := member.open()):
            (file := into.joinpath(*path.parts)).parent.mkdir(parents=True, exist_ok=True)
            with source, file.open("wb") as written:
                shutil.copyfileobj(source, written)
            file.chmod(0o755 if member.executable else 0o644)


def _members(archive: Path) -> Iterator[_Member]:
    import tarfile
    import zipfile

    if zipfile.is_zipfile(archive) or archive.suffix.casefold() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for each in zipped.infolist():
                mode = each.external_attr >> 16
                is_a_file = not (each.filename.endswith(("/", "\\")) or stat.S_ISLNK(mode))
                opener = partial(zipped.open, each) if is_a_file else None
                yield _Member(each.filename, each.file_size, bool(mode & stat.S_IXUSR), opener)
    else:
        with tarfile.open(archive) as tarred:
            for entry in tarred:
                extract = partial(tarred.extractfile, entry) if entry.isfile() else None
                yield _Member(entry.name, entry.size, bool(entry.mode & stat.S_IXUSR), extract)


def _drop_the_unused(cache: Path) -> None:
    for folder in cache.iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(folder)
