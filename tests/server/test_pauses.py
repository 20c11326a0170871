"""Pausing a game, and what ends a pause."""

import pytest

from tests.server.table_helpers import come_back, setup, told
from tests.support.venue import Venue


def test_a_pause_stops_the_clocks_and_the_bots_and_outlasts_a_restart():
    venue = Venue(turn_seconds=60, host_table="kitchen")
    venue.house_awake = False
    ada, bo = venue.table(2)
    venue.wait(45)
    bo.say("pause")
    venue.house_awake = True
    venue.wait(3000)
    assert (told(ada), ada.view["turn"], ada.prompt["time_left_ms"]) == (
        "Bo has paused the game.",
        [0, 1, 2, 3],
        None,
    )
    ada.say("resume")
    assert (ada.view["turn"], ada.prompt["time_left_ms"]) == ([0, 1], 15_000)
    ada.say("pause")
    ada, bo = come_back(venue, [ada, bo])
    venue.wait(3000)
    assert (setup(bo)["paused_by"], bo.view["turn"]) == ("Ada", [0, 1])


def test_no_stranger_can_hold_a_public_table_with_pauses():
    venue = Venue(turn_seconds=60)
    ada, bo = venue.table(2)
    watcher = venue.enter("Eve")
    watcher.say("watch", table="kitchen")
    assert watcher.refused("pause")["code"] == "not_seated"
    bo.say("pause")
    ada.say("resume")
    bo.say("pause")
    venue.wait(300)
    assert (setup(ada)["paused_by"], "pause is over" in told(ada)) == (None, True)
    ada, bo = come_back(venue, [ada, bo])
    assert bo.refused("pause")["reason"] == "pauses"


def test_a_pause_ends_when_whoever_asked_for_it_leaves():
    ada, bo = Venue().table(2)
    bo.say("pause")
    bo.say("leave")
    assert (setup(ada)["paused_by"], ada.view["turn"]) == (None, [0])


@pytest.mark.parametrize("way", ["leave", "drop"])
def test_so_does_that_of_a_host_who_was_in_the_queue(way):
    (ada,) = (venue := Venue(host_table="kitchen")).table(1)
    (ed := venue.enter("Ed")).say("queue", table="kitchen")
    ada.say("hand_over", name="Ed")
    ed.say("pause")
    assert setup(ada)["paused_by"] == "Ed"
    ed.say("leave") if way == "leave" else ed.drop()
    venue.wait(600)
    assert setup(ada)["paused_by"] is None
