"""Deciding whether a server is one that this user knows, and so which tokens and passwords it may be given.

A server is known by its key, wherever it is, or by its name if an authority vouches for that. Only a plain
connection has nothing better than its address. A server's id proves nothing, since anyone can claim it.

The folder of an address holds:
- `certificate.pin`, the key that a name must have, or a note that an authority must vouch for it;
- `last-key`, the key that was last accepted there;
- the tokens from plain connections, until their server is reached by TLS.

The folder of a key, or of a name that is vouched for, holds:
- that server's tokens;
- `first-address`, which names the folder of the address where it was first met;
- `password`, a hash of the password that it last took;
- `trusted`, if the user has accepted it with `hearts trust`.
"""

import hashlib
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from attrs import evolve, frozen

from hearts_client.net.keyring import Key, Keyring, copy_token, digest, keys_folder
from hearts_io.system import shell_line
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import FINGERPRINT_LENGTH, Address

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_VOUCHED_FOR = "signed by an authority"
_HASH_ROUNDS = 20_000


@frozen
class Peer:
    """Who is at the other end of a connection."""

    address: Address
    key: str = ""  # Its fingerprint. A plain connection has none.
    vouched: bool = False  # An authority vouches for it by the name in the address.

    @property
    def folder(self) -> Path:
        if not self.key:
            return _folder_of(self.address)
        return _folder_for(_VOUCHED_FOR if self.vouched else self.key, self.address)

    @property
    def is_invited(self) -> bool:
        """Whether the user has an invitation with this very key."""
        return bool(self.key) and self.key == self.address.key


def wants_tls(address: Address) -> bool:
    """Only this machine is reached without TLS unless that is asked for, and only until TLS has been used."""
    if address.scheme or address.key:
        return address.scheme != "tcp"
    return address.host.casefold() not in LOOPBACK_NAMES or has_spoken_tls(address)


def has_spoken_tls(address: Address) -> bool:
    return bool(_last_key(address).value or _pinned(address))


def was_vouched_for(address: Address, key: str) -> bool | None:
    """Return what was found when this key was last accepted there, or None if it is new there."""
    return _pinned(address) == _VOUCHED_FOR if _last_key(address).value == key else None


def recognise(peer: Peer, server_id: str) -> Keyring:
    """Return the tokens that this server may be given. Raises `Failure` if its key should be another."""
    address, keyring = peer.address, Keyring(peer.folder, server_id)
    _file_pinned_tokens(address)
    if not peer.key:
        return keyring
    pinned = _pinned(address)
    is_strict = not address.ip or pinned == _VOUCHED_FOR  # A number is passed from one laptop to the next.
    if is_strict and pinned not in (None, peer.key) and not (peer.vouched or peer.is_invited):
        raise _stop(peer, f"The server at {address.short} has a different key from before.")
    if not keyring.files() and not _is_trusted(peer):
        for earlier in _under_other_keys(keyring):
            # A server may go on from its own key to an authority's, at the name that it has always had.
            if not peer.vouched or Key(earlier.folder / "first-address").value != _folder_of(address).name:
                raise _stop(peer, f"The server at {address.short} says it is one you know, with a new key.")
            _copy_tokens(earlier, keyring)
    return _accept(peer, keyring)


def trust(peer: Peer, server_id: str) -> int:
    """Accept the server's key on the user's word. Return how many identities they have there."""
    keyring = Keyring(peer.folder, server_id)
    _file_pinned_tokens(peer.address)
    for earlier in _under_other_keys(keyring):
        _copy_tokens(earlier, keyring)
    (mark := Key(peer.folder / "trusted")).keep("yes")
    if mark.trouble:
        raise Failure(mark.trouble)
    return len(_accept(peer, keyring).files())


def why_not_password(peer: Peer, password: str) -> Failure | None:
    """Return why this password must be kept from this server, if it must: it is another's."""
    if not peer.key or peer.vouched or _is_trusted(peer) or password == peer.address.secret:
        return None
    hashed = _hashed(password)
    takers = {file.parent for file in keys_folder().glob("*/password") if Key(file).value == hashed}
    # Version 0.2.0 pinned numbers too, and kept no note of where passwords went.
    was_anothers = _pinned(peer.address) not in (None, peer.key) and not peer.is_invited
    if peer.folder in takers or not (takers or was_anothers):
        return None
    return _stop(
        peer, f"The server at {peer.address.short} has a different key from the one that had this password."
    )


def note_password(peer: Peer, password: str) -> None:
    """Our own server was never recognised, so it has no folder, and its password is free to go elsewhere."""
    if peer.key and peer.folder.exists():
        Key(peer.folder / "password").keep(_hashed(password))


def _accept(peer: Peer, keyring: Keyring) -> Keyring:
    address = peer.address
    if not (first := Key(peer.folder / "first-address")).value:
        first.keep(_folder_of(address).name)
    _last_key(address).keep(peer.key)
    if peer.vouched or not address.ip or _pinned(address) == _VOUCHED_FOR:
        _pin(address).keep(_VOUCHED_FOR if peer.vouched else peer.key)
    from_plain = evolve(keyring, folder=_folder_of(address))
    _move_tokens(from_plain.files(), keyring.folder)
    return keyring if keyring.files() or not from_plain.files() else from_plain  # They could not be moved.


def _stop(peer: Peer, what: str) -> Failure:
    command = shell_line(
        ["hearts", "trust", Address(peer.address.host, peer.address.port, key=peer.key).invitation]
    )
    return Failure(
        f"{what} It may be another server, or someone may be in between, so nothing of yours has been sent. "
        f"If its host confirms that their invitation ends in {peer.key}, run: {command}"
    )


def _file_pinned_tokens(address: Address) -> None:
    """Version 0.2.0 kept tokens beside the pin. They belong to the server that was pinned."""
    if (pinned := _pinned(address)) and not _last_key(address).value:
        folder = _folder_for(pinned, address)
        if not (first := Key(folder / "first-address")).value:
            first.keep(_folder_of(address).name)
        _move_tokens(list(_folder_of(address).glob("*.token")), folder)


def _move_tokens(files: list[Path], folder: Path) -> None:
    for file in files:
        if copy_token(file, folder):
            with suppress(OSError):
                file.unlink()


def _copy_tokens(earlier: Keyring, keyring: Keyring) -> None:
    for file in earlier.files():
        copy_token(file, keyring.folder)


def _under_other_keys(keyring: Keyring) -> list[Keyring]:
    """Return this user's tokens for the same server id under other keys and names, the latest first."""
    folders = [each for kind in ("key", "name") for each in keys_folder().glob(f"{kind}-*")]
    others = (evolve(keyring, folder=folder) for folder in folders if folder != keyring.folder)
    return sorted((each for each in others if each.files()), key=lambda each: -each.folder.stat().st_mtime)


def _folder_of(address: Address) -> Path:
    host = "127.0.0.1" if address.host.casefold() in LOOPBACK_NAMES else address.host
    return keys_folder() / digest(f"{host} {address.port}")


def _folder_for(pinned: str, address: Address) -> Path:
    return keys_folder() / (f"name-{_folder_of(address).name}" if pinned == _VOUCHED_FOR else f"key-{pinned}")


def _pin(address: Address) -> Key:
    return Key(_folder_of(address) / "certificate.pin")


def _pinned(address: Address) -> str | None:
    """A pin may have the whole of the hash that a fingerprint is the start of."""
    value = _pin(address).value
    return value and value[:FINGERPRINT_LENGTH]


def _last_key(address: Address) -> Key:
    return Key(_folder_of(address) / "last-key")


def _is_trusted(peer: Peer) -> bool:
    return (peer.folder / "trusted").exists()


def _hashed(password: str) -> str:
    if not (salt := Key(keys_folder() / "salt")).value:
        salt.keep(secrets.token_hex(16))
    return _hashed_with(password, str(salt.value))


@cache
def _hashed_with(password: str, salt: str) -> str:
    """It is cut short, so that many wrong guesses at the password would match it too."""
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), _HASH_ROUNDS, 4).hex()
