"""Scheduled backups. The server runs this module as a program, which makes one and drops the oldest.

It cannot be a thread: closing any handle on the store's file would drop the server's own locks on it.
"""

import sys
from pathlib import Path

from hearts_io.files import private_folder, writing
from hearts_protocol.errors import Failure
from hearts_server.store.backups import back_up, now_in_a_name


def scheduled(to: Path, server_id: str) -> list[Path]:
    """Oldest first, by their numbers, since the date may be wrong. Another store's are never among them."""
    return sorted(to.glob(f"hearts-{server_id[:8]}-{'[0-9]' * 6}-*.sqlite3"))


def rotate(folder: Path, to: Path, server_id: str, kept: int) -> Path:
    """Nothing is deleted unless the new one is good."""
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
