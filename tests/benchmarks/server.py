"""What the server costs, beside a bare relay: python -m tests.benchmarks.server"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from random import Random

import click

from tests.benchmarks.client import cpu_seconds
from tests.benchmarks.crowd import Crowd, rush
from tests.support import crowded
from tests.support.processes import UNSEEDED_HEARTS, Line

FEW, MANY, STORED = 25, 2500, 100_000
REPEATS, GAME, ROUND, TURN = 5, 600, 240, 40  # The last three are in moves at each table.
PAUSE, PACED_SECONDS = 4, 15
SLOW_DISK_TABLES = 250
CURVES = "X25519", None


@contextmanager
def serving(*command, tls=False):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.port = int(process.stdout.readline().rpartition(b":")[2])
            with closing(Crowd(process.port, tls)) as crowd:
                try:
                    yield process, crowd
                finally:
                    process.kill()  # First, so that the store is left as a crash would leave it.
        finally:
            process.kill()


def relay():
    return serving(sys.executable, "-m", "tests.benchmarks.relay")


def hearts(folder=None, program=UNSEEDED_HEARTS, defaults=True):
    """With the defaults players use TLS, and moves wait for the disk. Without them, neither is so."""
    flags = "--port", "0", "--data", folder or tempfile.mkdtemp()
    return serving(*program, "serve", *flags, *(() if defaults else ("--durability", "normal")), tls=defaults)


def cost(process, crowd, **how_long):
    """Microseconds of the server's CPU a move, in all its threads and in the kernel."""
    before, moves = cpu_seconds(process.pid), crowd.moves
    crowd.play(**how_long)
    return (cpu_seconds(process.pid) - before) / (crowd.moves - moves) * 1e6


def seat(crowd, tables, updates="all"):
    for _ in range(tables):
        crowd.open_table(updates)
    crowd.play(lambda: 0)


def compare(servers):
    """They take short turns, so that a busy machine slows them all alike. The first is the yardstick."""
    with ExitStack() as stack:
        running = []
        for server, updates in servers.values():
            running.append(stack.enter_context(server))
            seat(running[-1][1], FEW, updates)
        rounds = [take_turns(running) for _ in range(REPEATS)]
    for name, (_, crowd), costs in zip(servers, running, zip(*rounds, strict=True), strict=True):
        ratios = sorted(each / first for each, (first, *_) in zip(costs, rounds, strict=True))
        times = f"{statistics.median(ratios):.2f} times, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
        size = crowd.bytes_heard / crowd.moves / 1000
        print(f"{name}: {summary(costs)} µs a move ({times}), and {size:.1f} kB")


def summary(figures, places=0):
    """The median, and the range."""
    low, *_, high = figures = sorted(figures)
    return f"{statistics.median(figures):.{places}f} ({low:.{places}f} to {high:.{places}f})"


def take_turns(running):
    """Each one's cost over four hands a table. What it does after its turn, such as saving, counts too."""
    before = [(cpu_seconds(process.pid), crowd.moves) for process, crowd in running]
    for _ in range(ROUND // TURN):
        for _, crowd in running:
            crowd.play(moves=lambda: TURN)
    return [
        (cpu_seconds(process.pid) - cpu) / (crowd.moves - moves) * 1e6
        for (process, crowd), (cpu, moves) in zip(running, before, strict=True)
    ]


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def stolen_seconds():
    """How long a virtual machine's cores have waited for its host. That adds to every wait measured here."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def waits(tables):
    return spread(wait for table in tables for wait in table.waits)


def spread(seconds):
    ms = sorted(each * 1000 for each in seconds)
    median, p99 = ms[len(ms) // 2], ms[len(ms) * 99 // 100]
    return f"median {median:.1f} ms, p99 {p99:.1f} ms, worst {ms[-1]:.1f} ms, of {len(ms):,}"


def moves():
    servers = {"relay": (relay(), "all")}
    for updates in ("all", "turns"):
        servers[f"defaults, updates {updates}"] = hearts(), updates
        servers[f"plain and normal, updates {updates}"] = hearts(defaults=False), updates
    compare(servers)


def against(program):
    for updates in ("all", "turns"):
        other, own = hearts(program=[program], defaults=False), hearts(defaults=False)
        compare({f"{program}, {updates}": (other, updates), f"this one, {updates}": (own, updates)})


def requests():
    """In the core itself, with no sockets. The two sizes take turns."""
    sizes, made = ((STORED // 10, MANY // 10), (STORED, MANY)), []
    for games, tables in sizes:
        venue, ada = crowded.crowded(Path(tempfile.mkdtemp()), games, tables)
        venue.house_awake = False
        made.append(crowded.requests(venue, ada, games))
    print("ms for each request, at", " and at ".join(f"{g:,} games with {2 * t:,} tables" for g, t in sizes))
    for name in made[0]:
        times = [[timeit.timeit(each[name], number=1) * 1000 for each in made] for _ in range(101)]
        print(f"  {name}:", ", ".join(f"{statistics.median(each):.2f}" for each in zip(*times, strict=True)))


def profile():
    for updates in ("all", "turns"):
        with hearts(program=(sys.executable, "-m", "tests.benchmarks.sampled")) as (process, players):
            seat(players, FEW, updates)
            players.play(moves=lambda: 2 * GAME)
            process.terminate()
            print(f"where the time goes, with updates {updates}:", process.stdout.read().decode(), sep="\n")


def crowd():
    folder, chance = tempfile.mkdtemp(), Random(0)
    with hearts(folder) as (process, players):
        seat(players, MANY)
        players.play(lambda: chance.randrange(ROUND))  # so that the tables are at every stage of a hand
        flat_out = [cost(process, players, moves=lambda: 4) for _ in range(REPEATS)]
        print(f"{MANY:,} tables, flat out: {summary(flat_out)} µs a move")
        for pause in (PAUSE, PAUSE / 2):
            players.pace(pause)
            rounds, before = [], stolen_seconds()
            for _ in range(REPEATS):
                busy = cost(process, players, seconds=PACED_SECONDS) * MANY / pause / 1e4
                ms = sorted(wait * 1000 for table in players.tables for wait in table.waits)
                rounds.append((busy, ms[len(ms) // 2], ms[len(ms) * 99 // 100]))
            busy, median, p99 = (summary(each, 1) for each in zip(*rounds, strict=True))
            print(f"a move every {pause:g} s at each: {busy}% of a core; waits of {median} ms, p99 {p99} ms")
            print(f"  this machine's host withheld the processor for {stolen_seconds() - before:.1f} s")
        print(f"memory at its peak: {peak_megabytes(process.pid):.0f} MB")
        tokens = players.tokens
    for curve in CURVES:
        began = time.perf_counter()
        with hearts(folder) as (process, _):
            print(f"from a start after SIGKILL to serving: {time.perf_counter() - began:.1f} s")
            back = rush(process.port, tokens, curve)
            memory = f"{peak_megabytes(process.pid):.0f} MB"
        times = f"half are back in {statistics.median(back):.0f} s more, and all in {back[-1]:.0f} s"
        print(f"  by {curve or 'the curve that this system prefers'}, {times}, with a peak of {memory}")


def handshakes():
    for curve in CURVES:
        with hearts() as (process, players), ProcessPoolExecutor(1) as elsewhere:
            table = players.open_table(pause=0.02)
            players.play(seconds=5)
            print(f"four people, alone: {waits([table])}")
            rushing, during = elsewhere.submit(rush, process.port, [None] * 4 * MANY, curve), []
            while not rushing.done():
                players.play(seconds=0.5)
                during += table.waits
            others = f"{4 * MANY:,} others connect by {curve or 'the curve that this system prefers'}"
            print(f"while {others}, in {rushing.result()[-1]:.0f} s: {spread(during)}")


def disk():
    """strace makes every wait for the disk take 30 ms more, those inside SQLite too."""
    syncs = Path(tempfile.mkdtemp(), "syncs")
    slowed = "-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:delay_enter=30000"
    # With -D the server itself is our child, so killing it ends both.
    with hearts(program=["strace", "-Dqf", "--seccomp-bpf", "-o", syncs, *slowed, *UNSEEDED_HEARTS]) as (
        process,
        players,
    ):
        seat(players, SLOW_DISK_TABLES)
        players.pace(1)
        syncs_before, moves_before, answers = syncs.read_text().count("sync("), players.moves, []
        with closing(Line(process.port)) as visitor:
            (browsing := threading.Thread(target=browse, args=(visitor, answers, 40))).start()
            players.play(seconds=40)
            browsing.join()
        shared = (players.moves - moves_before) / (syncs.read_text().count("sync(") - syncs_before)
    print(f"{SLOW_DISK_TABLES} tables, a move a second, {shared:.1f} moves a wait: {waits(players.tables)}")
    print(f"the lobby answers in a {spread(answers)}")


def browse(visitor, answers, seconds):
    until = time.perf_counter() + seconds
    while (asked := time.perf_counter()) < until:
        visitor.say("list")
        visitor.hear("tables")
        answers.append(time.perf_counter() - asked)
        time.sleep(0.11)  # Any faster would be over the rate limit.


def house():
    for rated in (False, True):
        beside_experts(rated)


def beside_experts(rated):
    with hearts() as (_, players):
        people = players.open_table(pause=0.02)
        players.play(seconds=15)
        print(f"four people, alone: {waits([people])}")
        busy = [players.open_table(bots=["expert"] * 3, rated=rated) for _ in range(20)]
        players.play(seconds=3)  # while the engine starts
        players.play(seconds=15)
        print(f"beside 20 {'rated' if rated else 'friendly'} tables of experts: {waits([people])}")
        print(f"at those, from a person's move to their next: {waits(busy)}")


PARTS = {part.__name__: part for part in (moves, profile, requests, crowd, handshakes, disk, house)}


@click.command(epilog="The parts: " + ", ".join(PARTS))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PART]...")
@click.option("--against", "other", metavar="PROGRAM", help="Compare a move with another install's hearts.")
def main(parts, other):
    """Run the parts named, or all of them. It uses loopback, about 1 GB of disk, and Linux's /proc."""
    resource.setrlimit(resource.RLIMIT_NOFILE, resource.getrlimit(resource.RLIMIT_NOFILE)[1:] * 2)
    with tempfile.TemporaryDirectory() as home:
        tempfile.tempdir = home
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")})
        if other:
            against(other)
        for name in parts or (() if other else PARTS):
            PARTS[name]()


if __name__ == "__main__":
    main()
