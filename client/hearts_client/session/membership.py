"""What a server says of its players, and of us as one of them."""

from collections.abc import Callable

from hearts_client.text import standings
from hearts_protocol.game.events import GameOver
from hearts_protocol.wire import commands
from hearts_protocol.wire.messages import Update
from hearts_protocol.wire.players import Devices, Profile, Standings


class Membership:
    """Each answer is None until it has come."""

    def __init__(self, send: Callable[[commands.Command], None]) -> None:
        self._send = send
        self.standings: Standings | None = None
        self.profile: Profile | None = None
        self.devices: Devices | None = None
        self._just_played = 0  # a rated game, whose effect we have asked about
        self._rated = 0, ""

    def ask_profile(self, command: commands.Profile) -> None:
        self.profile = None
        self._send(command)

    def hear_update(self, update: Update) -> None:
        over = any(isinstance(each, GameOver) for each in update.events)
        if over and update.setup.rated and update.view.seat is not None:
            self._just_played = update.setup.game
            self._send(commands.Profile())

    def hear(self, message: Standings | Profile | Devices) -> None:
        match message:
            case Standings():
                self.standings = message
            case Devices():
                self.devices = message
            case Profile() if self._just_played:
                if message.trend and message.trend[-1].game == self._just_played:
                    self._rated = self._just_played, standings.after_a_game(message)
                self._just_played = 0
            case Profile():
                self.profile = message

    def news_of(self, update: Update) -> str:
        """What that finished game has done to our rating."""
        return self._rated[1] if self._rated[0] == update.setup.game else ""
