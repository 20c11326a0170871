"""Spreading deals over processes. Outcomes come back in the deals' order, however many there are."""

import itertools
import multiprocessing
import os
import signal
from collections.abc import Generator
from contextlib import aclosing, suppress
from multiprocessing.connection import Connection

import trio

from hearts_client.arena.match import Match
from hearts_client.arena.referee import Outcome, Referee
from hearts_client.bots import REPEATABLE
from hearts_io.signals import until_signalled
from hearts_protocol.errors import Failure


def outcomes(match: Match, deals: int, workers: int) -> Generator[Outcome, None, None]:
    """Close the generator, and every process that it started has ended."""
    context, workers = multiprocessing.get_context("spawn"), min(workers, deals)
    processes, pipes = [], []
    try:
        for first in range(1, workers + 1):
            ours, theirs = context.Pipe(duplex=False)
            process = context.Process(target=_work, args=(match, range(first, deals + 1, workers), theirs))
            process.start()
            processes.append(process)
            pipes.append(ours)
            theirs.close()
        for pipe in itertools.islice(itertools.cycle(pipes), deals):
            yield pipe.recv()
    except EOFError:
        raise Failure("One of the arena's own processes ended early.") from None
    finally:
        for pipe in pipes:  # A worker that is waiting to write would not see its signal.
            pipe.close()
        for process in processes:
            process.terminate()
        for process in processes:
            process.join()


def _work(match: Match, numbers: range, results: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # It does so by this, even if it ignores it itself.
    # An engine's chance, and the order of its sets, must not differ from run to run.
    os.environ |= {REPEATABLE: "1", "PYTHONHASHSEED": "0"}

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            async with aclosing(Referee(match, nursery)) as referee:
                with suppress(BrokenPipeError):
                    for number in numbers:
                        results.send(await referee.play(number))
                        await trio.lowlevel.checkpoint()
            nursery.cancel_scope.cancel()

    trio.run(until_signalled, play)
