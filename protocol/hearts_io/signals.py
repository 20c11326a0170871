"""Ending in good order when told to. A signal that we were started ignoring, as by `nohup`, stays ignored."""

import signal
import sys
from collections.abc import Awaitable, Callable


class Ended(SystemExit):
    """A signal has told the process to end. This sets it apart from a bot's own call of `exit`."""


def ending_signals() -> list[signal.Signals]:
    known = (getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"))
    return [each for each in known if each and signal.getsignal(each) is not signal.SIG_IGN]


def exit_when_told() -> None:
    """Make ending signals raise `Ended`, so that every `finally` runs and no engine is left behind."""
    for number in ending_signals():
        if number is not signal.SIGINT:
            signal.signal(number, _end)


async def until_signalled(
    work: Callable[[], Awaitable[None]], stop: Callable[[], None] | None = None
) -> None:
    """Run `work`, and call `stop` on a signal. Without `stop`, cancel it and exit with the usual status.

    Later signals are ignored, so that nothing cuts the cleaning up short.
    """
    import trio  # Every command imports this module, and many have no other use for Trio.

    watched, heard = ending_signals(), list[int]()
    if not watched:
        return await work()
    with trio.open_signal_receiver(*watched) as signals:
        async with trio.open_nursery() as nursery:

            async def listen() -> None:
                heard.append(await anext(signals))
                (stop or nursery.cancel_scope.cancel)()

            nursery.start_soon(listen)
            await work()
            nursery.cancel_scope.cancel()
        with trio.move_on_after(0.001 * len(heard)):  # Any left unread would be delivered after all.
            async for _ in signals:
                pass
    if heard:
        for number in watched:
            signal.signal(number, signal.SIG_IGN)
        if not stop:
            sys.exit(128 + heard[0])
    return None


def _end(number: int, _: object) -> None:
    raise Ended(128 + number)
