"""Positions with one answer that is clearly best, on what the seat can know."""

import zlib
from functools import cache
from pathlib import Path

from attrs import frozen

from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import Cards
from hearts_protocol.game.view import View
from hearts_protocol.wire.converter import from_json
from hearts_protocol.wire.messages import Prompt

BOOK = Path(__file__).with_name("puzzles.jsonl")  # made by `python -m tests.benchmarks.puzzles make`
THEMES = {
    "stop": "Stop the moon.",
    "shoot": "Shoot the moon.",
    "queen": "Keep clear of the queen.",
    "pass": "Choose the pass.",
    "jack": "Win the jack.",
    "game": "Play for the game.",
    "": "Find the best card.",
}


@frozen
class Puzzle:
    """It is saved, so a new field needs a default."""

    theme: str
    view: View
    prompt: Prompt
    given: Cards  # Where several cards are chosen together, all but one.
    answers: Cards  # More than one only if they come to the same.
    why: str

    @property
    def position(self) -> Situation:
        return Situation(self.view, self.prompt)

    @property
    def id(self) -> int:
        return zlib.crc32(" ".join((*self.view.hand, *self.position.played)).encode())


@cache
def book() -> list[Puzzle]:
    return [from_json(line, Puzzle) for line in BOOK.read_bytes().splitlines()]
