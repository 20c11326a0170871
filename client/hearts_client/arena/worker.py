"""The program that each of the arena's worker processes runs. `workers.py` starts it by name.

It reads pickles from standard input: first the match and the folder to play in, and then one order after
another. It answers each order on standard output, with a pickled `PlayedBatch` or `Failure`.
"""

import io
import os
import pickle
import sys
from contextlib import aclosing, suppress
from typing import Any

import trio

from hearts_client.arena.referee import Referee
from hearts_io.signals import until_signalled
from hearts_io.system import claim_stdin, claim_stdout
from hearts_protocol.errors import Failure

_IDLE_SECONDS = 300  # On a cluster, whoever asked for the match may have gone.


async def serve() -> None:
    """Play orders until the input ends, or until none has come for a long time."""
    orders = io.BufferedReader(claim_stdin())
    outcomes = claim_stdout()

    async def next_order() -> Any:
        with trio.move_on_after(_IDLE_SECONDS), suppress(EOFError):
            return await trio.to_thread.run_sync(pickle.load, orders, abandon_on_cancel=True)
        return None

    def answer(outcome: object) -> None:
        pickle.dump(outcome, outcomes)
        outcomes.flush()

    try:
        match, folder = await next_order()
        with suppress(OSError):
            os.chdir(folder)
        async with trio.open_nursery() as nursery:
            async with aclosing(Referee(match, nursery)) as referee:
                while order := await next_order():
                    answer(await referee.play(*order))
            nursery.cancel_scope.cancel()
    except* Failure as failures:
        answer(Failure(str(failures.exceptions[0])))


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        trio.run(until_signalled, serve)
    sys.stderr.flush()
    os._exit(0)  # A thread may still be waiting for an order.
