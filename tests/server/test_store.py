import json
import shutil
import sqlite3

import orjson
import pytest

from hearts_protocol import record
from hearts_server.store import database, schema
from hearts_server.store.database import StoreFailure, reading
from hearts_server.store.store import Store
from tests.support import FIXTURES
from tests.support.damage import contents
from tests.support.systems import is_private
from tests.support.venue import Venue, play_out, play_until


def come_back(venue, people):
    venue.restart()
    return [venue.enter(token=person.token) for person in people]


@pytest.mark.parametrize("phase", ["passing", "burying", "playing", "over"])
def test_after_a_restart_every_seat_sees_what_it_saw(phase):
    venue = Venue()
    people = venue.table(3, players=3, odd_cards="kitty", hands=2)
    play_until(people, lambda: people[0].view["hand_number"] == 2)
    people[1].answer()
    play_until(people, lambda: people[0].view["phase"] == phase)
    back = come_back(venue, people)
    assert [(each.view, each.prompt) for each in back] == [(each.view, each.prompt) for each in people]
    play_out(back)


def test_the_last_move_can_be_repeated_and_ids_do_not_repeat_after_a_restart():
    venue = Venue()
    ada, bo = venue.table(2)
    prompt, cards = ada.prompt["id"], ada.view["hand"][:3]
    ada.say("move", prompt=prompt, choice=cards)
    ada, bo = come_back(venue, [ada, bo])
    assert ada.say("move", prompt=prompt, choice=cards, id=1) == [{"type": "ok", "id": 1}]
    assert venue.table(1, "attic")[0].prompt["id"] > 100_000


def test_it_can_still_be_repeated_when_the_game_has_ended_between_two_restarts():
    venue = Venue()
    (ada,) = venue.table(1, hands=1)
    prompt, cards = ada.prompt["id"], ada.view["hand"][:3]
    ada.say("move", prompt=prompt, choice=cards)
    (ada,) = come_back(venue, [ada])
    ada.say("away")
    (ada,) = come_back(venue, [ada])
    assert ada.say("move", prompt=prompt, choice=cards, id=1) == [{"type": "ok", "id": 1}]


def test_tokens_are_stored_hashed_never_logged_and_the_file_is_private(caplog):
    caplog.set_level("DEBUG")
    venue = Venue(password="sesame")
    (ada,) = venue.table(1, hello={"password": "sesame"})
    everything = b"".join(file.read_bytes() for file in venue.folder.iterdir()) + caplog.text.encode()
    assert (b"Ada" in everything, ada.token.encode() in everything, b"sesame" in everything) == (
        True,
        False,
        False,
    )
    assert is_private(venue.store.file)


def test_on_a_full_disk_nobody_hears_what_was_not_saved_and_nothing_saved_is_lost():
    venue = Venue()
    people = venue.table(4, hands=1000)
    (pages,) = venue.store.db.execute("PRAGMA page_count").fetchone()
    venue.store.db.execute(f"PRAGMA max_page_count = {pages}")
    with pytest.raises(StoreFailure, match=r"disk is full\. Check that its disk has space"):
        play_out(people)
    assert [each.view for each in come_back(venue, people)] == [each.view for each in people]


def test_a_second_server_on_the_folder_is_refused():
    venue = Venue()
    with pytest.raises(StoreFailure, match="Another server is using"):
        Store(venue.folder)
    play_out(venue.table(1, hands=1))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        ("PRAGMA user_version = 99", "schema 99"),
        ("PRAGMA application_id = 7", "some other program's"),
        (b"not a database at all" * 99, "damaged"),
    ],
    ids=["newer", "foreign", "corrupt"],
)
def test_a_file_that_cannot_be_used_is_explained_and_left_as_it_is(tmp_path, spoil, words):
    Store(tmp_path).close()
    file = tmp_path / database.FILE_NAME
    if isinstance(spoil, bytes):
        file.write_bytes(spoil)
    else:
        db = sqlite3.connect(file)
        db.execute(spoil)
        db.close()
    before = file.read_bytes()
    with pytest.raises(StoreFailure, match=words):
        Store(tmp_path)
    assert file.read_bytes() == before


@pytest.mark.parametrize("damage", ["UPDATE open_hands SET line = 'oops'", "DELETE FROM open_hands"])
def test_one_unreadable_game_does_not_stop_the_others_and_is_kept(caplog, damage):
    venue = Venue()
    (ada,), (bo,) = venue.table(1, "bad"), venue.table(1, "good", hands=1)
    venue.store.db.execute(f"{damage} WHERE game = 1 AND step = 2")
    ada, bo = come_back(venue, [ada, bo])
    assert "table 1 cannot be restored" in caplog.text
    play_out([bo])
    ada.say("create", table="bad")
    assert len(venue.store.tables()) == 3


def open_fixture(tmp_path):
    """Two games of Zoë and Bo: the first is over, and the second waits for the kitty to be buried."""
    shutil.copy(FIXTURES / "store-v1.sqlite3", tmp_path / database.FILE_NAME)
    return Venue(folder=tmp_path)


def test_a_version_1_store_opens_whole(tmp_path):
    venue = open_fixture(tmp_path)
    people = [venue.enter(token=token) for token in (FIXTURES / "store-v1.tokens").read_text().split()]
    assert (people[0].view["phase"], people[0].view["hand_number"]) == ("burying", 2)
    assert [game["game"] for game in people[0].say("history")[0]["games"]] == [2, 1]
    assert people[0].say("leaderboard")[0]["you"]["games"] == 1
    stored, exported = venue.store.archive.record(1, None)[0], (FIXTURES / "record-v1.jsonl").read_bytes()
    assert record.replay(stored) == record.replay(exported)
    play_out(people)


def test_migrating_it_keeps_every_value_of_every_row(tmp_path):
    shutil.copy(FIXTURES / "store-v1.sqlite3", tmp_path / database.FILE_NAME)
    before = contents(tmp_path / database.FILE_NAME)
    Store(tmp_path).close()
    after = contents(tmp_path / database.FILE_NAME)
    assert contents(tmp_path / "hearts.v1.sqlite3") == before
    figures = {row["player"]: row for row in after["figures"] if row["period"] == ""}
    # The old doubt is not kept: a rating from games of every kind is only a start.
    doubts = {row["id"]: {"sigma": row["sigma"]} for row in before["players"]}
    for house in (row for row in before["players"] if row["kind"] == "house"):
        doubts[house["id"]]["mu"] = house["mu"]
    after["players"] = [figures[row["id"]] | row | doubts[row["id"]] for row in after["players"]]
    after["bans"] = after["sanctions"]
    del before["tables"]  # They change form, and other tests play on at them.
    for old, new in zip(before["games"], after["games"], strict=True):
        assert orjson.loads(old.pop("header")).items() <= orjson.loads(new["header"]).items()
    for name, rows in before.items():
        kept = [{column: row[column] for column in rows[0]} for row in after[name]]
        assert sorted(kept, key=str) == sorted(rows, key=str)


def test_a_version_1_club_keeps_its_namesakes_its_bans_and_its_game_in_play(tmp_path):
    shutil.copy(FIXTURES / "club-v1.sqlite3", tmp_path / database.FILE_NAME)
    venue, was = Venue(folder=tmp_path), json.loads((FIXTURES / "club-v1.json").read_text("utf-8"))
    tokens = was["tokens"]
    asked = {"Ada, twice": "ada", "Cyrillic Ada": "Аda", "Ada, once": "Ada", "Ada, never": "Ada"}
    adas = [venue.enter(name, token=tokens[who]) for who, name in reversed(asked.items())][::-1]
    assert [each.name for each in adas] == ["ada", "Аda 2", "Ada 3", "Ada 4"]
    assert [len(each.say("history")[0]["games"]) for each in adas] == [2, 1, 1, 0]
    assert [(each.standing["games"], each.standing["provisional"]) for each in adas[:2]] == [
        (2, True),
        (1, True),
    ]
    for banned in (venue.enter("Eve", token=tokens["Eve"]), venue.connect("192.0.2.7")):
        assert banned.last("error")["code"] == "banned"
    bo, cy = (venue.enter(name, token=tokens[name]) for name in ("Bo", "Cy"))
    assert (bo.view["hand"], bo.view["totals"]) == (was["Bo's hand"], was["totals"])
    play_out([bo, cy])
    assert (bo.standing["hands"], len(bo.say("profile")[0]["trend"])) == (8, 1)


def test_a_fault_in_saving_one_table_closes_that_table_alone(monkeypatch):
    venue = Venue()
    (ada,), (bo,) = venue.table(1, "bad", hands=2), venue.table(1, "good", hands=2)
    real = Store.save_table
    monkeypatch.setattr(Store, "save_table", lambda s, at, seating: real(s, at, seating) if at > 1 else 1 / 0)
    play_until([ada], lambda: ada.heard("left"))
    assert ada.last("left")["reason"] == "fault"
    play_out([bo])


def test_a_migration_keeps_a_copy_and_one_that_fails_changes_nothing(tmp_path, monkeypatch):
    open_fixture(tmp_path).store.close()
    released, add = schema.MIGRATIONS, "ALTER TABLE players ADD COLUMN hat TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, f"{add}; SELECT nonsense"])
    with pytest.raises(StoreFailure):
        Store(tmp_path)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, add])
    Store(tmp_path).close()
    with reading(tmp_path / database.FILE_NAME) as db:
        assert db.execute("SELECT count(*) FROM players WHERE hat IS NULL").fetchone() == (3,)
    assert (tmp_path / f"hearts.v{len(released)}.sqlite3").exists()
