"""The little private files that this user keeps about servers, and the tokens among them.

`known_servers.py` decides which tokens a server may be given.
"""

import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
from attrs import frozen

from hearts_io.files import FOLDERS, private_folder, read_text, replace_bytes, writing
from hearts_protocol.errors import Failure
from hearts_protocol.wire.commands import Secret


def digest(text: str) -> str:
    """Return a part of a file's name that stands for any text, in any letter case."""
    return hashlib.sha256(text.casefold().encode()).hexdigest()[:16]


def keys_folder() -> Path:
    return FOLDERS.user_data_path / "keys"


class PrivateFile:
    """This holds one value that only the user may read.

    If the file cannot be written, `trouble` says why, and its value lasts one run.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self.value: Secret | None = None
        self.trouble = ""
        with suppress(OSError, Failure):
            self.value = Secret(read_text(file).strip()) or None

    def keep(self, value: str) -> None:
        if value != self.value:
            self.value = Secret(value)
            try:
                with writing(self.file.parent):
                    private_folder(self.file.parent)
                replace_bytes(self.file, value.encode(), private=True)
            except Failure as failure:
                self.trouble = str(failure)


@frozen
class Keyring:
    """A keyring holds this user's tokens at one server. Each is one of their identities there."""

    folder: Path
    server_id: str  # A server that has lost its games has a new id, and the old tokens are no good there.

    @classmethod
    def own(cls, server_id: str) -> "Keyring":
        """Return the keyring for a server that this user's own process runs."""
        return cls(keys_folder() / "own", server_id)

    @contextmanager
    def identity(self, name: str, owner: str = "") -> Iterator[PrivateFile]:
        """Yield the first of this name's tokens that is not in use, so that two clients are two players.

        A token that is taken for an `owner`, such as a bot's file, is from then on passed over for any other.
        """
        for number in itertools.count(1):
            file = self.folder / f"{digest(self.server_id)}-{digest(name)}-{number}.token"
            lock = filelock.FileLock(file.with_suffix(".lock"), blocking=False)
            note = PrivateFile(file.with_suffix(".owner"))
            wanted = hashlib.sha256(os.fsencode(owner)).hexdigest()
            if owner and note.value not in (None, wanted):
                continue
            try:
                private_folder(file.parent)
                lock.acquire()
            except filelock.Timeout:
                continue
            except OSError:
                pass  # The folder is read-only. A token in it can be used, and a new one is reported.
            try:
                if owner:
                    note.keep(wanted)
                yield PrivateFile(file)
            finally:
                lock.release()
            return

    def files(self, name: str | None = None) -> list[Path]:
        """Return the file of every token, or of every token of that name, in the order of their numbers."""
        found = self.folder.glob(f"{digest(self.server_id)}-{'*' if name is None else digest(name)}-*.token")
        return sorted(found, key=lambda file: (len(file.name), file.name))

    def tokens(self, name: str | None = None) -> list[Secret]:
        return [token for file in self.files(name) if (token := PrivateFile(file).value)]

    def file_under(self, name: str, token: Secret) -> None:
        """Keep a token under the player's new name too, so that coming by that name makes no new player."""
        if not self.tokens(name):
            with self.identity(name) as key:
                key.keep(token)


def copy_token(file: Path, folder: Path) -> bool:
    """Copy a token and the note of its owner, unless its name is taken. Return whether it is now there."""
    token = PrivateFile(file).value
    copy = PrivateFile(folder / file.name)
    if token and not copy.value:
        if owner := PrivateFile(file.with_suffix(".owner")).value:
            PrivateFile(copy.file.with_suffix(".owner")).keep(owner)
        copy.keep(token)
    return copy.value == token and not copy.trouble


def move_tokens(files: list[Path], folder: Path) -> None:
    for file in files:
        if copy_token(file, folder):
            with suppress(OSError):
                file.unlink()
