"""How many hands a tournament needs to rank the built-in bots: `python -m tests.benchmarks.duplicate`.

Four each of strong, casual and random enter. Rounds of 4 hands are drawn and scored by the server's own code.
"""

import itertools
import sys
from random import Random

import numpy as np

from hearts_client.runners.catalog import find_bot
from hearts_client.runners.loading import load_bot
from hearts_client.sdk import Position
from hearts_protocol.game import state as engine
from hearts_protocol.game.deal import shuffle_and_deal
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.view import project
from hearts_protocol.wire.messages import Prompt
from hearts_server.core.tournaments import drawing
from hearts_server.core.tournaments.scoring import score_round
from hearts_server.core.tournaments.state import Fixture, Hand

KINDS, COPIES, RULES = ("strong", "casual", "random"), 4, Rules(hands=4)
BOTS = {kind: load_bot(find_bot(kind)) for kind in KINDS}
ENTRANTS = [f"{kind} {copy}" for kind in KINDS for copy in range(COPIES)]


def play(seats, deals):
    game = engine.Game(RULES)
    for deal in deals:
        game = engine.deal(game, deal)[0]
        while game.turn:
            asked = engine.decision(game, seat := game.turn[0])
            position = Position(project(game, seat, ()), Prompt(0, asked.kind, asked.count, asked.options))
            game = engine.move(game, seat, BOTS[seats[seat].split()[0]].decide(position))[0]
    return Fixture(1, "", 0, seats, tuple(Hand(line.scores, (1,) * 4, (0,) * 4) for line in game.sheet))


def rounds(count, duplicate, chance):
    """[round, entrant]"""
    for _ in range(count):
        tables = drawing.mixed(RULES, ENTRANTS, [], 1, chance)
        deals = [[shuffle_and_deal(RULES, chance) for _ in range(RULES.hands)] for _ in tables]
        played = [play(seats, deals[0 if duplicate else number]) for number, seats in enumerate(tables)]
        yield [score_round(RULES, played, duplicate).by_player[each].score for each in ENTRANTS]


def hands_needed(scores, chance):
    """For each pair of neighbouring kinds to be in the right order 95 times in 100, by resampling rounds."""
    totals = (
        scores[chance.integers(len(scores), size=(2000, 60))].cumsum(1).reshape(2000, 60, len(KINDS), COPIES)
    )
    right = [
        (totals[:, :, k, :, None] > totals[:, :, k + 1, None, :]).mean((0, 2, 3))
        for k in range(len(KINDS) - 1)
    ]
    return RULES.hands * np.interp(0.95, np.maximum.accumulate(np.min(right, 0)), np.arange(1, 61))


if __name__ == "__main__":
    count, chance = int(sys.argv[1]) if sys.argv[1:] else 300, np.random.default_rng(1)
    for duplicate in (False, True):
        scores = np.array(list(rounds(count, duplicate, Random(duplicate))))
        again = [
            hands_needed(scores[chance.integers(count, size=count)], chance) for _ in itertools.repeat(0, 30)
        ]
        means = scores.reshape(count, len(KINDS), COPIES).mean((0, 2)).round(2)
        spread = scores.std(0).mean()
        print(
            f"duplicate {duplicate}: {hands_needed(scores, chance):.0f} ± {np.std(again):.0f} hands", end="; "
        )
        print(f"mean scores {means}; a round's standard deviation {spread:.2f}")
