"""What Hearts' own programs say to a server, or hear from it, outside the stable protocol.

The operator's commands come from `hearts admin`, and each is answered by a `report`. In them a `name` is a
player's, and a `target` is a player's name or an address.
"""

from attrs import field, frozen

from hearts_protocol.wire.commands import Command, Secret, commands_in


@frozen(kw_only=True)
class Admin(Command):
    secret: Secret = field(default=Secret(""), repr=False)


@frozen
class AdminStatus(Admin):
    pass


@frozen
class AdminTables(Admin):
    skip: int = 0


@frozen
class AdminBans(Admin):
    skip: int = 0


@frozen
class AdminLog(Admin):
    before: int | None = None  # The page has the rows before the one with this number, newest first.


@frozen
class AdminChat(Admin):
    before: int | None = None


@frozen
class AdminDevices(Admin):
    name: str


@frozen
class AdminReach(Admin):
    """Ask whom a ban would shut out."""

    target: str
    with_address: bool = False


@frozen
class AdminBan(Admin):
    target: str
    with_address: bool = False  # A player's address is banned with them.
    reason: str = ""
    seconds: int = 0  # Zero is for ever.


@frozen
class AdminUnban(Admin):
    target: str


@frozen
class AdminMute(Admin):
    name: str
    reason: str = ""
    seconds: int = 0


@frozen
class AdminUnmute(Admin):
    target: str


@frozen
class AdminKick(Admin):
    name: str


@frozen
class AdminAnnounce(Admin):
    text: str


@frozen
class AdminClose(Admin):
    table: str


@frozen
class AdminReload(Admin):
    pass


@frozen
class AdminRecover(Admin):
    name: str


@frozen
class AdminRename(Admin):
    name: str
    new_name: str


@frozen
class AdminMerge(Admin):
    name: str
    into: str


@frozen
class AdminRevoke(Admin):
    name: str
    number: int


@frozen
class AdminErase(Admin):
    name: str


ADMIN_COMMANDS = commands_in(globals(), Admin)


READY = b"ready\n"  # The gateway's answer. Anything else is why it cannot start.
LINGERING = b"lingering\n"  # It has let go of the port, and stays for the players who are connected.


@frozen(kw_only=True)
class GatewaySettings:
    """What a server tells its SSH gateway, on one line of its input, once that has given its process id."""

    listening: str  # the SSH port's socket, as the system hands one over
    server_port: int  # on loopback, without TLS
    folder: str
    sessions: int
    connections_per_address: int
    connections_per_minute: int
    handshake_seconds: int
    linger_seconds: int  # for which its players wait for the server to come back
