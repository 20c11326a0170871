"""All that a tournament knows.

`TournamentProgress`, `Entrant` and `Fixture` are part of the store's format, so a new field needs a default.
"""

from functools import cached_property

from attrs import Factory, define, frozen

from hearts_protocol.errors import Code, Refusal
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.game.scoring import BySeat
from hearts_protocol.text import MAX_NAME, quote, suggest
from hearts_protocol.wire.commands import CreateTournament
from hearts_protocol.wire.tournaments import Stage, TournamentSummary
from hearts_server.names import find_name
from hearts_server.ratings import GameOutcome

Draw = list[tuple[str | None, ...]]  # by table and seat: the player, or None for a house bot


@define(eq=False)
class TournamentProgress:
    """What was planned, and how far it has got."""

    number: int
    plan: CreateTournament  # with every default filled in
    organiser: str  # This is a player's id, or is empty for the operator.
    organiser_name: str
    origin: str | None
    secret: str  # The deals and the draws follow from it.
    code: str | None
    touched: float  # This is when it was created, or a round last began or finished.
    admitted: tuple[str, ...] = ()  # Each of these names may enter once, whatever else would keep it out.
    stage: str = Stage.OPEN
    round: int = 0
    ends: float = 0  # This is when the round or the break ends.
    paused_at: float | None = None
    entrants: int = 0
    barred: tuple[str, ...] = ()  # players whom the organiser has withdrawn
    departed: tuple[str, ...] = ()  # the names of those who entered and withdrew before the start
    regathering: bool = False  # Everyone quit in this break, so it waits for those who may yet come back.
    # The store's `went_back_at_age` when the secret was made. If that changes, the secret may be known.
    secret_since: float | None = None

    def summary(self) -> TournamentSummary:
        plan = self.plan
        return TournamentSummary(
            *(plan.tournament, self.number, self.organiser_name, self.stage, self.round, plan.rounds),
            *(self.entrants, resolve_rules(plan.rules), plan.seating, plan.duplicate, plan.final),
            restricted=bool(self.code or plan.names),
            paused=self.paused_at is not None,
            rated=plan.rated,
        )


@frozen
class Correction:
    round: int
    score: float


@define(eq=False)
class Entrant:
    player: str
    name: str
    withdrawn: bool = False
    barred: bool = False  # withdrawn by the organiser, who alone can undo it
    ready: bool = True  # for the next round
    corrections: tuple[Correction, ...] = ()


@frozen
class Hand:
    """How one hand went, by seat."""

    scores: BySeat
    stood_in: BySeat  # how many of its entrant's moves a bot made


@define(eq=False)
class Fixture:
    """One table's game in one round."""

    round: int
    table: str
    game: int
    players: tuple[str | None, ...]
    hands: tuple[Hand, ...] = ()
    done: bool = False
    outcome: GameOutcome = Factory(GameOutcome)  # as its table last told it
    absent: BySeat = ()  # the seats whose players were not there, if it was stopped in its first hand
    redealt: tuple[int, ...] = ()  # for each restore that changed its cards, how many hands had been dealt


@define(eq=False, slots=False)
class Tournament:
    progress: TournamentProgress
    entrants: dict[str, Entrant] = Factory(dict)  # by player, in order of entry
    rounds: list[list[Fixture]] = Factory(list)

    # These are not saved.
    dropped_at: dict[str, float] = Factory(dict)  # by player
    asking: dict[str, str] = Factory(dict)  # by player, the names of those who were lately turned away
    revision: int = 0  # goes up whenever a score may have changed

    @cached_property
    def rules(self) -> Rules:
        return resolve_rules(self.plan.rules)

    @property
    def plan(self) -> CreateTournament:
        return self.progress.plan

    @property
    def name(self) -> str:
        return self.plan.tournament

    @property
    def ended(self) -> bool:
        return self.progress.stage in (Stage.OVER, Stage.CANCELLED)

    @property
    def is_timed(self) -> bool:
        """Whether the round or the break ends by the clock. A rated game is always played out."""
        return self.progress.stage == Stage.BREAK or (
            self.progress.stage == Stage.PLAYING and not self.plan.rated
        )

    @property
    def playing(self) -> list[Fixture]:
        """The games of the round in play, finished or not."""
        return self.rounds[-1] if self.progress.stage == Stage.PLAYING else []

    @property
    def finished_rounds(self) -> list[list[Fixture]]:
        return self.rounds[:-1] if self.progress.stage == Stage.PLAYING else self.rounds

    @property
    def last_round(self) -> int:
        return self.plan.rounds + self.plan.final

    @property
    def remaining(self) -> list[Entrant]:
        return [each for each in self.entrants.values() if not each.withdrawn]

    def is_duplicate(self, round: int) -> bool:
        """Return whether a round's tables get the same deals.

        A final has only one table, so it never does.
        """
        return self.plan.duplicate and round <= self.plan.rounds

    @property
    def sealed(self) -> bool:
        """Whether cards that some have seen are still to be played by others."""
        return bool(self.playing) and self.is_duplicate(self.progress.round)

    def entrant_among(self, ids: tuple[str, ...]) -> Entrant | None:
        """Return the entrant that a player is, given every id that means them."""
        return next((self.entrants[each] for each in ids if each in self.entrants), None)

    def fixture_of(self, player: str) -> Fixture | None:
        return next((each for each in self.playing if player in each.players), None)

    def names_of(self, players: tuple[str | None, ...]) -> tuple[str | None, ...]:
        return tuple(player and self.entrants[player].name for player in players)

    def table_name(self, round: int, table: int, again: int = 0) -> str:
        """Return the name of a round's table, counting from 1. If it is taken, ask with a higher `again`."""
        ending = (" final" if round > self.plan.rounds else f" {round}.{table}") + (
            f"-{again}" if again else ""
        )
        return self.name[: MAX_NAME - len(ending)].rstrip() + ending

    def named(self, name: str) -> Entrant:
        names = {each.name: each for each in self.entrants.values()}
        if found := find_name(name, names):
            return names[found]
        hint = suggest(name, names) if 0 < len(names) <= 20 else ""
        raise Refusal(Code.NO_SUCH_PLAYER, f"{self.name} has no entrant {quote(name)}. {hint}".rstrip())
