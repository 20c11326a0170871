"""The queue for a table's seats, and rotating its players between games."""

import pytest

from tests.server.table_helpers import after_a_game, come_back, names, setup
from tests.support.venue import play_out, play_until


def with_a_queue():
    venue, people = after_a_game()
    (ed := venue.enter("Ed")).say("queue", table="kitchen")
    return venue, [*people, ed]


def test_the_loser_sits_out_and_the_standings_run_across_games_and_restarts():
    venue, people = with_a_queue()
    totals, seated = people[0].view["totals"], names(people[0])
    people = come_back(venue, people)
    people[0].say("rotate")
    loser = seated[totals.index(max(totals))]
    assert (names(people[4]), setup(people[4])["queue"]) == (
        [("Ed" if n == loser else n) for n in seated],
        [loser],
    )
    people[0].say("start")
    assert setup(people[0])["standings"] == []
    play_out(people)
    standings = setup(people[0])["standings"]
    assert {row["name"]: row["games"] for row in standings} == dict.fromkeys(seated, 2) | {loser: 1, "Ed": 1}
    assert [row["wins"] for row in standings] == sorted((row["wins"] for row in standings), reverse=True)


def test_in_turn_everyone_sits_out_once_and_the_host_stays_the_host():
    _, people = with_a_queue()
    out = []
    for _ in range(5):
        people[0].say("rotate", out="turn")
        out += setup(people[0])["queue"]
        people[0].say("start")
        play_out(people)
    assert sorted(out) == ["Ada", "Bo", "Cy", "Di", "Ed"]


def test_the_table_grows_to_seat_the_queue():
    _, (ada, *_, ed) = with_a_queue()
    ada.say("configure", rules={"players": 5})
    assert (ed.view["seat"], setup(ed)["queue"]) == (4, [])


def test_the_queue_takes_over_from_someone_who_walks_out_if_latecomers_may():
    _, (ada, bo, cy, di, ed) = with_a_queue()
    ada.say("configure", latecomers=True, rules={"hands": 2})
    ada.say("start")
    di.say("leave")
    play_until([ada, bo, cy], lambda: ada.view["hand_number"] == 2)
    assert (ed.view["seat"], len(ed.view["hand"])) == (3, 13)


def test_someone_in_the_queue_who_drops_keeps_their_place_for_ten_minutes():
    venue, (ada, *_, ed) = with_a_queue()
    ed.drop()
    venue.wait(599)
    assert (setup(ada)["queue"], ada.refused("rotate")["code"]) == (["Ed"], "no_such_player")
    venue.wait(1)
    assert setup(ada)["queue"] == []


@pytest.mark.parametrize("word", ["rotate", "rematch"])
def test_a_seat_that_has_been_given_up_goes_to_the_queue_and_nobody_sits_out(word):
    _, (ada, bo, cy, di, ed) = with_a_queue()
    di.say("leave")
    for each in (ada, bo, cy) if word == "rematch" else (ada,):
        each.say(word)
    assert names(ed) == ["Ada", "Bo", "Cy", "Ed"]
