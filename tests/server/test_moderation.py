"""The operator's kicks, bans, mutes and announcements, and their logs."""

import pytest

from hearts_server.cli import admin
from hearts_server.cli.options import Programs
from tests.support.venue import Venue, play_out

ROUTER, OTHER, DAY = "192.0.2.7", "192.0.2.8", 24 * 60 * 60


def why(client):
    return client.last("error")["code"] if client.hung_up else None


@pytest.fixture
def run(monkeypatch, capsys):
    """`hearts admin`, on a venue."""

    def run(venue, *words):
        monkeypatch.setattr(admin, "ask", lambda _, command: venue.ask(command))
        admin.admin.main(list(words), obj=Programs({"casual": ()}, ()), standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_a_kicked_players_seat_goes_to_a_bot():
    venue = Venue()
    ada, bo = venue.table(2, hands=1)
    assert "Did you mean Bo?" in venue.order("kick", "Boo")["message"]
    venue.order("kick", "bo")
    assert why(bo) == "kicked"
    play_out([ada])


def test_a_ban_by_name_takes_one_of_ten_behind_a_router_and_outlasts_a_restart(run):
    venue = Venue()
    eve, *class_ = (venue.enter(name, ROUTER) for name in ("Eve", *"ABCDEFGHJ"))
    assert run(venue, "ban", "eve", "--reason", "rude") == "Eve is banned: rude.\n"
    assert [why(each) for each in (eve, *class_)] == ["banned", *[None] * 9]
    venue.restart()
    assert venue.enter(address=OTHER, token=eve.token).last("error")["message"].endswith("server: rude.")
    assert (why(venue.enter("K", ROUTER)), venue.order("status")["bans"]) == (None, ["Eve"])
    run(venue, "unban", "EVE")
    assert why(venue.enter(token=eve.token)) is None


def test_the_address_is_a_separate_choice_that_first_says_whom_it_hits(run, capsys):
    venue = Venue()
    eve, ada, bo = venue.enter("Eve", ROUTER), venue.enter("Ada", ROUTER), venue.enter("Bo", OTHER)
    with pytest.raises(Exception, match="add --yes"):
        run(venue, "ban", "Eve", "--address")
    assert (capsys.readouterr().err, why(eve)) == (f"Connected from {ROUTER}: Eve and Ada.\n", None)
    run(venue, "ban", "Eve", "--address", "--yes")
    assert [why(each) for each in (eve, ada, bo, venue.connect(ROUTER))] == [
        "banned",
        "banned",
        None,
        "banned",
    ]
    run(venue, "unban", "Eve")
    assert why(venue.enter(address=ROUTER, token=ada.token)) is None


def test_the_address_of_someone_who_has_gone_can_be_banned_and_is_listed(run):
    venue = Venue()
    venue.enter("Eve", ROUTER)
    ada = venue.enter("Ada", ROUTER)
    run(venue, "ban", "Eve")
    venue.wait(600)
    with pytest.raises(Exception, match="add --yes"):
        run(venue, "ban", "Eve", "--address")
    run(venue, "ban", "Eve", "--address", "--yes")
    assert why(ada) == "banned"
    assert run(venue, "bans") == f"Eve is banned.\nEve's address {ROUTER} is banned.\n"
    venue.restart()
    assert "no longer known" in venue.order("reach", "Ada", True)["message"]


@pytest.mark.parametrize("typed", ["90m", "1h30m", "1.5 hours", " 90 MINS "])
def test_a_ban_of_someone_who_has_gone_expires(run, typed):
    venue = Venue()
    eve = venue.enter("Eve")
    venue.restart()
    run(venue, "ban", "eve", "--for", typed)
    venue.wait(89 * 60)
    assert (why(venue.enter(token=eve.token)), run(venue, "bans")[:17]) == ("banned", "Eve is banned for")
    venue.wait(61)
    assert (why(venue.enter(token=eve.token)), venue.order("status")["bans"]) == (None, [])


@pytest.mark.parametrize("typed", ["7", "soon", "0m", "-1h", "1 fortnight", "9" * 99 + "d"])
def test_a_time_needs_a_number_and_a_unit(run, typed):
    with pytest.raises(Exception, match="a number and a unit"):
        run(Venue(), "ban", "Eve", "--for", typed)


def test_a_muted_player_plays_on_unheard(run):
    ada, bo = people = (venue := Venue()).table(2, hands=1)
    run(venue, "mute", "Bo", "--for", "2h", "--reason", "spam")
    assert bo.refused("say", text="buy")["message"] == "The operator has muted you for 2 hours: spam."
    play_out(people)
    run(venue, "unmute", "Bo")
    bo.say("say", text="sorry")
    assert [each["text"] for each in ada.heard("chat")] == ["sorry"]


def test_an_announcement_reaches_tables_and_the_lobby_and_the_motd_each_arrival(run):
    venue = Venue(motd="Cup on Friday.")
    people = *venue.table(1), venue.enter("Bo")
    run(venue, "announce", "Closing", "at", "ten")
    for each in people:
        assert each.last("welcome")["motd"] == "Cup on Friday."
        assert [chat["text"] for chat in each.heard("chat")] == ["Closing at ten"]


def test_tables_shows_the_bots_and_closing_one_costs_nobody_a_rating(run, short_games_are_rated):
    ada, bo = (venue := Venue()).table(2, hands=1)
    bo.say("away")
    assert run(venue, "tables") == (
        "kitchen: passing, hand 1: Ada (127.0.0.1), Bo (127.0.0.1, casual stands in), "
        "Heron (house bot casual), Badger (house bot casual)\n"
    )
    run(venue, "close", "Kitchen")
    assert (ada.last("left")["reason"], ada.standing, list(venue.hub.tables.directory)) == (
        "closed",
        None,
        [],
    )


def test_chat_is_kept_only_if_asked_for_and_then_everyone_is_told_for_how_long(run):
    (quiet := Venue()).enter().say("say", text="hello")
    assert "No chat is kept" in run(quiet, "chat")
    (ada := (venue := Venue(chat_log_days=2)).enter()).say("say", text="hello")
    assert ada.last("welcome")["motd"] == "Chat here is kept for 2 days."
    venue.date += DAY
    venue.wait(61)
    assert run(venue, "chat").endswith("[lobby] Ada: hello\n")
    venue.date += DAY
    venue.wait(61)
    assert run(venue, "chat") == "Nothing has been said.\n"


def test_what_the_operator_did_is_recorded_and_what_was_refused_is_not(run):
    (venue := Venue()).enter("Eve")
    for words in (("mute", "Eve"), ("status",), ("rename", "Eve", "Eva"), ("kick", "Eva")):
        run(venue, *words)
    venue.order("kick", "Nobody")
    venue.restart()
    done = [line.split("  ")[1] for line in run(venue, "log", "--last", "9").splitlines()]
    assert done == ["Eve is muted.", "Eve is now Eva.", "Eva has been sent away."]


def test_bans_and_mutes_are_listed_under_the_name_that_a_player_has_now():
    venue = Venue()
    venue.enter("Bob")
    venue.order("mute", "Bob", seconds=7200)
    venue.order("ban", "Bob")
    venue.order("rename", "Bob", "Rob")
    venue.wait(30)
    assert venue.order("bans")["rows"] == [["mute", "Rob", " for 2 hours."], ["ban", "Rob", "."]]
    assert (venue.order("status")["bans"], venue.order("status")["mutes"]) == (["Rob"], ["Rob"])
