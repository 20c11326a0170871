from random import Random

import pytest

from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK, cards, without
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal, Game, shuffle_and_deal
from hearts_protocol.game.view import project
from tests.support.positions import dealt, legal, play, position, rigged_deal


@pytest.mark.parametrize(
    ("players", "removed", "each"), [(3, "2D", 17), (4, "", 13), (5, "2C 2D", 10), (6, "2C 3C 2D 3D", 8)]
)
def test_odd_cards_are_removed_by_table_size(players, removed, each):
    game = dealt(players=players)
    assert [len(hand) for hand in game.hands] == [each] * players
    assert without(DECK, sum(game.hands, ())) == cards(removed)


def test_a_table_may_remove_other_cards():
    assert without(DECK, sum(dealt(players=3, remove=["2C"]).hands, ())) == ("2C",)


def test_cards_are_dealt_one_at_a_time_clockwise():
    class Unshuffled(Random):
        def shuffle(self, deck):
            pass

    assert [hand[:2] for hand in shuffle_and_deal(Rules(), Unshuffled()).hands[:2]] == [
        ("2C", "6C"),
        ("3C", "7C"),
    ]


def test_a_deal_that_is_not_the_deck_is_rejected():
    hands = dealt().hands
    with pytest.raises(ValueError, match="does not fit"):
        engine.deal(Game(Rules()), Deal((hands[0], *hands[:3])))


@pytest.mark.parametrize(
    ("players", "cycle"), [(3, [1, 2, 0]), (4, [1, 3, 2, 0]), (5, [1, 4, 0]), (6, [1, 5, 3, 0])]
)
def test_passing_cycles_left_right_across_hold_and_skips_across_at_odd_tables(players, cycle):
    rules = Rules(players=players)
    assert [rules.pass_offset(hand) for hand in range(1, 2 * len(cycle) + 1)] == cycle * 2


@pytest.mark.parametrize(("passing", "offset"), [("none", 0), ("left", 1), ("right", 5), ("across", 3)])
def test_a_fixed_direction_has_no_hold_hand(passing, offset):
    assert {Rules(players=6, passing=passing).pass_offset(hand) for hand in range(1, 9)} == {offset}


def test_a_hold_hand_goes_straight_to_play():
    assert (dealt().phase, dealt(passing="none").phase) == ("passing", "playing")


def test_nobody_sees_what_they_receive_until_all_have_picked():
    game = dealt()
    picks = [hand[:3] for hand in game.hands]
    for seat in range(3):
        game, _ = engine.move(game, seat, picks[seat])
    waiting = project(game, 1, ())
    assert (waiting.received, len(waiting.hand), waiting.turn) == ((), 10, (3,))
    game, _ = engine.move(game, 3, picks[3])
    assert project(game, 1, ()).received == picks[0]
    assert set(picks[0]) < set(game.hands[1])


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        ("2C 3C", "wrong_count"),
        ("2C 2c 3C", "repeated_card"),
        ("2C 3C AS", "not_in_hand"),
        ("2C 3C x", "not_a_card"),
    ],
)
def test_every_seat_picks_three_of_its_own_cards(choice, reason):
    game, _ = engine.deal(Game(Rules()), rigged_deal(Rules()))
    with pytest.raises(Refusal) as caught:
        engine.move(game, 0, choice.split())
    assert caught.value.reason == reason


def test_the_lowest_club_after_the_pass_must_be_led():
    game, _ = engine.deal(Game(Rules()), rigged_deal(Rules()))
    for seat in range(4):
        game, _ = engine.move(game, seat, game.hands[seat][:3])
    assert (game.turn, legal(game)) == ((1,), "2C")


@pytest.mark.parametrize(("players", "club"), [(3, "2C"), (5, "3C"), (6, "4C")])
def test_the_opening_club_is_the_lowest_left_in_the_deck(players, club):
    assert legal(dealt(players=players, passing="none")) == club


@pytest.mark.parametrize(("players", "size"), [(3, 1), (4, 0), (5, 2), (6, 4)])
def test_with_a_kitty_all_cards_are_in_play_and_the_leftovers_lie_face_down(players, size):
    game = dealt(players=players, odd_cards="kitty")
    assert (len(game.kitty), len(set(sum(game.hands, game.kitty)))) == (size, 52)
    assert all(project(game, seat, ()).kitty == () for seat in range(players))


def test_a_club_in_the_kitty_is_passed_over_for_the_opening():
    rules = Rules(players=3, odd_cards="kitty", passing="none")
    assert legal(engine.deal(Game(rules), rigged_deal(rules, kitty="2C"))[0]) == "3C"


def kitty_won():
    game = position("2C 4D", "AC 5H", "3C 6D", first_trick=True, kitty="QS", odd_cards="kitty")
    return play(game, "2C AC 3C")


def test_the_first_tricks_winner_takes_the_kitty_and_buries_as_many_cards():
    game = kitty_won()
    assert engine.decision(game, 1) == engine.Decision("bury", 1, ("5H", "QS"))
    assert [project(game, seat, ()).kitty for seat in range(3)] == [(), ("QS",), ()]
    game = play(game, "5H")
    assert (game.phase, game.turn, game.hands[1]) == ("playing", (1,), ("QS",))
    assert game.tricks[0].cards == ("2C", "AC", "3C")


def test_buried_cards_are_secret_break_no_hearts_and_score_for_their_seat():
    game = play(kitty_won(), "5H")
    assert not game.hearts_broken
    assert [project(game, seat, ()).points[1] for seat in range(3)] == [0, 1, 0]
    assert [project(game, seat, ()).buried for seat in range(3)] == [(), ("5H",), ()]
    game = play(game, "QS 6D 4D")
    assert game.sheet[-1].scores == project(game, 0, ()).points == (0, 14, 0)


def test_buried_cards_count_toward_the_moon():
    rules = Rules(players=3, odd_cards="kitty", passing="none")
    winners = "3C 4C 5C 6C 7C 8C 9C TC JC QC KC AC AS KS QS AH KH"
    game, _ = engine.deal(Game(rules), rigged_deal(rules, winners, "2C 3H 4H 5H 6H 7H", kitty="2H"))
    while game.turn:
        asked = engine.decision(game, game.turn[0])
        clubs = [card for card in asked.options if card.suit == "C"]
        game = play(game, "2H" if asked.kind == "bury" else max(clubs or asked.options))
    assert (game.buried, game.sheet[-1].moon) == (("2H",), 0)
