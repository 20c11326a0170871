"""What this user keeps about servers: the tokens that are their identities, and pinned certificates.

A token is filed under the server's address as well as its id, since any server can claim another's id.
"""

import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from hearts_io.files import private_folder, read_text, replace_bytes, writing
from hearts_io.folders import FOLDERS
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import Secret

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def _digest(text: str) -> str:
    return hashlib.sha256(text.casefold().encode()).hexdigest()[:16]


def _folder(address: Address | None) -> Path:
    """None stands for a server that we run ourselves, whose port changes from one game to the next."""
    where = "own"
    if address:
        where = _digest(
            f"{'127.0.0.1' if address.host.casefold() in LOOPBACK_NAMES else address.host} {address.port}"
        )
    return FOLDERS.user_data_path / "keys" / where


class Key:
    """A little private file. If it cannot be written, `trouble` says why, and its value lasts one run."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.value: Secret | None = None
        self.trouble = ""
        with suppress(OSError, Failure):
            self.value = Secret(read_text(file).strip()) or None

    def keep(self, value: Secret) -> None:
        if value != self.value:
            self.value = value
            try:
                with writing(self.file.parent):
                    private_folder(self.file.parent)
                replace_bytes(self.file, value.encode(), private=True)
            except Failure as failure:
                self.trouble = str(failure)


@contextmanager
def identity(address: Address | None, server_id: str, name: str, owner: str = "") -> Iterator[Key]:
    """Yield the first of this name's tokens that is not in use, so that two clients are two players.

    A token that is taken for an `owner`, such as a bot's file, is from then on passed over for any other.
    """
    for number in itertools.count(1):
        file = _folder(address) / f"{_digest(server_id)}-{_digest(name)}-{number}.token"
        lock = filelock.FileLock(file.with_suffix(".lock"), blocking=False)
        note, wanted = Key(file.with_suffix(".owner")), hashlib.sha256(os.fsencode(owner)).hexdigest()
        if owner and note.value not in (None, wanted):
            continue
        try:
            private_folder(file.parent)
            lock.acquire()
        except filelock.Timeout:
            continue
        except OSError:
            pass  # The folder is read-only. A token that is there can be used, and `Key` reports a new one.
        try:
            if owner:
                note.keep(Secret(wanted))
            yield Key(file)
        finally:
            lock.release()
        return


def tokens(address: Address | None, server_id: str, name: str | None = None) -> list[Secret]:
    """Every identity that this user has there, or every one of that name, the first first."""
    whose = "*" if name is None else _digest(name)
    found = _folder(address).glob(f"{_digest(server_id)}-{whose}-*.token")
    files = sorted(found, key=lambda file: (len(file.name), file.name))
    return [token for file in files if (token := Key(file).value)]


def file_under(name: str, address: Address, server_id: str, token: Secret) -> None:
    """After a link or a renaming, so that asking for the player's own name does not make a stranger."""
    if not tokens(address, server_id, name):
        with identity(address, server_id, name) as key:
            key.keep(token)


def pin(address: Address) -> Key:
    return Key(_folder(address) / "certificate.pin")
