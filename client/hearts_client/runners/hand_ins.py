"""The search for the bot in what a student hands in: a folder, an archive or a file. Nothing of it is run.

Every hand-in gives one entrant. If it has no bot, or several, the entrant has a `problem` that says so.
"""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, count
from pathlib import Path

from attrs import evolve

from hearts_client.bots import BUILT_IN
from hearts_client.runners.archives import bare_name, is_archive, unpacked
from hearts_client.runners.bot_files import files_under, is_clutter, mentioned_from, text_of
from hearts_client.runners.catalog import INTERPRETERS, MAIN_NAMES, NamedBot, find_bot
from hearts_io.files import unreadable
from hearts_protocol.errors import Failure
from hearts_protocol.text import MAX_NAME, counted, listed, printable

MOST_ENTRANTS = 1000
_LONGEST_NAME = 100
_DEEPEST_ARCHIVE = 2
_DEEPEST_SUBCLASS = 5
_MOST_COMPARED = 50
_A_CLASS = re.compile(r"\bclass\s+(\w+)\s*\(([^)]{0,200})")
_RECOGNISED_BY_TEXT = INTERPRETERS.keys() - {".sh"}  # A shell script is recognised by its name instead.
_ADVICE = {
    (".ipynb",): "Save the notebook as a .py file.",
    (".rar", ".7z"): "Pack it as a zip.",
}


class _Kind(Enum):
    PYTHON = auto()
    WEIGHTS = auto()
    ENGINE = auto()


def find_entrants(text: str, must_be_several: bool = False) -> list[NamedBot]:
    """Return the bot that is named or, for a folder or archive of hand-ins, an entrant for each of them."""
    path = Path(text)
    if not _is_a_container(text):
        return [find_entrant(text)]
    try:
        children = _contents(path)
    except Failure:
        return [read_hand_in(path)]
    if len(children) > MOST_ENTRANTS:
        raise Failure(f"{text} has {len(children):,} things in it, and at most {MOST_ENTRANTS:,} can enter.")
    if not (must_be_several and children) and _is_one_hand_in(children):
        return [read_hand_in(path)]
    entrants = [read_hand_in(each) for each in children]
    labels = Counter(each.label for each in entrants)
    return [
        evolve(each, label=_label(child.name)) if labels[each.label] > 1 else each
        for child, each in zip(children, entrants, strict=True)
    ]


def how_it_was_read(text: str, entrants: Sequence[NamedBot]) -> Iterator[str]:
    """Yield a sentence for each guess that finding these entrants took."""
    if entrants[1:]:
        yield f"{text} has {counted(len(entrants), 'hand-in')}."
    for each in entrants:
        if each.passed_over or (each.home and not entrants[1:]):
            yield f"The bot in {each.label} is {which_file(each)}."


def which_file(named: NamedBot) -> str:
    """Return the name of a hand-in's bot file, with those of any other bots that were in it."""
    assert named.script
    home = named.home or named.script.parent
    others = _names(named.passed_over, home)
    return _names([named.script], home) + (f", and not {others}" if others else "")


def names_at_a_table(labels: Sequence[str]) -> list[str]:
    """Shorten the labels to names that fit at a table and still differ.

    If any is too long, the words that they all begin or end with are dropped first.
    """
    parts = [re.findall(r"[^\W_]+|.", label) for label in labels]
    for end in (0, -1) if parts[1:] and max(map(len, labels)) > MAX_NAME else ():
        while min(map(len, parts)) > 1 and len({each[end] for each in parts}) == 1:
            for each in parts:
                del each[end]
    names: list[str] = []
    for each in parts:
        whole = "".join(each).strip(" -_") or "entry"
        numbered = (f"{whole[: MAX_NAME - 4].strip()} {number}" for number in count(2))
        taken = {name.casefold() for name in names}
        names.append(
            next(name for name in chain([whole[:MAX_NAME].strip()], numbered) if name.casefold() not in taken)
        )
    return names


def find_entrant(text: str) -> NamedBot:
    """Find a bot as `find_bot` does, except that a folder or an archive is taken as one hand-in."""
    name, _, rest = text.partition("=")
    if _is_a_container(text):
        return read_hand_in(Path(text))
    if _is_a_container(rest):
        return evolve(read_hand_in(Path(rest)), label=_label(name), is_renamed=True)
    return find_bot(text)


def _is_a_container(text: str) -> bool:
    """Return whether the text names a folder or an archive. A built-in bot's name never does."""
    exists = os.path.exists(text)  # noqa: PTH110  Path.exists raises if the text is a long command.
    return exists and text not in BUILT_IN and (Path(text).is_dir() or is_archive(Path(text)))


def read_hand_in(path: Path) -> NamedBot:
    path = Path(os.path.normpath(path.absolute()))
    name = path.name if path.is_dir() else bare_name(path) if is_archive(path) else path.stem
    try:
        if path.is_dir() or is_archive(path):
            found = _bot_within(path, name)
        elif path.is_file() and (bots := _bots_among([path])):
            found = _as_bot(path, bots[path])
        else:
            raise Failure(_why_no_bot([path], "It is not a bot."))
    except OSError as error:
        found = NamedBot("", (), None, problem=f"It cannot be read: {error.strerror}.")
    except Failure as failure:
        found = NamedBot("", (), None, problem=str(failure))
    return evolve(found, label=_label(name), is_renamed=True, hand_in=path)


def _bot_within(path: Path, name: str, depth: int = 0) -> NamedBot:
    """Return the one clear bot in a folder or an archive. Raises `Failure` if there is not just one."""
    home = path if path.is_dir() else unpacked(path)
    files = files_under(home)
    bots = _bots_among(files)
    archives = [each for each in files if is_archive(each)]
    if not bots and len(archives) == 1 and depth < _DEEPEST_ARCHIVE:
        return _bot_within(archives[0], name, depth + 1)
    if not bots:
        among = f"There is no bot among its {counted(len(files), 'file')}: {_names(files, home)}."
        raise Failure(_why_no_bot(files, among) if files else "It is empty.")
    whole = _whole_bots(bots)
    file, *others = _by_name(whole, name)
    if others:
        names = _names([file, *others], home)
        raise Failure(
            f"It has several bots: {names}. Call the one that is meant bot.py, or remove the others."
        )
    passed_over = tuple(each for each in whole if each != file)
    return evolve(_as_bot(file, bots[file]), home=home, passed_over=passed_over)


def _bots_among(files: Sequence[Path]) -> dict[Path, _Kind]:
    """Return the files that look like bots, each with its kind.

    They are judged by their text, so that a bot with a mistake in it is still found, and its author is told.
    """
    texts = {each: text_of(each) for each in files if each.suffix.casefold() in _RECOGNISED_BY_TEXT}
    classes = [
        (file, name, set(re.findall(r"\w+", bases)))
        for file, text in texts.items()
        if file.suffix.casefold() == ".py"
        for name, bases in _A_CLASS.findall(text)
    ]
    found: dict[Path, _Kind] = {}
    newest = {base for _, _, bases in classes for base in bases if base.endswith(("Bot", "Agent"))}
    for _ in range(_DEEPEST_SUBCLASS):
        subclasses = [(file, name) for file, name, bases in classes if bases & newest]
        found |= {file: _Kind.PYTHON for file, _ in subclasses}
        newest = {name for _, name in subclasses}
    for file in (each for each in files if each not in found):
        suffix = file.suffix.casefold()
        is_a_program = suffix == ".sh" or (not suffix and os.access(file, os.X_OK))
        speaks = all(word in texts.get(file, "") for word in ("prompt", "move", "choice"))
        if suffix == ".npz":
            found[file] = _Kind.WEIGHTS
        elif speaks or (is_a_program and file.stem.casefold() in MAIN_NAMES):
            found[file] = _Kind.ENGINE
    return dict(sorted(found.items()))


def _whole_bots(bots: dict[Path, _Kind]) -> list[Path]:
    """Leave out the tests, and whatever is a part of another bot."""
    texts = {each: text_of(each) for each in list(bots)[:_MOST_COMPARED] if not _is_a_test(each)}

    def is_used_by_another(file: Path) -> bool:
        name = re.escape(file.stem)
        imports = rf"^\s*(from\s+[\w.]*\b{name}\s+import|(from\s+\S+\s+)?import\s[\w., ]*\b{name}\b)"
        uses = re.compile(rf"{imports}|{re.escape(file.name)}\b|\./{name}\b", re.MULTILINE)
        return any(uses.search(text) for each, text in texts.items() if each.name != file.name)

    return _narrowed(
        list(bots),
        lambda file: not _is_a_test(file),
        lambda file: bots[file] is not _Kind.WEIGHTS,  # Beside a program, weights are its data.
        lambda file: bots[file] is _Kind.PYTHON or file.suffix.casefold() != ".py",
        lambda file: file.stem.casefold() == "bot" or not is_used_by_another(file),
    )


def _by_name(bots: list[Path], name: str) -> list[Path]:
    """Keep those whose names suggest the main one. Copies of it in folders below are older versions."""
    left = _narrowed(
        bots,
        lambda file: file.stem.casefold() == "bot",
        lambda file: file.stem.casefold() in (*MAIN_NAMES, name.casefold()),
    )
    return _narrowed(
        left, lambda file: all(each.name == file.name and file.parent in each.parents for each in left)
    )


def _narrowed(files: list[Path], *signs: Callable[[Path], bool]) -> list[Path]:
    """Narrow the choice by each sign in turn, passing over a sign that would leave nothing."""
    for sign in signs:
        files = list(filter(sign, files)) or files
    return files


def _is_a_test(file: Path) -> bool:
    return bool(re.search(r"^test|_test$", file.stem)) or file.parent.name in ("test", "tests")


def _as_bot(file: Path, kind: _Kind) -> NamedBot:
    if kind is not _Kind.ENGINE:
        return find_bot(str(file))
    interpreter = INTERPRETERS.get(file.suffix.casefold())
    return find_bot("exec:" + shlex.join([interpreter, str(file)] if interpreter else [str(file)]))


def _names(files: Sequence[Path], home: Path) -> str:
    shown = [printable(each.relative_to(home).as_posix()) for each in files[:5]]
    return listed([*shown, f"{len(files) - 5} more"] if files[5:] else shown) if files else ""


def _why_no_bot(files: Sequence[Path], finding: str) -> str:
    for endings, advice in _ADVICE.items():
        if any(each.suffix.casefold() in endings for each in files):
            return f"{finding} {advice}"
    for each in files[:20]:
        if each.is_file() and any("Bot" in bases for _, bases in _A_CLASS.findall(text_of(each))):
            return f"{finding} {printable(each.name)} looks like one, but its name must end in .py."
    return f"{finding} A bot is a .py file with a subclass of hearts_client.sdk.Bot, or an engine."


def _contents(path: Path, depth: int = 0) -> list[Path]:
    """Return what is in a folder or an archive or, if that is just one more of them, what is in that."""
    folder = path if path.is_dir() else unpacked(path)
    try:
        children = sorted(
            (each for each in folder.iterdir() if not is_clutter(each)), key=lambda each: each.name
        )
    except OSError as error:
        raise unreadable(folder, error) from None
    is_wrapped = len(children) == 1 and (children[0].is_dir() or is_archive(children[0]))
    return _contents(children[0], depth + 1) if is_wrapped and depth <= _DEEPEST_ARCHIVE else children


def _is_one_hand_in(children: list[Path]) -> bool:
    """Return whether a folder with these contents is one hand-in, and not a collection of them.

    In one hand-in, at most one of the contents holds a bot that no other mentions. If there is a main file
    such as bot.py, one more is allowed.
    """
    loose = [
        each for each in _bots_among([each for each in children if each.is_file()]) if not _is_a_test(each)
    ]
    boxes = [each for each in children if (each.is_dir() or is_archive(each)) and not _is_a_test(each)]
    holders = [*loose, *(each for each in boxes if _has_a_bot(each))]
    programs = [each for each in loose if each.suffix != ".npz"][:_MOST_COMPARED]
    parts = [part for each in programs for part in mentioned_from(each)[1:]]
    apart = [each for each in holders if not any(part.is_relative_to(each) for part in parts)]
    return len(apart) <= 1 + any(each.stem.casefold() in MAIN_NAMES for each in programs)


def _has_a_bot(box: Path) -> bool:
    with suppress(Failure, OSError):
        files = files_under(box if box.is_dir() else unpacked(box))
        return bool(_bots_among(files)) or any(map(is_archive, files))
    return False


def _label(name: str) -> str:
    return " ".join(printable(name).split())[:_LONGEST_NAME] or "entry"
