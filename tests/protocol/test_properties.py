"""What holds for any options and any play."""

from random import Random

import pytest
from hypothesis import given, settings

from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import in_order
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal, Game
from tests.support.positions import random_options, random_step, rigged_deal, seeds


def cards_in_play(game):
    kitty = game.kitty if game.kitty_winner is None else game.buried
    passes = sum(game.passed, ()) if game.phase == "passing" else ()
    return in_order([*sum(game.hands, ()), *passes, *kitty, *(c for t in game.tricks for c in t.cards)])


def check_the_hands_score(game):
    rules, line = game.rules, game.sheet[-1]
    total = sum(line.scores[side[0]] for side in rules.sides) - rules.jack_of_diamonds
    winners = {trick.winner for trick in game.tricks}
    penalties = {"standard": 26, "spot": 129, "british": 43}[rules.scoring]
    if line.moon is None:
        assert total == penalties + rules.no_trick_bonus * (rules.players - len(winners))
    else:
        worth = rules.sun if rules.sun and len(winners) == 1 else penalties
        assert total in (-worth, worth * (len(rules.sides) - 1))
    before = game.sheet[-2].totals if game.sheet[1:] else (0,) * rules.players
    for seat, (was, score) in enumerate(zip(before, line.scores, strict=True)):
        halved = rules.exact_reset and was + score == rules.target
        assert {line.totals[each] for each in rules.side_of(seat)} == {(was + score) // (1 + halved)}


@settings(max_examples=200)
@given(seeds)
@pytest.mark.slow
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
        assert game.hand_number <= 1000
    totals = game.sheet[-1].totals
    assert {totals[seat] for seat in game.winners} == {min(totals)}


def test_the_rare_ways_of_scoring_hold_too():
    """Random deals hardly ever bring a sun or a reset, so here one seat often has all the clubs."""
    chance, seen = Random(0), set()
    for _ in range(150):
        if len(seen) == 3:
            break
        rare = {"sun": {"sun": 52, "moon": "add"}, "reset": {"exact_reset": True}, "auto": {"moon": "auto"}}
        wanted = rare[min(rare.keys() - seen)] | {"target": chance.choice([26, 52, 78]), "hands": None}
        options = random_options(chance, players=4, passing="none", scoring="standard", **wanted)
        game = Game(rules := Rules(**options))
        while game.phase != "over":
            rigged = game.needs_deal and chance.random() < 0.5
            clubs = Deal(tuple(chance.sample(rigged_deal(rules).hands, 4))) if rigged else None
            game = engine.deal(game, clubs)[0] if clubs else random_step(game, chance)
            if not game.turn:
                check_the_hands_score(game)
                line = game.sheet[-1]
                seen |= {"sun"} if rules.sun and rules.sun in line.scores else set()
                seen |= (
                    {"reset"}
                    if rules.exact_reset and line.totals != line.scores and not game.sheet[1:]
                    else set()
                )
                seen |= {"auto"} if rules.moon == "auto" and min(line.scores) <= -26 else set()
    assert seen == {"sun", "reset", "auto"}
