"""What a screen is, and what it may ask of the window around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from attrs import frozen

from hearts_client.session.session import Session
from hearts_client.session.sitting import Sitting
from hearts_client.tui.canvas import Box, Canvas


@frozen
class Action:
    """Something that a key does. With a `label` it is listed at the foot, where it can be clicked too.

    If it raises `Failure`, the player is shown why.
    """

    key: str
    label: str
    act: Callable[[], None]
    seldom: bool = False  # It is listed only under `more`.


@frozen
class Question:
    """A line of text to be typed at the foot of the window."""

    label: str
    answered: Callable[[str], None]
    limit: int
    text: str | None = ""  # what the line starts with; None keeps what is there
    chat: bool = False


class Desk:
    """The session, and the dialogs and the question that lie on top of it."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.dialogs: list[Screen] = []
        self.question: Question | None = None
        self.to_copy = ""  # This is waiting to be put on the terminal's clipboard.

    def open(self, dialog: "Screen") -> None:
        self.dialogs.append(dialog)

    def close(self) -> None:
        del self.dialogs[-1:]

    def ask(self, question: Question) -> None:
        self.question = question


class Screen(ABC):
    fades = True  # what lies under it, when it is a dialog
    about_the_game = False  # It closes when the table goes from playing to waiting, or back.

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.session = desk.session

    @property
    def sitting(self) -> Sitting:
        """For the screens that are shown only at a table."""
        assert self.session.sitting
        return self.session.sitting

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> None: ...

    @abstractmethod
    def actions(self) -> list[Action]: ...

    def take_back_escape(self) -> None:  # noqa: B027
        """For a screen on which Esc does more than open or close a dialog."""

    def press(self, key: str) -> None:
        for action in self.actions():
            if action.key == key.lower():
                return action.act()
        return None
