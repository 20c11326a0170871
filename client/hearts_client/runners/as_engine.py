"""The program that runs a Python bot as an engine, which reads updates and writes moves, one line each.

Hearts runs this module by name for every Python bot, because it starts sooner than `hearts engine` does.
"""

import os
import random
import sys
from collections.abc import Callable
from typing import BinaryIO

from hearts_client.bots import REPEATABLE
from hearts_client.runners.catalog import NamedBot, find_bot
from hearts_client.runners.python_bots import InProcess, load_bot, warn_of_misspelt_methods
from hearts_io.signals import exit_when_told
from hearts_io.system import claim_stdout
from hearts_protocol.errors import Failure
from hearts_protocol.limits import MAX_SERVER_LINE, LineSplitter
from hearts_protocol.text import printable
from hearts_protocol.wire.codec import decode_message, encode
from hearts_protocol.wire.commands import Move
from hearts_protocol.wire.messages import TELLS_FAULTS, Fault, Update

LOAD_ONLY = "--load-only"
Choose = Callable[[Update], tuple[str, ...]]


def run_engine(choose: Choose, updates: BinaryIO, moves: BinaryIO, tell_faults: bool) -> None:
    """Answer each prompt until the input ends.

    Raises `Refusal` at a line that is not a message. The bot's `Fault` is raised too, unless `tell_faults` is
    set, when it is written in place of the move.
    """
    splitter = LineSplitter(MAX_SERVER_LINE)
    repeatable = REPEATABLE in os.environ
    while data := updates.readline(MAX_SERVER_LINE + 2):
        # A file's last line may have no newline.
        for line in splitter.feed(data + b"\n"):
            message = decode_message(line)
            if isinstance(message, Update) and message.prompt:
                if repeatable:
                    random.seed(message.prompt.id)
                try:
                    moves.write(encode(Move(message.prompt.id, choose(message))))
                except Fault as fault:
                    if not tell_faults:
                        raise
                    moves.write(fault.as_line())
                moves.flush()


def on_standard_streams() -> Callable[[Choose], None]:
    """Take standard output for moves before a bot can print to it, and return a function that plays."""
    if REPEATABLE in os.environ:
        random.seed(0)
    moves = claim_stdout()
    tell_faults = bool(os.environ.pop(TELLS_FAULTS, ""))

    def serve(choose: Choose) -> None:
        try:
            # A thread left waiting on `sys.stdin` would hold a lock that Python needs at exit.
            with os.fdopen(os.dup(0), "rb") as updates:
                run_engine(choose, updates, moves, tell_faults)
        except Fault as fault:
            print(fault.detail, file=sys.stderr)
            raise

    return serve


def run_python_bot(named: NamedBot, load_only: bool = False) -> None:
    serve = on_standard_streams()
    if named.folder:
        os.chdir(named.folder)
    bot = load_bot(named)
    if load_only:
        warn_of_misspelt_methods(type(bot))
    else:
        serve(InProcess(bot).choose)


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    exit_when_told()
    try:
        run_python_bot(find_bot(sys.argv[1]), LOAD_ONLY in sys.argv[2:])
    except Failure as failure:
        sys.exit(f"hearts: {printable(str(failure))}")
    except (BrokenPipeError, KeyboardInterrupt):
        os._exit(1)
