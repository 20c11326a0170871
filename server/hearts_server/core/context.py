"""What every part of the core shares: the settings, the store, time, the outbox and the announcements."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import UTC, datetime
from random import Random
from typing import Generic, NamedTuple, ParamSpec

from attrs import Factory, define, frozen

from hearts_protocol.game.state import Dealer
from hearts_protocol.limits import Clock
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Chat, Message
from hearts_server.config.settings import Config
from hearts_server.core.directory import OpenTable
from hearts_server.core.players import Connection, Player
from hearts_server.store.store import Store
from hearts_server.table.effects import AskHouse, Effect

P = ParamSpec("P")


@define  # There are several for each move, and a named tuple is slower to make and to read.
class Send:
    connection: Connection
    line: bytes


class HangUp(NamedTuple):
    """Close the connection once what was sent to it has gone out."""

    connection: Connection


class HouseRequest(NamedTuple):
    """The shell is to have a house bot choose, and bring its choice to `Hub.house_moved`."""

    table_id: int
    ask: AskHouse


Output = Send | HangUp | HouseRequest


class Outbox:
    """What the core asks the shell to do, in order. It waits here until the store has committed."""

    def __init__(self) -> None:
        self.waiting: list[Output] = []

    def send(self, connection: Connection | None, message: Message, at: int | None = None) -> None:
        """Queue a message, either last or `at` an earlier place in what is waiting."""
        if connection:
            self.waiting.insert(len(self.waiting) if at is None else at, Send(connection, encode(message)))

    def say(self, connections: Iterable[Connection | None], remark: Chat) -> None:
        """Queue a remark, once each, for those of these connections that hear chat."""
        line = encode(remark)
        self.waiting += [
            Send(each, line) for each in dict.fromkeys(connections) if each and each.updates == "all"
        ]

    def take(self) -> list[Output]:
        taken = self.waiting
        self.waiting = []
        return taken


_Timer = tuple[float, int, Hashable, Callable[[], None]]


class Timers:
    """Things to do later. A key has one timer, so setting it again replaces that.

    The core never sleeps. The shell asks when the next timer is due, and calls back then.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._live: dict[Hashable, _Timer] = {}
        self._heap: list[_Timer] = []  # Cancelled timers stay here until they reach the top.
        self._serials = itertools.count()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._live

    def set(self, key: Hashable, seconds: float, act: Callable[[], None]) -> None:
        self.set_at(key, self._clock() + seconds, act)

    def set_at(self, key: Hashable, at: float, act: Callable[[], None]) -> None:
        timer = self._live[key] = at, next(self._serials), key, act
        heapq.heappush(self._heap, timer)
        if len(self._heap) > 2 * len(self._live) + 100:
            self._heap = sorted(self._live.values())

    def cancel(self, key: Hashable) -> None:
        self._live.pop(key, None)

    @property
    def next_due(self) -> float:
        while self._heap and self._live.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def take_due(self) -> Iterator[Callable[[], None]]:
        now = self._clock()
        while self.next_due <= now:
            _, _, key, act = heapq.heappop(self._heap)
            del self._live[key]
            yield act


class Announcement(Generic[P]):
    """Something that can happen.

    Calling it calls each listener at once, in the order that they were added.
    """

    def __init__(self) -> None:
        self._listeners: list[Callable[P, None]] = []

    def listen(self, listener: Callable[P, None]) -> None:
        self._listeners.append(listener)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in self._listeners:
            listener(*args, **kwargs)


@frozen
class Announcements:
    """What the core tells whoever is built on top of it. It does not know who that is."""

    player_welcomed: Announcement[[Player]] = Factory(Announcement)
    player_dropped: Announcement[[Player]] = Factory(Announcement)
    player_expelled: Announcement[[Player]] = Factory(Announcement)  # The operator has sent them away.
    player_erased: Announcement[[]] = Factory(Announcement)
    connection_closed: Announcement[[Connection]] = Factory(Announcement)
    # A hand or a game has begun or ended at the table, or the table has closed.
    table_progressed: Announcement[[OpenTable, Effect]] = Factory(Announcement)
    # Whatever a listener writes to the store now is saved in the same commit as what led to it.
    about_to_commit: Announcement[[]] = Factory(Announcement)
    minute_passed: Announcement[[]] = Factory(Announcement)


@frozen
class Context:
    config: Config
    store: Store
    chance: Random
    # This counts the server's total uptime, which is saved across restarts. A wrong date cannot change it.
    clock: Clock
    wall_clock: Clock  # This is used only to put dates on things.
    timers: Timers
    dealer: Dealer
    outbox: Outbox = Factory(Outbox)
    announce: Announcements = Factory(Announcements)

    @property
    def date(self) -> str:
        return iso_date(self.wall_clock())

    def notify(self, connections: Iterable[Connection | None], text: str, table: str | None = None) -> None:
        """Say something in the server's own name."""
        self.outbox.say(connections, Chat(self.config.name, text, table, notice=True))


def iso_date(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")
