"""House bots. Each is an engine process, so it sees what any seat sees and never thinks on our event loop."""

import logging
import math
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import trio
from attrs import evolve

from hearts_protocol.text import printable
from hearts_protocol.wire.codec import decode_answer, encode
from hearts_protocol.wire.framing import MAX_CLIENT_LINE, LineSplitter
from hearts_protocol.wire.messages import Update
from hearts_server.core.effects import AskHouse

THINKING_SECONDS = 10
_SHARED_MS = 500

log = logging.getLogger(__name__)


class HouseBot:
    """Answers prompts in turn, for any number of seats. Its process starts when it is first needed."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        wanted: Callable[[AskHouse], bool],
        moved: Callable[[AskHouse, Sequence[str]], None],
    ) -> None:
        self._name = name
        self._command = command
        self._wanted = wanted
        self._moved = moved
        self._asks_in, self._asks = trio.open_memory_channel[AskHouse](math.inf)
        self._process: trio.Process | None = None
        self.faults = 0

    def ask(self, ask: AskHouse) -> None:
        self._asks_in.send_nowait(ask)

    async def run(self) -> None:
        """Runs until cancelled, and leaves no process behind."""
        async with trio.open_nursery() as nursery:
            try:
                async for ask in self._asks:
                    if self._wanted(ask):
                        self._moved(ask, await self._choose(ask, nursery))
            finally:
                await self._stop()

    async def _choose(self, ask: AskHouse, nursery: trio.Nursery) -> Sequence[str]:
        try:
            with trio.fail_after(THINKING_SECONDS):
                return decode_answer(await self._exchange(encode(self._hurried(ask)), nursery), ask.prompt)
        except trio.TooSlowError:
            fault = f"no answer in {THINKING_SECONDS} s"
        except (EOFError, trio.BrokenResourceError):
            fault = "its process ended"
        except Exception as error:  # Whatever it is, the table must go on.
            fault = str(error)
        self.faults += 1
        log.warning("house bot %s will be restarted (fault %d): %s", self._name, self.faults, fault)
        await self._stop()
        return ask.prompt.first_options

    def _hurried(self, ask: AskHouse) -> Update:
        """The more seats there are waiting, the less time it is told that it has."""
        share = _SHARED_MS // (1 + self._asks.statistics().current_buffer_used)
        return evolve(ask.update, prompt=evolve(ask.prompt, time_left_ms=share))

    async def _exchange(self, update: bytes, nursery: trio.Nursery) -> bytes:
        if self._process is None or self._process.returncode is not None:
            await self._stop()
            pipe = subprocess.PIPE
            # In a session of its own, the engine is spared the Ctrl-C that is meant for us.
            self._process = await trio.lowlevel.open_process(
                self._command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
            nursery.start_soon(log_complaints, log, f"house bot {self._name}", self._process)
        stdio, lines = self._process.stdio, LineSplitter(MAX_CLIENT_LINE)
        assert stdio
        await stdio.send_all(update)
        async for data in stdio:
            for line in lines.feed(data):
                return line
        raise EOFError

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process and process.stdio:
            with suppress(OSError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)  # with whatever it has started
            with trio.CancelScope(shield=True):
                await process.stdio.aclose()
                await process.wait()


async def log_complaints(logger: logging.Logger, who: str, process: trio.Process) -> None:
    """Its standard error, until that ends."""
    assert process.stderr
    async with process.stderr:
        async for data in process.stderr:
            for line in data.decode(errors="replace").splitlines():
                logger.info("%s: %s", who, printable(line))
