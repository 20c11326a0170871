"""Commands on their way to a server, each with what to do with its answer.

This is synchronous. Whoever owns the connection sends what is in the `outbox`, and passes every message to
`hear`. A server answers a command that has an id with an `error`, or with an `ok` and then the reply.
"""

import itertools
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from attrs import evolve, frozen

from hearts_protocol.errors import Code
from hearts_protocol.wire.commands import Command, CommandId
from hearts_protocol.wire.messages import Error, Games, Message, Ok, Record
from hearts_protocol.wire.players import Standings
from hearts_protocol.wire.tournaments import Export, Results, Tournaments

MOST_PAGES = 20_000  # A server could say for ever that there are more.

M = TypeVar("M", bound=Message)
P = TypeVar("P", bound=Export | Games | Record | Results | Standings | Tournaments)
Refused = Callable[[Error], None]


@frozen
class _Request:
    command: Command
    refused: Refused
    reply: type | None = None
    answered: Callable[[Any], None] = lambda message: None


class Requests:
    def __init__(self, refused: Refused, queued: Callable[[], None] = lambda: None) -> None:
        """`refused` gets the errors that no request wants. `queued` is called when the outbox grows."""
        self.outbox: deque[Command] = deque()
        self._refused = refused
        self._queued = queued
        self._ids = itertools.count(1)
        self._unanswered: dict[CommandId, _Request] = {}
        self._accepted: list[_Request] = []  # These have had their `ok`, and await their reply.

    @property
    def are_pending(self) -> bool:
        return bool(self._unanswered or self._accepted)

    def send(self, command: Command, refused: Refused | None = None) -> None:
        """Send a command that has no reply of its own."""
        self._add(_Request(command, refused or self._refused))

    def ask(
        self, command: Command, reply: type[M], answered: Callable[[M], None], refused: Refused | None = None
    ) -> None:
        """Send a command, and pass its reply to `answered`. A rate limit only delays it."""
        self._add(_Request(command, refused or self._refused, reply, answered))

    def ask_pages(
        self,
        next_page: Callable[[list[P]], Command],
        reply: type[P],
        answered: Callable[[list[P]], None],
        refused: Refused | None = None,
        most: int = MOST_PAGES,
    ) -> None:
        """Fetch pages until one says that there are no more. `next_page` is given those that have come."""
        pages: list[P] = []

        def take(page: P) -> None:
            pages.append(page)
            if page.more and len(pages) < most:
                self.ask(next_page(pages), reply, take, refused)
            else:
                answered(pages)

        self.ask(next_page(pages), reply, take, refused)

    def hear(self, message: Message) -> None:
        if isinstance(message, Ok):
            request = self._unanswered.pop(message.id, None)
            if request and request.reply is Ok:
                request.answered(message)
            elif request and request.reply:
                self._accepted.append(request)
        elif isinstance(message, Error):
            self._hear_error(message)
        elif request := next((each for each in self._accepted if each.reply is type(message)), None):
            self._accepted.remove(request)
            request.answered(message)

    def start_again(self, is_still_wanted: Callable[[Command], bool]) -> None:
        """Begin on a new connection, and repeat those of the unanswered commands that are still wanted."""
        lost = [*self._accepted, *self._unanswered.values()]
        self.outbox.clear()
        self._unanswered = {}
        self._accepted = []
        for request in lost:
            if is_still_wanted(request.command):
                self._add(request)

    def _hear_error(self, error: Error) -> None:
        request = self._unanswered.pop(error.id, None)
        if request is None:
            self._refused(error)
        elif request.reply and error.code == Code.RATE_LIMITED:
            self._add(request)  # The server reads us slowly until our allowance is back.
        else:
            request.refused(error)

    def _add(self, request: _Request) -> None:
        command = evolve(request.command, id=next(self._ids))
        self._unanswered[command.id] = request
        self.outbox.append(command)
        self._queued()
