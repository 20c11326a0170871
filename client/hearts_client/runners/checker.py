"""Taking a bot through the trials, and explaining what goes wrong."""

from collections.abc import Callable
from contextlib import closing

from hearts_client.runners.catalog import Named
from hearts_client.runners.check_positions import trials
from hearts_client.runners.players import Engine, Fault
from hearts_protocol.errors import Failure
from hearts_protocol.text import counted

_IN_FULL = 3  # Failures after these usually have the same cause.
_SHOWN_BYTES = 4000


def run_checks(named: Named, timeout: float, say: Callable[[str], None]) -> None:
    """Raises `Failure` at the end, unless every one passed."""
    faults: list[Fault] = []
    with closing(Engine(named, timeout, echo=True)) as engine:
        for trial in trials():
            try:
                for line, prompt in trial.updates:
                    engine.exchange(line, prompt)
            except Fault as fault:
                say(f"FAIL  {trial.title}\n      {fault}\n      Hint: {trial.hint}")
                if len(causes := set(map(str, faults))) < _IN_FULL and str(fault) not in causes:
                    say(
                        fault.detail or f"It was sent: {line[:_SHOWN_BYTES].decode(errors='replace').strip()}"
                    )
                faults.append(fault)
                if [each.kind for each in faults[-2:]] == ["timeout"] * 2:
                    raise Failure(
                        f"{named.label} is not answering, so the other checks were not run."
                    ) from None
            else:
                say(f"ok    {trial.title}")
    if faults:
        raise Failure(f"{named.label} failed {counted(len(faults), 'check')}.")
    say(f"{named.label} passed every check.")
