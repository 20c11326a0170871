"""Running a bot's program as an engine, for the house, the arena, `hearts check` and `hearts bot`."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

import trio

from hearts_io.processes import Child
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.limits import MAX_CLIENT_LINE, LineSplitter
from hearts_protocol.text import quote
from hearts_protocol.wire.codec import decode_answer
from hearts_protocol.wire.messages import TELLS_FAULTS, Fault, Prompt

LOADING_SECONDS = 120.0  # This is allowed from an engine's start until it reads its first prompt.
# This is added to the first move's time, for an engine that loads only when it is asked.
FIRST_ANSWER_SECONDS = 5.0
_ENDING_SECONDS = 0.1  # This is how long we wait for an exit status once its output has ended.
_KILLED = (-9, 137)  # the status after SIGKILL, seen directly or through a shell
# On Windows a Python engine would read our UTF-8 by the locale's code page.
_VARIABLES = {TELLS_FAULTS: "1", "PYTHONUTF8": "1"}


class Engine:
    """A bot's program, which is started when it is first needed and again after it has gone wrong.

    The caller must close it.
    """

    def __init__(
        self,
        command: Sequence[str],
        nursery: trio.Nursery,
        said: Callable[[str], None] | None = None,
        always_wait: bool = False,
        folder: Path | None = None,
    ) -> None:
        """Pass the engine's standard error to `said` or, without that, keep its end as a fault's detail.

        Once it has failed to load in time it gets no more time to load, unless we are to `always_wait`.
        """
        self._command, self._nursery, self._always_wait = command, nursery, always_wait
        self._folder = folder
        self._last_words: deque[str] = deque(maxlen=40)
        self._said = said or self._last_words.append
        self._child: Child | None = None
        self._lines = LineSplitter(MAX_CLIENT_LINE)
        self._answers: deque[bytes] = deque()
        self._loading_seconds = LOADING_SECONDS
        self._hung = False  # It hung on its first move last time, so it gets no extra time for the next.
        self.loading = False
        self.seconds = 0.0  # This is what the last answer took, or 0 for the first after a start.
        self.starting_seconds = 0.0  # This is the total that the first answer after each start has taken.
        self._has_been_asked = False  # since it was last started

    @property
    def running(self) -> bool:
        """True while its process is alive. After a fault, that means it caught the mistake and can go on."""
        return self._child is not None

    async def ask(self, update: bytes, prompt: Prompt, seconds: float) -> tuple[str, ...]:
        """Send an update, and return the engine's legal choice. Raises `Fault` if it gives none.

        After this has been cancelled, the engine can only be closed.
        """
        began, self.seconds = trio.current_time(), 0
        try:
            child = self._child if self._child and self._child.process.returncode is None else None
            if child and self._has_been_asked:
                line = await self._exchange(child, update, seconds)
                self.seconds = trio.current_time() - began
            else:
                child, self._has_been_asked = child or await self._start(), True
                line = await self._first_exchange(child, update, seconds)
                self.starting_seconds += trio.current_time() - began
            if not (reported := Fault.from_line(line)):
                return _choice(line, prompt)
        except Fault as fault:
            await self.aclose()
            fault.detail = "\n".join(self._last_words)
            raise
        raise reported

    async def load(self) -> None:
        """Start it, and wait until it has read a blank line. If that fails, its first prompt shows why."""
        with suppress(Fault), trio.move_on_after(LOADING_SECONDS):
            child, self._has_been_asked = await self._start(), False
            await _send(child, b"\n")
            async with trio.open_nursery() as nursery:

                async def until(happened: Callable[[], Awaitable[object]]) -> None:
                    await happened()
                    nursery.cancel_scope.cancel()

                nursery.start_soon(until, child.until_input_taken)
                nursery.start_soon(until, child.process.wait)

    async def run_alone(self) -> None:
        """Run the program to its end with no input.

        Raises `Failure` if it fails, or takes longer than loading may.
        """
        child = await self._start()
        try:
            with trio.move_on_after(LOADING_SECONDS) as allowed:
                await child.stdin.aclose()
                await child.process.wait()
        finally:
            await self.aclose()
        if allowed.cancelled_caught:
            raise Failure(f"It had not loaded after {LOADING_SECONDS:g} s.")
        if child.process.returncode:
            raise Failure(f"It ended while loading.{_how_it_ended(child)}")

    async def aclose(self) -> None:
        child, self._child = self._child, None
        if child:
            await child.end()

    async def _start(self) -> Child:
        await self.aclose()
        self._lines, self._answers = LineSplitter(MAX_CLIENT_LINE), deque()
        self._last_words.clear()
        try:
            self._child = await Child.start(
                self._command, _VARIABLES, self._nursery, self._said, self._folder
            )
        except OSError as error:
            raise Fault("crash", f"It cannot be started: {error}.") from None
        return self._child

    async def _exchange(self, child: Child, update: bytes, seconds: float) -> bytes:
        self._answers.clear()  # Whatever came with its last answer is no answer to this.
        with trio.move_on_after(seconds):
            await _send(child, update)
            return await self._next_line(child)
        raise Fault("timeout", f"It gave no answer in {seconds:g} s.")

    async def _first_exchange(self, child: Child, update: bytes, seconds: float) -> bytes:
        """Send a new process its first prompt. The move's clock starts only when it has read that."""
        extra, self._hung = 0 if self._hung else FIRST_ANSWER_SECONDS, False
        allowed = trio.move_on_after(self._loading_seconds + extra + seconds)
        outcome: bytes | Fault | None = None

        async def send_and_watch() -> None:
            await _send(child, update)
            await child.until_input_taken()
            self.loading, allowed.deadline = False, trio.current_time() + extra + seconds

        self.loading = True
        with allowed:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(send_and_watch)
                try:
                    outcome = await self._next_line(child)
                except Fault as fault:
                    outcome = fault
                nursery.cancel_scope.cancel()
        never_read, self.loading = self.loading, False
        child.stop_watching_input()
        if isinstance(outcome, bytes):
            return outcome
        if outcome is None and never_read:
            waited, self._loading_seconds = self._loading_seconds, LOADING_SECONDS * self._always_wait
            raise Fault("timeout", f"It had not read its input after {waited + extra + seconds:g} s.")
        self._hung = outcome is None and not self._always_wait
        more = f", and {extra:g} s more for its first" if extra else ""
        advice = "It is stuck or, if it prints its own answers, has not flushed them."
        raise outcome or Fault("timeout", f"It gave no answer in {seconds:g} s{more}. {advice}")

    async def _next_line(self, child: Child) -> bytes:
        try:
            while not self._answers:
                data = await child.stdout.receive_some()
                self._answers.extend(self._lines.feed(data or b"\n"))  # A last line may have no newline.
                if not data and not self._answers:
                    with trio.move_on_after(_ENDING_SECONDS):
                        await child.process.wait()
                    raise Fault("crash", f"It ended without answering.{_how_it_ended(child)}")
        except Refusal:
            raise Fault("flood", f"It wrote a line of over {MAX_CLIENT_LINE:,} bytes.") from None
        return self._answers.popleft()


def _how_it_ended(child: Child) -> str:
    return (
        " It was killed, most likely for using too much memory."
        if child.process.returncode in _KILLED
        else ""
    )


async def _send(child: Child, update: bytes) -> None:
    with suppress(trio.BrokenResourceError):  # If it has ended, reading says so.
        await child.stdin.send_all(update)


def _choice(line: bytes, prompt: Prompt) -> tuple[str, ...]:
    try:
        return decode_answer(line, prompt)
    except Refusal as refusal:
        raise Fault(
            "illegal", f"It answered {quote(line.decode(errors='replace').strip())}. {refusal}"
        ) from None
