"""The other people at the table: what they say, their clocks, and their comings and goings."""

import pytest

from hearts_client.net.route import SeatRequest
from hearts_client.tui.window import LEAST_SIZES
from tests.support import scenes
from tests.support.teletype import Teletype
from tests.support.terminal import ENTER, ESC, Terminal, visitor
from tests.support.venue import Venue


def test_each_remark_shows_at_its_speakers_seat_for_a_while_and_then_is_marked_unread():
    me = scenes.SCENES["remarks"][0]()
    for name, words in (("Bo", "Who has"), ("Cy", "Not me"), ("Di", "I had her")):
        (row,) = [y for y, line in enumerate(me.screen.display[:20]) if words in line]
        assert abs(row - me.find(f"► {name}")[1]) <= 1
    me.wait(11)
    assert ("Not me" in me.text, "3 unread, from Bo, Cy and Di" in me.text) == (False, True)
    me.type("m")
    assert "Cy: Not me" in me.text
    me.type(ESC)
    assert "●" not in me.text


@pytest.mark.parametrize("size", [*LEAST_SIZES, (80, 24), (120, 36), (150, 42)])
def test_typing_shows_the_recent_remarks_and_covers_none_of_my_cards(size):
    me, (bo, *_) = scenes.with_friends(size=size)
    for number in range(9):
        bo.say("say", text=f"remark {number}")
    me.wait(11)
    me.type("c", "hm")
    wanted = ["Bo: remark 7", "Bo: remark 8", *(card.label for card in me.view.hand)]
    assert [each for each in wanted if each not in me.text] == []


def test_a_reaction_is_ordinary_chat_at_one_key_or_one_tap():
    me, (bo, *_) = scenes.with_friends()
    me.type("+")
    assert bo.last("chat")["text"] == "Nicely played!"
    me.wait(11)
    me.click("Ouch!")
    assert bo.last("chat")["text"] == "Ouch!"


def test_a_key_straight_after_a_reaction_does_its_own_job():
    me = scenes.SCENES["end_of_a_friendly"][0]()
    me.type("=r" + ENTER)
    assert (me.client.last("chat")["text"], me.table.me.wants_rematch) == ("Good game.", True)


@pytest.mark.parametrize("size", [(40, 20), (80, 24)])
def test_everyone_sees_a_clock_only_while_it_is_low(size):
    me, (bo, *others) = scenes.with_friends(clock=60, size=size)
    watcher = visitor(me.venue, "Sam", "home", watch=True, size=size)
    for each in (me.client, *others):
        each.answer()
    me.wait(44)
    assert ("0:16" in me.text, me.session.next_tick - me.now) == (False, pytest.approx(1))
    me.wait(2)
    assert ("0:14" in me.text, "0:14" in watcher.text) == (True, True)
    bo.answer()
    assert "0:14" not in me.text


def test_a_low_clock_is_told_once_in_words():
    venue = Venue()
    me = Teletype(venue)
    me.type("create name=k bots=2 clock=60")
    venue.enter("Bo").say("join", table="k")
    me.type(" ".join(me.session.table.picker.prompt.first_options))
    me.advance_to(45)
    me.advance_to(50)
    assert me.type() == "Bo has 15 seconds left.\n"


def test_what_was_said_while_the_connection_was_down_comes_on_returning():
    me, (bo, *_) = scenes.with_friends()
    me.lose_connection()
    me.client.drop()
    bo.say("say", text="Where has Ada gone?")
    me.reconnect()
    assert [line.text for line in me.session.log.unread] == ["Where has Ada gone?"]


def test_in_words_a_turn_is_announced_again_after_reconnecting():
    me = Teletype(Venue())
    me.type("create bots=3")
    me.lose_connection()
    assert "Reconnecting" in me.type()
    me.reconnect()
    assert "Choose 3 cards to pass" in me.type()


@pytest.mark.parametrize("restart", [False, True])
def test_a_guest_who_was_removed_while_disconnected_is_told_and_does_not_ask_for_a_seat(restart):
    venue = Venue(host_table="home")
    host = venue.enter("Hal")
    host.say("create", table="home")
    me = Terminal(venue, SeatRequest())
    me.lose_connection()
    me.client.drop()
    host.say("remove", name="Ada")
    if restart:
        venue.restart()
    me.reconnect()
    me.wait(1)
    assert (me.table, "The host has removed you from home." in me.text) == (None, True)
    me.type(ENTER)
    assert me.view.seat is not None  # Between games they may come back, if they ask.


def test_a_guest_who_is_back_before_the_host_is_not_shown_the_hosts_controls():
    venue = Venue(host_table="home")
    venue.enter("Hal").say("create", table="home")
    me = Terminal(venue, SeatRequest())
    me.lose_connection()
    venue.restart()
    me.reconnect()
    me.type("g")
    assert [words for words in ("Start", "Change the rules", "Add a seat") if words in me.text] == []
