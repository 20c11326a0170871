"""The `hearts` program in a process of its own, forked from one that has already imported it.

Imports are most of a short run's time. The tests in a pseudo-terminal, over SSH and on a LAN start it afresh.
"""

import contextlib
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
if AVAILABLE:
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(
        [
            __name__,
            *("hearts_client.cli.program", "hearts_client.cli.launcher", "hearts_client.cli.game_lookup"),
            *("hearts_client.plain.display", "hearts_client.runners.headless", "hearts_client.arena.workers"),
            *("hearts_server.embedded_server", "openskill.models"),
        ]
    )


def _run(args, ends, environment, folder):
    from tests.support.seeded_hearts import main

    for number, end in enumerate(ends):
        os.dup2(end.fileno(), number)
    for end in ends:
        end.close()
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = (os.fdopen(n, "w", 1, errors="backslashreplace", closefd=False) for n in (1, 2))
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv = ["hearts", *args]
    main()


class Forked:
    """As much of `Popen` as the tests use, with a text pipe for each stream."""

    def __init__(self, args, cwd=None):
        (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = (
            _context.Pipe(False) for _ in range(3)
        )
        ends = stdin, stdout, stderr
        self._process = _context.Process(target=_run, args=(args, ends, dict(os.environ), cwd or os.getcwd()))  # noqa: PTH109
        self._process.start()
        self.args, self.pid = args, self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(os.dup(end.fileno()), mode, encoding="utf-8")
            for end, mode in ((to_stdin, "w"), (from_stdout, "r"), (from_stderr, "r"))
        )
        for end in (*ends, to_stdin, from_stdout, from_stderr):
            end.close()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def communicate(self, input=None, timeout=None):
        with ThreadPoolExecutor() as readers:
            read = [readers.submit(each.read) for each in (self.stdout, self.stderr)]
            with contextlib.suppress(BrokenPipeError), self.stdin:
                self.stdin.write(input or "")
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return tuple(each.result() for each in read)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in (self.stdin, self.stdout, self.stderr):
            each.close()
        self.wait()
