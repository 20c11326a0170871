"""Making a backup whenever one is due."""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import trio
from attrs import evolve

from hearts_io.system import APART
from hearts_protocol.limits import HOUR
from hearts_protocol.text import printable
from hearts_server.config.loading import expanded
from hearts_server.config.settings import Config
from hearts_server.store import backup_note, rotation

_LOOK_SECONDS, _RETRY_SECONDS = 60, HOUR

log = logging.getLogger(__name__)


async def keep_backed_up(config: Config, folder: Path, server_id: str) -> None:
    """Until cancelled. A server that keeps failing to start does not get as far as its first look."""
    while True:
        await trio.sleep(_LOOK_SECONDS)
        to = expanded(config.backup_folder) if config.backup_folder else folder / "backups"
        # In a thread, since the folder may be on a network drive that has stalled.
        if config.backup_hours and await trio.to_thread.run_sync(
            _is_due, to, server_id, config.backup_hours, abandon_on_cancel=True
        ):
            if trouble := await _run(str(folder), str(to), server_id, str(config.backups_kept)):
                log.error("the backup has failed, and the older ones are kept. %s", trouble)
                backup_note.write(folder, evolve(backup_note.read(folder), trouble=trouble))
                await trio.sleep(_RETRY_SECONDS - _LOOK_SECONDS)
            else:
                log.info("backed up to %s", to)


def _is_due(to: Path, server_id: str, hours: int) -> bool:
    with suppress(OSError):
        for latest in rotation.scheduled(to, server_id)[-1:]:
            # One from the future means that the date has been wrong.
            return abs(time.time() - latest.stat().st_mtime) >= hours * HOUR
    return True


async def _run(*arguments: str) -> str:
    """Returns what went wrong, if anything."""
    command = [sys.executable, "-P", "-m", rotation.__name__, *arguments]
    try:
        done = await trio.run_process(
            command, stdout=subprocess.DEVNULL, capture_stderr=True, check=False, **APART
        )
    except OSError as error:
        return f"It could not be started: {error.strerror}."
    said = printable(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return (said or f"It ended with status {done.returncode}.") if done.returncode else ""
