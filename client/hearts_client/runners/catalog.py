"""The lookup of a bot by what a person calls it: its name, `file.py[:Class]`, or `exec:COMMAND`.

`NAME=` before that gives the bot another name, and `,KEY=VALUE` after a Python bot gives it a parameter.
"""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from attrs import evolve, frozen

from hearts_client.bots import BUILT_IN
from hearts_client.runners.archives import is_archive
from hearts_protocol.errors import Failure
from hearts_protocol.settings import engine_command
from hearts_protocol.text import MAX_NAME, find_keyword, printable, quote, suggest, tidy

ENTRY_POINTS = "hearts.bots"

# What a file's name says about it. Every part of Hearts that guesses at a bot's files goes by these.

# By suffix, the program that runs a script which is found in a hand-in.
INTERPRETERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".sh": "sh"}
# A word of an `exec:` command with one of these suffixes is taken to be the engine's script.
_SCRIPTS = (*INTERPRETERS, ".cjs", ".ts", ".rb", ".pl", ".php", ".lua", ".jl", ".jar")
_AN_INTERPRETER = re.compile(
    r"(python|pypy|node|deno|bun|ruby|perl|php|lua|julia|java)[\d.]*w?(\.exe)?", re.IGNORECASE
)
# Such files are searched for the names of other files that a bot needs.
CODE_AND_SETTINGS = (*INTERPRETERS, ".json", ".toml", ".yaml", ".yml", ".ini", ".cfg")
# Outside a sandbox, a bot may be writing such a file during a match, so a change to one is no alarm.
NOTES = (".txt", ".csv", ".jsonl")
# An argument with one of these suffixes is taken to be a path, even if there is no such file yet.
_OUTPUTS = (*NOTES, ".log", ".json", ".npz", ".pkl")
# A file with one of these stems is so surely a project's main file that a sandbox shows its whole folder.
SURE_MAIN_NAMES = ("bot", "mybot", "main")
# Among the files of a hand-in, one with any of these stems is taken to be the main one.
MAIN_NAMES = (*SURE_MAIN_NAMES, "my_bot", "run", "engine", "agent")


@frozen
class NamedBot:
    """A bot as someone has named it. Nothing of it has been loaded or run."""

    label: str
    command: tuple[str, ...]  # the command that runs it as an engine
    source: str | None  # `module:Class`, `file.py[:Class]` or `weights.npz`; None for an `exec:` engine
    parameters: tuple[tuple[str, Any], ...] = ()
    is_renamed: bool = False
    script: Path | None = None  # its main file, in whose folder it runs
    given: tuple[Path, ...] = ()  # the other files and folders that its name mentions
    home: Path | None = None  # a folder that is known to be all its own
    hand_in: Path | None = None  # the folder, archive or file in which it was found
    passed_over: tuple[Path, ...] = ()  # other bots in the hand-in, whose names made them less likely
    problem: str = ""  # why it cannot be run, if it is a hand-in with no bot in it

    @property
    def folder(self) -> Path | None:
        return self.script.parent if self.script else None

    @property
    def built_in(self) -> bool:
        return self.source in BUILT_IN.values()


def find_bot(text: str) -> NamedBot:
    """Return the bot that the text names, without loading it. Raises `Failure` if there is none."""
    if os.path.exists(re.sub(r":\w+$", "", text)) or engine_command(text):
        return _find(text)
    if renamed := re.fullmatch(r"([^:/\\,=]+|=[^:/\\,=]*)=(.+)", text, re.S):
        return evolve(find_bot(renamed[2]), label=tidy(renamed[1], "A bot's name"), is_renamed=True)
    bare, *given = re.split(r",(?=[A-Za-z_]\w*=)", text)
    named = _find(bare)
    tail = text[len(bare) :]
    parameters, paths = [], []
    for name, _, typed in (each.partition("=") for each in given):
        path = _path_meant_by(typed, named.script) if isinstance(_value(typed), str) else None
        parameters.append((name, str(path) if path else _value(typed)))
        paths += [path] if path and path.exists() else []
    command = (*named.command[:-1], named.command[-1] + tail)
    label = _label(named.label + tail)
    return evolve(named, label=label, command=command, parameters=tuple(parameters), given=tuple(paths))


def _path_meant_by(typed: str, script: Path | None) -> Path | None:
    """Return the whole path if this word is one, since a bot does not run where its name was typed."""
    if not (typed and script):
        return None
    path = Path(typed)
    is_to_be_written = path.suffix in _OUTPUTS or (len(path.parts) > 1 and os.path.isdir(path.parent))
    is_its_own = os.path.exists(script.parent / path)
    return path.absolute() if os.path.exists(path) or (is_to_be_written and not is_its_own) else None


def _engine(words: tuple[str, ...]) -> NamedBot:
    if not (program := shutil.which(words[0])):
        raise Failure(f"There is no program {quote(words[0])} to run.")
    label = _label(Path(next((word for word in words if Path(word).suffix), words[0])).stem)
    if not (script := _script_in(words)):
        return NamedBot(
            label, words, None, given=tuple(Path(w).absolute() for w in words[1:] if os.path.isfile(w))
        )
    command = [words[0] if Path(words[0]).name == words[0] else str(Path(program).absolute())]
    given: list[Path] = []
    for word in words[1:]:
        value = word.partition("=")[2] if word.startswith("-") else word
        path = _path_meant_by(value, script)
        command.append(f"{word.removesuffix(value)}{path}" if path else word)
        given += [path] if path and path != script and path.exists() else []
    return NamedBot(label, tuple(command), None, script=script, given=tuple(given))


def _script_in(words: tuple[str, ...]) -> Path | None:
    """Return the file that an engine's command runs: the program itself, or what an interpreter is given."""
    program = Path(words[0])
    # On Windows an interpreter lies in a folder of its own name, so it is also known by its name.
    is_installed = program.parent.name.casefold() in ("bin", "scripts") or _AN_INTERPRETER.fullmatch(
        program.name
    )
    if program.name != words[0] and not is_installed:
        return program.absolute()
    first = next((word for word in words[1:] if not word.startswith("-")), None)
    scripts = (word for word in words[1:] if word == first or Path(word).suffix in _SCRIPTS)
    found = next((Path(word) for word in scripts if os.path.isfile(word)), None)
    # A program in a bin folder is usually an interpreter, but with no arguments it is the bot itself.
    found = found or (program if program.name != words[0] and not words[1:] else None)
    return found.absolute() if found else None


def _value(text: str) -> Any:
    """Read a parameter as JSON or Python would read a number or a truth value, or else keep it as text."""
    with suppress(ValueError):
        return orjson.loads(
            {"True": "true", "False": "false", "None": "null"}.get(text, re.sub(r"^\.", "0.", text))
        )
    return text


def _find(text: str) -> NamedBot:
    if command := engine_command(text):
        return _engine(command)
    if found := re.fullmatch(r"(.+\.py)(:\w+)?", text, re.IGNORECASE):
        file = Path(found[1]).absolute()
        if not file.is_file():
            raise Failure(f"There is no file {found[1]}.")
        source = f"{file}{found[2] or ''}"
        return NamedBot(
            _label(found[2][1:] if found[2] else file.stem), _as_engine(source), source, script=file
        )
    if text.endswith(".npz") and (file := Path(text).absolute()).is_file():
        return NamedBot(_label(file.parent.name), _as_engine(str(file)), str(file), script=file)
    known = BUILT_IN if find_keyword(text, BUILT_IN) else {**_installed(), **BUILT_IN}
    if name := find_keyword(text, known):
        return NamedBot(_label(name), _as_engine(name), known[name])
    if " " in text.strip() and shutil.which(text.split()[0]):
        raise Failure(f'To run a command, write "exec:{text}".')
    if Path(text).is_dir() or is_archive(Path(text)):
        raise Failure(
            f"Name the bot's file here. A whole hand-in such as {text} is for check, arena and bot."
        )
    if Path(f"{text}.py").is_file():
        raise Failure(f"There is no bot {quote(text)}. Did you mean {text}.py?")
    if Path(text).suffix and not Path(text).exists():
        raise Failure(f"There is no file {text}.")
    if Path(text).suffix:
        raise Failure(f'To run {text}, say how, as in "exec:node {text}".')
    raise Failure(f"There is no bot {quote(text)}. {suggest(text, known)} Or give FILE.py or exec:COMMAND.")


def house_commands() -> dict[str, tuple[str, ...]]:
    """Return, by name, the command with which a server runs each built-in bot."""
    return {name: _as_engine(name) for name in BUILT_IN}


def _as_engine(name: str) -> tuple[str, ...]:
    # -P keeps the working folder off the import path, where a stray `random.py` would break the engine.
    return sys.executable, "-P", "-m", "hearts_client.runners.as_engine", name


def house_command(named: NamedBot) -> tuple[str, ...]:
    """Return a command that runs the bot in its own folder, wherever the command itself is started."""
    if named.source or not named.script:
        return named.command
    return sys.executable, "-P", "-m", "hearts_client", "engine", f"exec:{shlex.join(named.command)}"


def _label(text: str) -> str:
    return printable(text).strip()[:MAX_NAME] or "bot"


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
