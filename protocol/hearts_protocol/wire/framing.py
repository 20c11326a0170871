"""Cutting a stream of bytes into lines, in bounded memory."""

from collections.abc import Iterator

from hearts_protocol.errors import Code, Refusal

MAX_CLIENT_LINE = 16 * 1024
MAX_SERVER_LINE = 1024 * 1024


class LineSplitter:
    """Accepts LF and CRLF, skips blank lines, and keeps no more than one line's `limit` between feeds."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._partial = bytearray()

    def feed(self, data: bytes | bytearray) -> Iterator[bytes]:
        """The lines that `data` completes. Raises `Refusal` on reaching one that is too long."""
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._keep(end)
            line = bytes(self._partial)
            self._partial.clear()
            if line.strip():
                yield line
        if rest:
            self._keep(rest)

    def is_one_line(self, data: bytes) -> bool:
        """Whether `data` is exactly one good line, which then need not be fed."""
        return (
            0 < data.find(b"\n") == len(data) - 1 < self._limit and not self._partial and not data.isspace()
        )

    def _keep(self, piece: bytes | bytearray) -> None:
        length = len(self._partial) + len(piece) - (piece or self._partial).endswith(b"\r")
        if length > self._limit:
            raise Refusal(Code.LINE_TOO_LONG, f"A line can have at most {self._limit:,} bytes.")
        self._partial += piece
