"""The work of `hearts check`, which takes a bot through the trials and explains what goes wrong."""

from collections.abc import Callable
from itertools import count

import orjson
import trio

from hearts_client.runners.catalog import NamedBot
from hearts_client.runners.check_positions import trials
from hearts_client.runners.players import working_folder
from hearts_io.engines import Engine
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted
from hearts_protocol.wire.messages import Fault

_IN_FULL = 3  # Only this many failures are explained, as later ones usually have the same cause.
# The first trials differ so much that an engine which crashes at all of them is failing to start.
_FIRST_TRIALS = 3
_SHOWN_BYTES = 4000
_SHOWN_LINES = 5000


async def run_checks(
    named: NamedBot, seconds: float, say: Callable[[str], None], echo: Callable[[str], None]
) -> None:
    """Put the bot through every trial, and say how each went. Raises `Failure` unless all passed."""
    printed = count(1)

    def echo_the_first(line: str) -> None:
        if (number := next(printed)) <= _SHOWN_LINES:
            echo(line)
        elif number == _SHOWN_LINES + 1:
            echo(f"{named.label} has printed {_SHOWN_LINES:,} lines, and no more are shown.")

    async with trio.open_nursery() as nursery:
        engine = Engine(named.command, nursery, echo_the_first, folder=working_folder(named))
        try:
            faults = await _failures(engine, named, seconds, say)
        finally:
            await engine.aclose()
        nursery.cancel_scope.cancel()
    if faults:
        raise Failure(f"{named.label} failed {counted(len(faults), 'check')}.")
    say(f"{named.label} passed every check.")


async def _failures(
    engine: Engine, named: NamedBot, seconds: float, say: Callable[[str], None]
) -> list[Fault]:
    faults: list[Fault] = []
    for tried, trial in enumerate(trials(), 1):
        try:
            for fields, prompt in trial.updates:
                fields["prompt"]["time_left_ms"] = int(seconds * 1000)
                line = orjson.dumps(fields) + b"\n"
                await engine.ask(line, prompt, seconds)
        except Fault as fault:
            say(f"FAIL  {trial.title}\n      {fault}")
            if len(causes := set(map(str, faults))) < _IN_FULL and str(fault) not in causes:
                say(f"      About this position: {trial.hint}")
                say(fault.detail or f"It was sent: {line[:_SHOWN_BYTES].decode(errors='replace').strip()}")
            faults.append(fault)
            kinds = [each.kind for each in faults]
            never_ran = tried == _FIRST_TRIALS and kinds == ["crash"] * tried and not engine.running
            if never_ran or kinds[-2:] == ["timeout"] * 2:
                raise Failure(f"{named.label} is not answering, so the other checks were not run.") from None
        else:
            say(f"ok    {trial.title}")
    return faults
