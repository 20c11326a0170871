"""Things to do later. The core never sleeps: the shell asks when the next is due, and says when it is."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterator

from hearts_protocol.limits import Clock

_Timer = tuple[float, int, Hashable, Callable[[], None]]


class Timers:
    """One timer a key: setting a key again replaces its timer."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._live: dict[Hashable, _Timer] = {}
        self._heap: list[_Timer] = []  # holds cancelled timers too, until they reach the top
        self._serials = itertools.count()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._live

    def set(self, key: Hashable, seconds: float, act: Callable[[], None]) -> None:
        self.set_at(key, self.clock() + seconds, act)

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
        now = self.clock()
        while self.next_due <= now:
            _, _, key, act = heapq.heappop(self._heap)
            del self._live[key]
            yield act
