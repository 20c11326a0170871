"""What holds for any options and any play."""

from random import Random

from hypothesis import given, settings

from hearts_protocol import game as engine
from hearts_protocol.cards import in_order
from hearts_protocol.game import Game
from hearts_protocol.rules import Rules
from tests.support.positions import random_options, random_step, seeds


def cards_in_play(game):
    kitty = game.kitty if game.kitty_winner is None else game.buried
    passes = sum(game.passed, ()) if game.phase == "passing" else ()
    return in_order([*sum(game.hands, ()), *passes, *kitty, *(c for t in game.tricks for c in t.cards)])


def check_the_hands_score(game):
    rules, line = game.rules, game.sheet[-1]
    penalties = sum(line.scores) - rules.jack_of_diamonds
    assert penalties in ([26] if line.moon is None else [-26, 26 * (rules.players - 1)])
    assert line.totals == tuple(map(sum, zip(*(each.scores for each in game.sheet), strict=True)))


@settings(max_examples=200)
@given(seeds)
def test_there_is_always_a_legal_move_no_card_is_lost_scores_add_up_and_the_game_ends(seed):
    chance = Random(seed)
    game = Game(Rules(**random_options(chance)))
    while game.phase != "over":
        game = random_step(game, chance)
        assert cards_in_play(game) == game.rules.deck
        assert bool(game.turn) == (game.phase not in ("scored", "over"))
        for seat in range(game.rules.players):
            asked = engine.decision(game, seat)
            assert len(asked.options) >= asked.count if seat in game.turn else asked is None
        if not game.turn:
            check_the_hands_score(game)
        assert game.hand_number < 200
    totals = game.sheet[-1].totals
    assert {totals[seat] for seat in game.winners} == {min(totals)}
