"""What a screen is, how it binds keys, and how it opens dialogs and starts the declared actions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from attrs import frozen

from hearts_client.actions import general
from hearts_client.actions.action import Action, in_words
from hearts_client.actions.outcomes import Confirmation, Outcome
from hearts_client.session.session import Session
from hearts_client.session.table import TableSession
from hearts_client.tui.canvas import Box, Canvas
from hearts_protocol.errors import Failure

MENU_KEYS = "g", "."
_KEY_NAMES = {"escape": "Esc", " ": "Space", "pageup": "PgUp", "pagedown": "PgDn"}


def key_name(key: str) -> str:
    return _KEY_NAMES.get(key, key.capitalize() if len(key) > 1 else key)


@frozen
class Binding:
    """Something that can be done on one screen. If it raises `Failure`, the player is shown why."""

    key: str  # This is empty if it can be reached only through the menu.
    label: str  # Unless this is empty, the binding is shown at the foot, where it can be clicked.
    act: Callable[[], None]
    title: str = ""  # Unless this is empty, the binding has a line in the menu.
    on_key: Callable[[], None] | None = None  # If this is set, the key calls it in place of `act`.
    is_held: bool = False  # Its key acts only after a moment, as `Action.held` describes.


@frozen
class Question:
    """A line of text to be typed at the foot of the window."""

    label: str
    answered: Callable[[str], None]
    limit: int
    text: str | None = ""  # The line starts with this. None keeps what is there.
    is_chat: bool = False


@frozen
class Choice:
    """One of a short list of things to pick, such as the bots that could fill a table."""

    title: str
    options: tuple[str, ...]
    picked: Callable[[str], None]


class DialogStack:
    """The dialogs and the question that lie on top of the main screen."""

    def __init__(
        self, session: Session, screen_for: "Callable[[DialogStack, Outcome | Choice], Screen | None]"
    ) -> None:
        self.session = session
        self.dialogs: list[Screen] = []
        self.question: Question | None = None
        self.to_copy = ""  # This is waiting to be put on the terminal's clipboard.
        self._screen_for = screen_for

    def open(self, dialog: "Screen") -> None:
        self.dialogs.append(dialog)

    def close(self) -> None:
        del self.dialogs[-1:]

    def ask(self, question: Question) -> None:
        self.question = question

    def copy(self, text: str) -> None:
        self.to_copy = text

    def show(self, outcome: Outcome | Choice) -> None:
        if dialog := self._screen_for(self, outcome):
            self.open(dialog)

    def perform(self, action: Action, text: str = "") -> None:
        self.show(action.perform(self.session, text))

    def start(self, action: Action, text: str = "") -> None:
        """Ask for the action's argument, if it needs one, and then perform it."""
        if why := action.why_not(self.session):
            raise Failure(why)
        argument = action.argument
        if argument and argument.prompt:
            text = text or in_words(argument.start, self.session)
            answered = partial(self._answered, action)
            self.ask(Question(argument.prompt, answered, argument.limit, text, is_chat=argument.is_remark))
        elif argument and argument.choices and (options := argument.choices(self.session)):
            title = action.describe(self.session)
            self.show(Choice(title, tuple(options), partial(self.perform, action)))
        else:
            self.perform(action)

    def start_by_key(self, action: Action) -> None:
        """Start an action whose key may have been an accident. Unless it is instant, ask for Enter."""
        session = self.session
        if action.why_not(session) or action.is_instant(session) or in_words(action.confirm, session):
            self.start(action)
        else:
            self.show(Confirmation(action.verb, "", partial(action.perform, session)))

    def binding(self, action: Action, key: str, label: str) -> Binding:
        """Bind a key, on one screen, to a declared action."""
        return Binding(
            key,
            label,
            partial(self.start, action),
            on_key=partial(self.start_by_key, action),
            is_held=action.held and action.is_instant(self.session),
        )

    def way_out(self, screen: "Screen") -> Binding:
        """Bind Esc for a screen that may be a dialog, or may be all that the program is showing."""
        if screen in self.dialogs:
            return Binding("escape", "close", self.close)
        if general.end_practice.applies(self.session):
            return self.binding(general.end_practice, "escape", "back")
        # Such a screen has no game to lose, so there is no need to ask first.
        return Binding("escape", "quit", partial(self.start, general.quit), is_held=True)

    def _answered(self, action: Action, text: str) -> None:
        try:
            if text.strip():
                self.perform(action, text.strip())
        except Failure:
            if not action.why_not(self.session):
                self.start(action, text)  # Reopen the prompt, so that a correction is not read as table keys.
            raise


class Screen(ABC):
    fades = True  # As a dialog, it dims what lies under it.
    is_about_the_game = False  # As a dialog, it closes when the table goes from playing to waiting, or back.
    takes_typing = False  # Words that are typed here are meant for it, and not for the chat.
    offers_actions = False  # The declared actions have their keys and their menu here.

    def __init__(self, stack: DialogStack) -> None:
        self.stack = stack
        self.session = stack.session

    @property
    def table(self) -> TableSession:
        return self.session.here

    @property
    def next_tick(self) -> float:
        """When it next has to be redrawn even if the session does not change."""
        return math.inf

    @abstractmethod
    def draw(self, canvas: Canvas, box: Box) -> None: ...

    @abstractmethod
    def bindings(self) -> list[Binding]: ...

    def takes(self, key: str) -> bool:
        """Use a key as typing, if it is that here, and return whether it was. Otherwise it is a binding's."""
        return False

    def take_back_escape(self) -> None:  # noqa: B027
        """Undo whatever `takes` did with an Esc that has proved to be the start of another key."""

    def closing_keys(self, action: Action | None) -> list[Binding]:
        """Return Esc, Enter and the keys of the action that opened this dialog, all bound to close it."""
        others = ("enter", *(action.keys if action else ()))
        return [
            *(Binding(key, "", self.stack.close) for key in others),
            Binding("escape", "close", self.stack.close),
        ]
