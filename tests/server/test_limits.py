"""Addresses here are only labels on connections that do not exist."""

import pytest

from tests.support.venue import Venue, play_out

FAR, OTHER = "192.0.2.1", "192.0.2.2"


def why(client):
    error = client.last("error")
    return error.get("reason") or error["code"]


def test_a_connection_that_never_says_hello_is_closed():
    venue = Venue()
    idle, checker, ada = venue.connect(), venue.connect(), venue.enter()
    checker.say("info")
    venue.wait(30)
    assert (why(idle), checker.hung_up, ada.hung_up) == ("handshake_timeout", True, False)


@pytest.mark.parametrize(("first", "same"), [(FAR, f"::ffff:{FAR}"), ("2001:db8::1", "2001:db8::2")])
def test_connections_are_limited_by_address_and_in_all_but_loopback_only_in_all(first, same):
    venue = Venue(connections_per_address=1, max_connections=5)
    held = venue.connect(first)
    assert why(venue.connect(same)) == "connections_per_address"
    held.drop()
    assert not any(venue.connect(each).hung_up for each in (same, OTHER, "127.0.0.1", "127.0.0.1", "::1"))
    assert why(venue.connect("192.0.2.3")) == why(venue.enter()) == "max_connections"
    assert venue.order("status")["connections"] == 6  # The operator still gets in.


def test_connecting_again_and_again_is_limited():
    venue = Venue(connections_per_minute=3)
    for _ in range(3):
        venue.connect(FAR).drop()
    assert why(venue.connect(FAR)) == "connections_per_minute"
    venue.wait(20)
    assert not venue.connect(FAR).hung_up


def test_password_guesses_are_limited_by_address():
    venue = Venue(password="sésame", guesses_per_minute=2)
    assert [why(venue.enter(address=FAR, password=each)) for each in ("a", "b", "sésame")][1:] == [
        "bad_password",
        "too_many_guesses",
    ]
    assert venue.enter(address=OTHER, password="se\u0301same").token
    venue.wait(30)
    assert venue.enter(address=FAR, password="sésame").token


@pytest.mark.parametrize("limit", ["max_tables", "tables_per_address", "tables_per_player"])
def test_tables_are_limited(limit):
    venue = Venue(**{limit: 1})
    ada, bo = venue.enter(address=FAR), venue.enter()
    ada.say("create", table="k")
    bo.say("join", table="k")
    ada.say("leave")
    assert ada.refused("create")["reason"] == ada.refused("join")["reason"] == limit
    bo.say("leave")
    assert ada.say("create")[0]["type"] == "update"


def test_house_bots_and_watchers_are_limited():
    venue = Venue(bots_per_player=2, watchers_per_table=1)
    ada = venue.enter()
    assert ada.refused("create", bots=["casual"] * 3)["reason"] == "bots_per_player"
    ada.say("create", table="k", bots=["casual"] * 2)
    assert ada.refused("start")["reason"] == "bots_per_player"
    venue.enter().say("watch", table="k")
    assert venue.enter().refused("watch", table="k")["reason"] == "watchers_per_table"


def test_chat_is_limited():
    ada = Venue(chats_per_minute=2).enter()
    assert [ada.say("say", text="hi")[0]["type"] for _ in range(3)] == ["chat", "chat", "error"]
    assert why(ada) == "chats_per_minute"


def test_commands_and_nonsense_are_limited_but_legal_moves_never_are():
    (ada,) = Venue(commands_per_second=1).table(1, hands=2)
    for _ in range(2):
        ada.send_line(b"{")
    assert ada.refused("list", id=7) | {"message": ""} == {
        **{"type": "error", "code": "rate_limited", "reason": "commands_per_second", "fatal": False},
        **{"message": "", "id": 7},
    }
    assert ada.refused("move", prompt=ada.prompt["id"], choice=[])["code"] == "rate_limited"
    play_out([ada])


def test_a_costly_command_counts_for_more_and_an_address_has_a_rate_of_its_own():
    venue = Venue(commands_per_second=25)

    def served(client):
        return sum(client.say("history")[0]["type"] == "games" for _ in range(20))

    assert list(map(served, [venue.enter(address=FAR) for _ in range(5)])) == [10, 10, 10, 10, 0]


def test_watchers_coming_and_going_send_the_table_nothing():
    venue = Venue()
    (ada,), eve = venue.table(1), venue.enter()
    heard = len(ada.lines)
    eve.say("watch", table="kitchen")
    eve.say("leave")
    assert len(ada.lines) == heard


def test_a_game_given_up_before_any_score_leaves_nothing_behind_but_its_number():
    venue = Venue()
    (ada,) = venue.table(1)
    ada.say("leave")
    venue.restart()
    assert (venue.store.archive.latest_games(9), venue.table(1)[0].last("update")["setup"]["game"]) == ([], 2)


@pytest.mark.parametrize("secret", ["", "guess"])
def test_admin_is_for_the_operator_alone(secret):
    ada = Venue().enter()
    assert ada.refused("admin_status", secret=secret)["code"] == "bad_password"


def test_a_gateways_connection_is_held_to_the_limits_of_the_address_that_it_serves():
    venue = Venue(connections_per_address=1)
    venue.enter("Ada", "10.0.0.7")
    assert venue.enter("Bo", on_behalf_of="10.0.0.7").last("error")["reason"] == "connections_per_address"
    assert venue.enter("Cy", on_behalf_of="10.0.0.8", token="of its own").token == "of its own"


@pytest.mark.parametrize(
    ("address", "served", "code"),
    [("10.0.0.7", "127.0.0.1", "not_allowed"), ("127.0.0.1", "attic", "malformed")],
)
def test_only_loopback_speaks_for_others_and_only_for_an_address(address, served, code):
    assert Venue().connect(address).refused("hello", versions=[1], on_behalf_of=served)["code"] == code
