"""Fuzzing, with the `fuzz` extra: `python -m tests.fuzz.run TARGET -max_total_time=SECONDS`."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hearts_protocol", "hearts_client", "hearts_server"]):
    from tests.fuzz.targets import TARGETS

if __name__ == "__main__":
    take, examples = TARGETS[sys.argv[1]]
    os.environ["HOME"], corpus = tempfile.mkdtemp(), Path(tempfile.mkdtemp())
    for number, example in enumerate(examples()):
        (corpus / str(number)).write_bytes(example)
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", *sys.argv[2:]], take)
    atheris.Fuzz()
