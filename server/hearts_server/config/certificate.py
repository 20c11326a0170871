"""The server's TLS certificate: the operator's if there is one, and otherwise one that it made itself."""

import base64
import logging
import re
import ssl
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hearts_io.files import replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.text import listed
from hearts_protocol.wire.address import SELF_MADE, fingerprint
from hearts_server.config.settings import Config, expanded

# Clients know the server by this one certificate, so it must be good for ever, whatever the date.
_FROM, _UNTIL = datetime(2000, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)

log = logging.getLogger(__name__)


class Certificate:
    """The certificate in use. It is read again whenever its files, or the settings that name them, change."""

    def __init__(self, config: Config, own_key: Path) -> None:
        """Make `own_key` if it is not there. Raises `Failure`."""
        self._config = config
        self._own_key = own_key
        if not own_key.exists():
            replace_bytes(own_key, _new_key_and_certificate(), private=True)
            log.info("made a new key, %s", own_key)
        self._state = self._state_of_files()
        self._context, self.fingerprint = self._load()

    def latest(self) -> ssl.SSLContext:
        """Return the context for a new connection. A broken or half-written renewal leaves the last one."""
        if (state := self._state_of_files()) != self._state:
            self._state = state
            try:
                self._context, self.fingerprint = self._load()
                log.info("a new certificate is in use, with the fingerprint %s", self.fingerprint)
            except Failure as failure:
                log.error("the last good certificate stays in use. %s", failure)
        return self._context

    def _load(self) -> tuple[ssl.SSLContext, str]:
        if operators := load_operators_certificate(self._config):
            return operators
        try:
            return _load(self._own_key, self._own_key)
        except Failure as failure:
            raise Failure(
                f"{failure} Players know this server by that file, so restore a backup. "
                "Or delete it to get a new key, which each of them must then accept."
            ) from None

    def _state_of_files(self) -> list[tuple[int, ...]]:
        state: list[tuple[int, ...]] = []
        for name in filter(None, (self._config.tls_cert, self._config.tls_key)):
            with suppress(OSError):
                found = expanded(name).stat()
                state.append((found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        return state


def load_operators_certificate(config: Config) -> tuple[ssl.SSLContext, str] | None:
    """Return the context and fingerprint of `tls_cert`, if that is set. Raises `Failure`."""
    if config.tls_cert:
        return _load(expanded(config.tls_cert), expanded(config.tls_key or config.tls_cert))
    if config.tls_key:
        raise Failure("tls_key is set, but tls_cert is not.")
    return None


def _load(chain: Path, key: Path) -> tuple[ssl.SSLContext, str]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.options |= ssl.OP_NO_RENEGOTIATION
    context.num_tickets = 0  # No client of ours resumes a session.
    try:
        context.load_cert_chain(chain, key, password="")
        first = re.findall(rb"(?s)-----BEGIN [\w ]*CERTIFICATE-----(.*?)-----", chain.read_bytes())[0]
        return context, fingerprint(base64.b64decode(first))
    except (ssl.SSLError, IndexError, ValueError):
        cause: str | None = "that is not a PEM certificate and its unencrypted key"
    except OSError as error:
        cause = error.strerror
    raise Failure(f"Cannot load {listed(dict.fromkeys(map(str, (chain, key))))}: {cause}.")


def _new_key_and_certificate() -> bytes:
    from cryptography import x509  # It is slow to import, and only a first start needs it.
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SELF_MADE)])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
    certificate = unsigned.not_valid_before(_FROM).not_valid_after(_UNTIL).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
