"""What the gateway keeps: its host key, and the options that each player has changed."""

import hashlib
import hmac
import time
from contextlib import suppress
from pathlib import Path

import asyncssh

from hearts_client.preferences import Preferences
from hearts_protocol.commands import Secret
from hearts_protocol.errors import Failure
from hearts_protocol.gateway import GatewaySettings

_MOST_FILES = 10_000  # Keys are free, so there has to be an end to it.


class Lockers:
    def __init__(self, settings: GatewaySettings) -> None:
        """Raises `Failure`. A host key that cannot be read is never replaced."""
        self._options, file = Path(settings.folder, "options"), Path(settings.folder, "host_key")
        try:
            for folder in (file.parent.parent, file.parent, self._options):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            if not file.exists():
                draft = file.with_suffix(".partial")
                draft.touch(0o600)
                asyncssh.generate_private_key("ssh-ed25519").write_private_key(draft)
                draft.replace(file)
            self.host_key = asyncssh.read_private_key(file)
            for each in self._options.iterdir():
                if each.stat().st_mtime < time.time() - settings.identity_days * 24 * 60 * 60:
                    each.unlink()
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
                if file.exists() or len(list(self._options.iterdir())) < _MOST_FILES:
                    return Preferences.load(file)
        return Preferences()
