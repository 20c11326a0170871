"""Ending in good order when told to."""

import signal

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Ended(SystemExit):
    """Unlike a bot's own call of `exit`, this one is meant."""


def _end(number: int, _: object) -> None:
    raise Ended(128 + number)


def exit_when_told() -> None:
    """By an exception, so that every `finally` runs and no engine is left behind."""
    for number in ENDING_SIGNALS:
        signal.signal(number, _end)
