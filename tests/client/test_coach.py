import re

import pytest

from hearts_client.coach import lesson, review
from hearts_client.coach.hints import hint
from hearts_client.coach.reasons import reasons_to_play
from hearts_client.reasoning import rules_of_thumb
from hearts_client.reasoning.situation import equal_cards
from hearts_client.sdk import QUEEN_OF_SPADES, World, cards
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import of_suit, without
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Game
from hearts_protocol.wire.messages import Error
from tests.client.test_strong_bots import holding_the_queen, positions, takers, taking_the_queen
from tests.support import scenes
from tests.support.claims import CARD, card_in, games, seat_on_turn
from tests.support.positions import play, position, rigged_deal
from tests.support.teletype import Teletype
from tests.support.terminal import ENTER, ESC, visitor
from tests.support.venue import Venue

pytestmark = pytest.mark.usefixtures("quick_hints")


@pytest.mark.parametrize(
    ("hand", "before", "card", "other", "words"),
    [
        ("2S 9S KD", "AS", "9S", "2S", "keeps the 2♠ to get out with"),
        ("2S 9S", "AS", "9S", "2S", "keeps the 2♠ to duck with later"),
        ("2D 9D KD", "TD", "9D", "KD", "it ducks"),
        ("2S QS", "KS", "QS", "2S", "gets rid of the Q♠"),
        ("2S KS", "5S", "2S", "KS", "if you played the K♠, the Q♠ could fall on it"),
        ("3C 4S QS", "TD", "3C", "4S", "keeps the 4♠ to guard your Q♠"),
        ("3C 4H 5H", "TD", "3C", "4H", "void in clubs"),
    ],
)
def test_a_reason_says_why_this_card_and_not_the_other(hand, before, card, other, words):
    seen = World(play(position(before, hand, "", ""), before)).position()
    assert words in next(reasons_to_play(seen, *cards(f"{card} {other}"), "")).text


@pytest.mark.parametrize(
    ("hand", "before", "habit"),
    [("9H TH JH QH KH", "5D", "KH"), ("3D 4D 5D", "9D", "5D"), ("6D 7D 8D", "5D", "6D")],
)
def test_of_equal_cards_the_coach_names_the_one_that_teaches_a_good_habit(hand, before, habit):
    seen = World(play(position(before, hand, "", ""), before)).position()
    assert {rules_of_thumb.habitual(seen, card) for card in seen.options} == {habit}
    assert lesson.note_on(seen).advised == (habit,)


def at_the_first_trick(hand):
    rules = Rules(passing="none")
    return World(engine.deal(Game(rules), rigged_deal(rules, hand))[0]).position()


def test_when_every_card_does_the_same_the_hint_says_so_and_teaches_the_usual_one():
    seen, found = next(hints_with("came to the same score", 3))
    assert found.choice[0] in equal_cards(seen, rules_of_thumb.play(seen), seen.options)
    assert len({row[1:] for row in found.table}) == 1


def hints_with(words, cards_left):
    seen = (seat_on_turn(game) for game in games() if len(game.hands[game.turn[0]]) == cards_left)
    return ((each, found) for each in seen if words in (found := hint(each)).advice)


def test_a_low_card_that_a_hint_says_to_save_is_the_lowest_of_its_suit_and_does_worse():
    seen, found = next(hints_with("Save the", 5))
    low, high = map(card_in, re.search(rf"Save the {CARD} to guard your {CARD}", found.advice).groups())
    kept = of_suit(without(seen.hand, found.choice), low.suit)
    leads = {row.choice[0]: row.rivals - row.points for row in found.table}
    assert (low, high) == (kept[0], QUEEN_OF_SPADES if QUEEN_OF_SPADES in kept else kept[-1])
    assert leads[low] < leads[found.choice[0]]


def test_a_partners_moon_is_not_called_the_players_own():
    taken = {0: "2C QS 2H 3H 4H 5H 6H 7H 8H 9H TH JH QH 3C 4C 5C"}
    game = play(position("AH KH", "2D 3D", "4D 9D", "5D 6D", taken=taken, teams=True), "AH 2D")
    assert list(reasons_to_play(seat_on_turn(game), *cards("4D 9D"), "shoot")) == []


def test_the_plan_tells_of_a_moon_that_is_on():
    found = hint(at_the_first_trick("2C AC AD KD AS KS QS AH KH QH JH TH 9H"))
    assert found.plan.startswith("Go for the moon, which came in")


def test_the_plan_for_strong_hearts_gives_the_chance_of_a_moon():
    found = hint(at_the_first_trick("2C 7C 9C 5D 8D 3S 6S 9S AH KH QH TH 4H"))
    assert re.search(r"moon.* \d+% of the deals tried", found.plan)


def with_totals(seen, totals):
    return seat_on_turn(seen.sample()._game._replace(sheet=(HandScore(totals, totals, None),), hand_number=2))


def test_when_the_game_can_end_a_clear_gain_in_winning_it_outranks_any_points():
    """Ducking the queen gives her to a player who then ends the game, with another rival the winner."""
    costs = []
    for seen in [p for p in positions(0) if taking_the_queen(p) and len(takers(p)) < len(p.options)][:3]:
        rivals = [seat for seat in range(4) if seat not in (seen.seat, seen.winning)]
        standing = {seen.seat: 62, seen.winning: 88, rivals[0]: 58, rivals[1]: 70}
        totals = tuple(standing[seat] - seen.view.points[seat] for seat in range(4))
        advised, *others = hint(with_totals(seen, totals)).table
        assert advised.winning >= max(row.winning for row in others)
        costs.append(advised.points - min(row.points for row in others))
    assert max(costs) > 10


def test_a_review_that_is_opened_again_is_the_same_one():
    me = scenes.review()
    first = me.session.coach.review
    me.type(ESC, "v")
    assert (me.session.coach.review is first, "try it again" in me.text) == (True, True)


def test_a_hint_lists_every_legal_card_and_only_points_at_its_choice():
    me = scenes.hint()
    found = me.session.coach.hint_for(me.picker.prompt.id)
    assert {row.choice[0] for row in found.table} == set(me.picker.prompt.options)
    me.type(ENTER)
    assert me.picker.cursor == found.choice[0]


@pytest.mark.parametrize(("option", "allowed"), [(None, False), (True, True)])
def test_in_company_hints_are_off_unless_the_table_allows_them(option, allowed):
    venue = Venue()
    venue.enter("Bo").say("create", table="k", bots=["casual"] * 2, hints=option)
    me = visitor(venue, table="k")
    me.type("h")
    assert ("Hints are off" in me.text, "Expected points" in me.text) == (not allowed, allowed)


def test_a_review_finds_a_queen_taken_for_nothing_and_is_silent_about_the_duck():
    seen = next(p for p in positions(0) if taking_the_queen(p) and len(takers(p)) < len(p.options))
    slip = review.judge(seen, (takers(seen)[0],))
    assert (slip.gain > 8, slip.better[0] in takers(seen)) == (True, False)
    assert ("it ducks the Q♠" in str(slip), slip.area) == (True, "the queen")
    assert review.judge(seen, slip.better) is None


def test_near_the_end_the_review_does_not_fault_what_the_hint_advised():
    for seen in [p for p in positions(0) if holding_the_queen(p) and not p.yet_to_play][:4]:
        totals = tuple(
            {seen.seat: 62, seen.winning: 88}.get(seat, 55) - seen.view.points[seat] for seat in range(4)
        )
        late = with_totals(seen, totals)
        assert review.judge(late, hint(late).choice) is None


def test_a_review_whose_record_was_lost_on_the_way_is_asked_for_again():
    me = scenes.review()
    me.lose_connection()
    me.type(ESC, "v")
    assert me.session.coach.busy
    me.reconnect()
    assert "try it again" in me.text


@pytest.mark.slow
def test_the_plain_client_has_the_coach_too():
    me = Teletype(Venue(3))
    me.type("create players=6 bots=5 hands=1")
    assert "you can expect" in me.type("h")
    assert "Still out: clubs" in me.type("unseen")
    while picker := me.session.table.picker:
        me.type(" ".join(picker.prompt.first_options))
    assert "Ada's totals" in me.type("review")


@pytest.mark.parametrize(("code", "asks_again"), [("rate_limited", True), ("server_fault", False)])
def test_a_refused_record_does_not_leave_the_review_waiting(code, asks_again):
    me = scenes.review()
    session = me.session
    session.coach.ask_review(me.table.setup.game, 0)
    session.hear(Error(code, "No.", False, id=session.requests.outbox.pop().id))
    assert (session.coach.busy, bool(session.requests.outbox)) == (asks_again, asks_again)


def test_a_player_who_is_known_to_hold_the_suit_is_not_said_to_discard():
    """Seat 2 may have passed the A♥ to seat 3, which plays last."""
    game = play(position("JH 2S", "3H 3S", "TH KH", "AH QS", broken=True), "JH 3H")
    said = [
        any("could be thrown" in why.text for why in reasons_to_play(seat_on_turn(each), *cards("TH KH"), ""))
        for each in (game, game._replace(passed=((), (), cards("AH"), ()), pass_offset=1))
    ]
    assert said == [True, False]
