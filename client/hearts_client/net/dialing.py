"""Opening a stream to a server.

Over TLS, a certificate that an authority vouches for is always accepted. Any other is accepted on the first
visit and pinned. Once an address has been reached over TLS, it is never tried without.
"""

import hashlib
import socket
import ssl

import trio

from hearts_client.net import keyring
from hearts_protocol.errors import Failure
from hearts_protocol.text import quote
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import Secret

_VOUCHED_FOR = Secret("signed by an authority")


class Disconnected(Failure):
    """The server cannot be reached just now. `code` is its own word on why, if it gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


async def dial(address: Address, trusted: bool = False) -> trio.abc.Stream:
    """The caller closes the stream. A `trusted` server is this machine's own, so any certificate will do."""
    if trusted:
        return await (_tls(address, _unverified()) if address.tls else _tcp(address))
    pin = keyring.pin(address)
    if not address.tls and not pin.value:
        return await _tcp(address)
    try:
        stream = await _tls(address, ssl.create_default_context())
    except _Unvouched:
        stream = await _tls(address, _unverified())
    else:
        pin.keep(_VOUCHED_FOR)
        return stream
    fingerprint = Secret(hashlib.sha256(stream.getpeercert(binary_form=True) or b"").hexdigest())
    if pin.value not in (None, fingerprint):
        await trio.aclose_forcefully(stream)
        problem = f"The certificate at {address} is not the one seen before, and no authority vouches for it."
        raise Failure(f"{problem} If the operator really has changed it, delete {pin.file}")
    pin.keep(fingerprint)
    return stream


class _Unvouched(Exception):
    pass


def _unverified() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


async def _tls(address: Address, context: ssl.SSLContext) -> trio.SSLStream[trio.SocketStream]:
    stream = trio.SSLStream(await _tcp(address), context, server_hostname=address.host)
    try:
        await stream.do_handshake()
    except BaseException as error:
        await trio.aclose_forcefully(stream)
        if isinstance(error.__cause__, ssl.SSLCertVerificationError):
            raise _Unvouched from None
        if isinstance(error, trio.BrokenResourceError):
            pin = keyring.pin(address)
            hint = (
                f"It did before; if that is meant, delete {pin.file}" if pin.value else "Try without tls://"
            )
            raise Disconnected(f"The server at {address} does not speak TLS. {hint}") from None
        raise
    return stream


async def _tcp(address: Address) -> trio.SocketStream:
    try:
        return await trio.open_tcp_stream(address.host, address.port)
    except (socket.gaierror, UnicodeError):
        raise Disconnected(f"Cannot find the host {quote(address.host)}. Check its spelling.") from None
    except OSError:
        raise no_answer(address) from None


def no_answer(address: Address) -> Disconnected:
    hint = f"Is the server running, and does its firewall allow TCP port {address.port}?"
    return Disconnected(f"No Hearts server answers at {address}. {hint}")
