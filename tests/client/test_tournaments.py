"""A tournament from the full screen and from --plain."""

import csv
import io

from hearts_client.text.columns import as_csv
from hearts_protocol import record
from tests.support import scenes
from tests.support.cup import Cup
from tests.support.teletype import Teletype
from tests.support.terminal import DOWN, ENTER, ESC, LEFT, RIGHT, visitor
from tests.support.venue import Venue


def test_an_organiser_does_it_all_from_the_full_screen():
    cup = Cup(0, venue := Venue(), start=False)
    cup.organise("cancel")
    olga = visitor(venue, "Org")
    olga.choose("tournament")
    olga.type(DOWN, DOWN, DOWN, RIGHT, DOWN, LEFT, LEFT, ENTER)  # One hand, and two rounds.
    assert "2 rounds · 4 seats · 1 hand" in olga.text
    cup.clients = [venue.enter(name) for name in ("Ada", "Bo", "Cy", "Di, Jr")]
    for client in cup.clients[:3]:
        client.say("join", table="cup")
    olga.type(ENTER, ENTER)
    cup.clients[3].refused("join", table="cup")
    olga.wait(1)
    assert "Asking to enter: Di, Jr." in olga.text
    olga.choose("admit")
    olga.type(ENTER)
    olga.choose("pause")
    olga.wait(1)
    assert ("cup is paused" in olga.text, "Di, Jr" in cup.standings) == (True, True)
    olga.choose("resume")
    olga.choose("watch", "cup 1.1")
    assert "You are watching" in olga.text
    olga.choose("call time")
    olga.type("y", ENTER)
    assert "before round 2 of 2" in olga.text
    olga.choose("correct", "Di, Jr 1 2,5")
    olga.choose("withdraw", "bo")
    olga.choose("next round")
    assert (cup.standings["Di, Jr"]["score"], cup.standings["Bo"]["withdrawn"]) == (2.5, True)
    olga.choose("cancel")
    olga.type("y", ENTER)
    assert "cup has been cancelled" in olga.text
    olga.type(ESC)
    olga.wait(1)
    assert "no tables yet" in olga.text


def test_an_entrant_picks_it_in_the_lobby_plays_it_and_ends_at_the_standings():
    cup = Cup(4, start=False)
    me = visitor(cup.venue, "Sam")
    assert "Olga's tournament, 4 entrants" in me.text
    me.type(ENTER)
    cup.organise("start")
    for round in (1, 2):
        assert f"round {round} of 2" in me.text
        me.type(ESC)
        assert "scores as its worst" in me.text
        me.type("n")
        cup.play([*cup.clients, me.client])
        me.wait_until(lambda: me.table.at_the_end)
        me.type("b")  # The next round takes the board away.
        cup.ready()
        me.type("r", ENTER) if round == 1 else me.type(ESC, "r", ENTER)
    assert (me.table, "won cup!" in me.text, "of 5, on" in me.text) == (None, True, True)


def test_how_another_table_played_the_same_hand_is_a_few_keys_away():
    me = scenes.round_results()
    me.type(RIGHT, DOWN, ENTER)
    assert ("cup 1.2" in me.text, "Hand 2 of 2" in me.text) == (True, True)
    me.type(ESC, ESC, ESC)
    assert "This table" in me.text


def test_a_sealed_record_is_kept_once_the_round_ends_and_nothing_is_said_of_it():
    kept = []
    cup, me = scenes.entered(keep=kept.append)
    cup.organise("start")
    cup.play([me.client, *cup.at_the_table_of(me.client)])
    me.wait(1)
    assert (kept, me.session.notices.reply) == ([], "")
    cup.play()
    me.wait(1)
    assert record.replay(kept[-1])[1][-1].game.winners


def test_an_onlookers_board_turns_its_pages_and_a_long_one_scrolls_to_its_end():
    cup = Cup(130, start=False)
    board = visitor(cup.venue, "Sam", "cup", watch=True)
    first = board.text
    board.wait(8)
    assert ("Ada" in first, "Ada" in board.text) == (True, False)
    board.type(*[DOWN] * 6)
    assert "117" in board.text


def test_the_same_in_plain():
    cup = Cup(0, venue := Venue(), start=False)
    cup.organise("cancel")
    me = Teletype(venue, "Sam")
    assert "Type organise start" in me.type("tournament rounds=2 hands=1 duplicate")
    cup.clients = [venue.enter(name) for name in ("Ada", "Bo", "Cy", "Di")]
    for client in cup.clients:
        client.say("join", table="cup")
    assert "You have entered" in me.type("join cup")
    assert "cup: round 1 of 2" in me.type("organise start")
    cup.play([*cup.clients, me.client])
    said = me.type()
    assert [word for word in ("1st: ", "of 5, on", "Next: cup 2.", "Type ready") if word not in said] == []
    assert "Points in hand 1:\ncup 1.1 (game 1)" in me.type("results")
    assert me.type("replay 2 1").count(" holds ") == 4
    me.type("organise correct Sam 1 50")
    venue.wait(1)
    assert "1st: Sam, +50.00" in me.type("standings")
    cup.ready()
    assert "cup: round 2 of 2" in me.type("ready")
    assert "Type yes" in me.type("organise cancel")
    assert "cup: cancelled" in me.type("yes")


def test_a_name_stays_text_in_a_spreadsheet_and_a_score_a_number():
    row = ["=1+1", "+x", "-2", "@a", "＝A1", 'a,"b"', "Zoë", -1.5]
    (read,) = csv.reader(io.StringIO(as_csv([row]).decode("utf-8-sig")))
    assert read == ["'=1+1", "'+x", "'-2", "'@a", "'＝A1", 'a,"b"', "Zoë", "-1.5"]


def test_the_standings_do_not_hide_a_turn_and_a_latecomer_waits_to_be_admitted():
    cup = Cup(4, clock=30)
    me = visitor(cup.venue, "Sam", "cup")
    assert "Olga can admit you" in me.text
    cup.organise("admit", names=["Sam"])
    assert ("can admit" in me.text, "You have a seat from the next round" in me.text) == (False, True)
    cup.play()
    cup.ready()
    me.type("b")
    assert "It is your turn (30 s)" in me.text
