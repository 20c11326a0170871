"""The server's TLS certificate, which is read again whenever its files have changed."""

import logging
import ssl
from contextlib import suppress

from hearts_protocol.errors import Failure
from hearts_protocol.text import listed
from hearts_server.config.loading import expanded
from hearts_server.config.settings import Config

log = logging.getLogger(__name__)


class Certificate:
    def __init__(self, config: Config) -> None:
        """Raises `Failure`."""
        self._config = config
        self._state, self._context = self._state_of_files(), tls_context(config)

    def latest(self) -> ssl.SSLContext | None:
        """For a new connection. A renewal that is broken, or only half written, leaves the last good one."""
        if (state := self._state_of_files()) != self._state:
            self._state = state
            try:
                self._context = tls_context(self._config)
                log.info("a new certificate is in use")
            except Failure as failure:
                log.error("the last good certificate stays in use. %s", failure)
        return self._context

    def _state_of_files(self) -> list[tuple[int, ...]]:
        state: list[tuple[int, ...]] = []
        for name in filter(None, (self._config.tls_cert, self._config.tls_key)):
            with suppress(OSError):
                found = expanded(name).stat()
                state.append((found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
        return state


def tls_context(config: Config) -> ssl.SSLContext | None:
    if not config.tls_cert:
        if config.tls_key:
            raise Failure("tls_key is set, but tls_cert is not.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    files = [expanded(name) for name in (config.tls_cert, config.tls_key or config.tls_cert)]
    try:
        context.load_cert_chain(files[0], files[1], password="")
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its unencrypted key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise Failure(f"Cannot load {listed(dict.fromkeys(map(str, files)))}: {cause}.") from None
    return context
