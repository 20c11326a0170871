"""The workers that play a match on a Dask cluster, every machine of which is checked first.

A Dask worker that cannot unpickle a task shuts down for good. So a task is only a line of Python and some
bytes, which any worker can read, and one that lacks our code fails it in the ordinary way.
"""

import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from attrs import evolve

from hearts_client.arena.referee import PlayedBatch
from hearts_client.arena.workers import Order, Run, end_run, play_batch
from hearts_client.runners.bot_files import digests, files_under, first_change
from hearts_client.runners.catalog import NamedBot
from hearts_client.runners.hand_ins import read_hand_in
from hearts_client.runners.sandbox import check_sandbox
from hearts_io.system import require
from hearts_protocol.errors import Failure
from hearts_protocol.text import printable

_CONNECT_SECONDS = 15
_NO_WORKER_SECONDS = 30
_TASK = f"__import__('pkgutil').resolve_name('{__name__}:on_a_worker')(*arguments)"
_VERSIONS = "__import__('sys').version_info[:2], __import__('distributed').__version__"
_RESUME = "--resume goes on from here."


class ClusterWorkers:
    """The `Workers` of a Dask cluster. Dask itself gives a lost worker's batches to another.

    Making one raises `Failure` if any machine of the cluster cannot play the match.
    """

    def __init__(self, run: Run, address: str, say: Callable[[str], None]) -> None:
        require("cluster", "--cluster")
        import distributed

        self._say = say
        self._arguments = (_release(), pickle.dumps(run))
        self._lost_at: float | None = None  # when the last worker went
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Failure(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._check_machines((sys.version_info[:2], distributed.__version__))
            self.count: int = sum(self._client.nthreads().values())
        except BaseException:
            self._client.close()
            raise

    def _check_machines(self, ours: object) -> None:
        client = self._client
        try:
            if not client.nthreads():
                self._say(f"The cluster has no worker yet. Waiting for {_CONNECT_SECONDS} s.")
                client.wait_for_workers(1, _CONNECT_SECONDS)
            versions = {"The scheduler": client.run_on_scheduler(eval, _VERSIONS, {})}
            versions |= {f"The worker {at}": each for at, each in client.run(eval, _VERSIONS, {}).items()}
            answers = client.run(eval, _TASK, self._scope("check"), on_error="return")
        except TimeoutError:
            raise Failure("The cluster has no worker, so nothing was run.") from None
        except (OSError, CancelledError) as error:
            raise Failure(f"The cluster has failed, so nothing was run: {error}") from None
        for machine, theirs in versions.items():
            if _in_words(theirs) != _in_words(ours):
                raise Failure(
                    f"{machine} has {_in_words(theirs)}, and this machine {_in_words(ours)}. Nothing was run."
                )
        for address, answer in answers.items():
            if problem := _problem(answer):
                raise Failure(f"The worker {address} {problem} Nothing was run.")

    def _scope(self, action: str, order: Order | None = None) -> dict[str, Any]:
        return {"arguments": (*self._arguments, action, pickle.dumps(order))}

    def submit(self, order: Order) -> Any:
        return self._client.submit(eval, _TASK, self._scope("play", order), pure=False, retries=2)

    def result(self, future: Any) -> PlayedBatch:
        try:
            answer = future.result()
        except (Exception, CancelledError) as error:  # It is whatever a worker, or Dask, has raised.
            answer = error
        if problem := _problem(answer):
            raise Failure(f"A worker of the cluster {problem} {_RESUME}")
        batch: PlayedBatch = pickle.loads(answer)
        return batch

    def check(self) -> None:
        try:
            has_workers = self._client.status == "running" and bool(self._client.nthreads())
        except (OSError, CancelledError):
            has_workers = False
        if has_workers:
            self._lost_at = None
        elif self._lost_at is None:
            self._lost_at = time.monotonic()
            self._say(
                f"\nThe cluster has no worker, so nothing is running. Waiting for {_NO_WORKER_SECONDS} s."
            )
        elif time.monotonic() - self._lost_at > _NO_WORKER_SECONDS:
            raise Failure(f"No worker has come back to the cluster. {_RESUME}")

    def close(self) -> None:
        with suppress(Exception):  # If the scheduler has gone, the workers' processes end by themselves.
            self._client.run(eval, _TASK, self._scope("end"), on_error="ignore")
        self._client.close()


def _in_words(versions: Any) -> str:
    (major, minor), dask = versions
    return f"Python {major}.{minor} with Dask {dask}"


def _problem(answer: object) -> str:
    """Return the rest of a sentence about a worker, if its answer is not a result."""
    if isinstance(answer, ImportError | AttributeError):
        return "has no Hearts, or another release of it."
    if isinstance(answer, BaseException):
        return f"has failed: {printable(str(answer) or type(answer).__name__).rstrip('.')}."
    return answer if isinstance(answer, str) else ""


def on_a_worker(release: str, run: bytes, action: str, order: bytes) -> bytes | str:
    """Return the pickled result, or what is wrong here. Every task checks, as a worker can join late."""
    if release != _release():
        return f"has another release of Hearts: {_release()}, where this machine has {release}."
    try:
        if action == "end":
            end_run(pickle.loads(run).id)
            return b""
        here = _moved_here(run)
        return pickle.dumps(play_batch(here, pickle.loads(order)) if action == "play" else None)
    except Failure as failure:
        return f"cannot play this match. {failure}"


@lru_cache(maxsize=8)
def _moved_here(packed: bytes) -> Run:
    """Unpickle a run and adapt it to this machine. Raises `Failure` if it cannot be played here."""
    run: Run = pickle.loads(packed)
    if path := first_change(run.files):
        raise Failure(f"It does not have the same file at {path}.")
    if run.match.sandbox:
        check_sandbox(run.match.sandbox)
    bots, entries = (tuple(map(_as_run_here, each)) for each in (run.match.bots, run.match.entries))
    return run._replace(match=evolve(run.match, bots=bots, entries=entries))


def _as_run_here(named: NamedBot) -> NamedBot:
    """Return the bot as this machine runs it: with its own Python, and unpacked in its own cache."""
    if named.hand_in and named.hand_in.exists():
        return evolve(read_hand_in(named.hand_in), label=named.label)
    return evolve(named, command=(sys.executable, *named.command[1:])) if named.source else named


@cache
def _release() -> str:
    """Return the version, and a hash of all that decides a match, since two checkouts can share a version."""
    packages = (Path(str(files(f"hearts_{each}"))) for each in ("client", "io", "protocol"))
    code = [file for each in packages for file in files_under(each) if file.suffix in (".py", ".npz")]
    return f"{version('hearts')}+{hashlib.sha256(''.join(digests(code).values()).encode()).hexdigest()[:8]}"
