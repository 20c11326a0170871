"""What has been said and done lately, and whom the player would rather not hear."""

from collections import deque
from collections.abc import Callable

from attrs import frozen

from hearts_protocol.messages import Chat


@frozen
class Line:
    text: str
    speaker: str | None = None  # None for the game's own narration


class Journal:
    def __init__(self) -> None:
        self.lines: deque[Line] = deque(maxlen=200)
        self.remarks: deque[Line] = deque(maxlen=200)
        self.written: Callable[[Line], None] = lambda line: None
        self.all_muted = False
        self._muted: set[str] = set()

    def write(self, line: Line) -> None:
        self.lines.append(line)
        self.written(line)

    def hear(self, chat: Chat) -> None:
        if not self.all_muted and chat.name.casefold() not in self._muted:
            self.remarks.append(Line(chat.text, chat.name))
            self.write(self.remarks[-1])

    def toggle_mute(self, name: str = "") -> str:
        """Everyone, or the one named. Returns how things now stand."""
        if not name:
            self.all_muted = not self.all_muted
            return "Chat is muted." if self.all_muted else "Chat is back on."
        self._muted ^= {name.casefold()}
        return f"{name} is {'muted' if name.casefold() in self._muted else 'no longer muted'}."

    def clear(self) -> None:
        self.lines.clear()
        self.remarks.clear()
