"""What this user's client has noted about servers and addresses. Each has a folder under `keys`.

The folder of a server's key, or of a name that an authority vouches for, has that server's tokens. The folder
of an address has those from plain connections, until their server is reached by TLS.
"""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from attrs import frozen

from hearts_client.net.keyring import PrivateFile, digest, keys_folder, move_tokens
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import FINGERPRINT_LENGTH, Address
from hearts_protocol.wire.converter import from_json, to_json

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
VOUCHED_FOR = "signed by an authority"
_NOTES = "notes.json"


@frozen
class AddressNotes:
    last_key: str = ""  # The key that was last accepted there.
    pinned: str = ""  # The key that is expected there, or `VOUCHED_FOR`.


@frozen
class ServerNotes:
    name: str = ""  # What it last called itself.
    key: str = ""  # The one that it last had, which changes only if an authority vouches for it.
    first_address: str = ""
    password: str = ""  # A hash of the one that it last took.
    replaces: tuple[str, ...] = ()  # The keys that the user has said it used to have.
    trusted: bool = (
        False  # The user has accepted it by hand, so it may be given one password that is in doubt.
    )


N = TypeVar("N", AddressNotes, ServerNotes)


def address_folder(address: Address) -> Path:
    host = "127.0.0.1" if address.host.casefold() in LOOPBACK_NAMES else address.host
    return keys_folder() / digest(f"{host} {address.port}")


def server_folder(key: str, address: Address) -> Path:
    """The key may be `VOUCHED_FOR`, and then the server goes by the name in the address."""
    return keys_folder() / (f"name-{address_folder(address).name}" if key == VOUCHED_FOR else f"key-{key}")


def server_folders() -> list[Path]:
    return sorted(folder for kind in ("key", "name") for folder in keys_folder().glob(f"{kind}-*"))


def about_server(folder: Path) -> ServerNotes:
    return _read(folder, ServerNotes)


def about_address(address: Address) -> AddressNotes:
    return _migrate_pin(address) or _read(address_folder(address), AddressNotes)


def save(folder: Path, notes: AddressNotes | ServerNotes) -> str:
    """Return why they could not be saved, if they could not."""
    file = PrivateFile(folder / _NOTES)
    file.keep(to_json(notes).decode())
    return file.trouble


def _read(folder: Path, kind: type[N]) -> N:
    with suppress(ValueError, Failure):
        return from_json(PrivateFile(folder / _NOTES).value or "{}", kind)
    return kind()


def _migrate_pin(address: Address) -> AddressNotes | None:
    """Version 0.2.0 kept a pin in a file of its own, beside the tokens of the server that it had pinned."""
    folder = address_folder(address)
    pin = PrivateFile(folder / "certificate.pin")
    if not pin.value:
        return None
    notes = AddressNotes(pinned=pin.value[:FINGERPRINT_LENGTH])
    pinned_server = server_folder(notes.pinned, address)
    if not about_server(pinned_server).first_address:
        save(
            pinned_server,
            ServerNotes(key=notes.pinned, first_address=Address(address.host, address.port).short),
        )
    move_tokens(list(folder.glob("*.token")), pinned_server)
    if not save(folder, notes):
        with suppress(OSError):
            pin.file.unlink()
    return notes
