"""The Trio shell of a session: its connection and its clock."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager, suppress
from typing import Protocol

import trio

from hearts_client.net.connection import Connection
from hearts_client.net.reconnecting import Route, stay
from hearts_client.session.coach_threads import CoachThreads
from hearts_client.session.session import Session
from hearts_protocol.errors import Failure, first_of
from hearts_protocol.wire.messages import Welcome


class Display(Protocol):
    async def run(self) -> None:
        """Take the player's input until cancelled, then give the terminal back as it was."""

    def refresh(self) -> None: ...

    def showing(self, session: Session) -> AbstractContextManager[None]:
        """Another session, for a while."""


PracticeServer = Callable[[], AbstractAsyncContextManager[Route]]


class Shell:
    def __init__(
        self,
        session: Session,
        display: Display,
        on_welcome: Callable[[Welcome], None] | None = None,
        practice_server: PracticeServer | None = None,
    ) -> None:
        self._on_welcome, self._practice_server = on_welcome, practice_server
        session.practising.offered = practice_server is not None
        self._practice: trio.CancelScope | None = None  # while one is being played
        self._session = session
        self._display = display
        self._connection: Connection | None = None
        self._welcomed = trio.Event()
        self._coach = CoachThreads(session)

    async def visit(self, route: Route) -> None:
        """Until the player quits. Raises `Failure`, in a group, if the visit cannot go on."""
        async with self._connected(route):
            if not route.own:
                with suppress(Failure):
                    self._session.preferences.remember_server(route.address.short)
            await self.show()

    @asynccontextmanager
    async def _connected(self, route: Route) -> AsyncIterator[None]:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stay, route, self._listen, self._lost)
            await self._welcomed.wait()  # So that a wrong address is one line, with no flash of a screen.
            yield
            nursery.cancel_scope.cancel()

    async def show(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._display.run)
            await self._attend()
            nursery.cancel_scope.cancel()

    async def _attend(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._coach.run)
            await self._keep_up(nursery)
            nursery.cancel_scope.cancel()

    async def _practise(self, scope: trio.CancelScope) -> None:
        """Until the player goes back, or quits. Trouble there is no reason to end the real game."""
        session, own = self._session, self._session.practising
        try:
            with scope:
                while own.wanted:
                    inner = session.for_practice(own.wanted, may_go_back=not own.for_good)
                    await Shell(inner, self._display, None, self._practice_server)._visit_to_practise()
                    own.wanted, own.shared = inner.practising.wanted, inner.practising.shared or own.shared
                if not inner.practising.gone_back:
                    session.quit()
        except* (Failure, OSError) as trouble:
            session.notice = f"The practice hand cannot go on. {first_of(trouble)}"
            if own.for_good:
                raise Failure(session.notice) from None
        own.wanted = self._practice = None
        session.changed()

    async def _visit_to_practise(self) -> None:
        assert self._practice_server
        async with self._practice_server() as route, self._connected(route):
            with self._display.showing(self._session):
                await self._attend()

    async def _listen(self, connection: Connection, welcome: Welcome) -> None:
        self._connection = connection
        if self._on_welcome:
            self._on_welcome(welcome)
        self._session.hear(welcome)
        self._welcomed.set()
        while True:
            self._session.changed()
            self._session.hear(await connection.receive())

    def _lost(self, why: str) -> None:
        self._connection = None
        self._session.lost(why)

    async def _keep_up(self, nursery: trio.Nursery) -> None:
        """Sleeps until something changes or falls due, so an idle client uses no processor time."""
        session = self._session
        while True:
            changed = trio.Event()
            session.changed = changed.set
            session.tick()
            self._display.refresh()
            while session.outbox and self._connection:
                await self._connection.send(session.outbox.pop(0))
            self._coach.wake()
            if session.finished:
                return
            if session.practising.wanted and not self._practice:
                self._practice = trio.CancelScope()
                nursery.start_soon(self._practise, self._practice)
            elif self._practice and session.sitting and not session.sitting.can_wait:
                self._practice.cancel()  # A game has begun.
            with trio.move_on_after(max(0, session.next_tick - session.clock())):
                await changed.wait()
