"""Choosing among a prompt's options, at a table or in an exercise.

The cursor starts on nothing, unless there is only one option. So Enter, however early or often it is
pressed, never plays a card that the player did not point at.
"""

from abc import ABC, abstractmethod

from hearts_client.session.preferences import Preferences
from hearts_client.text import wording
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.state import Kind
from hearts_protocol.game.view import View
from hearts_protocol.text import counted, quote
from hearts_protocol.wire.messages import Prompt


class Picker:
    """The cursor and the marked cards, while the player makes up their mind about one prompt."""

    def __init__(self, prompt: Prompt, automatic: bool) -> None:
        self.prompt = prompt
        self.automatic = automatic  # Autoplay will answer, unless the player does so first.
        # If this is true, options are marked one by one, and then confirmed together.
        self.marks = prompt.count > 1 or prompt.kind in (Kind.PASS, Kind.BURY)
        self.cursor: str | None = prompt.options[0] if len(prompt.options) == 1 else None
        self.marked: list[str] = []
        self._resume_at: str | None = None

    @property
    def complete(self) -> bool:
        return len(self.marked) == self.prompt.count

    @property
    def confirming(self) -> bool:
        """Whether the cursor has left the cards for the button that sends them."""
        return self.complete and self.cursor is None

    def point_at(self, option: str | None) -> None:
        self.cursor = option

    def select(self, choice: tuple[str, ...]) -> None:
        """Mark or point at exactly these options, so that Enter would send them."""
        self.marked = list(choice) if self.marks else []
        self.cursor = choice[0] if choice and not self.marks else None

    def step(self, direction: int, order: tuple[str, ...]) -> None:
        """Move the cursor to the next option, in the `order` that they have on screen."""
        origin = self.cursor or self._resume_at
        if origin in order:
            self.cursor = order[(order.index(origin) + direction) % len(order)]
        else:
            self.cursor = order[0 if direction > 0 else -1]

    def toggle(self, option: str) -> None:
        """Mark or unmark an option. Raises `Failure` if enough are marked already."""
        is_one_too_many = option not in self.marked and self.complete
        if option in self.marked:
            self.marked.remove(option)
        elif not is_one_too_many:
            self.marked.append(option)
        self.cursor = None if self.complete else option
        self._resume_at = option
        if is_one_too_many:
            raise Failure(f"You have {counted(self.prompt.count, 'card')} already. Put one back first.")


class Chooser(ABC):
    """Somewhere that the player may be asked to choose. Its `picker` is None while they are not."""

    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.picker: Picker | None = None

    @property
    @abstractmethod
    def view(self) -> View: ...

    @property
    @abstractmethod
    def why_no_choice(self) -> str: ...

    @abstractmethod
    def answer(self, *choice: str) -> None: ...

    def check(self, option: str) -> Picker:
        """Raise `Failure`, with the reason, if the option cannot be picked now."""
        if self.picker is None:
            raise Failure(self.why_no_choice)
        if option in self.picker.prompt.options:
            return self.picker
        if not isinstance(option, Card):
            raise Failure(f"{quote(option)} is not one of your choices.")
        is_held = option in self.view.hand
        raise Failure(wording.restriction(self.view) if is_held else f"You do not hold the {option.label}.")

    def pick(self, option: str) -> None:
        """Play an option or, where several are confirmed together, mark or unmark it."""
        picker = self.check(option)
        if picker.marks:
            picker.toggle(option)
        else:
            self.answer(option)

    def click(self, option: str) -> None:
        picker = self.check(option)
        if self._preferences.click_twice and not picker.marks and picker.cursor != option:
            picker.point_at(option)
        else:
            self.pick(option)
