"""Getting a legal answer out of someone's bot, or else a clear account of why there is none."""

import time
from typing import Protocol

import orjson

from hearts_client.bots.process import Process
from hearts_client.runners.catalog import Named, load_bot, own_traceback
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_io.signals import Ended
from hearts_protocol.errors import Failure, Refusal
from hearts_protocol.text import printable, quote
from hearts_protocol.wire.codec import check_choice, decode_answer, encode
from hearts_protocol.wire.framing import MAX_CLIENT_LINE
from hearts_protocol.wire.messages import Prompt, Update

STARTING_SECONDS = 5.0
# Tells `hearts engine` that its host is one of these, and can be sent a fault in place of a move.
TELLS_FAULTS = "HEARTS_TELL_FAULTS"


class Fault(Failure):
    """The bot's own. `detail` has whatever else may help its author, on any number of lines."""

    def __init__(self, kind: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail

    def as_line(self) -> bytes:
        """Short enough for a client's line, though JSON may write a byte as two."""
        detail = "\n".join(map(printable, self.detail[-6000:].split("\n")))
        tail = detail.encode()[-6000:].decode(errors="ignore")
        return orjson.dumps([self.kind, printable(str(self))[:500], tail]) + b"\n"


class Mind(Protocol):
    seconds: float  # what the last answer took, leaving out any starting up

    def answer(self, update: Update) -> tuple[str, ...]:
        """A legal choice. Raises `Fault` if there is none."""

    def close(self) -> None: ...


def mind_of(named: Named, timeout: float, echo: bool = False) -> Mind:
    """Only our own bots are trusted to run in this process."""
    return InProcess(load_bot(named)) if named.built_in else Engine(named, timeout, echo)


class InProcess:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.seconds = 0.0

    def answer(self, update: Update) -> tuple[str, ...]:
        assert update.prompt
        began = time.perf_counter()
        try:
            choice: tuple[object, ...] = self._bot.decide(Position(update.view, update.prompt))
        except Ended:
            raise
        except (Exception, SystemExit) as error:
            raise Fault(
                "crash", f"It raised {error!r}.", own_traceback(error) + self._as_test(update)
            ) from None
        self.seconds = time.perf_counter() - began
        try:
            return check_choice(
                [each if isinstance(each, str) else repr(each) for each in choice], update.prompt
            )
        except Refusal as refusal:
            problem = "It returned None. Is a return missing?" if choice == (None,) else refusal.message
            raise Fault("illegal", problem, self._as_test(update)) from None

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
    """A program, started when it is first needed and again after it has gone wrong."""

    def __init__(self, named: Named, timeout: float, echo: bool = False) -> None:
        self._named, self._timeout, self._echo = named, timeout, echo
        self._process: Process | None = None
        self.seconds = 0.0

    def answer(self, update: Update) -> tuple[str, ...]:
        assert update.prompt
        return self.exchange(encode(update), update.prompt)

    def exchange(self, lines: bytes, prompt: Prompt) -> tuple[str, ...]:
        began, starting = time.perf_counter(), self._process is None
        try:
            self._process = self._process or Process(self._named.command, {TELLS_FAULTS: "1"}, self._echo)
        except OSError as error:
            raise Fault("crash", f"It cannot be started: {error}.") from None
        line = self._process.ask(lines, self._timeout + STARTING_SECONDS * starting)
        self.seconds = 0 if starting else time.perf_counter() - began
        if line and self._named.source and line.startswith(b"["):
            raise Fault(*orjson.loads(line))
        if line is None:
            extra = f", and {STARTING_SECONDS:g} s to start" if starting else ""
            hint = "" if self._named.source else " Does it flush its output after each line?"
            kind, problem = "timeout", f"It gave no answer in {self._timeout:g} s{extra}.{hint}"
        elif len(line) > MAX_CLIENT_LINE + 1:
            kind, problem = "flood", f"It wrote a line of over {MAX_CLIENT_LINE:,} bytes."
        elif not line:
            kind, problem = "crash", "It ended without answering."
        else:
            try:
                return decode_answer(line, prompt)
            except Refusal as refusal:
                kind, problem = (
                    "illegal",
                    f"It answered {quote(line.decode(errors='replace').strip())}. {refusal}",
                )
        process, self._process = self._process, None
        raise Fault(kind, problem, process.end())

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()
