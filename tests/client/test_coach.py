import pytest

from hearts_client.coach import review
from hearts_client.coach.hints import hint, reason
from hearts_client.sdk import World, cards
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Game
from hearts_protocol.wire.messages import Error
from tests.client.test_strong_bots import holding_the_queen, positions, takers, taking_the_queen
from tests.support import scenes
from tests.support.positions import play, position, rigged_deal
from tests.support.teletype import Teletype
from tests.support.terminal import ENTER, ESC, visitor
from tests.support.venue import Venue


@pytest.mark.parametrize(
    ("hand", "before", "card", "words"),
    [
        ("2D 9D KD", "TD", "9D", "your highest card that still ducks"),
        ("2D 9D KD", "TD", "2D", "ducks under the 10♦"),
        ("QD KD", "TD", "KD", "nothing that ducks"),
        ("2S QS", "KS", "QS", "goes under the K♠"),
        ("3C QS", "TD", "QS", "its 13 points will go to a rival"),
        ("3C 4S 5S", "TD", "3C", "void in clubs"),
    ],
)
def test_a_reason_is_a_fact_of_the_position(hand, before, card, words):
    seen = World(play(position(before, hand, "", ""), before)).position()
    assert words in reason(seen, cards(card))


@pytest.mark.parametrize(
    ("hands", "before", "options", "card", "false"),
    [
        (("5D", "7D", "3D", "3C QS"), "5D 7D 3D", {"teams": True}, "QS", "rival"),
        (("5D", "QH", "2D JD"), "5D QH", {"jack_of_diamonds": -1}, "JD", "no points"),
        (("AC 2D", "", "", ""), "", {"taken": {0: "3H 4C 5C 6C"}}, "AC", "moon"),
        (("QS 2S 3D", "", "", ""), "", {}, "QS", "lower than"),
        (("5C", "3D JD", ""), "5C", {"jack_of_diamonds": -1}, "JD", "for nothing"),
        (("KH", "2H AH", ""), "KH", {"odd_cards": "kitty", "taken": {0: "3H"}, "broken": True}, "AH", "moon"),
    ],
)
def test_no_reason_claims_what_is_false_or_cannot_be_known(hands, before, options, card, false):
    assert false not in reason(World(play(position(*hands, **options), before)).position(), cards(card))


def test_a_hint_tells_of_a_moon_that_is_on():
    hand = "2C AC AD KD AS KS QS AH KH QH JH TH 9H"
    rules = Rules(passing="none")
    game = engine.deal(Game(rules), rigged_deal(rules, hand))[0]
    assert "You shot the moon in" in hint(World(game).position()).advice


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
    assert "with it you took the Q♠ in 0% of the deals tried, against 100%" in str(slip)
    assert review.judge(seen, slip.better) is None


def test_near_the_end_the_review_does_not_fault_what_the_hint_advised():
    for seen in [p for p in positions(0) if holding_the_queen(p) and not p.yet_to_play][:4]:
        totals = tuple(
            {seen.seat: 62, seen.winning: 88}.get(seat, 55) - seen.view.points[seat] for seat in range(4)
        )
        late = World(seen.sample()._game._replace(sheet=(HandScore(totals, totals, None),), hand_number=2))
        assert review.judge(late.position(), hint(late.position()).choice) is None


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
