"""Positions with one answer that is clearly best, on what the seat can know."""

import zlib
from functools import cache
from pathlib import Path

import orjson
from attrs import frozen

from hearts_client.ai.candidates import alike
from hearts_client.ai.judgement import Judgement, candidates
from hearts_client.ai.policy import load_policy
from hearts_client.coach.reasons import BY_THE_NUMBERS, reason, turning_point
from hearts_client.reasoning.situation import Situation
from hearts_client.text.wording import labels
from hearts_protocol.game.cards import Cards, in_order
from hearts_protocol.game.view import View
from hearts_protocol.wire.converter import structure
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
_FIRST_DEALS, _DEEP_DEALS, _ERRORS = 48, 500, 3
_MARGIN, _MARGIN_OF_A_PASS = 1.5 / 26, 0.8 / 26  # in moons, over every other choice
_TELLING_CHANCE = 0.08  # of the game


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
    return [structure(orjson.loads(line), Puzzle) for line in BOOK.read_bytes().splitlines()]


def set_puzzle(position: Situation, given: Cards = (), purpose: str = "puzzle") -> Puzzle | None:
    """If there is one here. The answer is picked in some deals, and has to hold up in many fresh ones."""
    policy = load_policy()
    choices = [in_order([*given, card]) for card in position.options if card not in given]
    if position.count == 1:
        choices = list(candidates(position, policy, len(choices), any_card=True))
    margin = position.rules.moon_points * (_MARGIN if position.count == 1 else _MARGIN_OF_A_PASS)
    if len(choices) < 2:
        return None
    glance = Judgement(position, policy, dict.fromkeys(choices, 0.0), purpose).weigh(_FIRST_DEALS)
    ranked = [choices[n] for n in glance.weighed.cost.mean(1).argsort()]
    if glance.gain(*map(choices.index, ranked[:2]))[0] < margin:
        return None
    deep = Judgement(position, policy, dict.fromkeys(ranked, 0.0), f"deep {purpose}")
    for deals, errors in ((_DEEP_DEALS // 5, 0), (_DEEP_DEALS * 4 // 5, _ERRORS)):
        deep.weigh(deals)
        gains = [deep.gain(0, other) for other in range(1, len(ranked))]
        if any(gain < max(margin, errors * error) for gain, error in gains):
            return None
    answers = tuple(card for each in alike(position, ranked[0]) for card in each if card not in given)
    theme, why = _explained(position, deep, 1 + gains.index(min(gains)))
    return Puzzle(theme, position.view, position.prompt, given, answers, why)


def _explained(position: Situation, deep: Judgement, second: int) -> tuple[str, str]:
    leads, winning = deep.weighed.lead.mean(1), deep.weighed.winning.mean(1)
    rival, gain = (
        labels(card for card in deep.choices[second] if card not in deep.choices[0]),
        leads[0] - leads[second],
    )
    if winning[0] - winning[second] >= _TELLING_CHANCE or gain < 1:
        chances = f"{winning[0]:.0%} of the time, against {winning[second]:.0%} after {rival}"
        if winning[0] > winning[second]:
            return "game", f"With it you win the game {chances}."
    theme, event = turning_point(deep.weighed, 0, second)
    why = event or reason(position, deep.choices[0]) or BY_THE_NUMBERS
    return (
        theme if position.count == 1 else "pass",
        f"It is about {gain:.1f} points better than {rival}: {why}.",
    )
