"""Things to do later. The core never sleeps: the shell asks when the next is due, and says when it is."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterator

Clock = Callable[[], float]


class Timers:
    """One timer a key: setting a key again replaces its timer."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._live: dict[Hashable, tuple[float, int, Callable[[], None]]] = {}
        self._heap: list[tuple[float, int, Hashable]] = []
        self._serials = itertools.count()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._live

    def set(self, key: Hashable, seconds: float, act: Callable[[], None]) -> None:
        due, serial = self.clock() + seconds, next(self._serials)
        self._live[key] = due, serial, act
        heapq.heappush(self._heap, (due, serial, key))
        if len(self._heap) > 2 * len(self._live) + 100:  # Most timers are replaced long before they are due.
            self._heap = sorted((due, serial, key) for key, (due, serial, _) in self._live.items())

    def cancel(self, key: Hashable) -> None:
        self._live.pop(key, None)

    def left(self, key: Hashable) -> float | None:
        return max(0, self._live[key][0] - self.clock()) if key in self._live else None

    @property
    def next_due(self) -> float:
        while self._heap:
            due, serial, key = self._heap[0]
            if key in self._live and self._live[key][1] == serial:
                return due
            heapq.heappop(self._heap)
        return math.inf

    def take_due(self) -> Iterator[tuple[Hashable, Callable[[], None]]]:
        now = self.clock()
        while self.next_due <= now:
            key = heapq.heappop(self._heap)[2]
            yield key, self._live.pop(key)[2]
