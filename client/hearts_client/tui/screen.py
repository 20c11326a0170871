"""What a screen is, and what it may ask of the window around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from attrs import frozen

from hearts_client.session.session import Session
from hearts_client.tui.canvas import Box, Canvas


@frozen
class Action:
    """Something that a key does. With a `label` it is listed at the foot, where it can be clicked too."""

    key: str
    label: str
    act: Callable[[], None]


class Desk:
    """The session, and the dialogs that lie on top of it."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.dialogs: list[Screen] = []

    def open(self, dialog: "Screen") -> None:
        self.dialogs.append(dialog)

    def close(self) -> None:
        self.dialogs.pop()


class Screen(ABC):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.session = desk.session

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> None: ...

    @abstractmethod
    def actions(self) -> list[Action]: ...

    def press(self, key: str) -> None:
        for action in self.actions():
            if action.key == key:
                return action.act()
        return None
