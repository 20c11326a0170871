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

    def only_line(self, data: bytes) -> bytes | None:
        """`data` itself, if it is exactly one good line. If not, it has still to be fed."""
        whole = data.find(b"\n") == len(data) - 1 < self._limit and not self._partial
        return data if whole and data and not data.isspace() else None

    def _keep(self, piece: bytes | bytearray) -> None:
        length = len(self._partial) + len(piece) - (piece or self._partial).endswith(b"\r")
        if length > self._limit:
            raise Refusal(Code.LINE_TOO_LONG, f"A line can have at most {self._limit:,} bytes.")
        self._partial += piece
