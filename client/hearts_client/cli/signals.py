"""Ending in good order when told to."""

import signal
import sys
from collections.abc import Awaitable, Callable

import trio

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


async def until_signalled(work: Callable[[], Awaitable[None]]) -> None:
    """A signal cancels the work, so that it cleans up, and then exits with the usual status."""
    with trio.open_signal_receiver(*_STOP_SIGNALS) as signals:
        async with trio.open_nursery() as nursery:

            async def listen() -> None:
                sys.exit(128 + await anext(signals))

            nursery.start_soon(listen)
            await work()
            nursery.cancel_scope.cancel()
