"""Deciding whether a server is one that this user knows, and so which tokens and passwords it may be given.

A server is known by its key, wherever it is, or by its name if an authority vouches for that. Only a plain
connection has nothing better than its address. A server's id proves nothing, since anyone can claim it.
"""

import hashlib
import secrets
from functools import cache
from pathlib import Path

from attrs import evolve, frozen

from hearts_client.net import server_notes
from hearts_client.net.keyring import Keyring, PrivateFile, copy_token, keys_folder, move_tokens
from hearts_client.net.server_notes import (
    LOOPBACK_NAMES,
    VOUCHED_FOR,
    AddressNotes,
    about_address,
    about_server,
    address_folder,
    server_folder,
    server_folders,
)
from hearts_io.system import shell_line
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.messages import Info

_HASH_ROUNDS = 20_000


@frozen
class Peer:
    """Who is at the other end of a connection."""

    address: Address
    key: str = ""  # Its fingerprint. A plain connection has none.
    vouched: bool = False  # An authority vouches for it by the name in the address.

    @property
    def known_by(self) -> str:
        return VOUCHED_FOR if self.vouched else self.key

    @property
    def folder(self) -> Path:
        return server_folder(self.known_by, self.address) if self.key else address_folder(self.address)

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
    return about_address(address) != AddressNotes()


def was_vouched_for(address: Address, key: str) -> bool | None:
    """Return what was found when this key was last accepted there, or None if it is new there."""
    notes = about_address(address)
    return notes.pinned == VOUCHED_FOR if notes.last_key == key else None


def recognise(peer: Peer, info: Info) -> Keyring:
    """Return the tokens that this server may be given. Raises `Failure` if its key should be another."""
    address, keyring = peer.address, Keyring(peer.folder, info.server_id)
    pinned = about_address(address).pinned
    if not peer.key:
        return keyring
    is_strict = not address.ip or pinned == VOUCHED_FOR  # A number is passed from one laptop to the next.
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
    """Say which server that is, in terms that the user can check."""
    notes = about_server(folder)
    return f"{notes.name or 'the server'} that you first met at {notes.first_address}"


def trust(peer: Peer, info: Info) -> Keyring:
    """Accept the server's key on the user's word, and give it the tokens of the one it claims to be."""
    at_address = about_address(peer.address)
    if at_address.pinned:
        server_notes.save(address_folder(peer.address), evolve(at_address, pinned=peer.known_by))
    _inherit(claimed := claimed_elsewhere(peer, info), Keyring(peer.folder, info.server_id))
    old_keys = tuple(sorted({about_server(each.folder).key for each in claimed} - {VOUCHED_FOR}))
    notes = evolve(about_server(peer.folder), replaces=old_keys, trusted=True)
    if trouble := server_notes.save(peer.folder, notes):
        raise Failure(trouble)
    return _accept(peer, info)


def check_password_may_go(peer: Peer, password: str) -> None:
    """Raises `Failure` if this password is known to be another server's."""
    own = about_server(peer.folder)
    if not peer.key or password == peer.address.secret or own.trusted or own.password == _hashed(password):
        return
    for folder in server_folders():
        other = about_server(folder)
        if other.password == _hashed(password) and other.key != peer.key:
            problem = f"has a different key from {described(folder)}, whose password this is"
            raise _stop(peer, problem, "this server has that password too, and its host")
    if _breaks_pin(peer):  # Version 0.2.0 pinned numbers too, and did not note where passwords went.
        raise _stop(peer, "asks for a password, and has a different key from before", "its host")


def note_password(peer: Peer, password: str) -> None:
    """Our own server was never recognised, so it has no notes, and its password is free to go elsewhere."""
    notes = about_server(peer.folder)
    if peer.key and notes.key:
        server_notes.save(peer.folder, evolve(notes, password=_hashed(password), trusted=False))


def _breaks_pin(peer: Peer) -> bool:
    pinned = about_address(peer.address).pinned
    return pinned not in ("", peer.key, *about_server(peer.folder).replaces) and not (
        peer.vouched or peer.is_invited
    )


def _is_the_same(peer: Peer, folder: Path) -> bool:
    """It has the same key. Or it has gone on to an authority's, at the name that it has always had."""
    notes = about_server(folder)
    at_first_address = notes.first_address == Address(peer.address.host, peer.address.port).short
    return notes.key == peer.key or (peer.vouched and at_first_address)


def _inherit(earlier: list[Keyring], keyring: Keyring) -> None:
    for each in earlier:
        for file in each.files():
            copy_token(file, keyring.folder)
        notes = about_server(keyring.folder)
        password = notes.password or about_server(each.folder).password
        server_notes.save(keyring.folder, evolve(notes, password=password))


def _accept(peer: Peer, info: Info) -> Keyring:
    address, notes = peer.address, about_server(peer.folder)
    first_address = notes.first_address or Address(address.host, address.port).short
    server_notes.save(peer.folder, evolve(notes, name=info.name, key=peer.key, first_address=first_address))
    pinned = about_address(address).pinned
    if peer.vouched or not address.ip or pinned == VOUCHED_FOR:
        pinned = peer.known_by
    server_notes.save(address_folder(address), AddressNotes(peer.key, pinned))
    keyring, from_plain = (Keyring(each, info.server_id) for each in (peer.folder, address_folder(address)))
    move_tokens(from_plain.files(), keyring.folder)
    return keyring if keyring.files() or not from_plain.files() else from_plain  # They could not be moved.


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
    """It is cut short, so that many wrong guesses at the password would match it too."""
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), _HASH_ROUNDS, 4).hex()
