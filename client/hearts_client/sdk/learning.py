"""Positions as arrays, for training on records and for seating a trained agent. It needs only numpy."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path

from hearts_client.ai.observations import ACTIONS, of_view
from hearts_client.ai.simulator import Array
from hearts_client.sdk.bot import Bot
from hearts_client.sdk.position import Position
from hearts_io.files import read_start
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import Card
from hearts_protocol.game.state import decision, read_choice
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.wire.messages import Prompt

__all__ = ["ACTIONS", "Agent", "observe", "recorded_choices"]


def observe(position: Position, picked: Sequence[str] = ()) -> tuple[Array, Array]:
    """Return the observation and the action mask of a position, as the environments give them.

    A pass or a burial is chosen card by card, and `picked` holds the cards that have been chosen so far.
    """
    return of_view(position.view, position.prompt.kind, position.prompt.options, read_choice(picked))


class Agent(Bot):
    """A bot that plays by what it learned in an environment. A subclass has to write only `act`."""

    @abstractmethod
    def act(self, observation: Array, mask: Array, position: Position) -> int:
        """Return the number of an action that the mask allows."""

    def decide(self, position: Position) -> tuple[str, ...]:
        picked: tuple[str, ...] = ()
        while len(picked) < position.count:
            picked += (ACTIONS[int(self.act(*observe(position, picked), position))],)
        return picked

    def play(self, position: Position) -> Card:
        return Card(self.decide(position)[0])


def recorded_choices(
    path: str | PathLike[str], house: bool = True
) -> Iterator[tuple[Position, tuple[str, ...]]]:
    """Yield each decision in a record, or in a folder's `.jsonl` files, with the choice that was made.

    Each position is as its seat saw it. If `house` is false, the choices that a house bot or the clock made
    are left out. Raises ValueError at a bad record.
    """
    for file in sorted(Path(path).rglob("*.jsonl")) if Path(path).is_dir() else [Path(path)]:
        try:
            moments = record.replay(read_start(file, record.MAX_BYTES))[1]
        except Failure as failure:
            raise ValueError(f"{file}: {failure}") from None
        for before, after in pairwise(moments):
            move = after.entry
            if not isinstance(move, record.Move) or move.claimed or (move.by and not house):
                continue
            if asked := decision(before.game, move.seat):
                view = project(before.game, move.seat, tuple(map(Occupant, before.players)))
                yield Position(view, Prompt(0, *asked)), read_choice(move.choice)
