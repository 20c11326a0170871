"""A token bucket, for the server and its gateway. It is handed its clock."""

from collections.abc import Callable

Clock = Callable[[], float]


class Allowance:
    """Up to `burst` at once, coming back at `per_second`."""

    __slots__ = ("_at", "_burst", "_clock", "_left", "_per_second")

    def __init__(self, clock: Clock, burst: float, per_second: float) -> None:
        self._clock, self._burst, self._per_second = clock, burst, per_second
        self._left, self._at = burst, clock()

    @classmethod
    def per_minute(cls, clock: Clock, count: int) -> "Allowance":
        return cls(clock, count, count / 60)

    @property
    def left(self) -> float:
        now = self._clock()
        self._left, self._at = min(self._burst, self._left + (now - self._at) * self._per_second), now
        return self._left

    @property
    def whole(self) -> bool:
        return self.left >= self._burst

    def take(self, cost: int = 1) -> bool:
        """A cost above what is left is still allowed, as a debt."""
        if self.left < 1:
            return False
        self._left -= cost
        return True
