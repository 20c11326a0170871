"""What can happen to the store's files, with the server running and without."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from hearts_server.store import backups, writer
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from tests.support.damage import contents, zero_root_of
from tests.support.venue import Venue, play_out, play_until


def in_second_hand():
    venue = Venue()
    people = venue.table(2, hands=3)
    play_until(people, lambda: people[0].view["hand_number"] == 2)
    return venue, people


def seen_on_return(venue, people):
    venue.start()
    return [venue.enter(token=each.token).view["hand"] for each in people]


def hands(people):
    return [each.view["hand"] for each in people]


def test_a_checkpoint_is_made_by_the_connection_that_commits_and_loses_no_move_made_meanwhile(tmp_path):
    """Two connections that write and checkpoint at once are what older versions of SQLite get wrong."""
    venue = Venue()
    people = venue.table(hands=30)
    play_until(people, lambda: people[0].view["hand_number"] == 20)
    statements = []
    venue.store.db.set_trace_callback(statements.append)
    for wait in venue.store.upkeep():
        before = venue.store.file.read_bytes()
        thread = threading.Thread(target=wait)
        thread.start()
        thread.join()
        assert venue.store.file.read_bytes() == before
        next(each for each in people if each.prompt).answer()
    assert sum("wal_checkpoint" in each for each in statements) == 2
    shutil.copy(venue.store.file, tmp_path / "alone")
    with closing(sqlite3.connect(tmp_path / "alone")) as db:
        assert db.execute("SELECT count(*) FROM hands").fetchone() == (19,)
    venue.kill()
    assert seen_on_return(venue, people) == hands(people)


def test_the_log_stays_short_even_if_upkeep_never_gets_its_turn(monkeypatch):
    monkeypatch.setattr(writer, "_CHECKPOINT_OVERDUE", 20)
    venue = Venue()
    play_out(venue.table(hands=10))
    assert (venue.folder / "hearts.sqlite3-wal").stat().st_size < 300_000


@pytest.mark.parametrize("name", ["hands", "players", "open_hands", "played_in_order"])
def test_a_damaged_page_stops_the_start_and_is_left_alone(name):
    venue, _ = in_second_hand()
    venue.store.close()
    zero_root_of(name, venue.store.file)
    before = venue.store.file.read_bytes()
    with pytest.raises(StoreFailure, match=r"hearts\.sqlite3 is damaged.*hearts admin restore"):
        venue.start()
    assert venue.store.file.read_bytes() == before


@pytest.mark.parametrize("keep", [0, 50, 4096, 20_000])
def test_so_does_a_file_that_has_been_cut_short(keep):
    venue, _ = in_second_hand()
    venue.store.close()
    venue.store.file.write_bytes(cut := venue.store.file.read_bytes()[:keep])
    with pytest.raises(StoreFailure, match=r"hearts\.sqlite3 is damaged"):
        venue.start()
    assert venue.store.file.read_bytes() == cut


def test_a_log_without_its_file_does_not_become_a_new_store():
    venue, _ = in_second_hand()
    venue.kill()
    venue.store.file.unlink()
    with pytest.raises(StoreFailure, match=r"hearts\.sqlite3 is missing"):
        venue.start()


@pytest.mark.parametrize("how", ["backup", "plain copy"])
def test_a_copy_put_over_the_file_after_a_crash_is_not_mixed_with_the_old_log(tmp_path, how):
    venue, people = in_second_hand()
    then = hands(people)
    if how == "backup":
        backups.back_up(venue.folder, tmp_path / "copy")
    else:
        venue.store.close()
        shutil.copy(venue.store.file, tmp_path / "copy")
        venue.start()
        venue.restart()
        people = [venue.enter(token=each.token) for each in people]
    play_out(people)
    venue.kill()
    shutil.copy(tmp_path / "copy", venue.store.file)
    with pytest.raises(StoreFailure, match=r"-wal beside it belongs to the file that was there before"):
        venue.start()
    backups.restore(venue.store.file, venue.folder)
    assert seen_on_return(venue, people) == then


@pytest.mark.parametrize("name", ["hearts.sqlite3-wal", "hearts.sqlite3-shm", "lock"])
def test_when_a_file_beside_the_store_goes_the_server_saves_everything_and_stops(name):
    venue, people = in_second_hand()
    (venue.folder / name).unlink()
    with pytest.raises(StoreFailure, match=rf"{name} was deleted or replaced.*Every move has been saved"):
        people[0].answer()
    venue.kill()
    assert seen_on_return(venue, people) == hands(people)


@pytest.mark.parametrize("mishap", ["deleted", "moved", "swapped", "folder deleted"])
def test_when_the_store_itself_goes_the_server_writes_a_copy_and_stops(tmp_path, mishap):
    venue, people = in_second_hand()
    file = venue.store.file
    if mishap == "folder deleted":
        shutil.rmtree(venue.folder)
    elif mishap == "moved":
        file.rename(tmp_path / "elsewhere")
    else:
        file.unlink()
    if mishap == "swapped":
        file.write_bytes(b"something else")
    with pytest.raises(StoreFailure, match=r"hearts\.sqlite3 was deleted or replaced") as caught:
        venue.upkeep()  # It is noticed even if nobody moves.
    venue.store.close()
    with pytest.raises(StoreFailure):
        venue.start()
    backups.restore(venue.folder / str(caught.value).rpartition("/")[2], venue.folder)
    assert seen_on_return(venue, people) == hands(people)


@pytest.mark.parametrize("name", ["hearts.sqlite3", "hearts.sqlite3-wal"])
def test_when_a_file_is_cut_short_under_it_the_server_stops_and_acknowledges_nothing_more(name):
    venue, people = in_second_hand()
    heard = len(people[0].lines)
    (venue.folder / name).write_bytes(b"")
    with pytest.raises(StoreFailure, match=rf"{name} was written to or cut short"):
        people[0].answer()
    assert len(people[0].lines) == heard


def test_a_log_that_went_after_a_crash_is_reported(caplog):
    venue, _ = in_second_hand()
    venue.store._checkpoints.at_once()
    venue.kill()
    (venue.folder / "hearts.sqlite3-wal").unlink()
    venue.start()
    assert "-wal has gone since the last crash" in caplog.text


def test_the_store_can_be_a_link_to_another_disk(tmp_path):
    Store(tmp_path / "disk").close()
    (tmp_path / "data").mkdir()
    (tmp_path / "data/hearts.sqlite3").symlink_to(tmp_path / "disk/hearts.sqlite3")
    venue = Venue(folder=tmp_path / "data")
    play_out(venue.table(1, hands=1))
    backups.back_up(venue.folder, tmp_path / "copy")
    venue.store.close()
    backups.restore(tmp_path / "copy", venue.folder)
    assert venue.store.file.is_symlink()
    assert len(contents(tmp_path / "disk/hearts.sqlite3")["hands"]) == 1
