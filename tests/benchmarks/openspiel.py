"""Search and learning speeds beside OpenSpiel's, in turns: `python -m tests.benchmarks.openspiel`."""

import os
import random
import statistics
import time

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import pyspiel
from open_spiel.python import rl_environment

from hearts_client.sdk import World
from hearts_client.sdk.environment import env, seat_env, vector_env
from tests.support.positions import dealt

ROUNDS, SECONDS = 5, 1.0


def openspiel_play_outs():
    """From the true deal, so it is spared the sampling."""
    state = pyspiel.load_game("hearts").new_initial_state()
    while state.is_chance_node() or len(state.legal_actions()) > 1:  # until the two of clubs is to be led
        state.apply_action(random.choice(state.legal_actions()))
    while True:
        copy = state.clone()
        while not copy.is_terminal():
            copy.apply_action(random.choice(copy.legal_actions()))
        copy.returns()
        yield 1


def play_outs(count, policy):
    world = World(dealt(1))
    while (position := world.position()).prompt.kind != "play":
        world = world.after(*position.options[: position.count])
    while True:
        yield len(world.position().samples(count).after("2C").play_out(policy))


def openspiel_steps():
    """A step is any seat's move."""
    game = rl_environment.Environment("hearts")
    while True:
        step = game.reset()
        while not step.last():
            seen = step.observations
            step = game.step([random.choice(seen["legal_actions"][seen["current_player"]])])
            yield 1


def any_of(masks):
    return (np.random.default_rng().random(masks.shape) + masks).argmax(-1)


def vector_steps(count):
    """A step is one of the agent's moves. The other three seats' are played, and not counted."""
    tables = vector_env(count)
    info = tables.reset(seed=1)[1]
    while True:
        info = tables.step(any_of(info["action_mask"]))[4]
        yield count


def seat_steps():
    table = seat_env("random")
    while True:
        info, over = table.reset()[1], False
        while not over:
            _, _, over, _, info = table.step(random.choice(np.flatnonzero(info["action_mask"])))
            yield 1


def every_seat_steps():
    game = env()
    while True:
        game.reset()
        for _ in game.agent_iter():
            seen, _, over, _, _ = game.last()
            game.step(None if over else random.choice(np.flatnonzero(seen["action_mask"])))
            yield not over


def rate(work):
    began, done = time.process_time(), 0
    while time.process_time() < began + SECONDS:
        done += next(work)
    return done / (time.process_time() - began)


def compare(unit, theirs, ours):
    works = {"OpenSpiel": theirs, **ours}
    for work in works.values():
        next(work)
    rounds = [{name: rate(work) for name, work in works.items()} for _ in range(ROUNDS)]
    for name in works:
        speed = statistics.median(each[name] for each in rounds)
        ratios = sorted(each[name] / each["OpenSpiel"] for each in rounds)
        times = f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"{name:28} {speed:9,.0f} {unit} a second  {times}")


if __name__ == "__main__":
    batches = (1000, "random"), (100, "random"), (1000, "strong")
    compare("hands", openspiel_play_outs(), {f"{n} samples, {who}": play_outs(n, who) for n, who in batches})
    vectors = {f"vector_env({count})": vector_steps(count) for count in (1024, 256, 64)}
    compare("steps", openspiel_steps(), vectors | {"seat_env": seat_steps(), "env": every_seat_steps()})
