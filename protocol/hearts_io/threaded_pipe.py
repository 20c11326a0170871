"""The writing end of a pipe, served by a thread."""

import os

import trio


class ThreadedPipe(trio.abc.SendStream):
    """A stream that writes to a pipe from a thread.

    On Windows, Trio cannot wait on an ordinary pipe, and would not let us look into one of its own.
    """

    def __init__(self, handle: int) -> None:
        self._file = os.fdopen(handle, "wb", 0)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        try:
            await trio.to_thread.run_sync(self._file.write, data, abandon_on_cancel=True)
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self._file.close()
