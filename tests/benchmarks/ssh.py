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
CURSOR = "▲".encode()
# Starts a quick game, and then sends its keys in turn, with a pause before each.
TYPIST = """if True:
    import itertools, sys, time
    pause, times, *keys = sys.argv[1:]
    time.sleep(2)
    for key in itertools.islice(itertools.chain(["gquick\\r", "\\r"], itertools.cycle(keys)), 300):
        time.sleep(float(pause))
        print(key * int(times), end="", flush=True)
"""


def sit_down(pty):
    """At a table of their own, with cards to choose."""
    pty.wait_for("new table")
    pty.type("gquick\r")
    pty.wait_for("Esc leave")
    pty.type("\r")
    pty.wait_until(lambda text: text.count("done") == 3)


def answers(people, next_press):
    """Seconds from each arrow key to the last byte of the drawing in which the cursor has moved."""
    for pty in people:
        settle(pty, 0.001)
    began, waits, pressed, drawn = time.perf_counter(), [], {}, {}
    due = {pty.child.child_fd: next_press(began) for pty in people}
    while pressed or time.perf_counter() < began + SECONDS:
        now = time.perf_counter()
        assert now < began + 2 * SECONDS, "A key was never answered."
        for line in [line for line, at in due.items() if at <= now < began + SECONDS]:
            pressed[line], drawn[line] = time.perf_counter(), b""
            os.write(line, b"\x1b[C")
            del due[line]
        for line in select.select(pressed, [], [], 0.002)[0]:
            drawn[line] += os.read(line, 1 << 16)
            if CURSOR in drawn[line] and drawn[line].endswith(b"\x1b[0m"):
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

    def typist(pause, times, *keys):
        typing = processes.start(sys.executable, "-c", TYPIST, pause, times, *keys)
        connect = [*ssh(home, server.ssh_port), "-tt", f"t{typing.pid}@127.0.0.1"]
        return processes.start(*connect, stdin=typing.stdout, stdout=subprocess.DEVNULL)

    stalled.type("?" * 500)
    stalled.child.kill(signal.SIGSTOP)
    typist(0.1, 100_000, "p")
    measure("two a second, beside a stalled session and a paste of 1 MB a second", now_and_then)
    typist(1, 1, "h", "\r", "\r")
    for _ in range(20):
        time.sleep(1)  # so that each has a table of its own
        typist(0.4, 1, *["\x1b[C", "\r"] * 3, "\r")
    measure("two a second, beside 20 more who are playing and one who takes hints", now_and_then)
    print(f"the gateway's memory at its peak: {peak_megabytes(gateway):.0f} MB")


if __name__ == "__main__":
    with ExitStack() as stack:
        folder, started = stack.enter_context(tempfile.TemporaryDirectory()), Processes()
        stack.callback(started.close)
        os.environ.update({f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "DATA", "STATE")})
        main(Path(folder), started, stack)
