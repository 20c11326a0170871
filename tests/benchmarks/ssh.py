"""How quickly the SSH gateway answers a key, with 50 people at once. It needs OpenSSH, and Linux's /proc.

python -m tests.benchmarks.ssh
"""

import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from random import Random

from tests.benchmarks.client import cpu_seconds, settle
from tests.benchmarks.server import peak_megabytes, spread
from tests.support.processes import Processes, Pty
from tests.support.ssh import gateway_of, serve_ssh, ssh

SESSIONS, SECONDS = 50, 20
PASTE = f"import sys, time\nfor _ in range({SECONDS} * 10): print('p' * 100_000, flush=True); time.sleep(0.1)"


def sit_down(pty):
    """At a table of their own, with cards to choose."""
    pty.wait_for("new table")
    pty.type("p")
    pty.wait_for("Esc leave")
    pty.type("\r")
    pty.wait_until(lambda text: text.count("done") == 3)


def answers(people, next_press):
    """Seconds from each arrow key to the last byte of its redrawing."""
    for pty in people:
        settle(pty, 0.001)
    began, waits, pressed = time.perf_counter(), [], {}
    due = {pty.child.child_fd: next_press(began) for pty in people}
    while pressed or time.perf_counter() < began + SECONDS:
        now = time.perf_counter()
        assert now < began + 2 * SECONDS, "A key was never answered."
        for line in [line for line, at in due.items() if at <= now < began + SECONDS]:
            os.write(line, b"\x1b[C")
            pressed[line] = time.perf_counter()
            del due[line]
        for line in select.select(pressed, [], [], 0.002)[0]:
            if os.read(line, 1 << 16).endswith(b"\x1b[0m"):
                waits.append(time.perf_counter() - pressed.pop(line))
                due[line] = next_press(time.perf_counter())
    return waits


def main(home, processes, held):
    server, chance, people = (
        serve_ssh(processes, "--turn-seconds", 0, stderr=subprocess.DEVNULL),
        Random(0),
        [],
    )
    for number in range(SESSIONS + 1):
        people.append(held.enter_context(Pty(f"p{number}@127.0.0.1", command=ssh(home, server.ssh_port))))
        sit_down(people[-1])
    stalled, gateway = people.pop(), gateway_of(server)

    def measure(what, next_press):
        before, waits = cpu_seconds(gateway), answers(people, next_press)
        cost = (cpu_seconds(gateway) - before) / len(waits) * 1000
        print(f"{what}: {spread(waits)}; {cost:.1f} ms of CPU a key")

    def now_and_then(now):
        return now + chance.uniform(0.2, 0.8)

    measure("two keys a second each", now_and_then)
    measure("all at the same instant", lambda now: now // 1 + 1)
    stalled.type("?" * 500)
    stalled.child.kill(signal.SIGSTOP)
    paste = processes.start(sys.executable, "-c", PASTE)
    flood = [*ssh(home, server.ssh_port), "-tt", "flood@127.0.0.1"]
    processes.start(*flood, stdin=paste.stdout, stdout=subprocess.DEVNULL)
    measure("two a second, beside a stalled session and a paste of 1 MB a second", now_and_then)
    print(f"the gateway's memory at its peak: {peak_megabytes(gateway):.0f} MB")


if __name__ == "__main__":
    with ExitStack() as stack:
        folder, started = stack.enter_context(tempfile.TemporaryDirectory()), Processes()
        stack.callback(started.end)
        os.environ.update({f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")})
        main(Path(folder), started, stack)
