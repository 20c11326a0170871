"""Noticing that one of the store's files is no longer the one on disk. SQLite would go on writing to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hearts_server.store.database import beside


class Loss(NamedTuple):
    file: Path
    overwritten: bool  # rather than deleted, moved or replaced, which leave our open handles good

    def __str__(self) -> str:
        how = "written to, touched or cut short" if self.overwritten else "deleted, moved or replaced"
        return f"{self.file} was {how} while the server was running."


class FileWatch:
    def __init__(self, file: Path, lock: Path) -> None:
        self._file, self._log = str(file), str(beside(file, "-wal"))
        # Names, because this runs before every commit and `Path.stat` takes twice as long.
        names = (self._file, self._log, str(beside(file, "-shm")), str(lock))
        self._seen = {name: os.stat(name) for name in names}  # noqa: PTH116

    def loss(self) -> Loss | None:
        for name, was in self._seen.items():
            try:
                now = os.stat(name)  # noqa: PTH116
            except OSError:
                return Loss(Path(name), overwritten=False)
            if now.st_ino != was.st_ino or now.st_dev != was.st_dev:
                return Loss(Path(name), overwritten=False)
            if name is self._log:  # It is reused, and only we make it shorter.
                if now.st_size < was.st_size:
                    return Loss(Path(name), overwritten=True)
                self._seen[name] = now
            elif name is self._file and (now.st_size != was.st_size or now.st_mtime_ns != was.st_mtime_ns):
                return Loss(Path(name), overwritten=True)
        return None

    @contextmanager
    def own_change(self) -> Iterator[None]:
        """Only a checkpoint writes to the main file, or empties the log."""
        try:
            yield
        finally:
            for name in (self._file, self._log):
                with suppress(OSError):  # The next look reports it.
                    if os.path.samestat(now := Path(name).stat(), self._seen[name]):
                        self._seen[name] = now
