"""Whose a hand and a game are, and that every reader of a result says the same."""

import pytest

from hearts_client.history.replay import Replay, caption
from hearts_client.history.sources import GuestGames, keep_guest_game
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire.commands import Leaderboard
from hearts_protocol.wire.converter import converter
from tests.support.positions import rigged_deal, rigged_dealer
from tests.support.teletype import Teletype
from tests.support.venue import Venue, play_out, play_until

FIGURES = ("games", "wins", "hands", "points", "queens", "moons")


@pytest.fixture
def table():
    """Three hands, in each of which Ada's seat is dealt every club and shoots the moon."""
    ada, bo = (venue := Venue(dealer=rigged_dealer())).enter("Ada"), venue.enter("Bo")
    ada.say(
        "create", table="kitchen", rules={"hands": 3, "passing": "none"}, bots=["casual"] * 2, latecomers=True
    )
    bo.say("join", table="kitchen")
    return venue, ada, bo


def play_to(people, hand, tricks=0):
    play_until(
        people, lambda: (people[0].view["hand_number"], len(people[0].view["tricks"])) >= (hand, tricks)
    )


def story(venue, bo):
    """The winner, the departures and everyone's figures, once every reader is seen to agree on them."""
    (game,) = bo.say("history")[0]["games"]
    keep_guest_game(lines := venue.store.archive.record(1, None)[0])
    assert converter.unstructure(GuestGames().games(1)[0].departures) == game["departures"]
    assert list(GuestGames().games(1)[0].players) == game["players"]
    winner = game["players"][0]
    assert caption(Replay(lines).moments[-1])[-1] == f"{winner} wins!"
    seat = bo.view["players"][0]
    assert (seat["credited"] or seat["name"], bo.last("update")["setup"]["standings"][0]["name"]) == (
        winner,
    ) * 2
    assert {each["name"] for each in bo.last("update")["setup"]["standings"]} == set(game["players"])
    at_the_server = bo.say("leaderboard", who="all")[0]["leaders"]
    at_a_guests = converter.unstructure(GuestGames().standings(Leaderboard(who="all"), 1).leaders)
    one, other = (
        {row["name"]: [row[n] for n in FIGURES] for row in each} for each in (at_the_server, at_a_guests)
    )
    assert one == other
    return winner, [(each["name"], each["reason"]) for each in game["departures"]], one


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("way", "reason"), [("leave", "left"), ("remove", "removed"), ("away", "away"), ("drop", "away")]
)
def test_a_seat_that_a_bot_finished_is_the_bots(table, way, reason, restart):
    venue, ada, bo = table
    ada.say("hand_over", name="Bo")
    play_to([ada, bo], 3, 3)
    {"drop": ada.drop, "remove": lambda: bo.say("remove", name="Ada")}.get(way, lambda: ada.say(way))()
    if restart:
        venue.restart()
        bo = venue.enter(token=bo.token)
    venue.wait(30)
    play_out([bo])
    winner, departures, figures = story(venue, bo)
    assert (winner, departures) == ("Wren", [("Ada", reason)])
    assert (figures["Ada"], figures["casual"]) == ([0, 0, 2, 0, 0, 2], [1, 1, 7, 6 * 26, 0, 1])


def test_a_few_moves_by_a_stand_in_cost_nothing(table):
    venue, ada, bo = table
    play_to([ada, bo], 3, 10)
    ada.say("away")
    play_out([bo])
    assert story(venue, bo)[:2] == ("Ada", [])


@pytest.mark.parametrize(("tricks", "winner"), [(9, "Ada"), (1, "Wren")])
def test_someone_who_comes_back_keeps_their_game_unless_they_missed_too_much(table, tricks, winner):
    venue, ada, bo = table
    play_to([ada, bo], 1, tricks)
    ada.say("leave")
    ada.say("join", table="kitchen", seat=0)
    play_to([bo], 2)
    play_out([ada, bo])
    won, _, figures = story(venue, bo)
    assert (won, figures["Ada"][2]) == (winner, 2)


def test_a_latecomer_has_the_seat_and_the_hands_that_they_played(table):
    venue, ada, bo = table
    play_to([ada, bo], 2, 3)
    ada.say("leave")
    (cy := venue.enter("Cy")).say("join", table="kitchen", seat=0)
    play_to([bo], 3)
    play_out([bo, cy])
    winner, departures, figures = story(venue, bo)
    assert (winner, departures) == ("Cy", [("Ada", "left")])
    assert (figures["Ada"][:3], figures["Cy"][:3]) == ([0, 0, 1], [1, 1, 1])
    replay = Replay(venue.store.archive.record(1, None)[0])
    told = [line for moment in replay.moments for line in caption(moment)]
    assert {"Ada leaves, and a bot takes the seat.", "Cy sits down in seat 1."} <= set(told)
    assert [replay.seat_of(name) for name in ("Ada", "Cy", "Di")] == [0, 0, None]


def test_the_table_says_when_a_win_is_the_stand_ins(table):
    venue, ada, bo = table
    me = Teletype(venue, "Cy")
    me.type("watch kitchen")
    ada.say("away")
    play_out([bo])
    assert "Wren wins! Wren played for Ada, and has that result." in me.type()


def test_a_chosen_deal_is_in_nobodys_figures_on_a_guests_machine_either():
    ada = (venue := Venue()).enter()
    ada.say("create", bots=["casual"] * 3, deal={"hands": rigged_deal(Rules()).hands})
    play_out([ada])
    keep_guest_game(venue.store.archive.record(1, None)[0])
    assert (len(GuestGames().games(9)), GuestGames().standings(Leaderboard(who="all"), 1).leaders) == (1, ())
