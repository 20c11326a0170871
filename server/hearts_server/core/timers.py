"""Things to do later. The core never sleeps: the shell asks when the next is due, and says when it is."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterator

from hearts_protocol.limits import Clock

Key = tuple[Hashable, Hashable]  # a group, such as a table, and a name within it
_Timer = tuple[float, int, Key, Callable[[], None]]


class Timers:
    """One timer a key: setting a key again replaces its timer."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._groups: dict[Hashable, dict[Hashable, _Timer]] = {}
        self._heap: list[_Timer] = []  # holds cancelled timers too, until they reach the top
        self._tidy_at = 0
        self._serials = itertools.count()

    def _live(self, key: Key) -> _Timer | None:
        group = self._groups.get(key[0])
        return group.get(key[1]) if group else None

    def __contains__(self, key: Key) -> bool:
        return self._live(key) is not None

    def set(self, key: Key, seconds: float, act: Callable[[], None]) -> None:
        timer = self.clock() + seconds, next(self._serials), key, act
        self._groups.setdefault(key[0], {})[key[1]] = timer
        heapq.heappush(self._heap, timer)
        if len(self._heap) > self._tidy_at:  # Most timers are cancelled long before they are due.
            self._heap = [timer for group in self._groups.values() for timer in group.values()]
            heapq.heapify(self._heap)
            self._tidy_at = 2 * len(self._heap) + 100

    def cancel(self, key: Key) -> None:
        group = self._groups.get(key[0])
        if group and group.pop(key[1], None) and not group:
            del self._groups[key[0]]

    def cancel_group(self, group: Hashable) -> None:
        self._groups.pop(group, None)

    def left(self, key: Key) -> float | None:
        timer = self._live(key)
        return max(0, timer[0] - self.clock()) if timer else None

    @property
    def next_due(self) -> float:
        while self._heap and self._live(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def take_due(self) -> Iterator[tuple[Hashable, Callable[[], None]]]:
        """Each with its group."""
        now = self.clock()
        while self.next_due <= now:
            _, _, key, act = heapq.heappop(self._heap)
            self.cancel(key)
            yield key[0], act
