"""An independent referee for four-seat hands."""

import os
from random import Random

import pytest

from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Game, shuffle_and_deal

if os.environ.get("CI"):
    import pyspiel
else:
    pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this platform")

ACTION = {card: 4 * (card.rank - 2) + "CDHS".index(card.suit) for card in DECK}


def referee_for(rules):
    options = {
        "qs_breaks_hearts": rules.queen_breaks_hearts,
        "jd_bonus": bool(rules.jack_of_diamonds),
        "avoid_all_tricks_bonus": bool(rules.no_trick_bonus),
        "no_pts_on_first_trick": not rules.first_trick_points,
        "must_break_hearts": rules.must_break_hearts,
    }
    return pyspiel.load_game("hearts", options).new_initial_state()


def play_both(rules, chance, grabber):
    game, _ = engine.deal(Game(rules), shuffle_and_deal(rules, chance))
    referee = referee_for(rules)
    referee.apply_action(game.pass_offset)
    for round_of_cards in zip(*game.hands, strict=True):
        for card in round_of_cards:
            referee.apply_action(ACTION[card])
    while game.turn:
        seat = game.turn[0]
        asked = engine.decision(game, seat)
        assert (seat, sorted(map(ACTION.get, asked.options))) == (
            referee.current_player(),
            referee.legal_actions(),
        )
        choice = chance.sample(asked.options, asked.count)
        if grabber is not None:
            highest = (seat == grabber) == (asked.kind == "play")
            choice = sorted(asked.options, reverse=highest)[: asked.count]
        for card in choice:
            referee.apply_action(ACTION[card])
        game, _ = engine.move(game, seat, choice)
    assert referee.is_terminal()
    assert list(game.sheet[-1].scores) == [26 - result for result in referee.returns()]
    return game.sheet[-1]


@pytest.mark.slow
def test_2000_random_hands_agree_on_every_legal_set_and_score():
    """Random play seldom shoots the moon, so in 800 more hands one seat grabs and the others duck."""
    chance, moons = Random(1), 0
    for number in range(2800):
        rules = Rules(
            passing=chance.choice(["none", "left", "across", "right"]),
            queen_breaks_hearts=chance.random() < 0.5,
            jack_of_diamonds=chance.choice([0, -10]),
            no_trick_bonus=chance.choice([0, -5]),
            first_trick_points=chance.random() < 0.3,
            must_break_hearts=chance.random() < 0.7,
        )
        moons += play_both(rules, chance, grabber=number % 4 if number >= 2000 else None).moon is not None
    assert moons > 20
