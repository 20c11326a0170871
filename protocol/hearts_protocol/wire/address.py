"""Where a server is."""

import re
from typing import NamedTuple

from hearts_protocol.text import quote

DEFAULT_PORT = 26013
SSH_PORT = 2222  # if none is given
SERVICE_TYPE = "_hearts._tcp.local."


class Address(NamedTuple):
    host: str
    port: int = DEFAULT_PORT
    tls: bool = False

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read `[tls://]HOST[:PORT]`, `:PORT`, `[IPV6]:PORT` or bare IPv6. Raises ValueError."""
        bare = text.strip().rpartition("://")[2].rstrip("/")
        if bare.count(":") > 1 and "[" not in bare:
            bare = f"[{bare}]"
        found = re.fullmatch(r"(?:\[([\w:.%-]+)\]|([\w.-]*))(?::(\d{1,9}))?", bare)
        if not bare or not found:
            raise ValueError(f"{quote(text)} is not an address. Write HOST or HOST:PORT.")
        port = int(found[3] or DEFAULT_PORT)
        if not 1 <= port <= 65535:
            raise ValueError(f"A port is from 1 to 65535, not {port}.")
        return cls(found[1] or found[2] or "127.0.0.1", port, text.strip().lower().startswith("tls://"))

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self._scheme}{host}:{self.port}"

    @property
    def short(self) -> str:
        """The least that someone has to type."""
        return self._scheme + self.host if self.port == DEFAULT_PORT else str(self)

    @property
    def _scheme(self) -> str:
        return "tls://" if self.tls else ""
