"""How quickly the terminal client starts and answers, and what it costs when idle. Linux only.

python -m tests.benchmarks.client
"""

import os
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pexpect

from tests.support.processes import Pty

STARTS, KEYS, IDLE_SECONDS = 10, 100, 5


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def settle(pty, quiet=0.05):
    with suppress(pexpect.TIMEOUT):
        while True:
            pty.child.read_nonblocking(1 << 16, quiet)


def start_seconds():
    began = time.perf_counter()
    with Pty() as pty:
        pty.child.expect_exact(b"Choose 3 cards")
        return time.perf_counter() - began


def key_seconds(pty, key):
    """Until the last byte of the redrawing."""
    settle(pty)
    began = time.perf_counter()
    pty.type(key)
    while not pty.child.read_nonblocking(1 << 16, 5).endswith(b"\x1b[0m"):
        pass
    return time.perf_counter() - began


def report(what, seconds):
    median, low, high = (1000 * each(seconds) for each in (statistics.median, min, max))
    print(f"{what}: {median:.0f} ms ({low:.0f} to {high:.0f})")


def main():
    report("cards on screen", [start_seconds() for _ in range(STARTS)])
    for size in ((80, 24), (200, 60)):
        with Pty(size=size) as pty:
            pty.wait_until(lambda text: text.count("done") == 3)
            report(f"an arrow key at {size}", [key_seconds(pty, "\x1b[C") for _ in range(KEYS)])
            report(f"opening or closing help at {size}", [key_seconds(pty, "?") for _ in range(KEYS)])
            settle(pty)
            before = cpu_seconds(pty.child.pid)
            time.sleep(IDLE_SECONDS)
            print(
                f"CPU in {IDLE_SECONDS} idle seconds: {(cpu_seconds(pty.child.pid) - before) * 1000:.1f} ms"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")})
        main()
