"""Finding a bot by what a person calls it: its name, `file.py[:Class]`, or `exec:COMMAND`.

`NAME=` before it gives it another name, and `,KEY=VALUE` after a Python bot gives it a parameter.
"""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from attrs import evolve, frozen

from hearts_client.bots import BUILT_IN
from hearts_protocol.errors import Failure
from hearts_protocol.settings.engine_names import engine_command
from hearts_protocol.text import MAX_NAME, find_keyword, printable, quote, suggest, tidy

ENTRY_POINTS = "hearts.bots"


@frozen
class Named:
    label: str
    command: tuple[str, ...]  # runs it as an engine
    source: str | None  # `module:Class`, `file.py[:Class]` or `weights.npz`; None for an `exec:` engine
    parameters: tuple[tuple[str, Any], ...] = ()
    is_renamed: bool = False

    @property
    def files(self) -> list[Path]:
        """Those that its name mentions, and that are there."""
        words = [re.sub(r":\w+$", "", self.source)] if self.source else self.command
        return [Path(word).absolute() for word in words if os.path.isfile(word)]  # noqa: PTH113

    @property
    def built_in(self) -> bool:
        return self.source in BUILT_IN.values()


def find_bot(text: str) -> Named:
    """Raises `Failure` if there is no such bot. Nothing is loaded or run."""
    if os.path.exists(re.sub(r":\w+$", "", text)) or engine_command(text):  # noqa: PTH110
        return _find(text)
    if renamed := re.fullmatch(r"([^:/\\,=]+|=[^:/\\,=]*)=(.+)", text, re.S):
        return evolve(find_bot(renamed[2]), label=tidy(renamed[1], "A bot's name"), is_renamed=True)
    bare, *given = re.split(r",(?=[A-Za-z_]\w*=)", text)
    named, tail = _find(bare), text[len(bare) :]
    parameters = tuple((name, _value(value)) for name, _, value in (each.partition("=") for each in given))
    command = (*named.command[:-1], named.command[-1] + tail)
    return evolve(named, label=_label(named.label + tail), command=command, parameters=parameters)


def _value(text: str) -> Any:
    """As JSON or Python would read a number or a truth value; or else as text."""
    with suppress(ValueError):
        return orjson.loads(
            {"True": "true", "False": "false", "None": "null"}.get(text, re.sub(r"^\.", "0.", text))
        )
    return text


def _find(text: str) -> Named:
    if command := engine_command(text):
        if not shutil.which(command[0]):
            raise Failure(f"There is no program {quote(command[0])} to run.")
        script = next((word for word in command if Path(word).suffix), command[0])
        return Named(_label(Path(script).stem), command, None)
    if found := re.fullmatch(r"(.+\.py)(:\w+)?", text, re.IGNORECASE):
        file = Path(found[1]).absolute()
        if not file.is_file():
            raise Failure(f"There is no file {found[1]}.")
        source = f"{file}{found[2] or ''}"
        return Named(_label(found[2][1:] if found[2] else file.stem), _as_engine(source), source)
    if text.endswith(".npz") and (file := Path(text).absolute()).is_file():
        return Named(_label(file.parent.name), _as_engine(str(file)), str(file))
    known = BUILT_IN if find_keyword(text, BUILT_IN) else {**_installed(), **BUILT_IN}
    if name := find_keyword(text, known):
        return Named(_label(name), _as_engine(name), known[name])
    if " " in text.strip() and shutil.which(text.split()[0]):
        raise Failure(f'To run a command, write "exec:{text}".')
    if Path(text).is_dir():
        entries = Path(text).parent if Path(text, "bot.py").is_file() else Path(text)
        raise Failure(f"{text} is a folder. Name the bots' files, as in {entries / '*' / 'bot.py'}")
    if Path(f"{text}.py").is_file():
        raise Failure(f"There is no bot {quote(text)}. Did you mean {text}.py?")
    if Path(text).suffix and not Path(text).exists():
        raise Failure(f"There is no file {text}.")
    if Path(text).suffix:
        raise Failure(f'To run {text}, say how, as in "exec:node {text}".')
    raise Failure(f"There is no bot {quote(text)}. {suggest(text, known)} Or give FILE.py or exec:COMMAND.")


def house_commands() -> dict[str, tuple[str, ...]]:
    return {name: _as_engine(name) for name in BUILT_IN}


def _as_engine(name: str) -> tuple[str, ...]:
    # -P keeps the working folder off the import path, where a stray `random.py` would break the engine.
    return sys.executable, "-P", "-m", "hearts_client", "engine", name


def _label(text: str) -> str:
    return printable(text).strip()[:MAX_NAME] or "bot"


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
