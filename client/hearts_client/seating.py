"""Asking for a seat, for people and bots alike."""

from attrs import frozen

from hearts_protocol.commands import Command, Create, Join
from hearts_protocol.errors import Code
from hearts_protocol.messages import Error, Welcome


@frozen
class Seating:
    """Sit at `table`; failing that, `create` one. With neither, take the host's table or a quick one."""

    table: str | None = None
    create: Create | None = None

    def first_request(self, welcome: Welcome) -> Command | None:
        if welcome.table:
            return None
        if self.table is None and self.create:
            return self.create
        return Join(self.table or welcome.host_table)

    def next_request(self, error: Error) -> Command | None:
        """What to try after a refusal, if anything."""
        if error.code == Code.NO_SUCH_TABLE:
            return self.create
        if error.code == Code.TABLE_EXISTS and self.table:  # Someone else opened it a moment before us.
            return Join(self.table)
        return None
