"""One table, and the game at it. `seating.py` has the comings and goings.

Each method checks before it changes anything, so a `Refusal` leaves the table as it was.
"""

import logging
from collections.abc import Sequence
from functools import lru_cache

from attrs import frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game import events
from hearts_protocol.game import state as game
from hearts_protocol.game.deal import shuffle_and_deal
from hearts_protocol.game.events import Event
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.game.view import Occupants
from hearts_protocol.record import StandIn
from hearts_protocol.wire.messages import Listing, Setup
from hearts_server.core.players import Player
from hearts_server.core.prompts import prompt_id
from hearts_server.core.room import Room
from hearts_server.core.scribe import Scribe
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
    clock: int = 0  # seconds a turn
    hints: bool | None = None
    opener: str = ""  # the player, and the origin, whose limits it counts against
    origin: str | None = None


@lru_cache(maxsize=256)
def _shared(rules: Rules) -> Rules:
    """Tables with equal rules have the very same, and so share all that is worked out from them."""
    return rules


class Table:
    def __init__(self, room: Room, table_id: int, name: str, rules: Rules, customs: Customs) -> None:
        self.room = room
        self.id = table_id
        self.name = name
        self.customs = customs
        self.seats = [Seat(number) for number in range(rules.players)]
        self.players: list[Player] = []  # the seated, in order of arrival
        self.watchers: list[Watcher] = []
        self.game = Game(_shared(rules))
        self.scribe = Scribe(room, name, self.seats)
        self.saved_at = self.changed_at_age = 0
        # Every update has these, so they are made only when they change.
        self.occupants: Occupants = ()
        self.setup = Setup()

    @property
    def in_play(self) -> bool:
        return self.game.phase not in (Phase.WAITING, Phase.OVER)

    @property
    def attended(self) -> bool:
        return any(player.link for player in self.players)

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

    def listing(self) -> Listing:
        seats = tuple(seat.number for seat in self.open_seats)
        return Listing(
            self.name,
            self.game.phase,
            self.game.rules,
            self.occupants,
            self.game.hand_number,
            seats,
            self.customs.clock,
        )

    def open_prompt(self, seat: Seat) -> int | None:
        on_turn = seat.number in self.game.turn
        return prompt_id(self.game, self.scribe.game_number, seat.number) if on_turn else None

    def reseated(self, *happened: Event, newcomer: Player | None = None) -> None:
        """Tell of a change to anything but the cards, and have it saved."""
        self.occupants = tuple(seat.occupant(self._may_start(seat.player)) for seat in self.seats)
        self.set_up()
        self.room.unsaved[self] = None
        tell(self, *happened, newcomer=newcomer)

    def set_up(self) -> None:
        customs, game_number = self.customs, self.scribe.game_number
        alone = sum(player.kind == "human" for player in self.players) == 1
        hints = alone if customs.hints is None else customs.hints
        self.setup = Setup(
            customs.code, customs.latecomers, len(self.watchers), customs.clock, hints, game_number
        )

    def check_start(self, player: Player) -> None:
        self.seat_of(player)
        if self.game.phase is not Phase.WAITING:
            raise Refusal(Code.WRONG_PHASE, "The game has already started.")
        if not self._may_start(player):
            raise Refusal(Code.NOT_ALLOWED, f"Only {self._starter.name} can start this table.")

    def start(self, bot: str) -> None:
        filling = self.empty_seats
        for seat in filling:
            seat.bot = bot
        self.begin(*(events.Seated(seat.number, seat.name) for seat in filling))

    def ask_rematch(self, player: Player) -> None:
        seat = self.seat_of(player)
        if self.game.phase is not Phase.OVER:
            raise Refusal(Code.WRONG_PHASE, "A rematch has to wait for the end of the game.")
        if not seat.wants_rematch:
            seat.wants_rematch = True
            self.reseated(events.RematchAsked(seat.number))
            self.rematch_if_agreed()

    def move(self, seat: Seat, prompt: int, choice: Sequence[str], by: StandIn | None = None) -> None:
        """The one way in which anyone moves: a person, a bot, the house or the clock."""
        if seat.prompted is None:
            raise Refusal(Code.STALE_PROMPT, "It is not your turn.", "not_your_turn")
        if seat.prompted != prompt:
            raise Refusal(
                Code.STALE_PROMPT, f"Your open prompt is {seat.prompted}, not {prompt}.", "wrong_id"
            )
        picks = game.read_choice(choice)
        self.game, happened = game.move(self.game, seat.number, picks)
        self.scribe.write_move(seat.number, picks, by)
        if seat.player and not by:
            seat.player.last_move = prompt, picks
        seat.timeouts = seat.timeouts + 1 if by == "timeout" else 0
        tell(self, *((events.TimedOut(seat.number), *happened) if by == "timeout" else happened))
        if self.game.turn:
            return
        self.scribe.close_hand(self.game)
        self.room.unsaved[self] = None
        if self.game.needs_deal:
            self._deal()
        else:
            result = zip(self.seats, self.game.sheet[-1].totals, strict=True)
            totals = ", ".join(f"{seat.name} {total}" for seat, total in result)
            log.info("game %d at %s is over: %s", self.scribe.game_number, self.name, totals)

    def place(self, player: Player, seat: Seat) -> events.Seated:
        seat.player, seat.bot, player.table = player, None, self
        seat.unheard.clear()
        self.players.append(player)
        return events.Seated(seat.number, player.name)

    def stop_watching(self, player: Player) -> bool:
        for seat in self.seats:
            if seat.heir is player:
                seat.heir = None
        before, self.watchers = self.watchers, [each for each in self.watchers if each.player is not player]
        self.set_up()
        return len(self.watchers) < len(before)

    def _may_start(self, player: Player | None) -> bool:
        return self.game.phase is Phase.WAITING and (self.customs.quick or player is self._starter)

    @property
    def _starter(self) -> Player:
        """Its opener or, when they have gone, the next to arrive."""
        return next((player for player in self.players if player.link), self.players[0])

    def rematch_if_agreed(self) -> None:
        if self.game.phase is Phase.OVER and all(seat.wants_rematch for seat in self.seats if seat.player):
            self.begin()

    def begin(self, *before: Event) -> None:
        for seat in self.seats:
            seat.wants_rematch = seat.left = False
        before += self._seat_heirs()
        self.game = Game(self.game.rules)
        self.scribe.begin(self.game)
        log.info(
            "game %d at %s: %s", self.scribe.game_number, self.name, ", ".join(s.name for s in self.seats)
        )
        self._deal(*before)

    def _seat_heirs(self) -> tuple[events.Seated, ...]:
        arrivals = [(seat.heir, seat) for seat in self.seats if seat.heir]
        for heir, _ in arrivals:
            self.stop_watching(heir)
        return tuple(self.place(heir, seat) for heir, seat in arrivals)

    def _deal(self, *before: Event) -> None:
        for seated in self._seat_heirs():
            self.scribe.credit(self.seats[seated.seat])
            self.scribe.write(seated)
            before += (seated,)
        cards = shuffle_and_deal(self.game.rules, self.room.chance)
        self.game, happened = game.deal(self.game, cards)
        self.scribe.write(cards)
        self.reseated(*before, *happened)
