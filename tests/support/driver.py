"""The client's real shell, connected to a `Venue` and run step by step from a synchronous test.

Trio runs as a guest of the test itself, on a clock that only the test moves. So no test waits.
"""

import queue
from collections import deque
from contextlib import asynccontextmanager

import trio
from trio.testing import MockClock, active_thread_count, wait_all_tasks_blocked, wait_all_threads_completed

from hearts_client.coach.notebook import LEVELS
from hearts_client.session.shell import Shell
from hearts_protocol.errors import first_of
from hearts_protocol.wire.codec import decode_message, encode
from tests.support.venue import Venue

_loops = []


class _Loop:
    def __init__(self):
        self.clock = MockClock()
        self._ready = queue.SimpleQueue()
        self._stop = trio.Event()
        self._ended = []
        trio.lowlevel.start_guest_run(
            self._stop.wait,
            run_sync_soon_threadsafe=self._ready.put,
            done_callback=self._ended.append,
            host_uses_signal_set_wakeup_fd=True,
            clock=self.clock,
        )

    def run_until_idle(self):
        idle = []

        async def watch():
            await wait_all_tasks_blocked()
            while active_thread_count():
                await wait_all_threads_completed()
                await wait_all_tasks_blocked()
            idle.append(True)

        trio.lowlevel.spawn_system_task(watch)
        self._run_until(idle)

    def close(self):
        self._stop.set()
        self._run_until(self._ended)

    def _run_until(self, filled):
        while not filled:
            self._ready.get(timeout=120)()


def close_shells():
    while _loops:
        _loops.pop().close()


class _DroppedError(Exception):
    pass


class _Link:
    """Stands in for the network: it is the shell's `Server`, and each of its connections."""

    def __init__(self):
        self.client = None
        self.sent = deque()
        self.is_up = False
        self._deliver, self._inbox = trio.open_memory_channel(float("inf"))

    def connect(self, venue, **hello):
        self.drop("The connection was lost.")
        self.is_up = True
        self.client = venue.connect()
        self.client.on_line = lambda line: self._deliver.send_nowait(decode_message(line))
        self.client.say("hello", versions=[1], **hello)

    def drop(self, why):
        if self.is_up:
            self.is_up = False
            self.client.on_line = lambda line: None
            self._deliver.send_nowait(_DroppedError(why))

    async def stay(self, visit, lost):
        while True:
            try:
                await visit(self, await self.receive())
            except _DroppedError as why:
                lost(str(why))

    async def send(self, command):
        self.sent.append(encode(command))

    async def receive(self):
        try:
            message = self._inbox.receive_nowait()  # Lines that came together are read together.
        except trio.WouldBlock:
            message = await self._inbox.receive()
        if isinstance(message, Exception):
            raise message
        return message


class Driver:
    """A player at a venue. A subclass makes the session and the display, and then calls `start`."""

    def __init__(self, venue):
        if not _loops:
            _loops.append(_Loop())
        self.venue = venue
        self._loop = _loops[0]
        self._born = self._loop.clock.current_time()
        self._links = [_Link()]
        self._failures = []

    def clock(self):
        return self._loop.clock.current_time() - self._born

    def start(self, session, display, name):
        self._session = session
        self._name = name
        self.display = display
        display.run = trio.sleep_forever  # The test gives it its input.

        async def visit():
            try:
                await Shell(session, display, self._practice_server).visit(self._links[0].stay)
            except* Exception as group:
                self._failures.append(first_of(group))

        trio.lowlevel.spawn_system_task(visit)
        self._links[0].connect(self.venue, name=name)
        self.settle()

    @asynccontextmanager
    async def _practice_server(self):
        link = _Link()
        link.connect(Venue(house=dict.fromkeys(LEVELS, ())), name=self._name)
        self._links.append(link)
        yield link.stay

    @property
    def client(self):
        return self._links[0].client

    @property
    def session(self):
        self.hear()
        return self._session

    @property
    def now(self):
        return self.clock()

    def advance_to(self, when):
        """Move every client's clock, but not the venue's."""
        self.hear()
        if when > self.now:
            self._loop.clock.jump(when - self.now + 1e-9)

    def hear(self):
        """Let the shell take in whatever has come."""
        self._loop.run_until_idle()
        if self._failures:
            raise self._failures.pop()

    def settle(self):
        """Pass lines both ways until neither side has any more to say."""
        self.hear()
        while link := next((each for each in self._links if each.sent), None):
            link.client.send_line(link.sent.popleft())
            self.hear()

    def lose_connection(self):
        self._links[0].drop("The connection was lost.")

    def reconnect(self):
        self._links[0].connect(self.venue, token=self.client.token)
        self.settle()
