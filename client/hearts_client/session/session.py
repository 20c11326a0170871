"""What the player knows and intends. Messages and the player's actions go in; commands come out."""

import itertools
import math
from collections.abc import Callable
from contextlib import suppress

from attrs import evolve

from hearts_client.preferences import Preferences
from hearts_client.seating import Seating
from hearts_client.session import wording
from hearts_client.session.journal import Journal
from hearts_client.session.sitting import Sitting
from hearts_protocol import commands
from hearts_protocol.address import Address
from hearts_protocol.commands import Command, CommandId, Secret
from hearts_protocol.errors import Code, Failure
from hearts_protocol.messages import Chat, Error, Left, Message, Ok, Tables, Update, Welcome
from hearts_protocol.text import MAX_REMARK, tidy


class Session:
    """In the lobby, unless there is a `sitting`. A `solo` session has no lobby, and ends with its table."""

    def __init__(
        self, seating: Seating, preferences: Preferences, clock: Callable[[], float], solo: bool = False
    ) -> None:
        self.preferences = preferences
        self.clock = clock
        self.solo = solo
        self.changed: Callable[[], None] = lambda: None  # wakes the shell
        self.invitation: list[str] = []  # what others can type to join, if we are the host
        self.outbox: list[Command] = []
        self.unanswered: dict[CommandId, Command] = {}
        self.welcome = Welcome(0, "", Secret(""))
        self.tables: Tables | None = None
        self.lists_heard = 0  # in answer to us, as opposed to the changes that follow
        self.sitting: Sitting | None = None
        self.journal = Journal()
        self.notice = ""  # a remark on the player's last action
        self.finished = False
        self._seating = seating
        self._arriving = True
        self._ids = itertools.count(1)
        self._rung_for: int | None = None

    def hear(self, message: Message) -> None:
        """Raises `Failure` if the player cannot have what they came for."""
        match message:
            case Welcome():
                self.welcome = message
                if not message.table:
                    self.send(self._seating.first_request(message) or commands.List(follow=True))
            case Ok():
                self.lists_heard += isinstance(self.unanswered.pop(message.id, None), commands.List)
            case Error():
                self._refused(self.unanswered.pop(message.id, None), message)
            case Tables():
                self.tables, self._arriving = message, False
            case Update() if self.sitting:
                self.sitting.hear(message)
            case Update():
                self.journal.clear()
                self.sitting = Sitting(message, self.preferences, self.journal, self.send, self.clock())
                self._arriving = False
            case Chat():
                self.journal.hear(message)
            case Left():
                self._left(message)
        self.tick(refused=isinstance(message, Error))

    def _refused(self, command: Command | None, error: Error) -> None:
        self.notice = error.message
        if self._arriving:
            request = self._seating.next_request(error)
            if request is None and self._seating.insists:
                raise error.refusal()
            self.notice = "" if request else error.message
            self.send(request or commands.List(follow=True))
        elif isinstance(command, commands.Move) and self.sitting and error.code != Code.STALE_PROMPT:
            self.sitting.offer_again()

    def _left(self, left: Left) -> None:
        why = {"left": "", "deserted": f"Everyone has left {left.table}."}
        self.notice = why.get(left.reason, f"The server closed {left.table}: {left.reason}.")
        self.sitting = None
        self.journal.clear()
        if not self.solo:
            self.send(commands.List(follow=True))
        elif self.notice:
            raise Failure(self.notice)

    @property
    def next_tick(self) -> float:
        return self.sitting.next_tick if self.sitting else math.inf

    def tick(self, refused: bool = False) -> None:
        """A new turn clears the notice, unless it is the turn that was just `refused`."""
        if sitting := self.sitting:
            before = sitting.picker
            sitting.tick(self.clock())
            if sitting.picker and before is None and not refused:
                self.notice = ""

    def take_bell(self) -> bool:
        """True once for each turn that deserves one. Against bots alone, your turn is no news."""
        picker = self.sitting.picker if self.sitting else None
        if not self.sitting or not picker or picker.prompt.id == self._rung_for:
            return False
        self._rung_for = picker.prompt.id
        return self.preferences.bell and not picker.automatic and not self.sitting.alone

    def send(self, command: Command) -> None:
        command = evolve(command, id=next(self._ids))
        self.unanswered[command.id] = command
        self.outbox.append(command)
        self.changed()

    def say(self, text: str) -> None:
        word, _, name = text.strip().partition(" ")
        if word.casefold() in ("/mute", "/unmute"):
            self.notice = self.journal.toggle_mute(name.strip())
        elif word:
            self.send(commands.Say(tidy(text, "A remark", MAX_REMARK)))

    def remember_server(self, address: Address) -> None:
        if not self.solo and not self.invitation:
            with suppress(Failure):
                self.preferences.remember_server(address.short)

    @property
    def cost_of_quitting(self) -> str:
        """What the player should be asked about first, if anything."""
        if self.invitation:
            return "You are the host: quitting ends the games here for everyone."
        if self.sitting and self.sitting.in_a_game:
            return "The game is not over yet." if self.solo else wording.LEAVING
        return ""

    def quit(self) -> None:
        self.finished = True
        if self.sitting:
            self.send(commands.Leave())
        self.changed()
