"""An honest table among ill-behaved clients, under a memory cap. Linux only.

python -m tests.stress.soak MINUTES
"""

import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.stress.players import table
from tests.support.processes import Processes

CAP = 512 * 1024 * 1024
HELLO = b'{"type":"hello","versions":[1]}\n'


def flood(line):
    line.sendall(HELLO)
    line.setblocking(False)
    while True:
        with suppress(BlockingIOError):
            line.send(b'{"type":"list"}\n{oops\n' * 2000)
        with suppress(BlockingIOError):
            line.recv(1 << 20)
        yield 0.02


def costly(line):
    line.sendall(HELLO)
    while True:
        line.sendall(b'{"type":"leaderboard"}\n{"type":"watch","table":"honest"}\n{"type":"leave"}\n' * 20)
        line.recv(1 << 20)
        yield 0.1


def never_read(line):
    line.sendall(HELLO + b'{"type":"watch","table":"honest"}\n')
    while True:
        line.sendall(b'{"type":"list"}\n' * 10)
        yield 0.1


def byte_a_second(line):
    for byte in HELLO * 100:
        line.sendall(bytes([byte]))
        yield 1


def idle(line):
    while line.recv(4096):
        yield 0


def endless_line(line):
    while True:
        line.sendall(b"x" * 65536)
        yield 0.05


def pester(port, habit, until):
    while time.monotonic() < until:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 40) as line:
            for pause in habit(line):
                time.sleep(pause)
                if time.monotonic() > until:
                    return
        time.sleep(0.2)


def pace(players, seconds):
    """The median and 99th percentile, in ms, from sending a move to hearing of it."""
    for player in players:
        player.waits.clear()
    time.sleep(seconds)
    waits = [wait * 1000 for player in players for wait in player.waits]
    percentiles = statistics.quantiles(waits, n=100)
    return f"{len(waits)} moves, median {percentiles[49]:.1f} ms, p99 {percentiles[98]:.1f} ms"


def churn(port, until):
    """Short games by new players, so that whatever a game leaves behind piles up."""
    number = 0
    while time.monotonic() < until:
        number += 1
        for player in table(port, f"short{number}", {"players": 3, "hands": 1}, 0.005, bots=1, games=1):
            player.join(60)
    print(f"{number} short games were played")


def soak(processes, folder, minutes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))

    server = processes.serve("--data", folder, stderr=subprocess.DEVNULL, preexec_fn=cap)
    honest = table(server.port, "honest", {"players": 4, "hands": 1000}, think=0.05)
    print("alone:", pace(honest, 30), flush=True)
    until = time.monotonic() + 60 * minutes
    for habit, count in (
        (flood, 5),
        (costly, 5),
        (never_read, 5),
        (byte_a_second, 50),
        (idle, 200),
        (endless_line, 2),
    ):
        for _ in range(count):
            threading.Thread(target=pester, args=(server.port, habit, until), daemon=True).start()
    games = threading.Thread(target=churn, args=(server.port, until), daemon=True)
    games.start()
    for minute in range(1, minutes + 1):
        figures = pace(honest, 60)
        pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
        print(f"minute {minute}: {pages * resource.getpagesize() / 1e6:.1f} MB, {figures}", flush=True)
    games.join(60)
    assert server.poll() is None


if __name__ == "__main__":
    started = Processes()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            soak(started, scratch, int(sys.argv[1]))
    finally:
        started.close()
