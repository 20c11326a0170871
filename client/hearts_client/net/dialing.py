"""Opening a stream to a server, and learning which key it has. Nothing falls back from TLS to plain."""

import socket
import ssl
from functools import cache

import trio

from hearts_client.net import known_servers
from hearts_client.net.known_servers import Peer
from hearts_protocol.errors import Failure
from hearts_protocol.text import quote
from hearts_protocol.wire.address import SELF_MADE, TO_BE_FILLED_IN, Address, fingerprint

# A bot with many seats asks the authorities once, and not on a second connection for each seat.
_asking_authorities = trio.Lock()
_verdicts: dict[tuple[str, str], bool] = {}


class Disconnected(Failure):
    """The server cannot be reached just now. `code` is its own word on why, if it gave one."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class NotEncrypted(Disconnected):
    """The server answered, but not by TLS."""

    def __init__(self, address: Address) -> None:
        plain = Address(address.host, address.port, "tcp").short
        advice = "Its Hearts may be too old."
        if address.key or known_servers.has_spoken_tls(address):
            advice += " But the server that belongs there does encrypt, so someone may be in between."
        super().__init__(
            f"The server at {address.short} does not encrypt. {advice} "
            f"To connect where others on the network can read everything, write {plain}"
        )


async def dial(address: Address) -> tuple[trio.abc.Stream, Peer]:
    """Return a stream, which the caller closes. If the address is from an invitation, its key is checked."""
    if not known_servers.wants_tls(address):
        return await _tcp(address), Peer(address)
    stream, certificate = await _tls(address, _accepting_any())
    try:
        peer = Peer(address, fingerprint(certificate), await _is_vouched_for(address, certificate))
        if address.key and not (peer.is_invited or peer.vouched):
            raise Disconnected(
                f"The server at {address.short} is not the one in the invitation: it has a different key. "
                "Nothing of yours has been sent. Ask the host for a new invitation."
            )
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return stream, peer


async def _is_vouched_for(address: Address, certificate: bytes) -> bool:
    """Python can check a certificate only by failing a handshake, so this may take a second connection."""
    if SELF_MADE.encode() in certificate:
        return False
    key = fingerprint(certificate)
    if (before := known_servers.was_vouched_for(address, key)) is not None:
        return before
    async with _asking_authorities:
        if (address.host, key) not in _verdicts:
            try:
                stream, checked = await _tls(address, ssl.create_default_context())
            except ssl.SSLCertVerificationError:
                checked = b""
            else:
                await stream.aclose()
            _verdicts[address.host, key] = checked == certificate
    return _verdicts[address.host, key]


@cache
def _accepting_any() -> ssl.SSLContext:
    """The handshake still proves that the server holds the key of the certificate that it shows."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


async def _tls(address: Address, context: ssl.SSLContext) -> tuple[trio.abc.Stream, bytes]:
    stream = trio.SSLStream(await _tcp(address), context, server_hostname=address.host.partition("%")[0])
    try:
        await stream.do_handshake()
    except BaseException as error:
        await trio.aclose_forcefully(stream)
        if not isinstance(error, trio.BrokenResourceError):
            raise
        if isinstance(cause := error.__cause__, ssl.SSLCertVerificationError):
            raise cause from None
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLSyscallError):
            raise NotEncrypted(address) from None
        raise Disconnected(f"The connection to {address} was lost.") from None
    return stream, stream.getpeercert(binary_form=True) or b""


async def _tcp(address: Address) -> trio.SocketStream:
    if address.host == TO_BE_FILLED_IN:
        raise Disconnected("The host has yet to fill in their address in that invitation. Ask them to.")
    try:
        return await trio.open_tcp_stream(address.host, address.port)
    except (socket.gaierror, UnicodeError):
        raise Disconnected(f"Cannot find the host {quote(address.host)}. Check its spelling.") from None
    except OSError:
        raise no_answer(address) from None


def no_answer(address: Address) -> Disconnected:
    hint = f"Is the server running, and does its firewall allow TCP port {address.port}?"
    return Disconnected(f"No Hearts server answers at {address}. {hint}")


def another_server(address: Address) -> Disconnected:
    return Disconnected(f"Another server is now at {address}.")
