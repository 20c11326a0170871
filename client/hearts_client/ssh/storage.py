"""What the gateway keeps: its host key, and the options that each player has changed."""

import hashlib
import hmac
from contextlib import suppress
from pathlib import Path

import asyncssh

from hearts_client.session.preferences import Preferences
from hearts_io.files import private_folder, replace_bytes
from hearts_protocol.errors import Failure
from hearts_protocol.wire.admin import GatewaySettings
from hearts_protocol.wire.commands import Secret

_MOST_FILES = 10_000  # Keys are free, so there has to be an end to it.


class Storage:
    def __init__(self, settings: GatewaySettings) -> None:
        """Raises `Failure`. A host key that cannot be read is never replaced."""
        self._options, file = Path(settings.folder, "options"), Path(settings.folder, "host_key")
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

    def token(self, key: bytes) -> Secret:
        """The same for a public key every time, and impossible to guess without the host key."""
        secret = self.host_key.export_private_key("pkcs8-der")
        return Secret(hmac.new(secret, key, "sha256").hexdigest()[:32])

    def preferences(self, key: bytes | None) -> Preferences:
        """A guest's last for the visit."""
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
        """When it is full, the tenth that were used longest ago go. No file goes for its date alone."""
        self._count += 1  # Too many, if they save nothing. It is put right below.
        if self._count > _MOST_FILES:
            files = sorted(self._options.glob("*.json"), key=lambda file: file.stat().st_mtime)
            surplus = files[: max(0, len(files) - _MOST_FILES * 9 // 10)]
            self._count = len(files) - len(surplus) + 1
            for file in surplus:
                file.unlink()
