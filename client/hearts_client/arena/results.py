"""How a bot has behaved in a match, and the one rule by which it is disqualified."""

from collections import Counter

from attrs import Factory, define, frozen

from hearts_protocol.text import counted

NOT_ASKED = "not asked"  # the kind of fault that a move counts as if the bot has been given up on for a while
_MOST_TIMEOUTS = 6
_MOST_RESTARTS, _MOVES_A_RESTART = 30, 10
_MOST_FAULTS = 30
_EXAMPLES = 5


@frozen
class FaultExample:
    deal: int
    message: str
    detail: str
    position: str  # the update that it was sent, as JSON


@define
class Conduct:
    """It is kept in journals, so a new field needs a default."""

    moves: int = 0  # that it made without a fault
    seconds: float = 0
    longest: float = 0
    faults: Counter[str] = Factory(Counter)
    first_fault: str = ""
    restarts: int = 0  # of its process, after a fault
    examples: list[FaultExample] = Factory(list)  # the first fault of each of its first few faulty deals
    stopped: str = ""  # why a referee asked it for nothing more, if one did

    def add(self, more: "Conduct") -> None:
        self.moves += more.moves
        self.seconds += more.seconds
        self.longest = max(self.longest, more.longest)
        self.faults += more.faults
        self.restarts += more.restarts
        self.first_fault = self.first_fault or more.first_fault
        self.examples += more.examples[: _EXAMPLES - len(self.examples)]
        self.stopped = self.stopped or more.stopped

    def figures(self) -> dict[str, object]:
        times = {"ms_per_move": 1000 * self.seconds / max(self.moves, 1), "longest_ms": 1000 * self.longest}
        return {**times, "faults": dict(self.faults)}

    def why_too_slow(self, timeout: float) -> str:
        """Return a sentence if its timeouts or restarts are holding the whole match up."""
        if self.faults["timeout"] >= _MOST_TIMEOUTS:
            return f"It ran out of time {_MOST_TIMEOUTS} times, with {timeout:g} s for a move."
        if self.restarts >= max(_MOST_RESTARTS, self.moves / _MOVES_A_RESTART):
            return (
                f"Its process had to be started again {counted(self.restarts, 'time')}. {self._first_cause}"
            )
        return self.stopped

    def why_disqualified(self, timeout: float) -> str:
        """Return a sentence if it is. With faults at most of its moves, its mark would not be its own."""
        failed = self.faults.total()
        is_clear = failed - self.faults[NOT_ASKED] >= _MOST_FAULTS
        if why := self.why_too_slow(timeout):
            return why
        return (
            f"It failed at most of its moves. {self._first_cause}" if failed > self.moves and is_clear else ""
        )

    @property
    def _first_cause(self) -> str:
        return self.first_fault.partition("\n")[0]
