"""Where a person or a bot is going: to which server and as whom, and then to which table."""

import sys
from collections.abc import Callable

from attrs import frozen

from hearts_protocol.errors import Code
from hearts_protocol.limits import HOUR
from hearts_protocol.wire.address import Address
from hearts_protocol.wire.commands import Command, Create, Hello, Join, Watch
from hearts_protocol.wire.messages import Error, Welcome

GIVE_UP_SECONDS = HOUR

Trace = Callable[[str], None] | None  # A trace is given each line that is sent or received.


def _print_warning(text: str) -> None:
    print(text, file=sys.stderr)


@frozen
class Route:
    """A route holds all that is needed to reach a server and be greeted, as often as that takes."""

    where: Address | Callable[[], Address]  # A function may raise `Disconnected`.
    hello: Hello
    own: bool = False  # The server is this process, or started it.
    trace: Trace = None
    uses_keyring: bool = True  # If False, the player is not this user, and their token is in `hello`.
    owner: str = ""  # This tells the player from others of the same name on this machine.
    patience: float = GIVE_UP_SECONDS  # A server that has gone is waited for this many seconds.
    warn: Callable[[str], None] = _print_warning

    @property
    def address(self) -> Address:
        return self.where if isinstance(self.where, Address) else self.where()


@frozen
class SeatRequest:
    """Sit at `table`; failing that, `create` one. With neither, go to the host's table if there is one."""

    table: str | None = None
    create: Create | None = None
    watch: bool = False
    instead: Command | None = None  # This is sent in place of a request for a seat.

    @property
    def insists(self) -> bool:
        """True if the player asked for something in particular, so that the lobby will not do."""
        return bool(self.table or self.create or self.instead)

    def first_request(self, welcome: Welcome) -> Command | None:
        if self.instead:
            return self.instead
        if self.table is None and self.create:
            return self.create
        if table := self.table or welcome.host_table:
            return Watch(table) if self.watch else Join(table)
        return None

    def next_request(self, error: Error) -> Command | None:
        """Return the command to try after a refusal, if there is one."""
        if error.code == Code.NO_SUCH_TABLE:
            return self.create
        if error.code == Code.TABLE_EXISTS and self.table:  # Someone else opened it a moment before us.
            return Join(self.table)
        return None
