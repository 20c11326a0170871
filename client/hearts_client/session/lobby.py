"""Being away from any table: the list of tables, and the way to the one that the player came for."""

from collections.abc import Callable
from functools import partial

from hearts_client.net.requests import Requests
from hearts_client.net.route import SeatRequest
from hearts_client.session.notices import Notices
from hearts_client.text import seating
from hearts_protocol.errors import Code
from hearts_protocol.wire import commands
from hearts_protocol.wire.commands import Command
from hearts_protocol.wire.messages import Error, Tables, Update, Welcome

# Someone who is turned away from a tournament for one of these reasons may yet be admitted, if they wait.
_MAY_BE_ADMITTED = ("started", "needs_code", "not_listed")


class Lobby:
    def __init__(self, wanted: SeatRequest, requests: Requests, notices: Notices) -> None:
        self.wanted = wanted
        self.page: Tables | None = None
        self.is_arriving = True  # It is True until we reach a table, a tournament or the list of tables.
        self._requests = requests
        self._notices = notices
        self._awaited_table = ""  # This names the host's table, if we came before it was opened.
        self._listeners: list[Callable[[Tables], None]] = []

    def listen(self, listener: Callable[[Tables], None]) -> None:
        """Pass on each page that was asked for, but not the changes that the server sends after it."""
        self._listeners.append(listener)

    def ask_page(self, number: int = 0, follow: bool = True) -> None:
        self._requests.ask(commands.List(number, follow), Tables, self._pass_on)

    def hear(self, page: Tables) -> None:
        self.page = page
        self.is_arriving = False
        names = [each.table for each in page.tables] + [each.tournament for each in page.tournaments]
        if self._awaited_table in names:
            request = commands.Watch if self.wanted.watch else commands.Queue
            self._requests.send(request(self._awaited_table))
            self._awaited_table = ""

    def set_out(self, welcome: Welcome) -> None:
        """Ask for what the player came for. If the server has kept a seat for them, that will do."""
        request = self.wanted.instead if welcome.table else self.wanted.first_request(welcome)
        if request:
            self._try(request, welcome)
        elif not welcome.table:
            self.ask_page()

    def arrive(self) -> None:
        self.is_arriving = False
        self._awaited_table = ""

    def replace_game(self, create: commands.Create) -> None:
        """Leave this table for a new one, which is from now on the one that is wanted."""
        self.wanted = SeatRequest(create=create)
        self._requests.send(commands.Leave())
        self._requests.send(create)

    def go_back_to(self, was: Update | None, welcome: Welcome) -> None:
        """Try to regain a place that the server did not keep while we were disconnected.

        A watcher asks to watch again, and a host's guest asks for a seat. A tournament gives out its own.
        """
        if was and not was.setup.organised:
            table = was.setup.code or was.table
            is_queued = welcome.name in was.setup.queue
            is_waiting = seating.awaits_a_seat(was, welcome.name)
            is_watching = was.view.seat is None and not is_waiting
            if was.table == welcome.host_table:
                self._notices.announce("" if was.view.seat is None else "Your old seat was not kept.")
                self.wanted = SeatRequest(watch=is_watching)
                self.is_arriving = True
                self.set_out(welcome)
                return
            if is_watching:
                self._requests.send(commands.Watch(table))
            elif is_waiting:
                self._requests.send(commands.Queue(table) if is_queued else commands.Join(table))
            else:
                self._notices.tell("Your seat was not kept while you were away.")
        self.ask_page(self.page.page if self.page else 0)

    def _pass_on(self, page: Tables) -> None:
        for listener in self._listeners:
            listener(page)

    def _try(self, request: Command, welcome: Welcome) -> None:
        self._requests.send(request, partial(self._try_another_way, request, welcome))

    def _try_another_way(self, refused: Command, welcome: Welcome, error: Error) -> None:
        """Fall back on another request, or on the lobby. Raises `Refusal` if neither would do."""
        if not self.is_arriving:  # We have been given back a seat meanwhile.
            self._notices.tell(error.message)
            return
        request = self.wanted.next_request(error)
        table = refused.table if isinstance(refused, commands.Join | commands.Watch) else None
        if error.code == Code.TABLE_FULL and table and table == welcome.host_table and not self.wanted.watch:
            request = commands.Queue(table)
        if request:
            self._try(request, welcome)
            return
        if self.wanted.insists and error.reason not in _MAY_BE_ADMITTED:
            raise error.refusal()
        self._notices.tell(error.message)
        if error.code == Code.NO_SUCH_TABLE and table:
            self._awaited_table = table
            self._notices.tell("Waiting for the host to sit down.")
        self.ask_page()
