"""Where a server is, and the invitation that also says who it is and how to be let in."""

import hashlib
import ipaddress
import re
import unicodedata
from urllib.parse import unquote

from attrs import evolve, field, frozen

from hearts_protocol.text import printable, quote

DEFAULT_PORT = 26013
SSH_PORT = 2222  # This is used if no port is given.
SERVICE_TYPE = "_hearts._tcp.local."
SELF_MADE = "Self-made by a Hearts server"  # The name in a certificate that a server has made for itself.
TO_BE_FILLED_IN = "YOUR-PUBLIC-ADDRESS"  # It stands in an invitation when no router has told the host theirs.
FINGERPRINT_LENGTH = 32
MAX_INVITATION = 10_000  # characters, with whatever was pasted around it

_SCHEME = "hearts://"
# The fingerprint comes last, so that its fixed length shows where an invitation ends and that it is whole.
_INVITATION = re.compile(
    rf"{_SCHEME}([^/]+)(?:/([a-z0-9%]+))?/([0-9a-f]{{{FINGERPRINT_LENGTH}}})", re.IGNORECASE
)
# What a chat, a mail or a terminal puts into a long line when it wraps, quotes or escapes it.
_PUT_IN = re.compile(r"[\s>|\\\u200c\u200d\u2500-\u259f]")


def fingerprint(certificate: bytes) -> str:
    """Return what a server's key is known by: the start of the SHA-256 of its certificate, in DER form."""
    return hashlib.sha256(certificate).hexdigest()[:FINGERPRINT_LENGTH]


def has_invitation(text: str) -> bool:
    return _SCHEME in _unwrapped(text).casefold()


@frozen(order=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    scheme: str = ""  # "tls" or "tcp" insists on that kind of connection.
    key: str = ""  # The fingerprint that the server must have, from an invitation.
    secret: str = field(default="", repr=False)  # The server's password, from an invitation.

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Read an invitation, or `HOST[:PORT]` after any `tls://` or `tcp://`. Raises ValueError.

        The host can be left out for this machine. An IPv6 one needs brackets only before a port.
        """
        if len(text) > MAX_INVITATION:
            raise ValueError(f"An address or invitation can have at most {MAX_INVITATION:,} characters.")
        if has_invitation(text):
            return _read_invitation(text)
        scheme, _, bare = text.strip().rpartition("://")
        bare, scheme = bare.rstrip("/"), scheme.lower()
        if re.search(rf"/[0-9a-f]{{{FINGERPRINT_LENGTH}}}\W*$", bare):  # The copying missed its start.
            return _read_invitation(_SCHEME + bare)
        if bare.count(":") > 1 and "[" not in bare:
            bare = f"[{bare}]"
        found = re.fullmatch(r"(?:\[([\w:.%-]+)\]|([\w.-]*))(?::(\d{1,9}))?", bare)
        if not bare or not found or (":" in (found[1] or "") and not cls(found[1]).ip):
            raise ValueError(f"{quote(text)} is not an address. Write HOST or HOST:PORT, or an invitation.")
        port = int(found[3] or DEFAULT_PORT)
        if not 1 <= port <= 65535:
            raise ValueError(f"A port is from 1 to 65535, not {port}.")
        return cls(found[1] or found[2] or "127.0.0.1", port, scheme if scheme in ("tls", "tcp") else "")

    def __str__(self) -> str:
        """Write it without the key and the secret, so that it is safe to show or log."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self._prefix}{host}:{self.port}"

    @property
    def short(self) -> str:
        """The shortest form of the address that someone could type."""
        return self._prefix + self.host if self.port == DEFAULT_PORT else str(self)

    @property
    def invitation(self) -> str:
        """The address, secret and key as one word, in characters that chats and shells leave alone."""
        secret = "".join(
            chr(byte) if bytes([byte]).isalnum() else f"%{byte:02X}" for byte in self.secret.encode()
        )
        return _SCHEME + "/".join(filter(None, (Address(self.host, self.port).short, secret, self.key)))

    @property
    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        """The host as a number, or None if it is a name."""
        try:
            return ipaddress.ip_address(self.host)
        except ValueError:
            return None

    @property
    def _prefix(self) -> str:
        return f"{self.scheme}://" if self.scheme else ""


@frozen
class Outside:
    """Where friends on the internet can reach a host."""

    host: str
    ports: tuple[int, ...]  # The game's comes first, and then any for SSH.
    trouble: str = ""  # Why they cannot yet, and what would let them.


def _unwrapped(text: str) -> str:
    return _PUT_IN.sub("", printable(unicodedata.normalize("NFKC", text)))


def _read_invitation(text: str) -> Address:
    found = {
        evolve(Address.parse(where), key=key.lower(), secret=unquote(secret))
        for where, secret, key in _INVITATION.findall(_unwrapped(text))
    }
    if not found:
        raise ValueError("That invitation is cut short, or has been changed. Copy the whole of it again.")
    if len(found) > 1:
        raise ValueError(f"There are {len(found)} different invitations there. Give only one.")
    return found.pop()
