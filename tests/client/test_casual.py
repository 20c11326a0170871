from random import Random

import pytest

from hearts_client.bots.simple import CasualBot, RandomBot
from hearts_client.sdk import Position
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import PRESETS, Rules, resolve_rules
from hearts_protocol.game.state import Game, Phase, shuffle_and_deal
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import project
from hearts_protocol.wire.messages import Prompt
from tests.support.positions import HEARTS, dealt, play, position, random_options


def choice(game, bot=None):
    seat = game.turn[0]
    asked = engine.decision(game, seat)
    prompt = Prompt(1, asked.kind, asked.count, asked.options)
    return " ".join((bot or CasualBot()).decide(Position(project(game, seat, ()), prompt)))


def play_hand(rules, bots, chance):
    game, _ = engine.deal(Game(rules), shuffle_and_deal(rules, chance))
    while game.turn:
        game, _ = engine.move(game, game.turn[0], choice(game, bots[game.turn[0]]).split())
    return game.sheet[-1].scores


def passing(hand, **options):
    return position(hand, "", "", "", first_trick=True, **options)._replace(phase=Phase.PASSING)


def test_it_passes_an_unguarded_queen_and_high_cards():
    assert choice(passing("2C 3C 4C 5C 2D 3D 4D 2H 3H AH 2S QS AS")) == "AH QS AS"


def test_it_keeps_a_guarded_queen_and_makes_a_void():
    assert choice(passing("2C 3C 4C 9C 8D 9D TD 2H 2S 3S 4S 5S QS")) == "8D 9D TD"


def test_it_keeps_the_jack_and_its_catchers_when_it_scores():
    hand = "2C 3C 9C JD KD AD 2H 3H 9H 2S 3S 4S 5S"
    assert choice(passing(hand)) == "JD KD AD"
    assert "D" not in choice(passing(hand, jack_of_diamonds=-10))


def test_it_ducks_as_high_as_it_can():
    assert choice(play(position("TH", "2H 9H KH", "3H", "4H", broken=True), "TH")) == "9H"


def test_it_smokes_out_the_queen():
    assert choice(position("2C 3D 5S JS", "", "", "")) == "JS"


def test_it_dumps_the_queen_when_void_or_under_a_higher_spade():
    assert choice(play(position("5D", "AC AH QS", "", ""), "5D")) == "QS"
    assert choice(play(position("KS", "2S QS AS", "", ""), "KS")) == "QS"


def test_it_keeps_the_ace_of_spades_out_of_the_queens_path():
    assert choice(play(position("5S", "9S AS", "", ""), "5S")) == "9S"


@pytest.mark.parametrize(("jack", "card"), [(0, "3D"), (-10, "AD")])
def test_it_chases_the_jack_only_when_that_scores(jack, card):
    game = position("JD", "2H", "3D AD", "", jack_of_diamonds=jack)
    assert choice(play(game, "JD 2H")) == card


@pytest.mark.parametrize(
    ("taken", "card"), [({0: "2H 3H 4H 5H QS"}, "AH"), ({0: "2H 3H 4H 5H", 2: "QS"}, "6H")]
)
def test_it_takes_a_heart_to_stop_an_obvious_moon(taken, card):
    assert choice(play(position("KH", "6H AH", "", "", taken=taken, broken=True), "KH")) == card


def test_it_buries_the_jack_and_no_penalty_card():
    game = position(
        "2C 4D", "AC JD AH", "3C 6D", first_trick=True, kitty="QS", odd_cards="kitty", jack_of_diamonds=-10
    )
    assert choice(play(game, "2C AC 3C")) == "JD"


@pytest.mark.parametrize(("totals", "way"), [([50, 10, 20], "add"), ([50, 90, 10], "subtract")])
def test_it_subtracts_a_moon_that_would_lose_it_the_game(totals, way):
    game = position("AC", "3C", "4C", taken={0: f"{HEARTS} QS"}, moon="choose", totals=totals)
    assert choice(play(game, "AC 3C 4C")) == way


def test_both_bots_make_only_legal_moves_under_any_options():
    chance = Random(0)
    for _ in range(100):
        rules = Rules(**random_options(chance))
        assert len(play_hand(rules, [CasualBot(), RandomBot()] * 3, chance)) == rules.players


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [4, 6])
@pytest.mark.slow
def test_it_beats_random_play(preset, players):
    rules, chance = resolve_rules({"preset": preset, "players": players}), Random(0)
    hands = [play_hand(rules, [CasualBot(), *[RandomBot()] * 5], chance) for _ in range(30)]
    assert sum(hand[0] for hand in hands) < sum(hand[1] for hand in hands)


@pytest.mark.parametrize(("teams", "card"), [(False, "QS"), (True, "AC")])
def test_it_dumps_on_a_rival_but_not_on_its_partner(teams, card):
    assert choice(play(position("KD", "2D", "AC AH QS", "3D", teams=teams), "KD 2D")) == card


def test_it_holds_the_queen_when_its_partner_must_beat_a_low_lead():
    assert choice(play(position("2D", "AC AH QS", "", "", teams=True), "2D")) == "AC"


def test_it_gives_its_partner_the_jack():
    game = position("2D", "KD", "4D", "3D JD", teams=True, jack_of_diamonds=-10)
    assert choice(play(game, "2D KD 4D")) == "JD"


def test_it_never_gives_its_partner_points_by_choice():
    chance, chances = Random(0), 0
    for _ in range(60):
        game = dealt(chance.random(), **random_options(chance, teams=True))
        while game.turn:
            seat, picked, trick = game.turn[0], choice(game).split(), open_trick(game.tricks)
            if trick and trick.seat_of(trick.top_card, game.rules.players) in game.rules.side_of(seat):
                costs = [game.rules.penalties.get(card, 0) for card in engine.decision(game, seat).options]
                assert game.rules.penalties.get(picked[0], 0) == min(costs)
                chances += max(costs) > min(costs)
            game, _ = engine.move(game, seat, picked)
    assert chances > 50


@pytest.mark.parametrize(("scoring", "card"), [("standard", "AC"), ("british", "KS")])
def test_it_knows_when_the_king_of_spades_costs(scoring, card):
    game = position("5D", "AC 2S KS", "", "", taken={0: "QS 3S 4S", 2: "2H"}, scoring=scoring)
    assert choice(play(game, "5D")) == card


@pytest.mark.parametrize(("scoring", "card"), [("standard", "AH"), ("spot", "6H")])
def test_when_it_must_take_a_heart_trick_it_knows_what_its_own_heart_costs(scoring, card):
    game = position("3H", "4H", "6H AH", broken=True, scoring=scoring)
    assert choice(play(game, "3H 4H")) == card


@pytest.mark.parametrize(("bonus", "card"), [(0, "AC"), (-5, "3C")])
def test_it_keeps_clear_of_tricks_when_that_pays(bonus, card):
    assert choice(play(position("9C", "4C", "3C AC", no_trick_bonus=bonus), "9C 4C")) == card


def test_it_does_not_stop_a_moon_that_does_not_count():
    game = position("KH", "6H AH", "", "", taken={0: "2H 3H 4H 5H QS"}, broken=True, moon="off")
    assert choice(play(game, "KH")) == "6H"
