"""Search from Python: samples, moves and play-outs in bulk."""

import itertools
from collections import Counter
from random import Random

import numpy as np
import pytest

from hearts_client.ai.dealer import _count_ways
from hearts_client.ai.observations import mover_for
from hearts_client.sdk import World
from hearts_client.sdk.learning import ACTIONS, Agent, observe
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.state import Game
from tests.support.positions import dealt, random_options, random_step, rigged_deal


def positions(seed, **options):
    chance = Random(seed)
    game = dealt(seed, **random_options(chance, **options))
    while game.turn:
        yield game, World(game).position()
        game = random_step(game, chance)


def hands_of(worlds):
    return [
        tuple(tuple(DECK[place] for place in np.flatnonzero(hand)) for hand in world)
        for world in worlds.hands
    ]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_every_deal_that_fits_comes_up_equally_often_and_no_other(seed):
    kitty = {"odd_cards": "kitty", "players": 3} if seed % 3 == 0 else {"players": 3 + seed % 4}
    position = next(
        each for game, each in positions(seed, **kitty) if len(each.unseen) <= 5 + (seed % 3 == 0)
    )
    fitting = {position.sample().hands for _ in range(1500)}
    counts = Counter(hands_of(position.samples(300 * len(fitting))))
    assert counts.keys() == fitting
    assert max(abs(count - 300) for count in counts.values()) < 4.5 * 300**0.5


def test_with_voids_a_card_is_where_counting_says():
    """Seat 1 has no clubs, and seat 2 no diamonds. Each of the three holds two of these six."""
    layouts = [
        order
        for order in set(itertools.permutations([1, 1, 2, 2, 3, 3]))
        if 1 not in order[:2] and 2 not in order[2:3]
    ]

    allowed = np.array([[0, 1, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1], [1, 1, 1], [1, 1, 1]], float)
    second = _count_ways(allowed, np.array([2, 2, 2]))[1]
    assert second[1, 0] / second[0, 1] == pytest.approx(
        sum(o[0] == 2 for o in layouts) / sum(o[0] == 3 for o in layouts)
    )


def lowest(observations, masks):
    return masks.argmax(1)


class Lowest(Agent):
    def act(self, observation, mask, position):
        return mask.argmax()


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_under_any_rules_and_prompt_a_play_out_scores_as_the_real_game_would(seed):
    for number, (game, position) in enumerate(positions(seed, **{"odd_cards": "kitty"} if seed % 2 else {})):
        if (number + seed) % 17 and game.phase != "burying" and number:
            continue
        worlds, choice = position.samples(2, likely=number % 2), position.prompt.first_options
        seen = []
        scores = worlds.play_out(
            lambda observations, masks, seen=seen: seen.append(observations[0]) or masks.argmax(1)
        )
        assert (seen[0] == observe(position)[0]).all()
        assert (worlds.after(*choice).play_out(lowest) == scores).all()
        if game.phase == "playing" and not game.rules.kitty_size:
            real = World(game._replace(hands=hands_of(worlds)[1]))
            assert tuple(scores[1]) == real.play_out(Rested())
        assert worlds.play_out().shape == (2, game.rules.players)
        assert sum(position.probabilities().values()) == pytest.approx(1, abs=1e-4)


class Rested(Lowest):
    """It scores a moon as a play-out does."""

    def decide(self, position):
        return super().decide(position) if position.options else (self.moon(position),)


def test_a_moon_can_be_tried_both_ways():
    rules = dealt(moon="choose", passing="none").rules
    world = World(engine.deal(Game(rules), rigged_deal(rules))[0])
    while world.position().options:
        world = world.after(world.position().options[0])
    worlds = world.position().samples(1)
    assert [worlds.after(way).play_out().tolist() for way in ACTIONS[52:]] == [
        [[0, 26, 26, 26]],
        [[-26, 0, 0, 0]],
    ]


def test_random_play_is_even():
    position = World(dealt(3)).position()
    worlds = position.samples(2600)

    picks = Counter(mover_for("random", np.random.default_rng(0))(worlds._batch).tolist())
    assert (sorted(picks), min(picks.values()) > 150) == ([card.place for card in position.hand], True)
    assert position.samples(20).play_out("strong").shape == (20, 4)


def test_mistakes_are_named():
    position = World(dealt()).position()
    worlds, absent = position.samples(3), next(card for card in DECK if card not in position.hand)
    for words, attempt in {
        "Choose 3": lambda: worlds.after(position.hand[0]),
        "not a legal choice": lambda: worlds.after(absent, *position.hand[:2]),
        "not 'casual'": lambda: worlds.play_out("casual"),
        "rules out": lambda: worlds.play_out(lambda _, masks: masks.argmin(1)),
        "3 whole numbers": lambda: worlds.play_out(lambda _, masks: masks),
        "at least one": lambda: position.samples(0),
    }.items():
        with pytest.raises(ValueError, match=words):
            attempt()
