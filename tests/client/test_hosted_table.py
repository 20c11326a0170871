"""Running a table for an evening, on screen and in words."""

import re

import pytest

from hearts_client.history.sources import GuestGames, keep_guest_game
from hearts_client.net.route import SeatRequest
from hearts_client.text import players, wording
from hearts_protocol.game.rules import Preset, resolve_rules
from hearts_protocol.wire.commands import Create, Leaderboard
from tests.support.positions import rigged_dealer
from tests.support.teletype import Teletype
from tests.support.terminal import ENTER, RIGHT, Terminal, solo, visitor
from tests.support.venue import Venue


def hosted(*guests, hands=1, **terminal):
    venue = Venue(host_table="home")
    me = Terminal(
        venue,
        SeatRequest("home", Create("home", {"hands": hands, "players": 3}, latecomers=True)),
        **terminal,
    )
    others = [venue.enter(name) for name in guests]
    for each in others:
        each.say("queue", table="home")
    if len(others) < 2:
        me.type(ENTER)
    me.catch_up()
    return venue, me, others


def finish(me, others):
    for each in others:
        each.say("away")
    me.play_until(lambda: me.table.at_the_end)
    for each in others:
        each.say("back")
    me.catch_up()


def test_a_small_window_says_who_has_dropped_come_back_been_stood_in_for_or_left():
    venue, me, (bo,) = hosted("Bo")

    def says(words):
        me.catch_up()
        return words in me.screen.display[22]

    bo.drop()
    assert says("Bo is no longer connected.")
    venue.wait(30)
    assert says("A bot plays for Bo until they are back.")
    bo = venue.enter(token=bo.token)
    assert says("Bo is back.")
    bo.say("leave")
    assert says("Bo leaves, and a bot takes the seat.")


def test_pausing_and_stepping_away_each_have_a_key_and_a_hint():
    _, me, (bo,) = hosted("Bo")
    me.type("g")
    assert re.search("Pause the clocks and the bots +p", me.text)
    me.type("p", ENTER)
    assert "Paused by Ada. Press p to resume." in me.text
    me.type("p", ENTER, "w", ENTER)
    assert "A bot is playing for you. Press w when you are back." in me.text
    me.type("w")
    me.wait(0.3)
    assert (bo.view["players"][0]["bot"], bo.last("update")["setup"]["paused_by"]) == (None, None)


def test_the_host_moves_for_someone_by_picking_their_name():
    _, me, (bo,) = hosted("Bo")
    me.answer()
    assert "Waiting for Bo to pass.  (g: hurry them)" in me.text
    me.choose("player bo")
    assert bo.view["phase"] == "passing"
    me.type(ENTER)
    assert bo.view["phase"] == "playing"


def test_after_a_game_the_standings_and_the_whole_prompt_show_and_the_menu_rotates_or_grows():
    for words, seats in (("loser", 3), ("longest", 3), ("add a seat", 4)):
        _, me, (bo, cy, di) = hosted("Bartholomew Longname", "Cy", "Di")
        finish(me, [bo, cy])
        bo.say("rematch")
        me.catch_up()
        shown = "wins  games  all points", "would play again", "review.", "find a seat for Di"
        assert [each for each in shown if each not in me.text] == []
        me.choose(words)
        me.catch_up()
        assert (di.view["seat"] is not None, len(di.view["players"]), "Enter: start" in me.text) == (
            True,
            seats,
            True,
        )


def test_the_form_changes_the_rules_and_only_what_was_changed():
    _, me, (bo,) = hosted("Bo")
    finish(me, [bo])
    me.type("e")
    me.click("Preset")
    me.type(RIGHT, RIGHT, RIGHT, ENTER)
    me.catch_up()
    assert bo.last("update")["events"][0]["changed"] == ["rules"]
    assert (bo.view["rules"]["jack_of_diamonds"], bo.view["rules"]["players"], "J♦ -10" in me.text) == (
        -10,
        3,
        True,
    )


def test_a_claim_is_offered_when_it_is_sure():
    me = solo(dealer=rigged_dealer(), rules={"passing": "none", "hands": 1})
    me.answer()
    me.catch_up()
    assert "Press x to claim them" in me.text
    me.type("x", ENTER)
    me.wait_until(lambda: me.table.at_the_end)
    assert "You win" in me.text


def test_the_table_shows_what_each_seat_has_taken_and_what_was_passed():
    me = solo(rules={"preset": "omnibus"}, tracker=True)
    me.play_until(lambda: len(me.view.tricks) > 11 and me.picker)
    hearts = sum(
        card[1] == "H" for trick in me.view.tricks if trick.winner is not None for card in trick.cards
    )
    assert sum(int(word[2:]) for word in me.text.split() if word.startswith("♥×")) == hearts
    assert " ".join(card.label for card in me.view.passed) in me.screen.display[1]


def test_the_tracker_writes_runs():
    me = solo(rules={"passing": "none"}, tracker=True)
    me.catch_up()
    assert re.fullmatch(r" out( [♣♦♥♠]( (10|[2-9JQKA])(-(10|[2-9JQKA]))?)+){4} *", me.screen.display[22])


def test_with_click_twice_one_click_only_raises_a_card():
    me = solo(rules={"passing": "none"}, click_twice=True)
    me.play_until(lambda: me.picker and len(me.picker.prompt.options) > 1)
    card = me.picker.prompt.options[-1]
    me.table.click(card)
    assert me.picker.cursor == card
    me.table.click(card)
    assert me.picker is None


def test_the_same_evening_in_words():
    venue = Venue(host_table="home")
    me, bo = Teletype(venue), venue.enter("Bo")
    me.type("create name=home players=3 hands=1 bots=1")
    bo.say("join", table="home")
    venue.enter("Cy").say("queue", table="home")
    assert "Cy is watching, and waiting" in me.type()
    assert me.type("hand").count("\n") == 1
    assert "Ada has paused the game." in me.type("pause")
    assert me.type("repeat") == "Ada has paused the game.\n"
    assert "has had a bot move for Bo" in me.type("resume", "move-for")
    said = me.type("away Bo", "away")
    assert ("wins  games  points" in said, "configure, rotate or grow" in said) == (True, True)
    assert "changed the table: jack of diamonds -10." in me.type("back", "configure preset=omnibus")
    assert "nobody will win" in me.type("start", "end")
    assert "Ada has ended the game early." in me.type("yes")
    assert "Ada has made Bo the host." in me.type("grow", "hand-over Bo")


def test_a_guest_keeps_each_game_as_its_hands_are_scored():
    venue = Venue()
    venue.enter("Bo").say("create", table="k", rules={"hands": 22, "players": 6}, bots=["casual"] * 4)
    me = Teletype(venue, keep=keep_guest_game)
    me.type("join k")
    next(iter(venue.clients.values())).say("away")
    me.type("away")
    (game,) = GuestGames().games(9)
    assert (game.hands, game.players[1], bool(game.winners)) == (22, "Otter", True)
    assert wording.past_game(game).endswith("(Bo was away; Ada was away)")
    assert GuestGames().record(1) == venue.store.archive.record(1, None)[0]
    (row,) = GuestGames().standings(Leaderboard(who="all"), 1).leaders
    assert (row.name, row.games, row.hands) == ("casual", 1, 22 * 6)


def test_a_guest_who_comes_before_the_host_has_sat_down_follows_them():
    venue = Venue(host_table="home")
    me = visitor(venue, "Bo")
    assert "Waiting for the host to sit down." in me.text
    venue.enter("Ada").say("create", table="home")
    me.wait(0.5)
    assert me.view.seat == 1


@pytest.mark.parametrize("preset", ["standard", "omnibus", "spot"])
def test_a_form_opens_on_the_tables_own_preset_and_another_takes_its_place(preset):
    me = Teletype(Venue())
    me.type(f"create preset={preset} hands=2")
    assert f"preset={preset}:" in me.type("configure")
    me.type("configure preset=beginner")
    assert me.session.table.view.rules == resolve_rules({"preset": "beginner", "hands": 2})
    alone = solo(rules={"preset": preset})
    alone.type("e")
    assert re.search(rf"Preset +{preset}", alone.text)


def test_a_table_keeps_its_size_and_length_though_they_came_from_the_preset_that_is_replaced():
    me = Teletype(Venue(), presets={"family": Preset("Ours.", {"players": 5, "target": 50})})
    me.type("create preset=family", "configure preset=omnibus")
    assert me.session.table.view.rules == resolve_rules({"preset": "omnibus", "players": 5, "target": 50})


@pytest.mark.parametrize("watching", [False, True])
def test_a_guest_follows_a_host_who_starts_afresh(watching):
    venue = Venue(host_table="home")
    host = venue.enter("Hal")
    host.say("create", table="home")
    me = Terminal(venue, SeatRequest(watch=watching))
    me.client.drop()
    venue.hub.tables.close(next(iter(venue.hub.tables.directory)), "abandoned")
    me.reconnect()
    me.wait(1)
    host.say("create", table="home", clock=15)
    me.wait(1)
    assert (me.view.seat is None, me.table.latest.setup.clock) == (watching, 15)
    assert ("seat was not kept" in me.text) is not watching


def test_a_guests_statistics_mark_the_house_bots_and_give_no_scale():
    venue = Venue()
    me = Teletype(venue, keep=keep_guest_game)
    me.type("create hands=1 bots=3")
    while not me.session.table.view.winners:
        me.type(" ".join(me.session.table.picker.prompt.first_options))
    board = GuestGames().standings(Leaderboard(who="all"), 1)
    assert sorted((row.name, row.kind) for row in board.leaders) == [("Ada", "human"), ("casual", "house")]
    assert players.notes(board) == []


def test_a_guest_who_walks_out_has_that_in_their_own_history_and_is_warned_before_stepping_away():
    venue = Venue()
    me = Teletype(venue, keep=keep_guest_game)
    me.type("create rated=yes bots=3")
    while not me.session.table.view.sheet or not me.session.table.picker:
        me.type(" ".join(me.session.table.picker.prompt.first_options))
    assert "you are rated last" in me.type("away")
    me.type("no")
    me.type("leave", "yes")
    assert wording.past_game(GuestGames().games(1)[0]).endswith("(Ada left; rated)")
