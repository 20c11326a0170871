"""The clock that the server's timers run by."""

from collections.abc import Iterator
from contextlib import contextmanager

import trio

_LONGEST_GAP_SECONDS = 3


class Uptime:
    """The seconds for which the server has really run, without any for which it was suspended.

    It is read at least once a second, so a much longer gap means that the machine slept or the process was
    stopped. Nobody could play meanwhile, so no clock may run out for it.
    """

    def __init__(self) -> None:
        self._seconds = 0.0
        self._last_read = 0.0  # This is by Trio's clock.
        self._is_held = True  # The hub is made before Trio runs, and until then its time stands still.

    def start(self) -> None:
        self._last_read = trio.current_time()
        self._is_held = False

    def seconds(self) -> float:
        if not self._is_held:
            now = trio.current_time()
            if now - self._last_read <= _LONGEST_GAP_SECONDS:
                self._seconds += now - self._last_read
            self._last_read = now
        return self._seconds

    @contextmanager
    def held(self) -> Iterator[None]:
        """Let a whole block happen at one instant, which spares each move in it a look at Trio's clock."""
        self.seconds()
        self._is_held = True
        try:
            yield
        finally:
            self._is_held = False

    def deadline(self, due: float) -> float:
        """Return when, by Trio's clock, to wake for something that is due then by this one."""
        wait = min(due - self.seconds(), 1)
        return self._last_read + wait
