"""Getting to where the player asked to go, on first reaching a server."""

from collections.abc import Callable

from hearts_client.net.seat_request import SeatRequest
from hearts_protocol.errors import Code
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error, Tables, Welcome

_MAY_BE_ADMITTED = ("started", "needs_code", "not_listed")  # to a tournament, if they wait


class Arrival:
    """If there is no way there, it ends in the lobby."""

    def __init__(self, wanted: SeatRequest, send: Callable[[Command], None]) -> None:
        self.wanted, self._send = wanted, send
        self.under_way = True
        self._awaited_table = ""  # the host's, if we came before it was opened

    def set_out(self, welcome: Welcome) -> None:
        self._send(self.wanted.first_request(welcome) or commands.List(follow=True))

    def end(self) -> None:
        self.under_way, self._awaited_table = False, ""

    def reach_the_lobby(self, page: Tables) -> None:
        self.under_way = False
        names = [each.table for each in page.tables] + [each.tournament for each in page.tournaments]
        if self._awaited_table in names:
            self._send((commands.Watch if self.wanted.watch else commands.Queue)(self._awaited_table))
            self._awaited_table = ""

    def try_another_way(self, refused: Command | None, error: Error, welcome: Welcome) -> str:
        """Returns what to tell the player. Raises `Refusal` if nothing else would do for them."""
        request, notice = self.wanted.next_request(error), error.message
        table = refused.table if isinstance(refused, commands.Join | commands.Watch) else None
        if error.code == Code.TABLE_FULL and table and table == welcome.host_table and not self.wanted.watch:
            request = commands.Queue(table)
        if request:
            self._send(request)
            return ""
        if self.wanted.insists and error.reason not in _MAY_BE_ADMITTED:
            raise error.refusal()
        if error.code == Code.NO_SUCH_TABLE and table:
            self._awaited_table, notice = table, "Waiting for the host to sit down."
        self._send(commands.List(follow=True))
        return notice
