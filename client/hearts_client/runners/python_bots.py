"""This module loads a Python bot into this process, asks it for its choices, and explains any failure.

An author's bot is loaded only by an engine's own process, unless the author asks otherwise.
"""

import difflib
import errno
import importlib.util
import inspect
import re
import sys
import time
import traceback
from contextlib import AbstractContextManager, chdir, nullcontext
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from hearts_client.bots import BUILT_IN
from hearts_client.runners.catalog import NamedBot, find_bot
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_io.signals import Ended
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.game.cards import Card
from hearts_protocol.text import listed
from hearts_protocol.wire.codec import check_choice
from hearts_protocol.wire.messages import Fault, Update

_TEST_HEADING = "\nThis test has the position; import Position and your bot above it."
_FROM_ZERO = "A position counts seats from 0, and the command line from 1."


def load_bot(named: NamedBot) -> Bot:
    """Import the bot and make one. If that fails, print the author's traceback and raise `Failure`."""
    assert named.source
    try:
        if named.source.endswith(".npz"):
            return _with_weights(named, Path(named.source))
        found = re.fullmatch(r"(.+\.py)(?::(\w+))?", named.source, re.IGNORECASE)
        with in_its_folder(named):
            bot = _made(_class_in(Path(found[1]), found[2]) if found else resolve_name(named.source), named)
    except (Failure, Ended):
        raise
    except (Exception, SystemExit) as error:
        print(own_traceback(error), end="", file=sys.stderr)
        cause = f"{type(error).__name__}: {str(error).rstrip('.')}.{advice_on(error)}"
        raise Failure(f"It could not be loaded. {cause}") from None
    if not isinstance(bot, Bot):
        raise Failure(f"{named.source} is not a subclass of hearts_client.sdk.Bot.")
    return bot


def in_its_folder(named: NamedBot) -> AbstractContextManager[object]:
    """Work in the bot's folder for a while, so that it can open its own files by their bare names."""
    return chdir(named.folder) if named.folder else nullcontext()


def _with_weights(named: NamedBot, file: Path) -> Bot:
    """Make `strong` with other weights, and try one decision, as a file can open with the wrong arrays."""
    from hearts_client.runners.check_positions import first_prompt

    update = first_prompt()
    assert update.prompt
    try:
        bot = cast(Bot, _made(resolve_name(BUILT_IN["strong"]), named, file))
        bot.decide(Position(update.view, update.prompt))
    except Failure:
        raise
    except Exception:  # numpy raises many kinds, and some of them advise running the file as a pickle.
        raise Failure(f"{file.name} is not a file of weights that hearts train has made.") from None
    return bot


class _InItsFolder(Bot):
    def __init__(self, named: NamedBot) -> None:
        self._named = named
        self._bot = load_bot(named)

    def play(self, position: Position) -> Card:
        return Card(self.decide(position)[0])

    def decide(self, position: Position) -> tuple[str, ...]:
        with in_its_folder(self._named):
            return self._bot.decide(position)


def load_by_name(text: str) -> Bot:
    """Load a bot for an SDK user who wants it in their own process. Raises ValueError if that fails."""
    try:
        if not (named := find_bot(text)).source:
            raise Failure("An opponent here has to be a Python bot, and not an engine.")
        return _InItsFolder(named) if named.folder else load_bot(named)
    except Failure as failure:
        raise ValueError(f"{text}: {failure}") from None


def _made(cls: type, named: NamedBot, *args: object) -> object:
    """Make the bot. Each parameter goes to the constructor if that takes it, and else sets an attribute."""
    takes = inspect.signature(cls).parameters
    given = dict(named.parameters)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in takes.values())
    bot = cls(*args, **{name: given.pop(name) for name in list(given) if takes_any or name in takes})
    for name, value in given.items():
        if not hasattr(bot, name) or callable(getattr(bot, name)):
            raise Failure(f"{cls.__name__} has no parameter or attribute {name}.")
        setattr(bot, name, value)
    return bot


def warn_of_misspelt_methods(cls: type) -> None:
    """Point out a name such as `pass_card`, or its author would measure the default and never know."""
    missing = [name for name in ("pass_cards", "bury", "moon", "decide") if name not in vars(cls)]
    for own in (name for name in vars(cls) if not name.startswith("_")):
        for meant in difflib.get_close_matches(own, missing, 1, 0.85):
            print(f"Hearts never calls {cls.__name__}.{own}. Did you mean {meant}?", file=sys.stderr)


def advice_on(error: BaseException) -> str:
    is_read_only = isinstance(error, OSError) and error.errno == errno.EROFS
    return " In a sandbox, a bot can write only in /tmp." if is_read_only else ""


def own_traceback(error: BaseException) -> str:
    """Return the error's traceback, beginning at the first frame that is in the author's code."""
    frames = error.__traceback__
    ours = str(Path(__file__).parents[1])
    while frames and frames.tb_frame.f_code.co_filename.startswith((ours, "<frozen")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _class_in(file: Path, wanted: str | None) -> type:
    sys.path.append(str(file.parent))  # It goes last, so that no module beside the bot shadows a library.
    if (
        (folder := file.parent.name).isidentifier()
        and folder not in sys.modules
        and not importlib.util.find_spec(folder)
    ):
        # A bot in src can then say `from src import helpers`, as it would from the top of its project.
        package = ModuleSpec(folder, None, is_package=True)
        package.submodule_search_locations = [str(file.parent)]
        sys.modules[folder] = importlib.util.module_from_spec(package)
    name = "hearts_bot_" + re.sub(r"\W", "_", file.stem)
    # It is loaded as a package, so that `from . import helpers` works too.
    spec = importlib.util.spec_from_file_location(
        name, file, loader=SourceFileLoader(name, str(file)), submodule_search_locations=[str(file.parent)]
    )
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    bots = {name: cls for name, cls in inspect.getmembers(module, inspect.isclass) if issubclass(cls, Bot)}
    own = [name for name, cls in bots.items() if cls.__module__ == spec.name]
    complete = [name for name in own if not inspect.isabstract(bots[name])]
    # A class that another builds on is a part of that one.
    complete = [
        name for name in complete if not any(bots[name] in bots[other].__mro__[1:] for other in complete)
    ]
    if wanted in bots or (wanted is None and len(complete) == 1):
        return bots[wanted or complete[0]]
    if wanted is None and own and not complete:
        wants = (
            "act(self, observation, mask, position)"
            if hasattr(bots[own[0]], "act")
            else "play(self, position)"
        )
        raise Failure(f"{own[0]} in {file.name} needs a method {wants}.")
    if not own:
        raise Failure(
            f"{file.name} has no subclass of hearts_client.sdk.Bot. For a program, use exec:COMMAND."
        )
    raise Failure(f"Say which bot you mean: {listed((f'{file.name}:{name}' for name in own), 'or')}.")


def without_the_test(detail: str) -> str:
    """Return a fault's detail without the test for the bot's author, for which a teacher has no use."""
    return detail.partition(_TEST_HEADING)[0]


class InProcess:
    """Asks a loaded bot for its choices, and checks them."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.seconds = 0.0

    def choose(self, update: Update) -> tuple[str, ...]:
        """Return the bot's choice. Raises `Fault` if it crashes, or if the choice is not legal."""
        assert update.prompt
        began = time.perf_counter()
        try:
            choice: tuple[object, ...] = self._bot.decide(Position(update.view, update.prompt))
        except Ended:
            raise
        except (Exception, SystemExit) as error:
            raise Fault(
                "crash",
                f"It raised {error!r}.{advice_on(error)}",
                own_traceback(error) + self._as_test(update),
            ) from None
        self.seconds = time.perf_counter() - began
        try:
            return check_choice(
                [each if isinstance(each, str) else repr(each) for each in choice], update.prompt
            )
        except Refusal as refusal:
            problem = "It returned None. Is a return missing?" if choice == (None,) else refusal.message
            raise Fault("illegal", problem, self._as_test(update)) from None

    def _as_test(self, update: Update) -> str:
        """Return the source of a test with which the author can reproduce a fault at this update."""
        assert update.prompt
        position = Position(update.view, update.prompt)
        summary = "".join(f"    # {line}\n" for line in f"{position}\n{_FROM_ZERO}".splitlines())
        return (
            f"{_TEST_HEADING}\n\n"
            f"def test_this_position():\n{summary}"
            f"    position = Position.from_json({position.to_json()!r})\n"
            f"    assert position.allows({type(self._bot).__name__}().decide(position))\n"
        )
