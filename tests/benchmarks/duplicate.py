"""How many hands a tournament needs to rank the built-in bots: `python -m tests.benchmarks.duplicate`.

48 enter: strong, casual and any named, alike. Rounds of 4 hands are drawn and scored by the server's own
code: each table by itself, in duplicate with two other tables, and in duplicate with all twelve.
"""

import sys
from random import Random

import numpy as np

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import shuffle_and_deal
from hearts_server.tournament import draws
from hearts_server.tournament.standings import score_round
from hearts_server.tournament.state import Fixture, Hand
from tests.benchmarks.playing import bot_called, play_game

KINDS = ("strong", "casual", *sys.argv[1:])
COPIES, RULES = 48 // len(KINDS), Rules(hands=4)
WAYS = 1, 3, 12  # the tables that are compared
BOTS = {kind: bot_called(kind) for kind in KINDS}
ENTRANTS = [f"{kind} {copy}" for kind in KINDS for copy in range(COPIES)]


def play(seats, deals):
    game = play_game(RULES, [BOTS[each.split()[0]] for each in seats], deals)
    return Fixture(1, "", 0, seats, tuple(Hand(line.scores, (0,) * 4) for line in game.sheet))


def one_round(chance):
    """[way of scoring, entrant]"""
    deals = [shuffle_and_deal(RULES, chance) for _ in range(RULES.hands)]
    played = [play(seats, deals) for seats in draws.mixed(RULES, ENTRANTS, [], 1, chance)]
    for tables in WAYS:
        fields = (
            score_round(RULES, played[at : at + tables], tables > 1) for at in range(0, len(played), tables)
        )
        results = {player: each.score for field in fields for player, each in field.by_player.items()}
        yield [results[each] for each in ENTRANTS]


def hands_needed(scores):
    """By way of scoring: for a strong entrant to be ahead of a casual one 95 times in 100."""
    by_kind = scores.reshape(len(scores), len(WAYS), len(KINDS), COPIES)[:, :, :2]
    means, variances = by_kind.mean((0, 3)), by_kind.var((0, 3))
    return RULES.hands * 1.645**2 * variances.sum(1) / (means[:, 0] - means[:, 1]).mean() ** 2


if __name__ == "__main__":
    count, chance = 80, Random(1)
    scores = np.array([list(one_round(chance)) for _ in range(count)])
    needed = hands_needed(scores)
    again = np.array([hands_needed(scores[chance.choices(range(count), k=count)]) for _ in range(200)])
    for way, tables in enumerate(WAYS):
        fewer, error = 1 - needed[way] / needed[0], (again[:, way] / again[:, 0]).std()
        hands = f"{needed[way]:.0f} ± {again[:, way].std():.0f} hands"
        print(f"{tables:2} tables: {hands}, {fewer:.0%} ± {error:.0%} fewer")
