import pytest

from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as engine
from tests.support.positions import legal, play, position


def why_not(game, card):
    with pytest.raises(Refusal) as caught:
        play(game, card)
    return caught.value.reason, caught.value.message


def test_the_opening_lead_is_the_lowest_club():
    game = position("2C 9C", "3C", "4C", first_trick=True)
    assert why_not(game, "9C") == ("must_lead_lowest_club", "You must open with the 2♣.")


def test_a_seat_follows_suit_if_it_can():
    game = play(position("5C", "3C KC AD", "4C"), "5C")
    assert legal(game) == "3C KC"
    assert why_not(game, "AD") == ("must_follow_suit", "You must follow clubs.")


def test_a_seat_that_cannot_follow_plays_anything():
    assert legal(play(position("5C", "AD 2H QS", "4C"), "5C")) == "AD 2H QS"


def test_the_highest_card_of_the_suit_led_wins_and_leads_next():
    game = play(position("KC 3D", "AS 4D", "AC 5D"), "KC AS AC")
    assert (game.tricks[-1].winner, game.turn) == (2, (2,))


def test_a_seat_cannot_play_out_of_turn():
    with pytest.raises(Refusal, match="not your turn"):
        engine.move(position("5C", "6C", "7C"), 1, ["6C"])


def test_no_penalty_card_may_be_played_to_the_first_trick():
    game = play(position("2C", "AD 2H QS KS", "4C", first_trick=True), "2C")
    assert legal(game) == "AD KS"
    assert why_not(game, "QS")[0] == "no_points_on_first_trick"


def test_a_hand_of_nothing_but_penalty_cards_may_play_one_to_the_first_trick():
    assert legal(play(position("2C", "2H AH QS", "4C", first_trick=True), "2C")) == "2H AH QS"


def test_the_jack_of_diamonds_is_legal_on_the_first_trick():
    game = position("2C", "JD 2H 3S", "4C", first_trick=True, jack_of_diamonds=-10)
    assert legal(play(game, "2C")) == "JD 3S"


def test_a_heart_may_not_be_led_until_one_has_been_played():
    game = position("AC 3D 4H", "2H 5D 6D", "4C 7D 8D")
    assert why_not(game, "4H")[0] == "hearts_not_broken"
    assert legal(play(game, "AC 2H 4C")) == "3D 4H"


def test_a_hand_of_only_hearts_may_lead_one():
    assert legal(position("4H 9H", "2D", "3D")) == "4H 9H"


def test_a_hand_of_the_queen_and_unbroken_hearts_must_lead_the_queen():
    assert legal(position("4H 9H QS", "2D", "3D")) == "QS"


@pytest.mark.parametrize(("breaks", "leads"), [(False, "3D"), (True, "3D 4H")])
def test_the_queen_breaks_hearts_only_where_the_option_says_so(breaks, leads):
    game = position("AC 3D 4H", "QS 5D 6D", "4C 7D 8D", queen_breaks_hearts=breaks)
    assert legal(play(game, "AC QS 4C")) == leads


@pytest.mark.parametrize(("forced", "discards"), [(False, "3D 2H QS"), (True, "QS")])
def test_the_forced_queen_is_discarded_at_the_first_chance(forced, discards):
    assert legal(play(position("5C", "3D 2H QS", "4C", forced_queen=forced), "5C")) == discards


def test_the_queen_is_not_forced_on_the_first_trick():
    assert legal(play(position("2C", "3D QS", "4C", first_trick=True, forced_queen=True), "2C")) == "3D"


def test_the_queen_is_forced_on_the_first_trick_when_she_is_legal_there():
    assert legal(play(position("2C", "3H QS", "4C", first_trick=True, forced_queen=True), "2C")) == "QS"


def test_following_spades_is_a_free_choice_even_under_the_ace():
    assert legal(play(position("AS", "3S QS", "4C", forced_queen=True), "AS")) == "3S QS"
