"""What `strong` loses to its mistakes: `python -m tests.benchmarks.errors HANDS [BOT]`.

Each of one seat's choices of a card is searched. The best-looking card is measured again on fresh deals, and
counts for what it then gains, which may be less than nothing.
"""

import sys
from random import Random

import numpy as np

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import Judgement, candidates, mean_and_error
from hearts_client.reasoning.situation import alike
from hearts_client.sdk import World
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import shuffle_and_deal
from tests.benchmarks.playing import bot_called


def error_in(position, made):
    policy, same = load_policy(), alike(position, made)
    others = [each for each in candidates(position, policy, 13) if each not in same]
    if not others:
        return 0
    first = Judgement(position, policy, dict.fromkeys([made, *others], 0), "errors").weigh(96)
    if not (best := first.playouts.cost.mean(1).argmin()):
        return 0
    return Judgement(position, policy, {made: 0, first.choices[best]: 0}, "fresh").weigh(192).gain(1, 0)[0]


def lost_in(number, bot):
    game, lost = engine.Game(Rules(), hand_number=number % 4), 0
    world = World(engine.deal(game, shuffle_and_deal(Rules(), Random(f"errors {number}")))[0])
    while world.turn is not None:
        made = bot.decide(position := world.position())
        lost += error_in(position, made) if world.turn == 0 and position.count == 1 else 0
        world = world.after(*made)
    return lost


if __name__ == "__main__":
    hands, bot = int(sys.argv[1]), bot_called([*sys.argv, "strong"][2])
    mean, error = mean_and_error(np.array([lost_in(number, bot) for number in range(hands)]))
    print(f"{mean:.2f} ± {error:.2f} points a hand, over {hands} hands")
