"""The Trio shell of a session: its connection, its clock, the coach's threads, and its practice hands."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager
from typing import Protocol

import trio

from hearts_client.history.deals import Practice
from hearts_client.net.connection import Connection
from hearts_client.session.coach import Job
from hearts_client.session.session import Session
from hearts_protocol.errors import Failure, first_of
from hearts_protocol.wire.messages import Welcome

log = logging.getLogger(__name__)

# A `Server` keeps a player connected, as `net.reconnection.stay` does once it has been given a route. Its
# first argument is run on each connection in turn, and its second is told why each was lost.
Server = Callable[[Callable[[Connection, Welcome], Awaitable[None]], Callable[[str], None]], Awaitable[None]]
PracticeServer = Callable[[], AbstractAsyncContextManager[Server]]


class Display(Protocol):
    """A front end, which is the full screen or `--plain`."""

    @property
    def next_tick(self) -> float:
        """When it next needs refreshing even if the session does not change, by the session's clock."""

    async def run(self) -> None:
        """Take the player's input until cancelled, and then give the terminal back as it was."""

    def refresh(self) -> None: ...

    def showing(self, session: Session) -> AbstractContextManager[None]:
        """Show another session for a while."""


class Shell:
    def __init__(
        self, session: Session, display: Display, practice_server: PracticeServer | None = None
    ) -> None:
        self._session = session
        self._display = display
        self._practice_server = practice_server
        self._practice: trio.CancelScope | None = None  # This is set while a practice hand is played.
        self._connection: Connection | None = None
        self._welcomed = trio.Event()
        self._may_have_jobs = trio.Event()

    async def visit(self, server: Server, arrived: Callable[[Welcome], None] = lambda welcome: None) -> None:
        """Run until the player quits. Raises `Failure`, in a group, if the visit cannot go on."""
        async with self._connected(server):
            arrived(self._session.welcome)
            await self.show()

    async def show(self) -> None:
        """Run the display until the player quits. It needs no server, if it only shows a past game."""
        async with _beside(self._display.run):
            await self._attend()

    async def only_practise(self, hand: Practice) -> None:
        """Play a practice hand, and any that the player asks for from it, with nothing to go back to."""
        self._session.practice.ask_for(hand)
        async with _beside(self._display.run):
            await self._play_practice_hands(may_go_back=False)

    @asynccontextmanager
    async def _connected(self, server: Server) -> AsyncIterator[None]:
        async with _beside(lambda: server(self._listen, self._lost)):
            await self._welcomed.wait()  # A wrong address should be one line, with no flash of a screen.
            yield

    async def _listen(self, connection: Connection, welcome: Welcome) -> None:
        self._connection = connection
        self._session.connected(welcome)
        self._welcomed.set()
        while True:
            self._session.changed()
            self._session.hear(await connection.receive())

    def _lost(self, why: str) -> None:
        self._connection = None
        self._session.lost(why)

    async def _attend(self) -> None:
        """Keep the session going until it is finished. An idle client uses no processor time."""
        session = self._session
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._run_jobs, session.coach.hint_jobs)
            nursery.start_soon(self._run_jobs, session.coach.slow_jobs)
            while True:
                changed = trio.Event()
                session.on_change(changed.set)
                session.tick()
                if not self._practice:
                    self._display.refresh()
                while session.requests.outbox and self._connection:
                    await self._connection.send(session.requests.outbox.popleft())
                if session.finished:
                    break
                self._wake_jobs()
                self._start_or_stop_practice(nursery)
                due = session.next_tick if self._practice else min(session.next_tick, self._display.next_tick)
                with trio.move_on_after(max(0, due - session.clock())):
                    await changed.wait()
            nursery.cancel_scope.cancel()

    def _wake_jobs(self) -> None:
        self._may_have_jobs.set()
        self._may_have_jobs = trio.Event()

    async def _run_jobs(self, jobs: list[Job]) -> None:
        """Run the coach's jobs in a thread, one at a time, so that the game goes on meanwhile."""
        session = self._session
        while True:
            while not jobs:
                await self._may_have_jobs.wait()
            try:
                await trio.to_thread.run_sync(jobs.pop(0), abandon_on_cancel=True)
            except Failure as failure:
                session.log.note(str(failure))
            except Exception:  # The game matters more than the coach.
                log.exception("fault in the coach")
                session.coach.give_up()
                session.notices.tell("The coach has failed. The fault is in hearts.log.")
            session.changed()

    def _start_or_stop_practice(self, nursery: trio.Nursery) -> None:
        session = self._session
        if session.practice.wanted and not self._practice:
            self._practice = trio.CancelScope()
            nursery.start_soon(self._practise, self._practice)
        elif self._practice and session.table and not session.table.can_wait:
            self._practice.cancel()  # A real game has begun.

    async def _practise(self, scope: trio.CancelScope) -> None:
        """Practise until the player goes back or quits. Trouble there is no reason to end the real game."""
        session = self._session
        try:
            with scope:
                await self._play_practice_hands(may_go_back=True)
        except* Failure as trouble:
            session.notices.tell(str(first_of(trouble)))
        session.practice.give_up()
        self._practice = None
        session.changed()

    async def _play_practice_hands(self, may_go_back: bool) -> None:
        own = self._session.practice
        try:
            while own.wanted:
                inner = self._session.for_practice(own.wanted, may_go_back)
                await Shell(inner, self._display, self._practice_server)._visit_practice_server()
                own.follow(inner.practice)
        except* (Failure, OSError) as trouble:
            raise Failure(f"The practice hand cannot go on. {first_of(trouble)}") from None
        if not inner.practice.has_gone_back:
            self._session.quit()

    async def _visit_practice_server(self) -> None:
        assert self._practice_server
        async with self._practice_server() as server, self._connected(server):
            with self._display.showing(self._session):
                await self._attend()


@asynccontextmanager
async def _beside(task: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Run a task for as long as the block does."""
    async with trio.open_nursery() as nursery:
        nursery.start_soon(task)
        yield
        nursery.cancel_scope.cancel()
