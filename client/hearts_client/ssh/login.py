"""Logging in over SSH.

Anyone may log in. A key only says who they are, and it is the server that asks for a password.
All that asyncssh offers besides a terminal (forwarding, files, agents) is off unless it is switched on here.
"""

import asyncio
import time
from collections.abc import Callable

import asyncssh

from hearts_client.ssh.terminal import SshTerminal
from hearts_protocol.errors import Refusal
from hearts_protocol.limits import SERVER_FULL, AddressLimits, Allowance, origin_of
from hearts_protocol.wire.admin import GatewaySettings


class LoginLimits:
    """These limits on connections hold from before the handshake. The server applies the rest."""

    def __init__(self, settings: GatewaySettings) -> None:
        self.settings = settings
        self.explanations = Allowance.per_minute(time.monotonic, 60)  # A refusal's reason costs a handshake.
        at_once = min(settings.connections_per_address, max(1, settings.sessions // 2))
        self._addresses = AddressLimits[Login](time.monotonic, at_once, settings.connections_per_minute)
        self._inside: set[Login] = set()

    def refusal(self, login: "Login") -> str:
        """Return why a connection is refused. If that is empty, it counts as inside until `let_out`."""
        if len(self._inside) >= self.settings.sessions:
            return SERVER_FULL
        try:
            self._addresses.let_in(origin_of(login.address), login)
        except Refusal as refusal:
            return refusal.message
        self._inside.add(login)
        return ""

    def let_out(self, login: "Login") -> None:
        self._inside.discard(login)
        self._addresses.let_out(origin_of(login.address), login)


class Login(asyncssh.SSHServer):
    """A login is one SSH connection, which may open one terminal."""

    def __init__(self, limits: LoginLimits, seat: Callable[["Login", SshTerminal], None]) -> None:
        self._limits = limits
        self._seat = seat
        self.address = ""
        self.name = ""
        self._refusal = ""
        self.key: bytes | None = None  # A guest has none.
        self._proven: bytes | None = None
        self._inside = False
        self._identified = False
        self._has_asked = False

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        if not (peer := conn.get_extra_info("peername")):
            return conn.abort()
        self.address = peer[0].removeprefix("::ffff:")
        self._refusal = self._limits.refusal(self)
        self._inside = not self._refusal
        return None if self._inside or self._limits.explanations.take() else conn.abort()

    def begin_auth(self, username: str) -> bool:
        """Refuse here, not on connection: ssh shows a reason only once the handshake is done."""
        if self._refusal:
            raise asyncssh.DisconnectError(asyncssh.DISC_TOO_MANY_CONNECTIONS, self._refusal)
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if self._inside:
            self._limits.let_out(self)
            self._inside = False

    def public_key_auth_supported(self) -> bool:
        return True

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Anyone can offer any public key, so one counts only once its signature has been verified."""
        verify = key.verify

        def verify_and_note(data: bytes, sig: bytes) -> bool:
            if good := verify(data, sig):
                self._proven = key.public_data
            return good

        key.verify = verify_and_note  # type: ignore[method-assign]  # asyncssh has no callback for this.
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """Let in a client that has no key, without asking it anything."""
        return True

    def auth_completed(self) -> None:
        """Fix who the player is, whatever the connection asks for afterwards."""
        if self._identified:
            return
        self._identified = True
        self.key = self._proven
        self.name = self._connection.get_extra_info("username")
        self._too_late = asyncio.get_running_loop().call_later(
            self._limits.settings.handshake_seconds, self._connection.abort
        )

    def session_requested(self) -> SshTerminal | bool:
        if self._has_asked or not self._inside:
            return False
        self._has_asked = True
        return SshTerminal(self._opened, self._connection)

    def _opened(self, terminal: SshTerminal) -> None:
        self._too_late.cancel()
        self._seat(self, terminal)
