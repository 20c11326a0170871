"""All that a table knows, and what can be read off it. Only the modules of this package change it.

The server's `Player` comes to a table as a `Visitor`, and is kept there as a `Person`, in a `Seat` or as a
`Watcher`. Clients are shown each seat's holder as an `Occupant`.
"""

import math
from functools import lru_cache
from typing import Literal

from attrs import Factory, define, field, frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.events import Event
from hearts_protocol.game.rules import MAX_HANDS, Rules, why_unrated
from hearts_protocol.game.state import PLAYING, Decision, Game, Phase
from hearts_protocol.game.view import Occupants
from hearts_protocol.record import Header
from hearts_protocol.results import HOUSE_NAMES
from hearts_protocol.wire.commands import SetDeal, TableOptions, Updates
from hearts_protocol.wire.messages import Listing, Setup, Tally
from hearts_server.ratings import GameOutcome
from hearts_server.table.effects import Announce, Closed, Effect, SetTimer

_PER_HAND = 100
_PER_SERIES = MAX_HANDS * _PER_HAND
_FIRST_PASS, _FIRST_PLAY, _BURY, _MOON = 1, 10, 70, 80


@frozen(kw_only=True)
class TablePolicy(TableOptions):
    """The options that a player chose, and what only the server can choose.

    It is saved with the table, so a new field needs a default.
    """

    clock: int = 0  # The server's default has been filled in.
    code: str | None = None  # A private table is found by this, in place of its name.

    # The table is run by the earliest arrival who is connected, by anyone seated, or only by its organiser.
    in_charge: Literal["first", "anyone", "nobody"] = "first"
    rematches: bool = True  # Without them, asking for one only shows that a player is ready for more.
    watchable: bool = True
    plays_on: bool = False  # Others depend on its game ending, so it does not wait for people who are gone.
    deals: str | None = None  # Its deals follow from this seed. Without one, each is a fresh shuffle.
    set_deal: SetDeal | None = None  # Each of its games is this one hand.
    among_friends: bool = False  # Games are then unrated by default, and nobody is hurried.

    @property
    def organised(self) -> bool:
        """Whether an organiser who is not at the table gives out its seats and calls its pauses."""
        return self.in_charge == "nobody"


@frozen
class AbsenceRules:
    """What is done about people who are not there. It follows the server's settings, so it is not saved."""

    stand_in: str  # This house bot plays for them.
    grace_seconds: float
    abandon_seconds: float


@frozen
class PromptIds:
    """The ids of a game's prompts, each of which is a series and a place in the game.

    A game takes a new series when it begins, and again whenever it may have gone back.
    """

    series: int = 0
    kept: tuple[int, ...] = ()  # These ids, of an earlier series, were open when this one was taken.

    def of(self, game: Game, seat: int) -> int:
        """Return the id of a seat's prompt. The seat must have something to decide."""
        if game.phase is PLAYING:
            tricks = game.tricks
            step = _FIRST_PLAY + (
                (len(tricks) - 1) * game.rules.players + len(tricks[-1].cards) if tricks else 0
            )
        else:
            step = {Phase.PASSING: _FIRST_PASS + seat, Phase.BURYING: _BURY, Phase.MOON: _MOON}[game.phase]
        place = (game.hand_number - 1) * _PER_HAND + step
        for prompt in self.kept:
            if prompt % _PER_SERIES == place:
                return prompt
        return (self.series - 1) * _PER_SERIES + place


NEVER = math.inf


@define(eq=False)
class Person:
    id: str
    name: str
    kind: str
    updates: Updates
    connected: bool = True
    away: bool = False  # A house bot plays for them, though they may be connected.
    # They have just been seated, and must be told so whatever they have asked to hear.
    just_seated: bool = False
    games_in_a_row: int = 0
    last_total: int = 0  # in the last game that they finished here
    last_move: tuple[int, tuple[str, ...]] | None = None  # the prompt, and the choice


@define(eq=False)
class Watcher:
    person: Person
    unheard: list[Event] = Factory(list)
    grace_ends: float = NEVER  # Only someone in the queue is waited for.


@define(eq=False)
class Seat:
    number: int
    bot: str | None = None  # the house bot that plays here, perhaps for a person who is away
    person: Person | None = None
    heir: Person | None = None  # a latecomer who takes over from the bot at the next deal
    left: str = ""  # the name of whoever finished the game here, if they have since gone
    timeouts: int = 0  # This counts only those that come in a row.
    wants_rematch: bool = False
    unheard: list[Event] = Factory(list)
    prompted: int | None = None  # the open prompt, once it has been given
    decision: Decision | None = None  # This is what the open prompt asks.
    pauses: int = 0  # asked for from this seat, in this game
    turn_ends: float = NEVER
    turn_left: float = NEVER  # seconds, while the clock is stopped
    stepped_away_from: tuple[int, float] = (0, NEVER)  # a prompt, and when its clock was to run out
    hurried: int = 0  # the last prompt that the host had a bot answer
    grace_ends: float = NEVER

    @property
    def empty(self) -> bool:
        return self.person is None and self.bot is None

    @property
    def name(self) -> str:
        return self.person.name if self.person else self.left or HOUSE_NAMES[self.number]


@lru_cache(maxsize=256)
def shared(rules: Rules) -> Rules:
    """Return one object for all equal rules, so that tables share what is worked out from them."""
    return rules


@define(eq=False)
class TableState:
    name: str
    policy: TablePolicy
    absence: AbsenceRules
    game: Game
    seats: list[Seat]
    people: list[Person] = Factory(list)  # the seated and the queue, in order of arrival
    queue: list[Person] = Factory(list)  # They are watchers too.
    watchers: list[Watcher] = Factory(list)

    # The host has removed these players, who must stay out until the next game.
    removed: list[str] = Factory(list)
    tallies: dict[str, Tally] = Factory(dict)  # by player
    paused_by: str | None = None

    game_number: int = 0
    started: str = ""
    why_unrated_at_deal: str = ""
    header: Header | None = None  # of the game's record
    outcome: GameOutcome = field(default=GameOutcome())  # as of the last hand to be scored
    prompt_ids: PromptIds = field(default=PromptIds())
    lines: list[bytes] = Factory(list)  # the record of the hand in play
    awaited: type | None = None  # the input that has to come next, if one does
    closed: bool = False
    held_events: tuple[Event, ...] = ()  # to be told together with the next deal

    unattended_since: float | None = None
    abandoned_at: float = NEVER
    rematch_ends: float = NEVER
    pause_ends: float = NEVER
    opening_grace_ends: float = 0  # Until then, no clock runs out on someone who has yet to reconnect.
    # This is when the timer was last set for. It may be earlier than any deadline, but is never later.
    timer: float = NEVER

    # Every update has these, so they are made only when they change.
    occupants: Occupants = ()
    setup: Setup = field(default=Setup())

    # These belong to the input that is being handled.
    now: float = 0
    effects: list[Effect] = Factory(list)
    changed: bool = False

    @property
    def in_play(self) -> bool:
        return self.game.phase not in (Phase.WAITING, Phase.OVER)

    @property
    def is_friendly(self) -> bool:
        """Whether the next game would be unrated whatever its rules."""
        if self.policy.rated is not None:
            return not self.policy.rated
        company = [seat.person for seat in self.seats if seat.person or not (seat.bot or seat.heir)]
        heirs = [seat.heir for seat in self.seats if seat.heir]
        alone = [person and person.kind for person in company + heirs] == ["human"]
        return self.policy.among_friends or alone

    @property
    def why_unrated(self) -> str:
        """A clause that says why the game does not count, or nothing if it does. The deal settles it."""
        return self.why_unrated_at_deal if self.game.hand_number else self.why_next_is_unrated

    @property
    def why_next_is_unrated(self) -> str:
        if self.policy.set_deal:
            return "its deal was chosen"
        if why := why_unrated(self.game.rules):
            return why
        if self.policy.hints:
            return "hints are on"
        if self.is_friendly:
            return "it is a friendly"
        # Nobody is to forfeit a game that was dealt without them, unless they signed up with its organiser.
        someone_is_away = any(person.away or not person.connected for person in self.seated)
        return "someone is away" if someone_is_away and not self.policy.organised else ""

    @property
    def in_rated_game(self) -> bool:
        return self.in_play and not self.why_unrated_at_deal

    def check_unrated(self, verb: str) -> None:
        if self.in_rated_game:
            raise Refusal(Code.NOT_ALLOWED, f"This game is rated, so nobody can {verb}.", "rated")

    @property
    def played_out(self) -> bool:
        return self.game.phase is Phase.OVER or not (self.in_play or self.policy.rematches)

    @property
    def attended(self) -> bool:
        # A rated game waits instead, so that an outage is no forfeit.
        if self.policy.plays_on and self.in_play and not self.in_rated_game:
            return True
        return any(seat.person and seat.person.connected for seat in self.seats)

    @property
    def empty_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.empty]

    @property
    def house_seats(self) -> list[Seat]:
        """The seats that are a house bot's own, and not those where it stands in for someone."""
        return [seat for seat in self.seats if seat.bot and not seat.person]

    def open_seats(self) -> list[Seat]:
        """Return the empty seats, and then those that a latecomer may have from a house bot."""
        bots = [seat for seat in self.house_seats if not seat.heir]
        free = self.empty_seats + (bots if self.policy.latecomers else [])
        return [] if self.policy.organised else free

    def has_had_part(self, player: str) -> bool:
        """Return whether the table's game or its standings have this player's name in them."""
        return player in self.outcome.people or player in self.tallies

    def is_seated(self, player: str) -> bool:
        return any(seat.person and seat.person.id == player for seat in self.seats)

    def is_heir(self, player: str) -> bool:
        return any(seat.heir and seat.heir.id == player for seat in self.seats)

    def seat_of(self, player: str) -> Seat:
        for seat in self.seats:
            if seat.person and seat.person.id == player:
                return seat
        raise Refusal(Code.NOT_SEATED, "You are only watching.")

    @property
    def seated(self) -> list[Person]:
        return [seat.person for seat in self.seats if seat.person]

    @property
    def host(self) -> Person | None:
        """The earliest arrival who is still here, at a table that has a host.

        Someone who has dropped counts until a bot stands in for them, so that nobody can use the moment.
        """
        if self.policy.in_charge != "first" or not self.people:
            return None
        held = [seat.person for seat in self.seats if not seat.bot]
        return next((person for person in self.people if person.connected or person in held), self.people[0])

    @property
    def undecided(self) -> list[Person]:
        """The people whom a rematch waits for.

        A program asks only when a game ends, and not after a change.
        """
        people = [seat.person for seat in self.seats if seat.person and not seat.wants_rematch]
        return [each for each in people if not each.away and (each.kind == "human" or self.game.winners)]

    def watcher(self, player: str) -> Watcher | None:
        return next((each for each in self.watchers if each.person.id == player), None)

    def anyone(self, player: str) -> Person:
        """Return the person with this id, who may be only watching."""
        watcher = self.watcher(player)
        return watcher.person if watcher else self.member(player)

    def member(self, player: str) -> Person:
        """Return the person with this id. Raises `Refusal` unless they are seated or in the queue."""
        for person in self.people:
            if person.id == player:
                return person
        raise Refusal(Code.NOT_SEATED, "You are only watching.")

    def is_in_charge(self, person: Person) -> bool:
        return self.is_seated(person.id) if self.policy.in_charge == "anyone" else person is self.host

    def check_in_charge(self, player: str, verb: str) -> None:
        if not self.is_in_charge(self.member(player)):
            others = "those in its seats" if self.policy.in_charge == "anyone" else "its organiser"
            who = self.host.name if self.host else others
            soon = ", and may be back in a moment" if self.host and not self.host.connected else ""
            raise Refusal(Code.NOT_ALLOWED, f"Only {who} can {verb}{soon}.")

    def check_start(self, player: str) -> None:
        self.member(player)  # It refuses someone who is only watching.
        if self.game.phase is not Phase.WAITING:
            raise Refusal(Code.WRONG_PHASE, "The game has already started.")
        self.check_in_charge(player, "start this table")

    def check_host(self, player: str, verb: str) -> None:
        """Refuse anyone but the host.

        Where anyone may start the table they are strangers, and there is none.
        """
        if self.policy.in_charge == "anyone":
            raise Refusal(Code.NOT_ALLOWED, f"{self.name} has no host, so nobody can {verb}.")
        self.check_in_charge(player, verb)

    def check_between_games(self, player: str, verb: str) -> None:
        self.check_in_charge(player, verb)
        if self.in_play:
            raise Refusal(Code.WRONG_PHASE, "That has to wait for the end of the game.")

    def wants_house_move(self, seat: int, prompt: int, by: str) -> bool:
        if self.paused_by is not None or seat >= len(self.seats):
            return False
        return self.seats[seat].prompted == prompt and (by == "timeout" or bool(self.seats[seat].bot))

    def listing(self) -> Listing:
        game = self.game
        return Listing(
            table=self.name,
            phase=game.phase,
            rules=game.rules,
            players=self.occupants,
            hand_number=game.hand_number,
            open_seats=tuple(seat.number for seat in self.open_seats()),
            clock=self.policy.clock,
            rated=not self.why_unrated,
        )

    def announce(self, text: str) -> None:
        self.effects.append(Announce(text))

    def close(self, reason: str) -> None:
        self.closed = True
        self.effects.append(Closed(reason))

    def deadline(self, seconds: float) -> float:
        """Return the time that long from now, and see that the timer fires by then.

        The timer is only ever brought forward, so most moves leave it alone.
        """
        self.wake_by(at := self.now + seconds)
        return at

    def wake_by(self, at: float) -> None:
        if at < self.timer:
            self.timer = at
            self.effects.append(SetTimer(at))
