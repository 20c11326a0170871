"""One table: its seats, its game, and who hears what.

Each method checks before it changes anything, so a `Refusal` leaves the table as it was.
"""

import itertools
import logging
from collections.abc import Iterator, Sequence
from random import Random

from attrs import Factory, define

from hearts_protocol import events, game
from hearts_protocol.deal import shuffle_and_deal
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.events import Event
from hearts_protocol.game import Game, Phase
from hearts_protocol.messages import Listing, Prompt, Update
from hearts_protocol.rules import Rules
from hearts_protocol.view import Occupants, project
from hearts_server.config import Config
from hearts_server.core.effects import AskHouse, Effect, Send
from hearts_server.core.players import Player
from hearts_server.core.prompts import open_prompt
from hearts_server.core.seats import Seat

log = logging.getLogger(__name__)


@define
class Room:
    """What all the tables of a server share."""

    config: Config
    chance: Random
    effects: list[Effect] = Factory(list)
    game_numbers: Iterator[int] = Factory(lambda: itertools.count(1))


class Table:
    def __init__(self, room: Room, name: str, rules: Rules, *, autostart: bool, quick: bool) -> None:
        self._room = room
        self.name = name
        self.autostart = autostart
        self.quick = quick
        self.seats = [Seat(number) for number in range(rules.players)]
        self.players: list[Player] = []  # in order of arrival; the first has the creator's say
        self.game = Game(rules)
        self.game_number = 0

    @property
    def open_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.empty]

    def seat_of(self, player: Player) -> Seat:
        return next(seat for seat in self.seats if seat.player is player)

    def listing(self) -> Listing:
        return Listing(self.name, self.game.phase, self.game.rules, self._occupants())

    def prompt(self, seat: Seat) -> Prompt | None:
        return open_prompt(self.game, self.game_number, seat.number)

    def free_seat(self, number: int | None) -> Seat:
        """The seat asked for, or else the first open one."""
        if number is not None and not 0 <= number < len(self.seats):
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at {self.name} are 0 to {len(self.seats) - 1}.")
        if not self.open_seats:
            raise Refusal(Code.TABLE_FULL, f"Every seat at {self.name} is taken.")
        seat = self.open_seats[0] if number is None else self.seats[number]
        if not seat.empty:
            raise Refusal(Code.SEAT_TAKEN, f"{seat.name} has that seat.")
        return seat

    def sit(self, player: Player, seat: Seat) -> None:
        seat.player, player.table = player, self
        seat.unheard.clear()
        self.players.append(player)
        self._announce(events.Seated(seat.number, seat.name), newcomer=seat)
        if self.autostart and not self.open_seats:
            self._begin()

    def unseat(self, player: Player) -> None:
        """Once the cards are out, the seat goes to a house bot."""
        seat = self.seat_of(player)
        self.players.remove(player)
        seat.player = player.table = seat.prompted = None
        seat.wants_rematch = False
        if self.game.phase is not Phase.WAITING:
            seat.bot = self._room.config.default_bot
        if self.players:
            self._announce(events.Unseated(seat.number, player.name))
            self._rematch_if_agreed()

    def dropped(self, player: Player) -> None:
        self._announce(events.Dropped(self.seat_of(player).number))
        self._rematch_if_agreed()

    def returned(self, player: Player) -> None:
        seat = self.seat_of(player)
        self._announce(events.Returned(seat.number), newcomer=seat)

    def start(self, player: Player) -> None:
        if self.game.phase is not Phase.WAITING:
            raise Refusal(Code.WRONG_PHASE, "The game has already started.")
        if not self._may_start(player):
            raise Refusal(Code.NOT_ALLOWED, f"Only {self.players[0].name} can start this table.")
        filling = self.open_seats
        for seat in filling:
            seat.bot = self._room.config.default_bot
        self._begin(*(events.Seated(seat.number, seat.name) for seat in filling))

    def ask_rematch(self, player: Player) -> None:
        if self.game.phase is not Phase.OVER:
            raise Refusal(Code.WRONG_PHASE, "A rematch has to wait for the end of the game.")
        seat = self.seat_of(player)
        if not seat.wants_rematch:
            seat.wants_rematch = True
            self._announce(events.RematchAsked(seat.number))
            self._rematch_if_agreed()

    def move(self, seat: Seat, prompt_id: int, choice: Sequence[str]) -> None:
        """The one way in which anyone moves: a person, a bot or the house."""
        prompt = self.prompt(seat)
        if prompt is None:
            raise Refusal(Code.STALE_PROMPT, "It is not your turn.", "not_your_turn")
        if prompt.id != prompt_id:
            raise Refusal(Code.STALE_PROMPT, f"Your open prompt is {prompt.id}, not {prompt_id}.", "wrong_id")
        self.game, happened = game.move(self.game, seat.number, choice)
        self._announce(*happened)
        if self.game.needs_deal:
            self._deal()
        elif self.game.phase is Phase.OVER:
            log.info(
                "game %d at %s is over: totals %s", self.game_number, self.name, self.game.sheet[-1].totals
            )

    def _may_start(self, player: Player | None) -> bool:
        return self.game.phase is Phase.WAITING and (self.quick or player is self.players[0])

    def _rematch_if_agreed(self) -> None:
        present = [seat for seat in self.seats if seat.player and seat.player.link]
        if self.game.phase is Phase.OVER and present and all(seat.wants_rematch for seat in present):
            self._begin()

    def _begin(self, *before: Event) -> None:
        for seat in self.seats:
            seat.wants_rematch = False
        self.game, self.game_number = Game(self.game.rules), next(self._room.game_numbers)
        log.info("game %d at %s: %s", self.game_number, self.name, ", ".join(s.name for s in self.seats))
        self._deal(*before)

    def _deal(self, *before: Event) -> None:
        self.game, happened = game.deal(self.game, shuffle_and_deal(self.game.rules, self._room.chance))
        self._announce(*before, *happened)

    def _occupants(self) -> Occupants:
        return tuple(seat.occupant(self._may_start(seat.player)) for seat in self.seats)

    def _announce(self, *happened: Event, newcomer: Seat | None = None) -> None:
        """Tell each seat as much as it asked to hear. A house bot hears only its prompts."""
        occupants = self._occupants()
        hand_ended = any(isinstance(event, events.HandScored) for event in happened)
        for seat in self.seats:
            seat.unheard += happened
            prompt = self.prompt(seat)
            newly_prompted = prompt is not None and prompt.id != seat.prompted
            seat.prompted = prompt.id if prompt else None
            link = seat.player.link if seat.player else None
            if link and (link.updates == "all" or newly_prompted or hand_ended or seat is newcomer):
                self._room.effects.append(Send(link, self._update(seat, prompt, occupants)))
            elif seat.bot and prompt and newly_prompted:
                update = self._update(seat, prompt, occupants)
                self._room.effects.append(AskHouse(seat.bot, self, seat.number, update, prompt))

    def _update(self, seat: Seat, prompt: Prompt | None, occupants: Occupants) -> Update:
        unheard, seat.unheard = tuple(seat.unheard), []
        return Update(self.name, unheard, project(self.game, seat.number, occupants), prompt)
