"""Making up one's mind about a prompt.

The cursor starts on nothing, unless there is only one option. So Enter, however early or often it is
pressed, never plays a card that the player did not point at.
"""

from hearts_protocol.game.state import Kind
from hearts_protocol.wire.messages import Prompt


class Picker:
    def __init__(self, prompt: Prompt, automatic: bool) -> None:
        self.prompt = prompt
        self.automatic = automatic  # autoplay will answer, unless the player does first
        self.marks = prompt.count > 1 or prompt.kind in (Kind.PASS, Kind.BURY)  # picked first, then confirmed
        self.cursor: str | None = prompt.options[0] if len(prompt.options) == 1 else None
        self.marked: list[str] = []
        self._resume_at: str | None = None

    @property
    def complete(self) -> bool:
        return len(self.marked) == self.prompt.count

    @property
    def confirming(self) -> bool:
        """The cursor has left the cards for the button that sends them."""
        return self.complete and self.cursor is None

    def step(self, direction: int, order: tuple[str, ...]) -> None:
        """Move the cursor to the next option, in the `order` on screen."""
        origin = self.cursor or self._resume_at
        if origin in order:
            self.cursor = order[(order.index(origin) + direction) % len(order)]
        else:
            self.cursor = order[0 if direction > 0 else -1]

    def toggle(self, option: str) -> bool:
        """Mark or unmark an option. False if there are enough already."""
        room = option in self.marked or not self.complete
        if option in self.marked:
            self.marked.remove(option)
        elif room:
            self.marked.append(option)
        self.cursor, self._resume_at = None if self.complete else option, option
        return room
