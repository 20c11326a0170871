"""Real processes, on loopback only."""

import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pexpect
import pyte
import pytest

from tests.support import forked, seeded_hearts

HEARTS = [sys.executable, "-P", seeded_hearts.__file__]
UNSEEDED_HEARTS = [sys.executable, "-m", "hearts_client"]
ROOT = Path(__file__).parents[2]
PATIENCE = 120 if sys.platform == "win32" else 30  # Wine is slow to start a process.


def _change_the_deals():
    os.environ[seeded_hearts.SEED] = str(int(os.environ.get(seeded_hearts.SEED, "0")) + 1)


def hearts(*args, input="", **popen):
    with closing(Processes()) as processes:
        run = processes.start(*HEARTS, *args, **popen)
        output = run.communicate(input, PATIENCE)
        return subprocess.CompletedProcess(args, run.returncode, *output)


class Processes:
    """Whatever is started here is ended with the test."""

    def __init__(self):
        self._started = []

    def start(self, *command, afresh=False, **popen):
        _change_the_deals()
        words, pipes = list(map(str, command)), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        if words[: len(HEARTS)] == HEARTS and forked.AVAILABLE and not afresh and popen.keys() <= {"cwd"}:
            self._started.append(forked.Forked(words[len(HEARTS) :], **popen))
        else:
            self._started.append(subprocess.Popen(words, **pipes | {"encoding": "utf-8"} | popen))
        return self._started[-1]

    def serve(self, *args, port=0, **popen):
        server = self.start(*HEARTS, "serve", "--port", port, *args, **popen)
        line = server.stdout.readline()
        assert line.startswith("listening on "), server.stderr and server.stderr.read()
        server.address = line.split()[-1]
        server.port = int(server.address.rpartition(":")[2])
        return server

    def close(self):
        for process in self._started:
            with process:
                process.kill()


class Line:
    """A bare socket client."""

    def __init__(self, port, **hello):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._file = self.socket.makefile("rb")
        self.say("hello", versions=[1], **hello)
        self.welcome = self.hear()

    def say(self, type, **fields):
        self.socket.sendall(json.dumps({"type": type, **fields}).encode() + b"\n")

    def hear(self, type=None):
        message = json.loads(self._file.readline())
        return message if type in (None, message["type"]) else self.hear(type)

    def close(self):
        self._file.close()
        self.socket.close()


class Pty:
    """The client in a pseudo-terminal, with its screen."""

    def __init__(self, *args, command=HEARTS, size=(80, 24), env=None):
        if sys.platform == "win32":
            pytest.skip("Windows has no pseudo-terminal that pexpect can drive")
        _change_the_deals()
        env = os.environ | {"TERM": "xterm-256color"} | (env or {})
        arguments = [*command[1:], *map(str, args)]
        self.child = pexpect.spawn(command[0], arguments, dimensions=size[::-1], env=env, timeout=PATIENCE)
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self):
        data = self.child.read_nonblocking(1 << 16, PATIENCE)
        self.output += data
        self._stream.feed(data)

    def wait_until(self, seen):
        try:
            # The renderer ends each drawing by switching line wrap back on, or by resetting the pen.
            while not (self.output.endswith((b"\x1b[0m", b"\x1b[?25l")) and seen(self.text)):
                self.read()
        except (pexpect.TIMEOUT, pexpect.EOF):
            raise AssertionError(f"Never seen. The screen:\n{self.text}\n{self.output[-600:]}") from None

    def wait_for(self, *words):
        self.wait_until(lambda _: any(map(self.shows, words)))

    def shows(self, words):
        """Where a sentence wraps depends on the deal."""
        return words in " ".join(self.text.split())

    def type(self, keys):
        self.child.send(keys)

    def play_to_the_end(self):
        self.play_until("Final standing")

    def play_until(self, words):
        """Right and Enter, as often as it takes, answer every kind of prompt."""
        cues = ("←→ choose", "Enter next hand", "Final standing")
        while self.wait_for(*cues) or not self.shows(words):
            before = self.text
            ready = any(
                cue in before for cue in ("► Pass", "► Bury", "Enter pass", "Enter bury", "next hand")
            )
            self.type("\r" if ready else "\x1b[C\r")
            self.wait_until(lambda text, before=before: text != before)

    def finish(self):
        self.output += self.child.read()
        self.child.wait()
        return self.child.exitstatus

    @property
    def restored(self):
        """The main screen is back, with its cursor, and the mouse is no longer reported."""
        last = self.output.rfind
        modes = last(b"\x1b[?1049l") > last(b"\x1b[?1049h") and last(b"\x1b[?1000l") > last(b"\x1b[?1000h")
        return modes and last(b"\x1b[?25h") > last(b"\x1b[?25l")
