"""Signals, for the commands that run on Trio."""

import signal
import sys
from collections.abc import Awaitable, Callable

import trio

from hearts_io.signals import ENDING_SIGNALS


async def until_signalled(work: Callable[[], Awaitable[None]]) -> None:
    """A signal cancels the work, so that it cleans up, and then exits with the usual status."""
    with trio.open_signal_receiver(signal.SIGINT, *ENDING_SIGNALS) as signals:
        async with trio.open_nursery() as nursery:

            async def listen() -> None:
                sys.exit(128 + await anext(signals))

            nursery.start_soon(listen)
            await work()
            nursery.cancel_scope.cancel()
