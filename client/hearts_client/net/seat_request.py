"""Asking for a seat, for people and bots alike."""

from attrs import frozen

from hearts_protocol.errors import Code
from hearts_protocol.wire.commands import Command, Create, Join, Watch
from hearts_protocol.wire.messages import Error, Welcome


@frozen
class SeatRequest:
    """Sit at `table`; failing that, `create` one. With neither, go to the host's table if there is one."""

    table: str | None = None
    create: Create | None = None
    watch: bool = False
    instead: Command | None = None  # what to ask for, if not a seat

    @property
    def insists(self) -> bool:
        """Whether nothing else will do."""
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
        """What to try after a refusal, if anything."""
        if error.code == Code.NO_SUCH_TABLE:
            return self.create
        if error.code == Code.TABLE_EXISTS and self.table:  # Someone else opened it a moment before us.
            return Join(self.table)
        return None
