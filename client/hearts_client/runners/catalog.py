"""Finding a bot by what a person calls it: its name, `file.py[:Class]`, or `exec:COMMAND`."""

import difflib
import importlib.util
import inspect
import re
import shutil
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

from attrs import frozen

from hearts_io.signals import Ended
from hearts_protocol.errors import Failure
from hearts_protocol.settings.engine_names import engine_command
from hearts_protocol.text import MAX_NAME, find_keyword, listed, printable, quote, suggest

if TYPE_CHECKING:
    from hearts_client.sdk.bot import Bot

ENTRY_POINTS = "hearts.bots"
# The first is the house's default.
BUILT_IN = {
    "strong": "hearts_client.bots.strong:StrongBot",
    "expert": "hearts_client.bots.expert:ExpertBot",
    "casual": "hearts_client.bots.casual:CasualBot",
    "random": "hearts_client.bots.random:RandomBot",
}


@frozen
class Named:
    label: str
    command: tuple[str, ...]  # runs it as an engine
    source: str | None  # `module:Class`, `file.py[:Class]` or `weights.npz`; None for an `exec:` engine

    @property
    def built_in(self) -> bool:
        return self.source in BUILT_IN.values()


def find_bot(text: str) -> Named:
    """Raises `Failure` if there is no such bot. Nothing is loaded or run."""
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
    if Path(f"{text}.py").is_file():
        raise Failure(f"There is no bot {quote(text)}. Did you mean {text}.py?")
    if Path(text).suffix and not Path(text).exists():
        raise Failure(f"There is no file {text}.")
    if Path(text).suffix:
        raise Failure(f'To run {text}, say how, as in "exec:node {text}".')
    raise Failure(f"There is no bot {quote(text)}. {suggest(text, known)} Or give FILE.py or exec:COMMAND.")


def load_bot(named: Named) -> "Bot":
    """Raises `Failure`, after showing the traceback, if the author's code does not get as far as a bot."""
    from hearts_client.sdk.bot import Bot

    assert named.source
    try:
        if named.source.endswith(".npz"):
            return cast(Bot, resolve_name(BUILT_IN["strong"])(Path(named.source)))
        found = re.fullmatch(r"(.+\.py)(?::(\w+))?", named.source, re.IGNORECASE)
        bot = (_class_in(Path(found[1]), found[2]) if found else resolve_name(named.source))()
    except (Failure, Ended):
        raise
    except (Exception, SystemExit) as error:
        print(own_traceback(error), end="", file=sys.stderr)
        raise Failure(f"{named.label} could not be loaded.") from None
    if not isinstance(bot, Bot):
        raise Failure(f"{named.label} is not a subclass of hearts_client.sdk.Bot.")
    return bot


def check_loads(named: Named) -> None:
    """So that an author's typo is one message now, rather than a fault at every move."""
    if named.source and not named.built_in:
        with redirect_stdout(sys.stderr):
            bot = load_bot(named)
        _warn_of_misspelt_methods(type(bot))


def _warn_of_misspelt_methods(cls: type) -> None:
    """Its author would be measuring the default, and never know."""
    missing = [name for name in ("pass_cards", "bury", "moon", "decide") if name not in vars(cls)]
    for own in (name for name in vars(cls) if not name.startswith("_")):
        for meant in difflib.get_close_matches(own, missing, 1, 0.85):
            print(f"Hearts never calls {cls.__name__}.{own}. Did you mean {meant}?", file=sys.stderr)


def own_traceback(error: BaseException) -> str:
    """From the first frame that is the author's."""
    frames, ours = error.__traceback__, str(Path(__file__).parents[1])
    while frames and frames.tb_frame.f_code.co_filename.startswith((ours, "<frozen")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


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


def _class_in(file: Path, wanted: str | None) -> type:
    from hearts_client.sdk.bot import Bot

    sys.path.append(str(file.parent))  # For the modules beside it; last, so that none shadows a library.
    spec = importlib.util.spec_from_file_location(f"hearts_bot_{file.stem}", file)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    bots = {name: cls for name, cls in inspect.getmembers(module, inspect.isclass) if issubclass(cls, Bot)}
    own = [name for name, cls in bots.items() if cls.__module__ == spec.name]
    complete = [name for name in own if not inspect.isabstract(bots[name])]
    if wanted in bots or (wanted is None and len(complete) == 1):
        return bots[wanted or complete[0]]
    if wanted is None and own and not complete:
        raise Failure(f"{own[0]} in {file.name} needs a method play(self, position).")
    if not own:
        raise Failure(
            f"{file.name} has no subclass of hearts_client.sdk.Bot. For a program, use exec:COMMAND."
        )
    raise Failure(f"Say which bot you mean: {listed((f'{file.name}:{name}' for name in own), 'or')}.")
