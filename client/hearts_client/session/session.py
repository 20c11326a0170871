"""What the player knows and intends. Messages and the player's actions go in; commands come out."""

import math
from collections.abc import Callable

from hearts_client.preferences import SPEEDS, Preferences
from hearts_client.seating import Seating
from hearts_client.session import wording
from hearts_client.session.pacing import Frame, Pacer, Stage
from hearts_client.session.picking import Picker
from hearts_protocol import commands
from hearts_protocol.cards import Card
from hearts_protocol.commands import Command
from hearts_protocol.errors import Code
from hearts_protocol.game import read_choice
from hearts_protocol.messages import Error, Left, Message, Update, Welcome
from hearts_protocol.text import counted, quote
from hearts_protocol.view import View


class Session:
    def __init__(self, seating: Seating, preferences: Preferences, clock: Callable[[], float]) -> None:
        self.preferences = preferences
        self.clock = clock
        self.changed: Callable[[], None] = lambda: None  # wakes the shell
        self.invitation: list[str] = []  # what others can type to join, if we are the host
        self.outbox: list[Command] = []
        self.notice = ""  # a remark on the player's last action
        self.picker: Picker | None = None
        self.finished = False
        self._seating: Seating | None = seating
        self._pacer = Pacer()
        self._latest: Update | None = None
        self._answered: int | None = None

    @property
    def frame(self) -> Frame | None:
        return self._pacer.shown

    @property
    def view(self) -> View | None:
        return self.frame.update.view if self.frame else None

    def hear(self, message: Message) -> None:
        """Raises `Refusal` if the seat that was asked for cannot be had."""
        match message:
            case Welcome() if self._seating:
                if request := self._seating.first_request(message):
                    self.send(request)
            case Error() if self._seating:
                request = self._seating.next_request(message)
                if request is None:
                    raise message.refusal()
                self.send(request)
            case Error():
                self.notice = message.message
                if message.code == Code.ILLEGAL_MOVE:
                    self._answered = None
            case Update():
                self._seating, self._latest = None, message
                self._pacer.add(message)
            case Left():
                self.finished = True
        self.tick()

    def tick(self) -> None:
        """Show whatever has become due."""
        while self.next_tick <= self.clock():
            self._pacer.advance(self.clock())
        self._offer_prompt()

    @property
    def next_tick(self) -> float:
        if self._latest is None:
            return math.inf
        view = self._latest.view
        alone = all(
            each is None or each.kind == "house" or seat == view.seat
            for seat, each in enumerate(view.players)
        )
        return self._pacer.due(SPEEDS[self.preferences.speed], patient=alone)

    def _offer_prompt(self) -> None:
        """A prompt is offered once the table on screen has caught up with it, and while it is still open."""
        prompt = self.frame.update.prompt if self.frame and self.frame.stage is Stage.PLAY else None
        still_open = self._latest.prompt if self._latest else None
        if not prompt or not still_open or prompt.id != still_open.id or prompt.id == self._answered:
            self.picker = None
        elif self.picker is None or self.picker.prompt.id != prompt.id:
            self.picker, self.notice = Picker(prompt), ""

    def send(self, command: Command) -> None:
        self.outbox.append(command)
        self.changed()

    def skip(self) -> None:
        self._pacer.skip()
        self.tick()
        self.changed()

    def may_pick(self, option: str) -> bool:
        """If not, the notice says why."""
        view, picker = self.view, self.picker
        if view is None or picker is None:
            self.notice = "It is not your turn."
        elif option in picker.prompt.options:
            return True
        elif not isinstance(option, Card):
            self.notice = f"{quote(option)} is not one of your choices."
        elif option in view.hand:
            self.notice = wording.restriction(view)
        else:
            self.notice = f"You do not hold the {option.label}."
        return False

    def pick(self, option: str) -> None:
        """Play an option or, where several are needed, mark or unmark it."""
        if not self.may_pick(option) or self.picker is None:
            return
        if not self.picker.marks:
            self.answer(option)
        elif not self.picker.toggle(option):
            self.notice = f"You have {counted(self.picker.prompt.count, 'card')} already. Put one back first."

    def answer(self, *choice: str) -> None:
        assert self.picker
        self._answered = self.picker.prompt.id
        self.send(commands.Move(self._answered, read_choice(choice)))
        self.picker = None

    def quit(self) -> None:
        self.finished = True
        self.send(commands.Leave())
