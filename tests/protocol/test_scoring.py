import pytest

from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore, winners_of
from tests.support.positions import HEARTS, play, position, scores

EVERY_PENALTY = f"{HEARTS} QS"


def winners(*totals, **options):
    return winners_of(Rules(**options), tuple(HandScore(line, line, None) for line in totals))


def test_each_heart_is_one_and_the_queen_thirteen():
    assert scores("QS 2H AS KS", "3H 4H JD", "5H 6H 7H 8H 9H TH JH QH KH AH") == (14, 2, 10)


def test_shooting_the_moon_scores_nothing_and_every_other_seat_26():
    assert scores("", EVERY_PENALTY, "", "") == (26, 0, 26, 26)


def test_a_subtracted_moon_scores_minus_26_and_the_others_nothing():
    assert scores("", EVERY_PENALTY, "", moon="subtract") == (0, -26, 0)


@pytest.mark.parametrize(("choice", "result"), [("add", (0, 26, 26)), ("Subtract", (-26, 0, 0))])
def test_a_chosen_moon_asks_the_shooter(choice, result):
    game = play(position("AC", "3C", "4C", taken={0: EVERY_PENALTY}, moon="choose"), "AC 3C 4C")
    assert engine.decision(game, 0) == engine.Decision("moon", 1, ("add", "subtract"))
    assert play(game, choice).sheet[-1].scores == result


def test_nobody_is_asked_when_there_is_no_moon():
    game = position("AC", "3C", "4C", taken={0: HEARTS, 1: "QS"}, moon="choose")
    assert play(game, "AC 3C 4C").phase == "scored"


def test_the_jack_of_diamonds_scores_for_its_taker():
    assert scores(HEARTS, "QS JD", "", jack_of_diamonds=-10) == (13, 3, 0)


def test_the_jack_is_not_needed_for_the_moon_and_scores_moon_or_not():
    assert scores(EVERY_PENALTY, "JD", "", jack_of_diamonds=-10) == (0, 16, 26)


def test_the_moon_is_decided_from_the_cards_never_from_a_total():
    assert scores(f"{EVERY_PENALTY} JD", "", "", jack_of_diamonds=-10) == (-10, 26, 26)
    assert scores(f"{EVERY_PENALTY} JD", "", "", jack_of_diamonds=-10, moon="subtract") == (-36, 0, 0)


def test_the_game_ends_at_the_target_and_the_lowest_total_wins():
    assert winners((99, 40, 30, 50)) == ()
    assert winners((100, 40, 30, 50)) == (2,)
    assert winners((99, 40, 30, 50), target=50) == (2,)


def test_a_finished_game_is_over_and_takes_no_more_deals():
    game = play(position("AC", "3C", "4H", taken={1: "QS"}, totals=[99, 0, 5]), "AC 3C 4H")
    assert (game.phase, game.winners, game.needs_deal) == ("over", (2,), False)


def test_a_fixed_number_of_hands_ignores_the_target_and_shares_a_tie():
    assert winners((100, 0, 0, 4), hands=2) == ()
    assert winners((0, 0, 0, 26), (13, 0, 0, 39), hands=2) == (1, 2)


def test_a_tie_for_lowest_is_played_on_or_shared():
    assert winners((100, 30, 30, 50)) == ()
    assert winners((100, 30, 30, 50), ties="shared") == (1, 2)


def test_a_tie_elsewhere_does_not_matter():
    assert winners((100, 100, 30, 50)) == (2,)


def test_a_play_off_ends_even_if_all_totals_have_dropped_below_the_target():
    assert winners((100, 30, 30, 50), (90, 31, 30, 75)) == (2,)


def test_no_game_runs_past_1000_hands():
    assert winners(*[(1, 1, 2, 2)] * 999) == ()
    assert winners(*[(1, 1, 2, 2)] * 1000) == (0, 1)
