"""What can be wrong with a bot's answer, and how `hearts engine` reports it in place of a move."""

import orjson

from hearts_protocol.errors import Failure
from hearts_protocol.text import printable

TELLS_FAULTS = "HEARTS_TELL_FAULTS"  # Set for an engine whose host is ours, and can read such a report.
_DETAIL_BYTES = 6000  # The line must fit the limit though JSON writes each of them as two.


class Fault(Failure):
    """The bot's own. `detail` has whatever else may help its author, on any number of lines."""

    def __init__(self, kind: str, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.kind, self.detail = kind, detail

    def as_line(self) -> bytes:
        tail = _shown(self.detail[-_DETAIL_BYTES:]).encode()[-_DETAIL_BYTES:].decode(errors="ignore")
        return orjson.dumps([self.kind, printable(str(self))[:500], tail]) + b"\n"

    @classmethod
    def from_line(cls, line: bytes) -> "Fault | None":
        """None if the line is anything else."""
        try:
            report = orjson.loads(line) if line.startswith(b"[") else None
        except orjson.JSONDecodeError:
            return None
        match report:
            case ["crash" | "illegal" | "timeout" | "flood" as kind, str(message), str(detail)]:
                return cls(kind, printable(message), _shown(detail))
        return None


def _shown(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
