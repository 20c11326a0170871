"""Finding the bot in what a student hands in: a folder, an archive or a file. Nothing of it is run.

Every hand-in gives one entrant. If it has no bot, or several, the entrant has a `problem` that says so.
"""

import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import evolve

from hearts_client.bots import BUILT_IN
from hearts_client.runners.archives import bare_name, is_archive, unpacked
from hearts_client.runners.bot_files import files_under, is_clutter, text_of
from hearts_client.runners.catalog import Named, find_bot
from hearts_io.files import unreadable
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted, listed, printable

MOST_ENTRANTS = 1000
_LONGEST_NAME, _DEEPEST_ARCHIVE, _MOST_COMPARED = 100, 2, 50
_MAIN_NAMES = ("bot", "mybot", "my_bot", "main", "run", "engine", "agent")
_A_BOT_CLASS = re.compile(r"\bclass\s+\w+\s*\([^)]{0,200}(Bot|Agent)\b")
_INTERPRETERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".sh": "sh"}
_ADVICE = {
    (".ipynb",): "Save the notebook as a .py file.",
    (".rar", ".7z"): "Pack it as a zip.",
}


def find_entrants(text: str) -> list[Named]:
    """Return the bot that is named or, for a folder or archive of hand-ins, an entrant for each of them."""
    path = Path(text)
    if not _is_a_container(text):
        return [find_entrant(text)]
    try:
        folder = _unwrapped(unpacked(path)) if path.is_file() else path
    except Failure:
        return [read_hand_in(path)]
    children = _children(folder)
    if len(children) > MOST_ENTRANTS:
        raise Failure(f"{text} has {len(children):,} things in it, and at most {MOST_ENTRANTS:,} can enter.")
    if _is_one_hand_in(folder, children):
        return [read_hand_in(path)]
    entrants = [read_hand_in(each) for each in children]
    labels = Counter(each.label for each in entrants)
    return [
        evolve(each, label=_label(child.name)) if labels[each.label] > 1 else each
        for child, each in zip(children, entrants, strict=True)
    ]


def find_entrant(text: str) -> Named:
    """As `find_bot`, and a folder or an archive is taken as one hand-in."""
    name, _, rest = text.partition("=")
    if _is_a_container(text):
        return read_hand_in(Path(text))
    if _is_a_container(rest):
        return evolve(read_hand_in(Path(rest)), label=_label(name), is_renamed=True)
    return find_bot(text)


def _is_a_container(text: str) -> bool:
    """A built-in bot's name means that bot, even beside a folder of that name."""
    exists = os.path.exists(text)  # noqa: PTH110  Path's own raises at a long command.
    return exists and text not in BUILT_IN and (Path(text).is_dir() or is_archive(Path(text)))


def read_hand_in(path: Path) -> Named:
    path = Path(os.path.normpath(path.absolute()))
    name = path.name if path.is_dir() else bare_name(path) if is_archive(path) else path.stem
    try:
        if path.is_dir() or is_archive(path):
            home, file = _main_file(path, name)
        elif path.is_file() and _is_a_bot(path):
            home, file = None, path
        else:
            raise Failure(_why_no_bot([path], "It is not a bot."))
        found = evolve(_as_bot(file), home=home)
    except OSError as error:
        found = Named("", (), None, problem=f"It cannot be read: {error.strerror}.")
    except Failure as failure:
        found = Named("", (), None, problem=str(failure))
    return evolve(found, label=_label(name), is_renamed=True, hand_in=path)


def _main_file(path: Path, name: str, depth: int = 0) -> tuple[Path, Path]:
    """Return the hand-in's own folder, and the file in it that is the bot."""
    home = path if path.is_dir() else unpacked(path)
    files = files_under(home)
    bots, archives = [each for each in files if _is_a_bot(each)], [each for each in files if is_archive(each)]
    if not bots and len(archives) == 1 and depth < _DEEPEST_ARCHIVE:
        return _main_file(archives[0], name, depth + 1)
    if not bots:
        shown = [printable(each.relative_to(home).as_posix()) for each in files]
        more = [f"{len(shown) - 5} more"] if len(shown) > 5 else []
        among = f"There is no bot among its {counted(len(files), 'file')}: {listed([*shown[:5], *more])}."
        raise Failure(_why_no_bot(files, among) if files else "It is empty.")
    if len(choices := _likeliest(bots, name)) > 1:
        names = listed(printable(each.relative_to(home).as_posix()) for each in choices[:5])
        raise Failure(
            f"It has several bots: {names}. Call the one that is meant bot.py, or remove the others."
        )
    return home, choices[0]


def _likeliest(bots: list[Path], name: str) -> list[Path]:
    """Narrow the choice by each sign in turn, passing over a sign that would leave nothing."""
    texts = {each: text_of(each) for each in bots[:_MOST_COMPARED]}

    def is_used_by_another(file: Path) -> bool:
        uses = re.compile(rf"(import|from|require|node|python3?)\b.{{0,200}}\b{re.escape(file.stem)}\b")
        return any(uses.search(text) for each, text in texts.items() if each != file and not _is_a_test(each))

    signs: list[Callable[[Path], bool]] = [
        lambda file: not _is_a_test(file),
        lambda file: file.suffix != ".npz",  # Beside a program, weights are its data.
        lambda file: _is_a_python_bot(file) or file.suffix.casefold() != ".py",
        lambda file: file.stem.casefold() == "bot",
        lambda file: not is_used_by_another(file),
        lambda file: file.stem.casefold() in (*_MAIN_NAMES, name.casefold()),
    ]
    left = bots
    for sign in signs:
        left = list(filter(sign, left)) or left
    if len({each.name for each in left}) == 1:  # Copies further down are older versions.
        nearest = min(len(each.parts) for each in left)
        left = [each for each in left if len(each.parts) == nearest]
    return left


def _is_a_test(file: Path) -> bool:
    return bool(re.search(r"^test|_test$", file.stem)) or file.parent.name in ("test", "tests")


def _is_a_bot(file: Path) -> bool:
    """Whether it is a Python bot, a file of weights, or a program that speaks the protocol."""
    suffix = file.suffix.casefold()
    if suffix in (".py", ".js", ".mjs"):
        return _is_a_python_bot(file) or all(word in text_of(file) for word in ("prompt", "move", "choice"))
    is_a_program = suffix == ".sh" or (not suffix and os.access(file, os.X_OK))
    return suffix == ".npz" or (is_a_program and file.stem.casefold() in _MAIN_NAMES)


def _is_a_python_bot(file: Path) -> bool:
    """It goes by the text, so that a bot with a mistake in it is found, and its author is told."""
    return file.suffix.casefold() == ".py" and bool(_A_BOT_CLASS.search(text_of(file)))


def _as_bot(file: Path) -> Named:
    if _is_a_python_bot(file) or file.suffix == ".npz":
        return find_bot(str(file))
    interpreter = _INTERPRETERS.get(file.suffix.casefold())
    return find_bot("exec:" + shlex.join([interpreter, str(file)] if interpreter else [str(file)]))


def _why_no_bot(files: Sequence[Path], finding: str) -> str:
    for endings, advice in _ADVICE.items():
        if any(each.suffix.casefold() in endings for each in files):
            return f"{finding} {advice}"
    for each in files[:20]:
        if each.is_file() and _A_BOT_CLASS.search(text_of(each)):
            return f"{finding} {printable(each.name)} looks like one, but its name must end in .py."
    return f"{finding} A bot is a .py file with a subclass of hearts_client.sdk.Bot, or an engine."


def _children(folder: Path) -> list[Path]:
    try:
        return sorted((each for each in folder.iterdir() if not is_clutter(each)), key=lambda each: each.name)
    except OSError as error:
        raise unreadable(folder, error) from None


def _unwrapped(folder: Path) -> Path:
    """An archive of a folder has just that folder in it."""
    children = _children(folder)
    return children[0] if len(children) == 1 and children[0].is_dir() else folder


def _is_one_hand_in(folder: Path, children: list[Path]) -> bool:
    """A class has bots in folders or archives of their own, or several files of which none is the main."""
    loose = [each for each in children if each.is_file() and _is_a_bot(each)]
    boxes = [
        each for each in children if (each.is_dir() or is_archive(each)) and each.name not in ("src", "tests")
    ]
    if any((is_archive(each) and not loose) or _has_a_bot(each) for each in boxes):
        return len(children) == 1
    programs = [each for each in loose if each.suffix != ".npz"]
    return len(programs) < 3 and (len(programs) < 2 or len(_likeliest(programs, folder.name)) == 1)


def _has_a_bot(box: Path) -> bool:
    try:
        return _main_file(box, box.name)[1].suffix != ".npz"
    except (Failure, OSError):
        return False


def _label(name: str) -> str:
    return " ".join(printable(name).split())[:_LONGEST_NAME] or "entry"
