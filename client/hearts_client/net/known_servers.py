"""Deciding whether a server is one that this user knows, and so which tokens and passwords it may be given.

A server is known by its key, wherever it is, or by its name if an authority vouches for that. Only a plain
connection has nothing better than its address. A server's id proves nothing, since anyone can claim it.

Each server and each address has a folder of notes under `keys`. A server's folder also has its tokens. An
address's folder has the tokens from plain connections, until their server is reached by TLS.
"""

import hashlib
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from attrs import evolve, frozen

from hearts_client.net.keyring import Keyring, PrivateFile, copy_token, digest, keys_folder, move_tokens
from hearts_io.system import shell_line
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import FINGERPRINT_LENGTH, Address
from hearts_protocol.wire.converter import from_json, to_json
from hearts_protocol.wire.messages import Info

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
VOUCHED_FOR = "signed by an authority"
_NOTES = "notes.json"
_HASH_ROUNDS = 20_000


@frozen
class AddressNotes:
    last_key: str = ""  # This key was the last to be accepted at the address.
    pinned: str = ""  # This is the key that is expected at the address, or `VOUCHED_FOR`.


@frozen
class ServerNotes:
    name: str = ""  # This is what the server last called itself.
    key: str = ""  # This is its latest key, which can change only if an authority vouches for the server.
    first_address: str = ""
    password: str = ""  # This is a hash of the last password that it accepted.
    replaces: tuple[str, ...] = ()  # The user has said that the server used to have these keys.
    # The user has run `hearts trust`, so the server may be given one password that seems to be another's.
    trusted: bool = False


N = TypeVar("N", AddressNotes, ServerNotes)


@frozen
class Peer:
    """A peer is the server at the other end of a connection, as far as the connection proves it."""

    address: Address
    key: str = ""  # This is the key's fingerprint. A plain connection has none.
    vouched: bool = False  # An authority vouches for it by the name in the address.

    @property
    def known_by(self) -> str:
        return VOUCHED_FOR if self.vouched else self.key

    @property
    def folder(self) -> Path:
        return server_folder(self.known_by, self.address) if self.key else address_folder(self.address)

    @property
    def is_invited(self) -> bool:
        """True if the user's invitation names the key that this server has."""
        return bool(self.key) and self.key == self.address.key


def wants_tls(address: Address) -> bool:
    """Return whether to connect by TLS.

    Unless the address says otherwise, only loopback is plain, and only until TLS has once been used there.
    """
    if address.scheme or address.key:
        return address.scheme != "tcp"
    return address.host.casefold() not in LOOPBACK_NAMES or has_spoken_tls(address)


def has_spoken_tls(address: Address) -> bool:
    return about_address(address) != AddressNotes()


def was_vouched_for(address: Address, key: str) -> bool | None:
    """Return whether an authority vouched for this key at this address last time, or None if it is new."""
    notes = about_address(address)
    return notes.pinned == VOUCHED_FOR if notes.last_key == key else None


def recognise(peer: Peer, info: Info) -> Keyring:
    """Return the tokens that this server may be given. Raises `Failure` if its key should be another."""
    address = peer.address
    keyring = Keyring(peer.folder, info.server_id)
    pinned = about_address(address).pinned
    if not peer.key:
        return keyring
    # An IP address passes from one laptop to the next, so a new key there is no cause for alarm.
    is_strict = not address.ip or pinned == VOUCHED_FOR
    if is_strict and _breaks_pin(peer):
        raise _stop(peer, "has a different key from before", "its host")
    if not keyring.files() and (claimed := claimed_elsewhere(peer, info)):
        proven = [each for each in claimed if _is_the_same(peer, each.folder)]
        if not proven:
            known = described(claimed[0].folder)
            raise _stop(peer, f"says that it is {known}, but has a different key", "the host of that server")
        _inherit(proven, keyring)
    return _accept(peer, info)


def claimed_elsewhere(peer: Peer, info: Info) -> list[Keyring]:
    """Return this user's tokens for the id that the server claims, under other keys and names."""
    others = (Keyring(folder, info.server_id) for folder in server_folders() if folder != peer.folder)
    return [each for each in others if each.files()]


def described(folder: Path) -> str:
    """Describe the server that a folder belongs to, in terms that the user can check."""
    notes = about_server(folder)
    return f"{notes.name or 'the server'} that you first met at {notes.first_address}"


def trust(peer: Peer, info: Info) -> Keyring:
    """Accept the server's key on the user's word, and give it the tokens of the one it claims to be."""
    at_address = about_address(peer.address)
    if at_address.pinned:
        _save(address_folder(peer.address), evolve(at_address, pinned=peer.known_by))
    _inherit(claimed := claimed_elsewhere(peer, info), Keyring(peer.folder, info.server_id))
    old_keys = tuple(sorted({about_server(each.folder).key for each in claimed} - {VOUCHED_FOR}))
    notes = evolve(about_server(peer.folder), replaces=old_keys, trusted=True)
    if trouble := _save(peer.folder, notes):
        raise Failure(trouble)
    return _accept(peer, info)


def check_password_may_go(peer: Peer, password: str) -> None:
    """Raise `Failure` if this password is known to be another server's."""
    own = about_server(peer.folder)
    if not peer.key or password == peer.address.secret or own.trusted or own.password == _hashed(password):
        return
    for folder in server_folders():
        other = about_server(folder)
        if other.password == _hashed(password) and other.key != peer.key:
            problem = f"has a different key from {described(folder)}, whose password this is"
            raise _stop(peer, problem, "this server has that password too, and its host")
    if _breaks_pin(peer):  # Version 0.2.0 pinned IP addresses too, and kept no notes of passwords.
        raise _stop(peer, "asks for a password, and has a different key from before", "its host")


def note_password(peer: Peer, password: str) -> None:
    """Remember that this password is this server's, so that it is not sent to another.

    The user's own server has no notes, so its password stays free to be used elsewhere.
    """
    notes = about_server(peer.folder)
    if peer.key and notes.key:
        _save(peer.folder, evolve(notes, password=_hashed(password), trusted=False))


def _breaks_pin(peer: Peer) -> bool:
    pinned = about_address(peer.address).pinned
    return pinned not in ("", peer.key, *about_server(peer.folder).replaces) and not (
        peer.vouched or peer.is_invited
    )


def _is_the_same(peer: Peer, folder: Path) -> bool:
    """Return whether the peer has the folder's key, or an authority's certificate for its first address."""
    notes = about_server(folder)
    at_first_address = notes.first_address == _host_and_port(peer.address)
    return notes.key == peer.key or (peer.vouched and at_first_address)


def _host_and_port(address: Address) -> str:
    """Write an address for the notes, without its scheme, key or secret."""
    return Address(address.host, address.port).short


def _inherit(earlier: list[Keyring], keyring: Keyring) -> None:
    for each in earlier:
        for file in each.files():
            copy_token(file, keyring.folder)
        notes = about_server(keyring.folder)
        password = notes.password or about_server(each.folder).password
        _save(keyring.folder, evolve(notes, password=password))


def _accept(peer: Peer, info: Info) -> Keyring:
    address = peer.address
    notes = about_server(peer.folder)
    first_address = notes.first_address or _host_and_port(address)
    _save(peer.folder, evolve(notes, name=info.name, key=peer.key, first_address=first_address))
    pinned = about_address(address).pinned
    if peer.vouched or not address.ip or pinned == VOUCHED_FOR:
        pinned = peer.known_by
    _save(address_folder(address), AddressNotes(peer.key, pinned))
    keyring = Keyring(peer.folder, info.server_id)
    from_plain = Keyring(address_folder(address), info.server_id)
    move_tokens(from_plain.files(), keyring.folder)
    # Tokens that could not be moved are used where they are.
    return keyring if keyring.files() or not from_plain.files() else from_plain


def _stop(peer: Peer, problem: str, who: str) -> Failure:
    invitation = Address(peer.address.host, peer.address.port, key=peer.key).invitation
    check = (
        "sent you this invitation"
        if peer.is_invited
        else f"confirms that their invitation ends in {peer.key}"
    )
    return Failure(
        f"The server at {peer.address.short} {problem}. It may be another server, or someone may be in "
        f"between, so nothing of yours has been sent. If {who} {check}, "
        f"run: {shell_line(['hearts', 'trust', invitation])}"
    )


def _hashed(password: str) -> str:
    if not (salt := PrivateFile(keys_folder() / "salt")).value:
        salt.keep(secrets.token_hex(16))
    return _hashed_with(password, str(salt.value))


@cache
def _hashed_with(password: str, salt: str) -> str:
    """Return a hash so short that many wrong guesses at the password would match it too."""
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), _HASH_ROUNDS, 4).hex()


def address_folder(address: Address) -> Path:
    host = "127.0.0.1" if address.host.casefold() in LOOPBACK_NAMES else address.host
    return keys_folder() / digest(f"{host} {address.port}")


def server_folder(key: str, address: Address) -> Path:
    """Return a server's folder. If the key is `VOUCHED_FOR`, it goes by the name in the address."""
    return keys_folder() / (f"name-{address_folder(address).name}" if key == VOUCHED_FOR else f"key-{key}")


def server_folders() -> list[Path]:
    return sorted(folder for kind in ("key", "name") for folder in keys_folder().glob(f"{kind}-*"))


def about_server(folder: Path) -> ServerNotes:
    return _read(folder, ServerNotes)


def about_address(address: Address) -> AddressNotes:
    return _migrate_pin(address) or _read(address_folder(address), AddressNotes)


def _save(folder: Path, notes: AddressNotes | ServerNotes) -> str:
    """Write a folder's notes. Return why that failed, or an empty string."""
    file = PrivateFile(folder / _NOTES)
    file.keep(to_json(notes).decode())
    return file.trouble


def _read(folder: Path, kind: type[N]) -> N:
    with suppress(ValueError, Failure):
        return from_json(PrivateFile(folder / _NOTES).value or "{}", kind)
    return kind()


def _migrate_pin(address: Address) -> AddressNotes | None:
    """Convert a pin that version 0.2.0 kept in a file of its own, and move the tokens that lay beside it."""
    folder = address_folder(address)
    pin = PrivateFile(folder / "certificate.pin")
    if not pin.value:
        return None
    notes = AddressNotes(pinned=pin.value[:FINGERPRINT_LENGTH])
    pinned_server = server_folder(notes.pinned, address)
    if not about_server(pinned_server).first_address:
        _save(pinned_server, ServerNotes(key=notes.pinned, first_address=_host_and_port(address)))
    move_tokens(list(folder.glob("*.token")), pinned_server)
    if not _save(folder, notes):
        with suppress(OSError):
            pin.file.unlink()
    return notes
