"""What a restore must not undo, and what must leave the store's files."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from hearts_server.store.backups import back_up, restore
from hearts_server.store.database import FILE_NAME
from tests.support import FIXTURES
from tests.support.cup import Cup
from tests.support.damage import contents, zero_root_of
from tests.support.venue import Venue, play_out, play_until

DAY = 24 * 60 * 60


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "monday.sqlite3"


def go_back(venue, backup):
    venue.kill()
    done = restore(backup, venue.folder)
    venue.start()
    return done


def files_with(text, folder):
    return [each.name for each in folder.rglob("*") if each.is_file() and text.encode() in each.read_bytes()]


def link(venue, client):
    (phone := venue.enter("Phone")).say("link_device", code=client.say("link_device")[0]["code"])
    return phone


@pytest.mark.parametrize("times", [1, 2])
def test_bans_mutes_revocations_erasures_and_their_log_outlast_a_restore(backup, times):
    venue = Venue()
    ada, bo, cy, di, zed = map(venue.regular, ("Ada", "Bo", "Cy", "Di", "Zebedee"))
    venue.order("ban", "Di")
    back_up(venue.folder, backup)
    venue.wait(DAY)
    phone, bos_phone = link(venue, ada), link(venue, bo)
    phone.say("revoke_device", number=1)
    venue.order("ban", "Bo", reason="rudeness")
    venue.order("ban", "10.0.0.9")
    venue.order("mute", "Cy", seconds=3600)
    venue.order("unban", "Di")
    venue.order("erase", "Zebedee")
    logged = [row[-1] for row in venue.order("log")["rows"]]
    for _ in range(times):
        assert go_back(venue, backup).protected
    assert [venue.enter(token=each.token).last("error")["code"] for each in (ada, bo, bos_phone, zed)] == [
        *("bad_token", "banned", "banned", "bad_token")
    ]
    assert venue.enter("Eve", "10.0.0.9").last("error")["code"] == "banned"
    assert [venue.enter(None, token=each.token).standing["name"] for each in (phone, di)] == ["Ada", "Di"]
    assert re.search("for 6[01] minutes", venue.enter(token=cy.token).refused("say", text="hi")["message"])
    assert [row[-1] for row in venue.order("log")["rows"]][times:] == logged
    assert files_with("Zebedee", venue.folder) == []


def test_bans_since_the_backup_are_not_said_to_hold_in_another_stores_folder(backup):
    home, elsewhere = Venue(), Venue()
    home.regular("Eve")
    back_up(home.folder, backup)
    home.order("ban", "Eve")
    elsewhere.regular("Bo")
    elsewhere.store.close()
    done = restore(backup, elsewhere.folder)
    assert (done.stranger, done.protected) == (True, False)


def test_a_backup_of_an_older_release_stays_in_its_form_until_a_server_starts_on_it(tmp_path):
    (folder := tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "club-v4.sqlite3", folder / FILE_NAME)
    venue = Venue(folder=folder)
    venue.order("ban", "10.0.0.9")
    venue.store.close()
    for _ in range(2):
        restore(folder / "hearts.v4.sqlite3", folder)
    assert "removals" not in contents(folder / FILE_NAME)
    venue.start()
    assert venue.enter("Eve", "10.0.0.9").last("error")["code"] == "banned"


def test_a_device_that_an_older_release_revoked_stays_revoked(tmp_path):
    (folder := tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "club-v4.sqlite3", folder / FILE_NAME)
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        db.execute("DELETE FROM devices WHERE number = 2")
    shutil.copy(FIXTURES / "club-v4.sqlite3", tmp_path / "backup")
    restore(tmp_path / "backup", folder)
    phone = json.loads((FIXTURES / "club-v4.json").read_bytes())["tokens"]["phone"]
    assert Venue(folder=folder).enter(token=phone).last("error")["code"] == "bad_token"


@pytest.mark.parametrize(("table", "kept"), [("hands", True), ("deeds", False), ("sanctions", False)])
def test_what_can_be_read_of_a_damaged_store_is_carried_over_and_the_rest_is_owned_up_to(backup, table, kept):
    eve = (venue := Venue()).regular("Eve")
    back_up(venue.folder, backup)
    venue.order("ban", "Eve")
    venue.store.close()
    zero_root_of(table, venue.store.file)
    assert restore(backup, venue.folder).protected == kept
    venue.start()
    assert venue.enter(token=eve.token).hung_up == (table != "sanctions")


@pytest.mark.parametrize("mid_round", [False, True])
def test_duplicate_deals_after_a_restore_are_new_and_still_the_same_at_every_table(backup, mid_round):
    def deals_of_hand_two():
        if not mid_round:
            cup.organise("start")
        hands = set()
        for client in cup.clients:
            table = cup.at_the_table_of(client)
            play_until(table, lambda client=client: client.view["hand_number"] == 2)
            hands.add(tuple(client.view["hand"]))
        assert len(hands) == 4
        return frozenset(hands)

    cup = Cup(8, start=mid_round, duplicate=True, rules={"hands": 2})
    back_up(cup.venue.folder, backup)
    seen = {deals_of_hand_two()}
    for _ in range(2):
        go_back(cup.venue, backup)
        cup.kill_and_come_back()
        seen.add(deals_of_hand_two())
    assert len(seen) == 3


def test_an_erased_name_leaves_every_file_while_the_server_runs(backup):
    venue = Venue(chat_log_days=1)
    cup = Cup(3, venue, start=False, names=["Ada", "Bo", "Cy", "zebedee"], rounds=1)
    (zed := venue.enter("Zebedee")).say("join", table="cup")
    cup.clients.append(zed)
    cup.organise("start")
    cup.play()
    cup.organise("correct", names=["Zebedee"], round=1, score=1)
    cup.ready()
    zed.say("create", table="Zebedee's table", bots=["casual"] * 3, rules={"hands": 1})
    play_out([zed])
    zed.say("rematch")
    zed.say("say", text="I am Zebedee")
    zed.say("leave")
    venue.order("mute", "Zebedee", reason="Zebedee talks")
    for number in range(300):  # These split the pages that have the name, which leaves copies of it.
        venue.enter(f"Z{'ae'[number % 2]}{number}").drop()
    back_up(venue.folder, backup)
    go_back(venue, backup)
    assert len(files_with("Zebedee", venue.folder)) > 1
    assert venue.order("erase", "Zebedee") == {"done": "Zebedee has been erased."}
    assert files_with("ebedee", venue.folder) == []
    assert len(venue.enter(token=cup.organiser.token).say("export", tournament="cup")[0]["parts"]) == 1


@pytest.mark.parametrize("in_a_tournament", [False, True])
def test_an_erasure_holds_for_someone_who_was_in_the_middle_of_a_game_in_the_backup(backup, in_a_tournament):
    cup = Cup(3, venue := Venue(), start=False, rounds=1)
    ada, zed = cup.clients[0] if in_a_tournament else venue.enter("Di"), venue.enter("Zebedee")
    if in_a_tournament:
        zed.say("join", table="cup")
        cup.organise("start")
    else:
        zed.say("create", table="Zebedee's table", bots=["casual"] * 2, rules={"hands": 8})
        ada.say("join", table="Zebedee's table")
    back_up(venue.folder, backup)
    cup.organise("cancel")
    for each in (ada, zed):
        each.say("leave")
    venue.order("erase", "Zebedee")
    go_back(venue, backup)
    cup.kill_and_come_back()
    ada = cup.clients[0] if in_a_tournament else venue.enter(token=ada.token)
    cup.play() if in_a_tournament else play_out([ada])
    assert ada.say("history")[0]["games"][0]["departures"][0]["name"] == "(erased)"
    assert all("erased" not in row["name"] for row in ada.say("leaderboard")[0]["leaders"])
    assert files_with("Zebedee", venue.folder) == []


def test_someone_who_was_banned_after_the_backup_is_withdrawn_again(backup):
    cup = Cup(4)
    back_up(cup.venue.folder, backup)
    cup.venue.order("ban", "Bo")
    go_back(cup.venue, backup)
    cup.organiser = cup.venue.enter(token=cup.organiser.token)
    assert [name for name, each in cup.standings.items() if each["withdrawn"]] == ["Bo"]


def test_erasing_a_player_leaves_other_peoples_names_and_ordinary_words_alone():
    venue = Venue()
    for name in ("Will", "Will Scarlet", "Will"):
        venue.enter(name)
    venue.order("ban", "Will Scarlet", reason="he will not stop")
    venue.order("mute", "Will 2")
    before = venue.order("log")["rows"], venue.order("bans")
    venue.order("erase", "Will")
    assert (venue.order("log")["rows"][1:], venue.order("bans")) == before


def test_chat_that_is_past_its_time_leaves_every_file(backup):
    chance, venue = Random(0), Venue(chat_log_days=1, chats_per_minute=1000)
    back_up(venue.folder, backup)
    venue.enter().say("say", text="remark from before a restore")
    go_back(venue, backup)
    assert files_with("remark", venue.folder) == []
    ada = venue.enter()
    for day in range(12):
        for _ in range(chance.randint(1, 60)):
            ada.say("say", text=f"remark {day}:" + "x" * chance.randrange(150))
        venue.now += DAY / 3
        venue.wait(60)
        assert files_with(f"remark {day}:", venue.folder)
        venue.upkeep()
        assert files_with(f"remark {day - 2}:", venue.folder) == []


def test_someone_who_is_banned_is_not_forgotten_and_let_in_as_a_stranger():
    eve = (venue := Venue()).enter("Eve")
    venue.order("ban", "Eve")
    for _ in range(3):
        venue.now += 2 * DAY
        venue.wait(60)
    assert venue.enter(token=eve.token).last("error")["code"] == "banned"
