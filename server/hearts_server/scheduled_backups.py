"""Making a backup whenever one is due, and dropping the oldest.

The server runs this module as a program to make each one. A thread would not do, because closing any handle
on the store's file would drop the server's own locks on it.
"""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import trio
from attrs import evolve

from hearts_io.files import private_folder, writing
from hearts_io.system import APART
from hearts_protocol.errors import Failure
from hearts_protocol.limits import HOUR
from hearts_protocol.text import printable
from hearts_server.config.settings import Config, expanded
from hearts_server.store.backups import back_up, now_in_a_name, read_note, write_note

_LOOK_SECONDS, _RETRY_SECONDS = 60, HOUR

log = logging.getLogger(__name__)


async def keep_backed_up(config: Config, folder: Path, server_id: str) -> None:
    """Make each backup as it falls due, until cancelled.

    The first look comes after a minute, so a server that keeps failing to start makes none.
    """
    while True:
        await trio.sleep(_LOOK_SECONDS)
        to = expanded(config.backup_folder) if config.backup_folder else folder / "backups"
        # In a thread, since the folder may be on a network drive that has stalled.
        if config.backup_hours and await trio.to_thread.run_sync(
            _is_due, to, server_id, config.backup_hours, abandon_on_cancel=True
        ):
            if trouble := await _run(str(folder), str(to), server_id, str(config.backups_kept)):
                log.error("the backup has failed, and the older ones are kept. %s", trouble)
                write_note(folder, evolve(read_note(folder), trouble=trouble))
                await trio.sleep(_RETRY_SECONDS - _LOOK_SECONDS)
            else:
                log.info("backed up to %s", to)


def _is_due(to: Path, server_id: str, hours: int) -> bool:
    with suppress(OSError):
        for latest in scheduled(to, server_id)[-1:]:
            # One from the future means that the date has been wrong.
            return abs(time.time() - latest.stat().st_mtime) >= hours * HOUR
    return True


async def _run(*arguments: str) -> str:
    """Make one backup in a child process, and return what went wrong, if anything did."""
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    try:
        done = await trio.run_process(
            command, stdout=subprocess.DEVNULL, capture_stderr=True, check=False, **APART
        )
    except OSError as error:
        return f"It could not be started: {error.strerror}."
    said = printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return (said or f"It ended with status {done.returncode}.") if done.returncode else ""


def scheduled(to: Path, server_id: str) -> list[Path]:
    """Return this store's scheduled backups, oldest first. They go by number, as the date may be wrong."""
    return sorted(to.glob(f"hearts-{server_id[:8]}-{'[0-9]' * 6}-*.sqlite3"))


def rotate(folder: Path, to: Path, server_id: str, kept: int) -> Path:
    """Make a new backup and, only if that is good, delete all but the latest `kept`."""
    with writing(to):
        private_folder(to)
        older = scheduled(to, server_id)
        number = int(older[-1].name.split("-")[2]) + 1 if older else 1
        back_up(folder, new := to / f"hearts-{server_id[:8]}-{number:06}-{now_in_a_name()}.sqlite3")
        for file in [*older, new][:-kept]:
            file.unlink()
    return new


if __name__ == "__main__":
    try:
        rotate(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
    except Failure as failure:
        sys.exit(str(failure))
