"""Which files make up a bot, so that a change to any of them is noticed."""

import hashlib
import importlib.util
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hearts_client.runners.archives import MOST_FILES
from hearts_client.runners.catalog import CODE_AND_SETTINGS, NamedBot
from hearts_io.files import MAX_TEXT_BYTES, read_start

_CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")
_LIBRARIES = ("node_modules", "site-packages", "venv")


def is_clutter(path: Path) -> bool:
    """Return whether a system or a tool left the file there, and not a person."""
    return path.name.startswith((".", "~$")) or path.name in _CLUTTER


def files_under(folder: Path) -> list[Path]:
    """Return a folder's ordinary files, without clutter or installed libraries. No link is followed."""
    found: list[Path] = []
    for place, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names or len(found) >= MOST_FILES:
            folders.clear()
            continue
        folders[:] = sorted(each for each in folders if not is_clutter(Path(each)) and each not in _LIBRARIES)
        files = (Path(place, name) for name in sorted(names))
        found += [each for each in files if not (is_clutter(each) or each.is_symlink()) and each.is_file()]
    return found


def text_of(file: Path) -> str:
    """Return the ASCII words of a file's first megabyte, whatever its encoding. It is only for searching."""
    with suppress(OSError):
        return read_start(file, MAX_TEXT_BYTES).replace(b"\0", b"").decode(errors="ignore")
    return ""


def files_of(named: NamedBot) -> list[Path]:
    """Return the files on which a bot's play may depend."""
    if named.hand_in and named.hand_in.is_file():
        return [named.hand_in]
    if named.home:
        own = files_under(named.home)
    elif named.script:
        own = mentioned_from(named.script)
    else:
        own = _installed(named)
    files = [*own, *(file for each in named.given for file in _all_of(each))]
    return [each for each in dict.fromkeys(files) if each.suffix != ".log"]


def mentioned_from(script: Path) -> list[Path]:
    """Return a script, and the files beside it that it mentions, and those that they mention in turn.

    The whole folder is not taken, because it may be full of other things. A file is mentioned by its stem or
    by its suffix, and the suffix catches `f"model_{n}.pt"` and `"*.npz"`.
    """
    found, to_read = [script], [script]
    with suppress(OSError):
        beside = {each for each in script.parent.iterdir() if not is_clutter(each) and each != script}
        while to_read:
            text = text_of(to_read.pop())
            words = {script.stem, *re.findall(r"\w+", text)}
            suffixes = set(re.findall(r"[*}'\"](\.\w+)['\"]", text))
            named = {each for each in beside if _is_named(each, text, words) or each.suffix in suffixes}
            beside -= named
            files = [file for each in sorted(named) for file in _all_of(each)]
            found += files
            to_read += [each for each in files if each.suffix in CODE_AND_SETTINGS]
    return found


def _is_named(path: Path, text: str, words: set[str]) -> bool:
    return path.stem in words or (bool(path.suffix) and path.name in text)


def _installed(named: NamedBot) -> list[Path]:
    """Return the files of an installed bot's package, or the weights of a built-in bot that uses them."""
    module = (named.source or "").partition(":")[0]
    if named.built_in:
        uses_weights = module == "hearts_client.bots.neural"
        return [Path(__file__).parents[1] / "ai" / "weights.npz"] if uses_weights else []
    spec = importlib.util.find_spec(module.partition(".")[0]) if module else None
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return [file for each in places or () for file in _all_of(Path(each))]


def _all_of(path: Path) -> list[Path]:
    return files_under(path) if path.is_dir() else [path] if path.is_file() else []


def digests(files: Iterable[Path]) -> dict[str, str]:
    """Return each file's hash, by its path. That of a file which cannot be read is empty."""
    found = {}
    for file in files:
        found[str(file)] = ""
        with suppress(OSError), file.open("rb") as opened:
            found[str(file)] = hashlib.file_digest(opened, "sha256").hexdigest()
    return found


def first_change(earlier: dict[str, str]) -> str | None:
    """Return the path of a file that is no longer as `digests` found it."""
    return next((path for path, now in digests(map(Path, earlier)).items() if now != earlier[path]), None)


def stamp(file: Path) -> tuple[int, int] | None:
    """Return a file's size and the time of its last change, which are much quicker to get than its hash."""
    with suppress(OSError):
        return (status := file.stat()).st_size, status.st_mtime_ns
    return None
