"""What has been said and done lately, and whom the player would rather not hear."""

from collections import deque
from collections.abc import Callable

from attrs import frozen

from hearts_protocol.wire.messages import Chat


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

    def note(self, text: str) -> None:
        """News of the people at the table, which is shown wherever their remarks are."""
        self.remarks.append(Line(text))
        self.write(self.remarks[-1])

    def forget_notes(self) -> None:
        """They stay in `lines`."""
        self.remarks = deque((line for line in self.remarks if line.speaker), self.remarks.maxlen)

    def hear(self, chat: Chat) -> None:
        if self._hears(chat.name):
            self.remarks.append(Line(chat.text, chat.name))
            self.write(self.remarks[-1])

    def mute(self, name: str, muted: bool) -> str:
        """The one named, or else everyone. What they have said goes too. Returns how things now stand."""
        if name:
            (self._muted.add if muted else self._muted.discard)(name.casefold())
        else:
            self.all_muted = muted
        heard = [line for line in self.remarks if line.speaker is None or self._hears(line.speaker)]
        self.remarks = deque(heard, self.remarks.maxlen)
        return f"{name or 'Chat'} is {'muted' if muted else 'not muted'}."

    def _hears(self, name: str) -> bool:
        return not self.all_muted and name.casefold() not in self._muted

    def clear(self) -> None:
        self.lines.clear()
        self.remarks.clear()
