"""Ratings, profiles and devices, as a player meets them."""

import re

import pytest

from hearts_client.actions import ACTIONS
from hearts_client.actions.action import find_typed
from hearts_client.text.columns import bars
from hearts_protocol.wire.commands import Leaderboard, Profile
from tests.support.teletype import Teletype
from tests.support.terminal import DOWN, ENTER, ESC, RIGHT, TAB, solo, visitor
from tests.support.venue import Venue


def test_a_rated_game_says_so_warns_before_a_forfeit_and_ends_with_the_new_rating(short_games_are_rated):
    me = solo(rules={"hands": 1}, rated=True, speed="instant")
    me.catch_up()
    assert "rated · standard rules" in me.text
    me.answer()
    me.type("n")
    assert "last place" in me.text
    me.type(ESC)
    me.play_until(lambda: me.table.at_the_end)
    assert f"Your rating is {me.client.standing['rating']} (provisional): " in me.text


def test_the_waiting_room_says_why_a_game_is_unrated_and_the_host_can_change_it():
    me = Teletype(Venue())
    assert "unrated, as it is a friendly" in me.type("create rated=false")
    me.type("configure rated=yes players=5")
    assert "unrated, as it does not have four seats" in me.type("status")
    me.type("configure players=4")
    assert "; rated." in me.type("status")
    assert "rated · 4 seats" in visitor(me.client.venue, "Bo").text


def test_the_board_turns_pages_and_opens_a_profile(monkeypatch):
    monkeypatch.setattr("hearts_server.store.standings.LEADERS_A_PAGE", 2)
    venue = Venue()
    for name in ("Ada", "Bo", "Cy"):
        venue.regular(name)
    me = visitor(venue, "Sam")
    me.type("b", TAB, RIGHT)
    (last,) = re.findall(r"►\s+3 +(\w+)", me.text)
    assert "People, December 2026, page 2" in me.text
    me.type(DOWN, ENTER)
    assert f"{last} has no rating for December 2026." in me.text
    me.type(ESC)
    me.choose("last month")
    assert "No person has finished a game here in November 2026." in me.text


def test_a_device_is_linked_from_the_screen_to_plain_and_revoked():
    venue = Venue()
    laptop, phone = visitor(venue), Teletype(venue, "Phone")
    laptop.choose("devices")
    laptop.choose("get a code")
    assert "wrong" in phone.type("link nonsense")
    assert "You are Ada.\n1. A device, last seen" in phone.type(
        "link " + re.search(r"\w{4}-\w{4}", laptop.text)[0]
    )
    assert "this one" in phone.type("revoke 1", "yes")
    assert phone.type("devices") == "You are Ada.\n2. A device, this one\n"


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("leaders", Leaderboard()),
        ("leaders Bots this month page 2", Leaderboard(1, "bots", "this month")),
        ("leaders 3 2026-03", Leaderboard(2, None, "2026-03")),
        ("leaders all time", Leaderboard()),
        ("leaders all 2026", Leaderboard(0, "all", "2026")),
        ("profile against Ann Lee", Profile(None, "", "Ann Lee")),
        ("profile Ann Lee against Bo", Profile("Ann Lee", "", "Bo")),
    ],
)
def test_plain_words(line, command):
    session = Teletype(Venue()).session
    action, rest = find_typed(ACTIONS, session, line)
    assert action.perform(session, rest) == command


def test_the_message_of_the_day_is_shown_once_wherever_one_arrives():
    venue = Venue(motd="Cup on Friday.")
    venue.enter("Host").say("create", table="den")
    assert Teletype(venue).greeting.count("Cup on Friday.") == 1
    assert all("Cup on Friday." in visitor(venue, "Bo", table).text for table in (None, "den"))


def test_a_chart_keeps_the_latest_values_and_its_width():
    assert bars([9, 4, 3, 2, 1, 0], 8, 2, 0) == ["4 │█▄   ", "0 │███▄ "]
