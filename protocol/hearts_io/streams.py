"""Taking a process's standard streams for its own messages."""

import io
import os
import sys
from typing import BinaryIO


def claim_stdout() -> BinaryIO:
    """For our messages alone. Whatever else writes there, a native library too, goes to standard error."""
    ours = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return ours


def claim_stdin() -> io.FileIO:
    """For a thread to wait on. On Windows, waiting on standard input itself can hang the loading of numpy."""
    ours = io.FileIO(os.dup(0))
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return ours
