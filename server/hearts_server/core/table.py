"""One table: its seats and its game.

Each method checks before it changes anything, so a `Refusal` leaves the table as it was.
"""

import logging
from collections.abc import Sequence

from attrs import frozen

from hearts_protocol import events, game
from hearts_protocol.deal import shuffle_and_deal
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.events import Event
from hearts_protocol.game import Game, Phase
from hearts_protocol.messages import Listing, Prompt, Setup
from hearts_protocol.rules import Rules
from hearts_protocol.view import Occupants
from hearts_server.core.players import Player
from hearts_server.core.prompts import open_prompt
from hearts_server.core.room import Room
from hearts_server.core.seats import Seat, Watcher
from hearts_server.core.telling import tell

log = logging.getLogger(__name__)


@frozen(kw_only=True)
class Customs:
    """How a table is run, as opposed to how its game is played."""

    autostart: bool = True
    quick: bool = False
    latecomers: bool = False
    code: str | None = None  # makes it private


class Table:
    def __init__(self, room: Room, name: str, rules: Rules, customs: Customs) -> None:
        self.room = room
        self.name = name
        self.customs = customs
        self.seats = [Seat(number) for number in range(rules.players)]
        self.players: list[Player] = []  # the seated, in order of arrival
        self.watchers: list[Watcher] = []
        self.game = Game(rules)
        self.game_number = 0

    @property
    def key(self) -> str:
        """What it is found by."""
        return (self.customs.code or self.name).casefold()

    @property
    def company(self) -> list[Player]:
        return [*self.players, *(watcher.player for watcher in self.watchers)]

    @property
    def empty_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.empty]

    @property
    def open_seats(self) -> list[Seat]:
        """Empty seats first, then those that a latecomer may have from a house bot."""
        bots = [seat for seat in self.seats if seat.bot and not seat.player and not seat.heir]
        return self.empty_seats + (bots if self.customs.latecomers else [])

    def seat_of(self, player: Player) -> Seat:
        for seat in self.seats:
            if seat.player is player:
                return seat
        raise Refusal(Code.NOT_SEATED, "You are only watching.")

    def occupants(self) -> Occupants:
        return tuple(seat.occupant(self._may_start(seat.player)) for seat in self.seats)

    def setup(self) -> Setup:
        return Setup(self.customs.code, self.customs.latecomers, len(self.watchers))

    def listing(self) -> Listing:
        seats = tuple(seat.number for seat in self.open_seats)
        return Listing(
            self.name, self.game.phase, self.game.rules, self.occupants(), self.game.hand_number, seats
        )

    def prompt(self, seat: Seat) -> Prompt | None:
        return open_prompt(self.game, self.game_number, seat.number)

    def free_seat(self, number: int | None) -> Seat:
        """The seat asked for, or else the first open one."""
        if number is not None and not 0 <= number < len(self.seats):
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at {self.name} are 0 to {len(self.seats) - 1}.")
        if not self.open_seats:
            raise Refusal(Code.TABLE_FULL, f"Every seat at {self.name} is taken.")
        seat = self.open_seats[0] if number is None else self.seats[number]
        if seat not in self.open_seats:
            raise Refusal(Code.SEAT_TAKEN, f"{(seat.heir or seat).name} has that seat.")
        return seat

    def sit(self, player: Player, seat: Seat) -> None:
        """Once the cards are out, a latecomer watches until the next deal: the bot's hand stays hidden."""
        self._stop_watching(player)
        if self.game.phase is not Phase.WAITING:
            seat.heir = player
            self.watch(player)
            return
        tell(self, self._seat(player, seat), newcomer=player)
        if self.customs.autostart and not self.empty_seats:
            self._begin()

    def change_seat(self, player: Player, number: int) -> None:
        """Before the first deal, to an empty seat or in exchange with a house bot."""
        old = self.seat_of(player)
        if self.game.phase is not Phase.WAITING:
            raise Refusal(Code.WRONG_PHASE, "Seats are kept once the game has started.")
        if not 0 <= number < len(self.seats):
            raise Refusal(Code.NO_SUCH_SEAT, f"The seats at {self.name} are 0 to {len(self.seats) - 1}.")
        new = self.seats[number]
        if new.player not in (None, player):
            raise Refusal(Code.SEAT_TAKEN, f"{new.name} has that seat.")
        old.player, old.bot, new.player, new.bot = None, new.bot, player, None
        old.unheard, new.unheard = new.unheard, old.unheard
        tell(self, events.Seated(number, player.name), newcomer=player)

    def watch(self, player: Player) -> None:
        player.table = self
        self.watchers.append(Watcher(player))
        tell(self, newcomer=player)

    def leave(self, player: Player) -> None:
        """Once the cards are out, a seat goes to a house bot."""
        player.table = None
        if self._stop_watching(player):
            tell(self)
            return
        seat = self.seat_of(player)
        if self.game.phase is Phase.OVER:
            seat.gone = seat.occupant(may_start=False)
        if self.game.phase is not Phase.WAITING:
            seat.bot = self.room.config.default_bot
        self.players.remove(player)
        seat.player, seat.prompted, seat.wants_rematch = None, None, False
        if self.players:
            tell(self, events.Unseated(seat.number, player.name))
            self._rematch_if_agreed()

    def dropped(self, player: Player) -> None:
        if player not in self.players:
            self.leave(player)
            return
        tell(self, events.Dropped(self.seat_of(player).number))

    def returned(self, player: Player) -> None:
        back = [events.Returned(self.seat_of(player).number)] if player in self.players else []
        tell(self, *back, newcomer=player)

    def start(self, player: Player, bot: str) -> None:
        self.seat_of(player)
        if self.game.phase is not Phase.WAITING:
            raise Refusal(Code.WRONG_PHASE, "The game has already started.")
        if not self._may_start(player):
            raise Refusal(Code.NOT_ALLOWED, f"Only {self._creator.name} can start this table.")
        filling = self.empty_seats
        for seat in filling:
            seat.bot = bot
        self._begin(*(events.Seated(seat.number, seat.name) for seat in filling))

    def ask_rematch(self, player: Player) -> None:
        seat = self.seat_of(player)
        if self.game.phase is not Phase.OVER:
            raise Refusal(Code.WRONG_PHASE, "A rematch has to wait for the end of the game.")
        if not seat.wants_rematch:
            seat.wants_rematch = True
            tell(self, events.RematchAsked(seat.number))
            self._rematch_if_agreed()

    def move(self, seat: Seat, prompt_id: int, choice: Sequence[str]) -> None:
        """The one way in which anyone moves: a person, a bot or the house."""
        prompt = self.prompt(seat)
        if prompt is None:
            raise Refusal(Code.STALE_PROMPT, "It is not your turn.", "not_your_turn")
        if prompt.id != prompt_id:
            raise Refusal(Code.STALE_PROMPT, f"Your open prompt is {prompt.id}, not {prompt_id}.", "wrong_id")
        self.game, happened = game.move(self.game, seat.number, choice)
        tell(self, *happened)
        if self.game.needs_deal:
            self._deal()
        elif self.game.phase is Phase.OVER:
            log.info("game %d at %s is over: %s", self.game_number, self.name, self.game.sheet[-1].totals)

    def _seat(self, player: Player, seat: Seat) -> Event:
        seat.player, seat.bot, player.table = player, None, self
        seat.unheard.clear()
        self.players.append(player)
        return events.Seated(seat.number, player.name)

    def _stop_watching(self, player: Player) -> bool:
        for seat in self.seats:
            if seat.heir is player:
                seat.heir = None
        before, self.watchers = self.watchers, [each for each in self.watchers if each.player is not player]
        return len(self.watchers) < len(before)

    def _may_start(self, player: Player | None) -> bool:
        return self.game.phase is Phase.WAITING and (self.customs.quick or player is self._creator)

    @property
    def _creator(self) -> Player:
        """Or, when they have gone, the next to arrive."""
        return next((player for player in self.players if player.link), self.players[0])

    def _rematch_if_agreed(self) -> None:
        if self.game.phase is Phase.OVER and all(seat.wants_rematch for seat in self.seats if seat.player):
            self._begin()

    def _begin(self, *before: Event) -> None:
        for seat in self.seats:
            seat.wants_rematch, seat.gone = False, None
        self.game, self.game_number = Game(self.game.rules), next(self.room.game_numbers)
        log.info("game %d at %s: %s", self.game_number, self.name, ", ".join(s.name for s in self.seats))
        self._deal(*before)

    def _deal(self, *before: Event) -> None:
        for seat in self.seats:
            if heir := seat.heir:
                self._stop_watching(heir)
                before += (self._seat(heir, seat),)
        self.game, happened = game.deal(self.game, shuffle_and_deal(self.game.rules, self.room.chance))
        tell(self, *before, *happened)
