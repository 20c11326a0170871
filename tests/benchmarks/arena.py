"""Hands a second of processor time, start-up included: `python -m tests.benchmarks.arena`."""

import resource
import subprocess

from tests.support.processes import HEARTS

DEALS, SEATINGS = 2000, 6

if __name__ == "__main__":
    subprocess.run(
        [*HEARTS, "arena", "random", "random", "--deals", str(DEALS), "--workers", "1"], check=True
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\n{DEALS * SEATINGS / (used.ru_utime + used.ru_stime):.0f} hands a second")
