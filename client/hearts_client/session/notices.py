"""What the player is told in words: notices about their own actions, chat, and the story of the game."""

from collections import deque
from collections.abc import Callable

from attrs import frozen

from hearts_protocol.wire.messages import Chat

_LINES_KEPT = 200


class Notices:
    """Messages that stay on screen until the player next does something."""

    def __init__(self) -> None:
        self.reply = ""  # This answers the player's last action, usually to say why it failed.
        self.banner = ""  # This is news that must not be missed, so it is drawn over the top of the window.

    def tell(self, text: str) -> None:
        self.reply = text

    def announce(self, text: str) -> None:
        self.banner = text

    def take_reply(self) -> str:
        reply = self.reply
        self.reply = ""
        return reply

    def clear(self) -> None:
        self.reply = ""
        self.banner = ""


@frozen(eq=False)
class Line:
    text: str
    heard_at: float
    speaker: str | None = None  # It is None unless a person said this.


class Log:
    """What has been said and done lately in one place, which is a table or the lobby."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.story: deque[Line] = deque(maxlen=_LINES_KEPT)  # These are the lines that nobody spoke.
        self.is_all_muted = False
        self._clock = clock
        self._remarks: deque[Line] = deque(maxlen=_LINES_KEPT)
        self._unread: deque[Line] = deque(maxlen=_LINES_KEPT)
        self._muted: set[str] = set()
        self._listeners: list[Callable[[Line], None]] = []

    @property
    def remarks(self) -> list[Line]:
        """Return what people have said, unless they are muted, and the notes about them, oldest first."""
        return [line for line in self._remarks if self._is_heard(line)]

    @property
    def unread(self) -> list[Line]:
        return [line for line in self._unread if self._is_heard(line)]

    @property
    def is_anyone_muted(self) -> bool:
        return bool(self._muted)

    def listen(self, listener: Callable[[Line], None]) -> None:
        self._listeners.append(listener)

    def narrate(self, text: str) -> None:
        """Add a line to the story of the game."""
        self._add(Line(text, self._clock()), self.story)

    def note(self, text: str) -> None:
        """Add news of the people here, which is shown wherever their remarks are."""
        self._add(Line(text, self._clock()), self.story, self._remarks)

    def hear(self, chat: Chat, is_own: bool) -> None:
        line = Line(chat.text, self._clock(), chat.name)
        if self._is_heard(line):
            self._add(line, self._remarks, *([] if is_own else [self._unread]))

    def mark_read(self) -> None:
        self._unread.clear()

    def is_muted(self, name: str) -> bool:
        return name.casefold() in self._muted

    def mute(self, name: str, muted: bool) -> str:
        """Mute or unmute the one named, or else everyone. Return a sentence on how things now stand."""
        if not name:
            self.is_all_muted = muted
        elif muted:
            self._muted.add(name.casefold())
        else:
            self._muted.discard(name.casefold())
        return f"{name or 'Chat'} is {'muted' if muted else 'not muted'}."

    def forget_notes(self) -> None:
        """Take the notes out of the remarks, when they may be out of date. They stay in the story."""
        self._remarks = deque((line for line in self._remarks if line.speaker), _LINES_KEPT)

    def clear(self) -> None:
        self.story.clear()
        self._remarks.clear()
        self._unread.clear()

    def _is_heard(self, line: Line) -> bool:
        return line.speaker is None or not (self.is_all_muted or self.is_muted(line.speaker))

    def _add(self, line: Line, *lists: deque[Line]) -> None:
        for lines in lists:
            lines.append(line)
        for listener in self._listeners:
            listener(line)
