import pytest

from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import cards
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import is_settled
from hearts_protocol.game.tricks import Trick
from tests.protocol.test_scoring import EVERY_PENALTY, winners
from tests.support.positions import HEARTS, dealt, legal, play, position, scores


def last_trick(totals, taken, **options):
    """Seat 0 takes a last trick with nothing in it."""
    hands = ["AC", "3C", "4C", "5C", "6C", "7C"][: len(totals)]
    return play(position(*hands, taken=taken, totals=totals, **options), " ".join(hands))


def test_spot_scoring_counts_hearts_at_their_rank_and_the_queen_25():
    assert scores("2H TH", "JH AH", "QS KS AS", scoring="spot") == (12, 25, 25)
    assert scores(EVERY_PENALTY, "2C", "3C", scoring="spot") == (0, 129, 129)


def test_british_scoring_adds_the_king_and_ace_of_spades_and_the_moon_needs_them():
    assert scores(EVERY_PENALTY, "KS", "AS", scoring="british") == (26, 10, 7)
    assert scores(f"{EVERY_PENALTY} KS AS", "2C", "3C", scoring="british") == (0, 43, 43)


def test_every_card_that_costs_is_barred_from_the_first_trick():
    assert legal(play(position("2C", "3D KS AS", "4C", first_trick=True, scoring="british"), "2C")) == "3D"


@pytest.mark.parametrize(
    ("totals", "options", "after"),
    [
        ([50, 10, 20], {}, (50, 36, 46)),
        ([30, 90, 20], {}, (30, 116, 46)),
        ([50, 90, 20], {}, (24, 90, 20)),
        ([46, 90, 20], {}, (46, 116, 46)),
        ([50, 74, 20], {"exact_reset": True}, (50, 50, 46)),
    ],
    ids=["game goes on", "shooter wins", "shooter would lose", "tie plays on", "reset saves the game"],
)
def test_the_automatic_moon_adds_unless_that_would_lose_the_game(totals, options, after):
    assert last_trick(totals, {0: EVERY_PENALTY}, moon="auto", **options).sheet[-1].totals == after


def test_with_the_moon_off_all_the_points_simply_count():
    line = last_trick([0, 0, 0], {0: EVERY_PENALTY}, moon="off", no_trick_bonus=-5).sheet[-1]
    assert (line.scores, line.moon) == ((26, -5, -5), None)


def test_the_sun_replaces_the_moon_only_with_every_trick():
    assert scores(EVERY_PENALTY, "", "", sun=52) == (0, 52, 52)
    assert scores(EVERY_PENALTY, "", "", sun=39, moon="subtract") == (-39, 0, 0)
    assert scores(EVERY_PENALTY, "2C", "", sun=52) == (0, 26, 26)


def test_the_no_trick_bonus_is_for_no_trick_rather_than_no_points_and_not_in_a_moon_hand():
    assert scores(HEARTS, "QS", "2C", "", no_trick_bonus=-5) == (13, 13, 0, -5)
    assert scores(EVERY_PENALTY, "2C", "", no_trick_bonus=-5) == (0, 26, 26)


@pytest.mark.parametrize(
    ("reset", "totals", "phase"), [(False, (75, 13, 5), "over"), (True, (37, 13, 5), "scored")]
)
def test_a_total_of_exactly_the_target_is_halved_before_the_end_is_checked(reset, totals, phase):
    game = last_trick([62, 0, 5], {0: HEARTS, 1: "QS"}, target=75, exact_reset=reset)
    assert (game.sheet[-1].totals, game.phase) == (totals, phase)


def test_a_total_past_the_target_is_not_halved():
    assert last_trick([88, 0, 5], {0: HEARTS, 1: "QS"}, exact_reset=True).phase == "over"


def test_first_trick_points_allows_penalty_cards_there_and_so_forces_a_forced_queen():
    hands = "2C", "3D 2H QS", "4C"
    assert legal(play(position(*hands, first_trick=True, first_trick_points=True), "2C")) == "3D 2H QS"
    assert (
        legal(play(position(*hands, first_trick=True, first_trick_points=True, forced_queen=True), "2C"))
        == "QS"
    )


def test_without_must_break_hearts_they_can_be_led_at_once():
    assert legal(position("3D 4H", "2D", "4D", must_break_hearts=False)) == "3D 4H"


@pytest.mark.parametrize("count", [1, 2, 4])
def test_the_pass_count_is_how_many_cards_change_hands(count):
    game = before = dealt(players=6, pass_count=count)
    for seat in range(6):
        game, _ = engine.move(game, seat, game.hands[seat][: engine.decision(game, seat).count])
    assert len(set(game.hands[1]) & set(before.hands[0])) == count


def test_partners_sit_opposite_and_both_show_the_teams_score():
    assert scores("2H", "3H 4H", "QS", "", teams=True) == (14, 2, 14, 2)
    assert scores("2H", "3H 4H", "", "QS", "", "5H", teams=True, no_trick_bonus=-1) == (14, 1, 0, 14, 1, 0)


def test_a_teams_moon_needs_one_seat_alone_and_costs_each_other_team_once():
    assert scores(HEARTS, "", "QS", "", teams=True) == (26, 0, 26, 0)
    assert scores("", EVERY_PENALTY, "", "", "", "", teams=True) == (26, 0, 26, 26, 0, 26)
    assert scores(EVERY_PENALTY, "", "JD", "", teams=True, moon="subtract", jack_of_diamonds=-10) == (
        -36,
        0,
        -36,
        0,
    )


def test_both_partners_win_and_only_a_tie_between_teams_is_played_on():
    assert winners((100, 40, 100, 40), teams=True) == (1, 3)
    assert winners((100, 40, 40, 100, 40, 40), teams=True, players=6) == ()


@pytest.mark.parametrize(
    ("taken", "options", "settled"),
    [
        ([HEARTS, "QS", ""], {}, True),
        ([HEARTS, "2C", ""], {}, False),
        ([HEARTS, "QS", ""], {"jack_of_diamonds": -10}, False),
        ([HEARTS, "QS", ""], {"no_trick_bonus": -5}, False),
        ([HEARTS, "QS", "2C"], {"no_trick_bonus": -5}, True),
        ([EVERY_PENALTY, "", ""], {"no_trick_bonus": -5}, True),
        ([EVERY_PENALTY, "", ""], {"sun": 52}, False),
        ([EVERY_PENALTY, "2C", ""], {"sun": 52}, True),
    ],
)
def test_a_hand_is_settled_only_when_no_trick_can_change_its_score(taken, options, settled):
    tricks = tuple(Trick(seat, cards(pile), seat) for seat, pile in enumerate(taken) if pile)
    assert is_settled(Rules(players=3, **options), tricks, ()) == settled
