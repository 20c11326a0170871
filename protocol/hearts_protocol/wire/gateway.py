"""What a server tells its SSH gateway, on one line of its input, once it has given its process id."""

from attrs import frozen

READY = b"ready\n"  # The gateway's answer. Anything else is why it cannot start.
LINGERING = b"lingering\n"  # It has let go of the port, and stays for the players who are connected.


@frozen(kw_only=True)
class GatewaySettings:
    listening: str  # the SSH port's socket, as the system hands one over
    server_port: int  # on loopback, without TLS
    folder: str
    sessions: int
    connections_per_address: int
    connections_per_minute: int
    handshake_seconds: int
    linger_seconds: int  # for which its players wait for the server to come back
