"""Means with their standard errors, and a test that may be looked at after every sample."""

import math

NINETY_FIVE = 1.96  # standard errors
# Student's t for 95%, by the number of samples less one. Past these, a formula is close enough.
_FEW = (math.inf, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365)
# The shares of its wealth that each of several gamblers stakes on every sample.
_STAKES = (0.9, 0.5, 0.25, 0.1, 0.03)


class Mean:
    def __init__(self) -> None:
        self.count = 0
        self.mean = 0.0
        self._squares = 0.0

    def add(self, sample: float) -> None:
        self.count += 1
        step = sample - self.mean
        self.mean += step / self.count
        self._squares += step * (sample - self.mean)

    @property
    def stderr(self) -> float | None:
        return math.sqrt(self._squares / (self.count - 1) / self.count) if self.count > 1 else None

    @property
    def excludes_zero(self) -> bool:
        """Whether its 95% interval does. That is a fair test only for a fixed number of samples."""
        free = max(self.count - 1, 0)
        errors = _FEW[free] if free < len(_FEW) else NINETY_FIVE + 2.372 / free + 3.2 / free**2
        return self.stderr is not None and abs(self.mean) > errors * self.stderr


class Wager:
    """Tests by betting whether the mean of samples within ±`bound` is zero.

    Half the gamblers bet that it is above, and half below. If it is zero the bets are fair, and by Ville's
    inequality their mean wealth *ever* reaches 1/α with a chance of at most α. So stopping the moment that it
    does is sound.
    """

    def __init__(self, bound: float, alpha: float, signs: tuple[int, ...] = (1, -1)) -> None:
        """With one of the `signs`, it tests only whether the mean is on that side."""
        self._bound, self._goal = bound, 1 / alpha
        self._wealth = dict.fromkeys((sign * stake for stake in _STAKES for sign in signs), 1.0)
        self.settled = False

    def add(self, sample: float) -> None:
        if not self.settled:
            self._wealth = {
                stake: had * (1 + stake * sample / self._bound) for stake, had in self._wealth.items()
            }
            self.settled = sum(self._wealth.values()) / len(self._wealth) >= self._goal


class Margin:
    """Tests whether the mean is within ±`margin`, by one wager against each end of that."""

    def __init__(self, bound: float, alpha: float, margin: float) -> None:
        self._wagers = {sign * margin: Wager(bound + margin, alpha, (sign,)) for sign in (1, -1)}

    def add(self, sample: float) -> None:
        for shift, wager in self._wagers.items():
            wager.add(sample + shift)

    @property
    def settled(self) -> bool:
        return all(wager.settled for wager in self._wagers.values())
