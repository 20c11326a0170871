"""Spreading deals over processes, here or on a cluster. Outcomes come back in the deals' order."""

import os
import pickle
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hearts_client.arena.entrants import digest_of
from hearts_client.arena.match import Match
from hearts_client.arena.referee import Outcome
from hearts_client.bots import REPEATABLE
from hearts_io.extras import require
from hearts_io.system import APART
from hearts_protocol.errors import Failure

_AHEAD = 32  # deals for each worker, so that one slow deal does not leave the others idle
_CONNECT_SECONDS = 15
# An engine's chance, and the order of its sets, must not differ from run to run.
_VARIABLES = {REPEATABLE: "1", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}

_processes: dict[tuple[str, int], subprocess.Popen[bytes]] = {}  # by run and thread
_ended: set[str] = set()
_lock = threading.Lock()


class Run(NamedTuple):
    id: str
    match: Match
    folder: str
    digests: list[str]


def play_deal(run: Run, number: int) -> Outcome:
    """In this thread's own process, which keeps its bots loaded from one deal to the next."""
    orders: list[object] = [number]
    with _lock:
        if run.id in _ended:
            raise Failure("The match has ended.")
        process = _processes.get(key := (run.id, threading.get_ident()))
        if process is None or process.poll() is not None:
            command, pipe = [sys.executable, "-P", "-m", "hearts_client.arena.worker"], subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _VARIABLES, **APART)
            _processes[key], orders = process, [run[1:], number]
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(b"".join(map(pickle.dumps, orders)))
        process.stdin.flush()
        outcome: Outcome | Failure = pickle.load(process.stdout)
    except (EOFError, OSError, ValueError):
        raise Failure("One of the arena's own processes ended early.") from None
    if isinstance(outcome, Failure):
        raise outcome
    return outcome


def end_run(run_id: str) -> None:
    with _lock:
        _ended.add(run_id)
        own = [_processes.pop(key) for key in list(_processes) if key[0] == run_id]
    for process in own:
        process.terminate()
    for process in own:
        with suppress(OSError), process:  # It closes the pipes, and waits.
            pass


def outcomes(
    match: Match, numbers: Iterable[int], wanted: Callable[[int], bool], workers: int, cluster: str | None
) -> Generator[Outcome, None, None]:
    """A deal may stop being `wanted` at any time. Close the generator, and its processes have ended."""
    run = Run(secrets.token_hex(8), match, str(Path.cwd()), [digest_of(each) for each in match.bots])
    pending: dict[int, Any] = {}

    def take() -> Iterator[Outcome]:
        yield pending.pop(next(iter(pending))).result()
        for number in [number for number in pending if not wanted(number)]:
            pending.pop(number).cancel()

    with _on_a_cluster(run, cluster) if cluster else _here(run, workers) as (submit, threads):
        for number in filter(wanted, numbers):
            pending[number] = submit(number)
            if len(pending) >= _AHEAD * threads:
                yield from take()
        while pending:
            yield from take()


@contextmanager
def _here(run: Run, workers: int) -> Iterator[tuple[Callable[[int], Any], int]]:
    threads = ThreadPoolExecutor(workers)
    try:
        yield (lambda number: threads.submit(play_deal, run, number)), workers
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        end_run(run.id)
        threads.shutdown()


@contextmanager
def _on_a_cluster(run: Run, address: str) -> Iterator[tuple[Callable[[int], Any], int]]:
    """Dask itself gives a lost worker's deals to another."""
    require("cluster", "--cluster")
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Failure(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _CONNECT_SECONDS)
            yield (
                partial(client.submit, play_deal, run, pure=False, retries=2),
                sum(client.nthreads().values()),
            )
        except (OSError, ImportError, CancelledError, distributed.KilledWorker) as error:
            raise Failure(f"The cluster has failed, and --resume goes on from here: {error}") from None
        finally:
            with suppress(Exception):  # If the scheduler has gone, the workers' processes end by themselves.
                client.run(end_run, run.id, on_error="ignore")
