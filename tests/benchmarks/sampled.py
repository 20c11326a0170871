"""The `hearts` command, which says as it ends where the server's processor time went.

It samples by a timer, since cProfile would count short Python calls at several times their cost.
"""

import atexit
import runpy
import signal
from collections import Counter
from traceback import walk_stack

# A sample goes to the first stage with a name anywhere on its stack.
STAGES = {
    "sending": ["Channel.flush"],
    "encoding": ["UpdateEncoder", "codec.py encode", "Channel.queue"],
    "each seat's view and prompt": ["updates.py"],
    "the record and the store": ["game_record.py", "tables.py _save", "tables.py _write_down", "/store/"],
    "the rules and the shuffle": ["game/state.py"],
    "decoding": ["decode_command", "LineSplitter"],
    "the rest of the core": ["hub.py"],
    "Trio, receiving and the shell": ["_run.py"],
}
samples = Counter()


def sample(_, innermost):
    stack = " ".join(
        f"{frame.f_code.co_filename} {frame.f_code.co_qualname}" for frame, _ in walk_stack(innermost)
    )
    samples.update([stage for stage, names in STAGES.items() if any(name in stack for name in names)][:1])


def report():
    signal.setitimer(signal.ITIMER_PROF, 0)
    for stage in STAGES:
        print(f"  {stage}: {samples[stage] / samples.total():.0%}")


if __name__ == "__main__":
    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.005, 0.005)
    atexit.register(report)
    runpy.run_module("hearts_client", run_name="__main__")
