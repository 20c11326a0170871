"""Getting a legal answer out of someone's bot, or else a clear account of why there is none."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Protocol

from hearts_client.bots.catalog import Named, load_bot, own_traceback
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_protocol.codec import check_choice, decode_answer, encode
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.framing import MAX_CLIENT_LINE
from hearts_protocol.messages import Prompt, Update
from hearts_protocol.text import printable, quote

STARTING_SECONDS = 10.0


class Fault(Failure):
    """The bot's own. `detail` has whatever else may help its author, on any number of lines."""

    def __init__(self, kind: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail


class Mind(Protocol):
    seconds: float  # what the last answer took, leaving out any starting up

    def answer(self, update: Update) -> tuple[str, ...]:
        """Raises `Fault`."""

    def close(self) -> None: ...


def mind_of(named: Named, timeout: float, in_process: bool, echo: bool = False) -> Mind:
    return InProcess(load_bot(named)) if in_process and named.source else Engine(named.command, timeout, echo)


class InProcess:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.seconds = 0.0

    def answer(self, update: Update) -> tuple[str, ...]:
        assert update.prompt
        began = time.perf_counter()
        try:
            choice = self._bot.decide(Position(update.view, update.prompt))
        except Exception as error:
            raise Fault(
                "crash", f"It raised {error!r}.", own_traceback(error) + self._as_test(update)
            ) from None
        self.seconds = time.perf_counter() - began
        try:
            return check_choice(
                [each if isinstance(each, str) else repr(each) for each in choice], update.prompt
            )
        except Refusal as refusal:
            raise Fault("illegal", refusal.message, self._as_test(update)) from None

    def _as_test(self, update: Update) -> str:
        assert update.prompt
        position = Position(update.view, update.prompt)
        summary = "".join(f"    # {line}\n" for line in str(position).splitlines())
        return (
            f"\nThis test has the position; import Position and your bot above it.\n\n"
            f"def test_this_position():\n{summary}"
            f"    position = Position.from_json({position.to_json()!r})\n"
            f"    assert position.allows({type(self._bot).__name__}().decide(position))\n"
        )

    def close(self) -> None:
        """There is nothing to end."""


class Engine:
    """A program, started when it is first needed and again after each fault."""

    def __init__(self, command: Sequence[str], timeout: float, echo: bool = False) -> None:
        self._command, self._timeout, self._echo = command, timeout, echo
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = STARTING_SECONDS
        self._complaints: deque[bytes] = deque(maxlen=40)
        self.seconds = 0.0

    def answer(self, update: Update) -> tuple[str, ...]:
        assert update.prompt
        return self.exchange(encode(update), update.prompt)

    def exchange(self, lines: bytes, prompt: Prompt) -> tuple[str, ...]:
        began, starting = time.perf_counter(), self._process is None
        try:
            line = self._ask(lines, self._timeout + self._starting * starting)
            took = time.perf_counter() - began
            self.seconds = 0 if starting else took
            self._starting = 1 + 2 * took if starting else self._starting
            try:
                return decode_answer(line, prompt)
            except Refusal as refusal:
                raise Fault(
                    "illegal", f"It answered {quote(line.decode(errors='replace').strip())}. {refusal}"
                ) from None
        except Fault as fault:
            self.close()
            if (
                starting and self._starting == STARTING_SECONDS
            ):  # It may never answer, so do not wait so long again.
                self._starting = 1
            said = b"".join(self._complaints).decode(errors="replace")
            fault.detail = "" if self._echo else "\n".join(map(printable, said.splitlines()))
            raise

    def _ask(self, lines: bytes, seconds: float) -> bytes:
        process, late = self._process or self._start(), threading.Event()
        assert process.stdin
        assert process.stdout

        def give_up() -> None:
            late.set()
            _kill(process)

        alarm = threading.Timer(seconds, give_up)
        alarm.start()
        try:
            with suppress(OSError):
                process.stdin.write(lines)
                process.stdin.flush()
            while (line := process.stdout.readline(MAX_CLIENT_LINE + 2)) in (b"\n", b"\r\n"):
                pass
        finally:
            alarm.cancel()
        if late.is_set():
            raise Fault(
                "timeout", f"It gave no answer in {seconds:.3g} s. Does it flush its output after each line?"
            )
        if len(line) > MAX_CLIENT_LINE + 1:
            raise Fault("flood", f"It wrote a line of over {MAX_CLIENT_LINE:,} bytes.")
        if not line:
            raise Fault("crash", "It ended without answering.")
        return line

    def _start(self) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that all that it starts can be ended with it.
            process = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise Fault("crash", f"It cannot be started: {error}.") from None
        self._process, self._complaints = process, deque(maxlen=40)
        self._listener = threading.Thread(
            target=self._listen, args=(process.stderr, self._complaints), daemon=True
        )
        self._listener.start()
        return process

    def _listen(self, stream: IO[bytes], complaints: deque[bytes]) -> None:
        with stream:
            while line := stream.readline(MAX_CLIENT_LINE):
                complaints.append(line)
                if self._echo:
                    print(printable(line.decode(errors="replace").rstrip()), file=sys.stderr)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            _kill(process)
            process.wait()
            self._listener.join(0.2)
            for stream in (process.stdin, process.stdout):
                with suppress(OSError):
                    assert stream
                    stream.close()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
