"""Doing the coach's slow work in threads, so that the game goes on meanwhile."""

import logging
from collections.abc import Callable

import trio

from hearts_client.session.session import Session
from hearts_protocol.errors import Failure

log = logging.getLogger(__name__)


class CoachThreads:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._woken = trio.Event()

    def wake(self) -> None:
        """There may be work."""
        self._woken.set()
        self._woken = trio.Event()

    async def run(self) -> None:
        """Until cancelled."""
        async with trio.open_nursery() as nursery:
            for chores in (self._session.coaching.hints_to_find, self._session.coaching.chores):
                nursery.start_soon(self._work_through, chores)

    async def _work_through(self, chores: list[Callable[[], None]]) -> None:
        session = self._session
        while True:
            while not chores:
                await self._woken.wait()
            try:
                await trio.to_thread.run_sync(chores.pop(0), abandon_on_cancel=True)
            except Failure as failure:
                session.journal.note(str(failure))
            except Exception:  # The game matters more.
                log.exception("fault in the coach")
                session.coaching.give_up()
                session.notice = "The coach has failed. The fault is in hearts.log."
            session.changed()
