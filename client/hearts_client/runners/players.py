"""One interface to any bot. Only the built-in bots run in this process, and every other is an engine."""

import bdb
import random
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

import trio
from attrs import evolve

from hearts_client.runners.as_engine import LOAD_ONLY
from hearts_client.runners.catalog import NamedBot
from hearts_client.runners.python_bots import InProcess, in_its_folder, load_bot
from hearts_io.engines import Engine
from hearts_io.signals import Ended, until_signalled
from hearts_protocol.errors import Failure
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Fault, Update

Echo = Callable[[str], None] | None  # takes each line that the bot prints
_PATIENCE_SECONDS = 3
_LINES_KEPT = 40


class BotPlayer(Protocol):
    @property
    def seconds(self) -> float:
        """The time that the last answer took, leaving out any loading."""

    @property
    def running(self) -> bool:
        """True if the bot can go on after a fault without being started again."""

    @property
    def starting_seconds(self) -> float:
        """The total time that the bot's process has taken to start."""

    async def get_ready(self) -> None:
        """Load the bot now, so that it need not load while a table's clock is running."""

    async def answer(self, update: Update) -> tuple[str, ...]:
        """Return the bot's choice, which is legal. Raises `Fault` if it gives no such choice."""

    async def aclose(self) -> None: ...


def player_for(
    named: NamedBot, timeout: float, nursery: trio.Nursery, echo: Echo, may_block: bool = False
) -> BotPlayer:
    """Return a player for the bot, which the caller closes.

    With `may_block`, a built-in bot thinks on the event loop itself, which is quicker than in a thread.
    """
    if named.built_in:
        return _BuiltIn(named, may_block)
    return _External(named, timeout, nursery, echo)


class _BuiltIn(InProcess):
    running, starting_seconds = True, 0.0

    def __init__(self, named: NamedBot, may_block: bool) -> None:
        super().__init__(load_bot(named))
        self._may_block = may_block

    async def answer(self, update: Update) -> tuple[str, ...]:
        if not self._may_block:
            return await trio.to_thread.run_sync(self.choose, update, abandon_on_cancel=True)
        if self.seconds > 0.001:  # A slow bot must not keep a signal waiting.
            await trio.lowlevel.checkpoint()
        return self.choose(update)

    async def get_ready(self) -> None:
        """Do nothing, as the bot is loaded already."""

    async def aclose(self) -> None:
        """Do nothing, as there is no process to end."""


class DebuggedPlayer(_BuiltIn):
    """An author's bot in this process. Its chance is seeded as in an engine, so it plays the same."""

    def __init__(self, named: NamedBot) -> None:
        super().__init__(named, may_block=True)
        self._named = named

    def choose(self, update: Update) -> tuple[str, ...]:
        assert update.prompt
        others = random.getstate()
        random.seed(update.prompt.id)
        try:
            with in_its_folder(self._named):
                return super().choose(update)
        except Fault as fault:
            if _is_the_debuggers_quit(fault.__context__):
                raise Ended(0) from None
            raise
        finally:
            random.setstate(others)


def _is_the_debuggers_quit(error: BaseException | None) -> bool:
    """Return whether the user quit the debugger. From Python 3.14 that calls `exit`, as a bad bot might."""
    if isinstance(error, SystemExit):
        innermost, _line = list(traceback.walk_tb(error.__traceback__))[-1]
        return innermost.f_globals.get("__name__") == "pdb"
    return isinstance(error, bdb.BdbQuit)


class _External(Engine):
    def __init__(self, named: NamedBot, timeout: float, nursery: trio.Nursery, echo: Echo) -> None:
        super().__init__(named.command, nursery, echo, folder=working_folder(named))
        self._timeout = timeout
        self._is_python = bool(named.source)

    async def get_ready(self) -> None:
        if self._is_python:  # Another engine may not allow for a blank line.
            await self.load()

    async def answer(self, update: Update) -> tuple[str, ...]:
        """Ask the engine, and tell it the nearer of its two deadlines: the table's and ours."""
        assert update.prompt
        ours = int(self._timeout * 1000)
        theirs = update.prompt.time_left_ms
        prompt = evolve(update.prompt, time_left_ms=ours if theirs is None else min(ours, theirs))
        return await self.ask(encode(evolve(update, prompt=prompt)), prompt, self._timeout)


def working_folder(named: NamedBot) -> Path | None:
    """Return the folder in which to start the bot's command, or None for the current one.

    A Python bot's engine goes to the bot's folder by itself, once it has read its command line.
    """
    return None if named.source else named.folder


class Unloadable(NamedTuple):
    reason: str
    output: str = ""  # the end of what it printed, with any traceback


def check_loads(named: NamedBot, echo: Callable[[str], None]) -> None:
    """Raise `Failure` if the bot cannot be loaded, so that a typo is one message and not many faults."""
    for found in find_unloadable([named], echo, 1).values():
        raise Failure(f"{named.label}: {found.reason}")


def find_unloadable(
    bots: Sequence[NamedBot], echo: Callable[[str], None], at_once: int, trial: Update | None = None
) -> dict[str, Unloadable]:
    """Load each bot, and return by label those that fail.

    An `exec:` engine can be tested only by asking it something, so it is tested only if there is a `trial`
    prompt.
    """
    found = {each.label: Unloadable(each.problem) for each in bots if each.problem}
    room = trio.CapacityLimiter(at_once)

    async def explain_the_wait(named: NamedBot) -> None:
        await trio.sleep(_PATIENCE_SECONDS * at_once)
        echo(f"Loading {named.label}...")

    async def load(named: NamedBot) -> None:
        verdicts: list[str] = []
        output: deque[str] = deque(maxlen=_LINES_KEPT)

        def hear(line: str) -> None:
            if line.startswith("hearts: "):
                verdicts.append(line.removeprefix("hearts: "))
            else:
                output.append(line)
                echo(f"{named.label}: {line}" if named.hand_in and bots[1:] else line)

        async with room, trio.open_nursery() as nursery:
            nursery.start_soon(explain_the_wait, named)
            try:
                if named.source:
                    await Engine((*named.command, LOAD_ONLY), nursery, hear).run_alone()
                elif trial:
                    await _check_starts(named, trial, nursery)
            except Failure as failure:
                reason = verdicts[-1] if verdicts else f"It could not be loaded. {failure}"
                found[named.label] = Unloadable(reason, "\n".join(output))
            nursery.cancel_scope.cancel()

    async def load_all() -> None:
        async with trio.open_nursery() as nursery:
            for named in unsure:
                nursery.start_soon(load, named)

    unsure = [
        each
        for each in bots
        if (each.source or trial) and not each.problem and (each.parameters or not each.built_in)
    ]
    if unsure:
        trio.run(partial(until_signalled, load_all))
    return {each.label: found[each.label] for each in bots if each.label in found}


async def _check_starts(named: NamedBot, trial: Update, nursery: trio.Nursery) -> None:
    async with aclosing(_External(named, 1, nursery, None)) as engine:
        try:
            await engine.answer(trial)
        except Fault as fault:
            if fault.kind == "crash":
                lines = fault.detail.splitlines()
                cause = next((line for line in lines if "error" in line.casefold()), "".join(lines[-1:]))
                raise Failure(f"{fault} {cause.strip()[:200]}".strip()) from None
