"""Everything that a table can ask of the world, to be done in order."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import define

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import BySeat
from hearts_protocol.record import StandIn
from hearts_protocol.wire.commands import SetDeal
from hearts_protocol.wire.messages import Prompt, Update
from hearts_server.ratings import GameOutcome


@define  # There are several for each move, and a named tuple is slower to make and to read.
class SendUpdate:
    player: str
    update: Update


class Announce(NamedTuple):
    """A sentence for everyone at the table. It is sent as chat, in the server's name."""

    text: str


class AskHouse(NamedTuple):
    """Have a house bot answer the update's prompt, and bring its choice as a `HouseMove`."""

    bot: str
    seat: int
    by: StandIn
    update: Update

    @property
    def prompt(self) -> Prompt:
        assert self.update.prompt
        return self.update.prompt


class SetTimer(NamedTuple):
    """Set the table's one timer, in place of any earlier setting."""

    at: float


class NeedGame(NamedTuple):
    """The next input must be `NewGame`."""


class NeedDeal(NamedTuple):
    """The next input must be `NewDeal`."""

    rules: Rules
    hand_number: int
    source: SetDeal | str | None  # from the policy: the cards themselves, a seed, or neither


class NeedSeries(NamedTuple):
    """The next input must be `NewSeries`."""


class Departed(NamedTuple):
    player: str
    reason: str


class StandInBegan(NamedTuple):
    """A house bot has taken over for a player who timed out or did not reconnect. This is only logged."""

    name: str


class Closed(NamedTuple):
    """The table takes no more inputs."""

    reason: str


class Changed(NamedTuple):
    """Something besides the cards has changed, so its snapshot is to be saved again."""


class GameBegan(NamedTuple):
    game: int
    header: bytes  # of its record
    summary: bytes  # a `PastGame`


class Joined(NamedTuple):
    """The game belongs in this player's history."""

    game: int
    player: str
    name: str


class Recorded(NamedTuple):
    """One more line of the hand in play."""

    game: int
    step: int
    line: bytes


class Rewound(NamedTuple):
    """The hand in play has gone back to its first `steps` lines."""

    game: int
    steps: int
    header: bytes
    summary: bytes


class HandFinished(NamedTuple):
    hand_number: int
    lines: Sequence[bytes]  # the last is its score
    summary: bytes
    scores: BySeat
    before: GameOutcome
    outcome: GameOutcome


class GameFinished(NamedTuple):
    outcome: GameOutcome


class GameGivenUp(NamedTuple):
    """A game has ended with no winner.

    Its scored hands stay in the history. Of the hand in play, the record keeps only who came and went.
    """

    outcome: GameOutcome
    hands_scored: int
    lines: Sequence[bytes]
    summary: bytes


ToRecord = GameGivenUp | GameBegan | Rewound | Joined | HandFinished | GameFinished
Effect = (
    SendUpdate
    | Announce
    | AskHouse
    | SetTimer
    | NeedGame
    | NeedDeal
    | NeedSeries
    | Departed
    | StandInBegan
    | Closed
    | Changed
    | Recorded
    | ToRecord
)
