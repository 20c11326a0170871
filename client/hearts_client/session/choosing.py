"""Choosing among a prompt's options, at a table or in an exercise."""

from abc import ABC, abstractmethod

from hearts_client.session.picking import Picker
from hearts_client.session.preferences import Preferences
from hearts_client.text import wording
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.view import View
from hearts_protocol.text import counted, quote


class Choosing(ABC):
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.picker: Picker | None = None

    @property
    @abstractmethod
    def view(self) -> View: ...

    @property
    @abstractmethod
    def why_no_choice(self) -> str:
        """While there is no picker."""

    @abstractmethod
    def answer(self, *choice: str) -> None: ...

    def check(self, option: str) -> Picker:
        """Raises `Failure`, with the reason, if the option cannot be picked now."""
        if self.picker is None:
            raise Failure(self.why_no_choice)
        if option in self.picker.prompt.options:
            return self.picker
        if not isinstance(option, Card):
            raise Failure(f"{quote(option)} is not one of your choices.")
        held = option in self.view.hand
        raise Failure(wording.restriction(self.view) if held else f"You do not hold the {option.label}.")

    def pick(self, option: str) -> None:
        """Play an option or, where they are confirmed together, mark or unmark it."""
        picker = self.check(option)
        if not picker.marks:
            self.answer(option)
        elif not picker.toggle(option):
            raise Failure(f"You have {counted(picker.prompt.count, 'card')} already. Put one back first.")

    def click(self, option: str) -> None:
        picker = self.check(option)
        if self._preferences.click_twice and not picker.marks and picker.cursor != option:
            picker.cursor = option
        else:
            self.pick(option)
