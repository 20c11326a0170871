"""A child process that we talk to in lines, and that is ended together with whatever it started."""

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import trio

from hearts_io.system import APART, kill_switch, pipe_to_child, until_read
from hearts_protocol.text import printable

_LONGEST_REMARK = 16 * 1024
_LAST_WORDS_SECONDS = 0.2


class Child:
    """A running child process. Make one with `start`, and always `end` it."""

    def __init__(self, process: trio.Process, stdin: trio.abc.SendStream, ends: tuple[int, int]) -> None:
        assert process.stdout
        self.process, self.stdin, self.stdout = process, stdin, process.stdout
        # These are the two ends of its input pipe. We keep the child's end open until we have seen it read.
        self._ends: tuple[int, int] | None = ends
        self._kill_all = kill_switch(process.pid)
        self._said_all = trio.Event()

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        variables: Mapping[str, str],
        nursery: trio.Nursery,
        said: Callable[[str], None],
        folder: Path | None = None,
    ) -> "Child":
        """Run the command, and pass each line of its standard error to `said`. Raises OSError."""
        far_end, near_end = os.pipe()
        stdin, pipe = pipe_to_child(near_end), subprocess.PIPE
        words = [shutil.which(command[0]) or command[0], *command[1:]]  # Windows itself finds only an .exe.
        try:
            process = await trio.lowlevel.open_process(
                words,
                stdin=far_end,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env={**os.environ, **variables},
                **APART,
            )
        except BaseException:
            os.close(far_end)
            await trio.aclose_forcefully(stdin)
            raise
        child = cls(process, stdin, (near_end, far_end))
        nursery.start_soon(child._pass_on_remarks, said)
        return child

    async def until_input_taken(self) -> None:
        assert self._ends
        await until_read(*self._ends)

    def stop_watching_input(self) -> None:
        """Close our copy of the child's end of its input.

        Until then, writing to a child that has died would wait rather than fail.
        """
        if self._ends:
            os.close(self._ends[1])
            self._ends = None

    async def end(self) -> None:
        """Kill the child and whatever it started.

        This cannot be cancelled, so a caller with several children gets to them all.
        """
        self.stop_watching_input()
        with suppress(OSError):
            self._kill_all()
        self.process.kill()
        with trio.CancelScope(shield=True):
            await self.stdin.aclose()
            await self.stdout.aclose()
            await self.process.wait()
            with trio.move_on_after(_LAST_WORDS_SECONDS):
                await self._said_all.wait()

    async def _pass_on_remarks(self, said: Callable[[str], None]) -> None:
        try:
            await pass_on_stderr(self.process, said)
        finally:
            self._said_all.set()


async def pass_on_stderr(process: trio.Process, said: Callable[[str], None]) -> None:
    """Give `said` each line of the process's standard error, made safe to show, until it ends."""
    assert process.stderr
    partial = b""
    async with process.stderr:
        async for data in process.stderr:
            *lines, partial = (partial + data).split(b"\n")
            if len(partial) > _LONGEST_REMARK:
                lines, partial = [*lines, partial], b""
            for line in lines:
                said(printable(line.decode(errors="replace").rstrip()))
    if partial:
        said(printable(partial.decode(errors="replace").rstrip()))
