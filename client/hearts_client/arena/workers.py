"""The pool of processes over which batches of deals are spread. Outcomes come back in the deals' order."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from hearts_client.arena.match import Match
from hearts_client.arena.referee import PlayedBatch
from hearts_client.bots import REPEATABLE
from hearts_io.system import APART
from hearts_protocol.errors import Failure

_AHEAD = 8  # This many batches a worker may be pending, so that one slow batch leaves no other worker idle.
# A batch is made long enough that restarting its bots adds about this share to it, within these times.
_RESTART_SHARE = 0.2
_SHORTEST_SECONDS = 0.1
_LONGEST_SECONDS = 120
_FIRST_SIZE = 2  # deals
_GROWTH = 32  # A batch has at most this many times the deals of the one before.
# An engine's chance, and the order of its sets, must not differ from run to run.
_VARIABLES = {REPEATABLE: "1", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}

_processes: dict[tuple[str, int], subprocess.Popen[bytes]] = {}  # by run and thread
_ended: set[str] = set()
_lock = threading.Lock()


class Run(NamedTuple):
    """One running of a match, with all that a worker needs in order to take part."""

    id: str
    match: Match
    folder: str  # where the command was typed
    files: dict[str, str]  # the hashes of the bots' files


class Order(NamedTuple):
    """The deals that a worker is to play as one batch."""

    numbers: list[int]
    out: frozenset[int]  # the bots that have been disqualified


class Workers(Protocol):
    """Somewhere to play batches. A future has at least `done` and `add_done_callback`."""

    count: int

    def submit(self, order: Order) -> Any: ...

    def result(self, future: Any) -> PlayedBatch: ...

    def check(self) -> None:
        """Raise `Failure` if nothing more can be played."""

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, run: Run, count: int) -> None:
        self._run = run
        self.count = count
        self._threads = ThreadPoolExecutor(count)

    def submit(self, order: Order) -> Any:
        return self._threads.submit(play_batch, self._run, order)

    def result(self, future: Any) -> PlayedBatch:
        batch: PlayedBatch = future.result()
        return batch

    def check(self) -> None:
        """Do nothing, since a process that is lost fails its own batch."""

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        end_run(self._run.id)
        self._threads.shutdown()


def batches(workers: Workers, next_order: Callable[[int, int], Order | None]) -> Iterator[PlayedBatch]:
    """Yield each batch, in order.

    `next_order` is given how many deals a batch should have, and how many have been ordered and not yielded.
    """
    pending: deque[tuple[int, Any]] = deque()
    size = _FIRST_SIZE
    something_is_done = threading.Event()
    while True:
        something_is_done.clear()
        while pending and pending[0][1].done():
            batch = workers.result(pending.popleft()[1])
            size = _next_size(batch)
            yield batch
        busy = sum(not future.done() for _, future in pending)
        has_room = busy < workers.count and len(pending) < _AHEAD * workers.count
        if has_room and (order := next_order(size, sum(deals for deals, _ in pending))):
            pending.append((len(order.numbers), future := workers.submit(order)))
            future.add_done_callback(lambda _: something_is_done.set())
        elif not pending:
            return
        elif not something_is_done.wait(1):
            workers.check()


def _next_size(batch: PlayedBatch) -> int:
    """Return how many deals to put in the next batch, going by how long this one took."""
    deals = len(batch.outcomes)
    seconds = min(max(batch.restart_seconds / _RESTART_SHARE, _SHORTEST_SECONDS), _LONGEST_SECONDS)
    return max(1, min(_GROWTH * deals, round(seconds * deals / max(batch.playing_seconds, 1e-3))))


def play_batch(run: Run, order: Order) -> PlayedBatch:
    """Play the order in the calling thread's own worker process, which lasts from one batch to the next."""
    orders: list[object] = [tuple(order)]
    with _lock:
        if run.id in _ended:
            raise Failure("The match has ended.")
        process = _processes.get(key := (run.id, threading.get_ident()))
        if process is None or process.poll() is not None:
            command = [sys.executable, "-P", "-m", "hearts_client.arena.worker"]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _VARIABLES, **APART)
            _processes[key] = process
            orders = [(run.match, run.folder), *orders]
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(b"".join(map(pickle.dumps, orders)))
        process.stdin.flush()
        batch: PlayedBatch | Failure = pickle.load(process.stdout)
    except (EOFError, OSError, ValueError):
        raise Failure("One of the arena's own processes ended early.") from None
    if isinstance(batch, Failure):
        raise batch
    return batch


def end_run(run_id: str) -> None:
    """End the run's worker processes on this machine, and let no more be started."""
    with _lock:
        _ended.add(run_id)
        own = [_processes.pop(key) for key in list(_processes) if key[0] == run_id]
    for process in own:
        process.terminate()
    for process in own:
        with suppress(OSError), process:  # It closes the pipes, and waits.
            pass
