"""Small engines that misbehave on cue."""

import sys

ANSWER = (
    """print(json.dumps(dict(type="move", prompt=p["id"], choice=p["options"][-p["count"] :])), flush=True)"""
)


def engine(before="", each=""):
    """It takes the last options. `each` runs before every answer, with the prompt as `p`."""
    loop = f"for line in sys.stdin:\n p = json.loads(line)['prompt']\n {each}\n {ANSWER}"
    return sys.executable, "-S", "-c", f"import json, os, sys\n{before}\n{loop}"


def until_written(fifo):
    """A statement that says that it has begun, and then waits until the test has written to the pipe."""
    return f"print('waiting', file=sys.stderr, flush=True); open({str(fifo)!r}).read()"
