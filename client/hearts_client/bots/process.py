"""An engine's process. Talking to it is left to threads, so nothing it does can keep us waiting."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from hearts_protocol.text import printable
from hearts_protocol.wire.framing import MAX_CLIENT_LINE


class Process:
    def __init__(self, command: Sequence[str], variables: Mapping[str, str], echo: bool) -> None:
        """Raises OSError. With `echo`, its standard error is passed on; otherwise the end of it is kept."""
        pipe = subprocess.PIPE
        # In a session of its own, so that what it starts can be ended with it.
        self._process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, **variables},
            start_new_session=True,
        )
        self._questions, self._answers = queue.SimpleQueue[bytes](), queue.SimpleQueue[bytes]()
        self._said: deque[str] = deque(maxlen=40)
        self._listener = threading.Thread(target=self._listen, args=(self._process.stderr, echo), daemon=True)
        self._listener.start()
        threading.Thread(
            target=self._talk, args=(self._process.stdin, self._process.stdout), daemon=True
        ).start()

    def ask(self, lines: bytes, seconds: float) -> bytes | None:
        """Its next line, cut short if it is too long; empty if it has ended; None if it is late."""
        self._questions.put(lines)
        try:
            return self._answers.get(timeout=seconds)
        except queue.Empty:
            return None

    def end(self) -> str:
        """Returns the last that it wrote to standard error."""
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._questions.put(b"")
        self._listener.join(0.2)
        return "\n".join(list(self._said))

    def _talk(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        with suppress(OSError), stdin, stdout:
            while lines := self._questions.get():
                with suppress(OSError):
                    stdin.write(lines)
                    stdin.flush()
                while (line := stdout.readline(MAX_CLIENT_LINE + 2)) in (b"\n", b"\r\n"):
                    pass
                self._answers.put(line)

    def _listen(self, stderr: IO[bytes], echo: bool) -> None:
        with stderr:
            while line := stderr.readline(MAX_CLIENT_LINE):
                text = printable(line.decode(errors="replace").rstrip())
                if echo:
                    print(text, file=sys.stderr)
                else:
                    self._said.append(text)
