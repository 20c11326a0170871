"""What each group of the store's tables is given: reads that happen now, and writes for the next commit."""

from collections.abc import Callable

from hearts_server.store.database import Read


class Rows:
    """A write is a statement, or a function that is given the connection, and then its values."""

    def __init__(self, read: Read, write: Callable[..., None]) -> None:
        self._read, self._write = read, write

    def _note_removal(self, kind: str, target: str) -> None:
        """Remember that something was taken away on purpose, so that no restore brings it back."""
        self._write("INSERT OR IGNORE INTO removals VALUES (?, ?, julianday())", kind, target)
