"""What the gateway keeps: its host key, each player's options, and a note of its server's port."""

import hashlib
import hmac
from contextlib import suppress
from pathlib import Path

import asyncssh

from hearts_client.net.connection import Disconnected
from hearts_client.session.preferences import Preferences
from hearts_io.files import private_folder, read_text, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.admin import GatewaySettings
from hearts_protocol.wire.commands import Secret

_MOST_FILES = 10_000  # Anyone can make any number of keys, so the files of options need a limit.


class Storage:
    def __init__(self, settings: GatewaySettings) -> None:
        """Read the host key, or make the first. One that cannot be read raises `Failure`, and is kept."""
        self._options = Path(settings.folder, "options")
        file = Path(settings.folder, "host_key")
        try:
            for folder in (file.parent.parent, file.parent, self._options):
                private_folder(folder)
            if not file.exists():
                made = asyncssh.generate_private_key("ssh-ed25519")
                replace_bytes(file, made.export_private_key(), private=True)
            self.host_key = asyncssh.read_private_key(file)
            self._count = len(list(self._options.glob("*.json")))
        except OSError as error:
            raise Failure(f"Cannot use {error.filename or file}: {error.strerror}.") from None
        except asyncssh.KeyImportError:
            raise Failure(
                f"{file} is not an SSH private key without a passphrase. Put a backup there."
            ) from None

    def token(self, proof: bytes) -> Secret:
        """Derive the token for a public key or a guest's code. Nobody can do so without the host key."""
        secret = self.host_key.export_private_key("pkcs8-der")
        return Secret(hmac.new(secret, proof, "sha256").hexdigest()[:32])

    def preferences(self, key: bytes | None) -> Preferences:
        """Return the options that are kept for a key. A guest's options last only for the visit."""
        if key:
            file = self._options / f"{hashlib.sha256(key).hexdigest()[:32]}.json"
            with suppress(Failure, OSError):
                if file.exists():
                    file.touch()
                else:
                    self._make_room()
                return Preferences.load(file)
        return Preferences()

    def _make_room(self) -> None:
        """Count a new file of options and, if there are too many, delete the least recently used tenth."""
        self._count += 1  # The player may save nothing, so the files are counted again before any goes.
        if self._count > _MOST_FILES:
            files = sorted(self._options.glob("*.json"), key=lambda file: file.stat().st_mtime)
            surplus = files[: max(0, len(files) - _MOST_FILES * 9 // 10)]
            self._count = len(files) - len(surplus) + 1
            for file in surplus:
                file.unlink()


class ServerFinder:
    """Call this to get the server's address.

    A gateway can outlast the server that started it, and the next server has another port. So while its own
    server runs, each gateway leaves that server's port in a file for the earlier gateways.
    """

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
        """Forget the server's port. Any program could now take it, so no token may be sent there."""
        if self._port and self._noted() == self._port:
            self._file.unlink(missing_ok=True)
        self._port = None

    def _noted(self) -> int | None:
        with suppress(OSError, ValueError, Failure):
            return int(read_text(self._file))
        return None
