"""A process that plays deals: a match and then numbers come in, and outcomes go out, as pickles."""

import io
import os
import pickle
import sys
from contextlib import aclosing, suppress
from typing import Any

import trio
from attrs import evolve

from hearts_client.arena.entrants import digest_of, moved_here
from hearts_client.arena.match import Match
from hearts_client.arena.referee import Referee
from hearts_client.runners.sandbox import check_sandbox
from hearts_io.signals import until_signalled
from hearts_io.streams import claim_stdin, claim_stdout
from hearts_protocol.errors import Failure

_IDLE_SECONDS = 300  # On a cluster, whoever asked for the match may have gone.


async def serve() -> None:
    orders, outcomes = io.BufferedReader(claim_stdin()), claim_stdout()

    async def next_order() -> Any:
        with trio.move_on_after(_IDLE_SECONDS), suppress(EOFError):
            return await trio.to_thread.run_sync(pickle.load, orders, abandon_on_cancel=True)
        return None

    def answer(outcome: object) -> None:
        pickle.dump(outcome, outcomes)
        outcomes.flush()

    try:
        match = _checked(*await next_order())
        async with trio.open_nursery() as nursery:
            async with aclosing(Referee(match, nursery)) as referee:
                while number := await next_order():
                    answer(await referee.play(number))
            nursery.cancel_scope.cancel()
    except* Failure as failures:
        answer(Failure(str(failures.exceptions[0])))


def _checked(match: Match, folder: str, digests: list[str]) -> Match:
    """This may be another machine."""
    with suppress(OSError):
        os.chdir(folder)
    for named, digest in zip(match.bots, digests, strict=True):
        if digest_of(named) != digest:
            raise Failure(
                f"{named.label} has changed, or a worker does not have the same file at the same path."
            )
    if match.sandbox:
        check_sandbox(match.sandbox)
    return evolve(match, bots=tuple(map(moved_here, match.bots)))


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        trio.run(until_signalled, serve)
    sys.stderr.flush()
    os._exit(0)  # A thread may still be waiting for an order.
