"""What Hearts needs of the system and of its own process, on Linux, macOS and Windows alike."""

import io
import os
import shlex
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from hearts_protocol.errors import Failure

if TYPE_CHECKING:
    import trio

SYSTEM_NAME = {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, sys.platform.capitalize())

if sys.platform == "win32":
    from hearts_io import windows

    # In a group of its own, a child is spared the Ctrl-C that is meant for us.
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    make_private, shell_line = windows.make_private, subprocess.list2cmdline

    def kill_switch(pid: int) -> Callable[[], None]:
        return windows.Job(pid).close

    def pipe_to_child(handle: int) -> "trio.abc.SendStream":
        from hearts_io.threaded_pipe import ThreadedPipe

        return ThreadedPipe(handle)

    async def until_read(near_end: int, far_end: int) -> None:
        """Wait until a pipe is empty, by flushing it.

        A look at the far end would queue behind the child's read.
        """
        import trio

        with suppress(OSError):
            await trio.to_thread.run_sync(os.fsync, near_end, abandon_on_cancel=True)

    def copy_owner(model: Path, file: Path) -> None:
        """Do nothing, since on Windows a new file takes its rights from its folder."""

    def raise_open_files(wanted: int) -> int:
        return wanted

    def inherited(port: socket.socket) -> dict[str, Any]:
        return {}

    def socket_for(pid: int, port: socket.socket) -> str:
        return port.share(pid).hex()

    def socket_from(text: str) -> socket.socket:
        return socket.fromshare(bytes.fromhex(text))

else:
    import fcntl
    import resource
    import select
    import signal

    APART: dict[str, Any] = {"start_new_session": True}

    def make_private(path: Path) -> None:
        """Do nothing, since here the mode that a file was made with already keeps others out."""

    def shell_line(words: Sequence[str]) -> str:
        """Quote a command so that the user can paste it into their shell."""
        return shlex.join(words)

    def kill_switch(pid: int) -> Callable[[], None]:
        """Return a function that kills a child that was started `APART`, and whatever that has started."""
        return lambda: os.killpg(pid, signal.SIGKILL)

    def pipe_to_child(handle: int) -> "trio.abc.SendStream":
        import trio  # Every command imports this module, and many have no other use for Trio.

        return trio.lowlevel.FdStream(handle)

    async def until_read(near_end: int, far_end: int) -> None:
        """Wait until a pipe is empty."""
        import trio

        unread = select.poll()
        unread.register(far_end, select.POLLIN)
        while unread.poll(0):  # noqa: ASYNC110  There is no event for this.
            await trio.sleep(0.01)

    def copy_owner(model: Path, file: Path) -> None:
        """Give a file the model's owner, so that a server's own user can open what root writes for it."""
        with suppress(PermissionError):
            os.chown(file, model.stat().st_uid, model.stat().st_gid)

    def raise_open_files(wanted: int) -> int:
        """Raise the limit on open files as far towards `wanted` as is allowed, and return it.

        macOS refuses far less than its hard limit says, so smaller numbers are tried in turn.
        """
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        asked = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        while soft != resource.RLIM_INFINITY and asked > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (asked, hard))
                return asked
            asked = asked * 9 // 10
        return wanted if soft == resource.RLIM_INFINITY else soft

    def inherited(port: socket.socket) -> dict[str, Any]:
        """Return the arguments that a child has to be started with if it is to be handed this socket."""
        return {"pass_fds": [port.fileno()]}

    def socket_for(pid: int, port: socket.socket) -> str:
        """Return the text from which the child's `socket_from` makes this socket."""
        return str(port.fileno())

    def socket_from(text: str) -> socket.socket:
        return socket.socket(fileno=int(text))


def sync_to_disk(handle: int) -> None:
    """Wait until the disk has the file's contents. On macOS, `fsync` only reaches the drive's cache."""
    if sys.platform == "darwin":
        with suppress(OSError):  # Some file systems have nothing more than `fsync`.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
    if sys.platform == "linux":
        os.fdatasync(handle)  # It spares a second write, for the file's date.
    else:
        os.fsync(handle)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_MODULES = {
    "ssh": ("asyncssh", "segno"),
    "metrics": ("prometheus_client",),
    "cluster": ("distributed",),
    "train": ("torch",),
}


def require(extra: str, what: str) -> None:
    """Raise `Failure` unless the optional extra is installed. Nothing is imported."""
    if not all(map(find_spec, _MODULES[extra])):
        raise Failure(f"{what} needs the {extra} extra. In a clone of Hearts, run: pip install '.[{extra}]'")


def claim_stdout() -> BinaryIO:
    """Take standard output for our messages alone.

    Whatever else writes there, even a native library, goes to standard error from now on.
    """
    ours = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return ours


def claim_stdin() -> io.FileIO:
    """Return a private copy of standard input for a thread to wait on.

    On Windows, waiting on standard input itself can hang the loading of numpy.
    """
    ours = io.FileIO(os.dup(0))
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    return ours
