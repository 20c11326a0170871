from random import Random

import pytest

from hearts_client.ai.dealer import Dealer
from hearts_client.sdk import World
from hearts_protocol.game import state as engine
from hearts_protocol.game.view import project, sure_card
from tests.support.positions import dealt, random_options, random_step


def view_of(game):
    return project(game, game.turn[0], ())


@pytest.mark.slow
def test_a_claim_holds_however_the_unseen_cards_lie_and_are_played():
    claims = 0
    for seed in range(150):
        chance = Random(seed)
        game = dealt(seed, **random_options(chance))
        while game.turn and not sure_card(view_of(game)):
            game = random_step(game, chance)
        if not game.turn or len(game.hands[claimant := game.turn[0]]) < 2:
            continue
        claims, taken = claims + 1, sum(trick.winner is not None for trick in game.tricks)
        for _ in range(5):
            world = Dealer(World(game).position(), None).deal_game(chance)
            world = engine.move(world, claimant, [sure_card(view_of(game))])[0]
            while world.phase == "playing":
                highest = [max(engine.decision(world, world.turn[0]).options)]
                world = (
                    engine.move(world, claimant, highest)[0]
                    if claimant in world.turn
                    else random_step(world, chance)
                )
            assert {trick.winner for trick in world.tricks[taken:]} == {claimant}
    assert claims > 20
