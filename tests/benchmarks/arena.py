"""Hands a second of processor time, start-up included: `python -m tests.benchmarks.arena`."""

import resource
import subprocess

from tests.support.processes import UNSEEDED_HEARTS

DEALS, SEATINGS, REPEATS = 500, 6, 3


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    for _ in range(REPEATS):
        before, match = cpu_seconds(), ["random", "random", "--deals", str(DEALS), "--workers", "1"]
        subprocess.run([*UNSEEDED_HEARTS, "arena", *match], check=True, stdout=subprocess.DEVNULL)
        print(f"{DEALS * SEATINGS / (cpu_seconds() - before):.0f} hands a second")
