"""Where the server is. A gateway can outlast the server that started it, and the next has another port."""

from contextlib import suppress
from pathlib import Path

from hearts_client.net.dialing import Disconnected
from hearts_io.files import read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import GatewaySettings


class ServerFinder:
    """While its own server runs, each gateway leaves that server's port in a file for the earlier ones."""

    def __init__(self, settings: GatewaySettings, ssh_port: int) -> None:
        self._file = Path(settings.folder, f"server-of-{ssh_port}")
        self._port: int | None = settings.server_port
        if settings.linger_seconds:
            with suppress(Failure):
                replace_bytes(self._file, str(self._port).encode(), private=True)

    def __call__(self) -> Address:
        if port := self._port or self._noted():
            return Address("127.0.0.1", port)
        raise Disconnected("The server has stopped.")

    def server_has_gone(self) -> None:
        """Any program could now take its port, so no token may be sent there."""
        if self._port and self._noted() == self._port:
            self._file.unlink(missing_ok=True)
        self._port = None

    def _noted(self) -> int | None:
        with suppress(OSError, ValueError, Failure):
            return int(read_text(self._file))
        return None
