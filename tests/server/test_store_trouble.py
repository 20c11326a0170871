"""What can happen to the store's files, with the server running and without."""

import shlex
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from hearts_server.cli.admin import admin
from hearts_server.cli.options import Programs
from hearts_server.store import backups, writer
from hearts_server.store.database import StoreFailure
from hearts_server.store.store import Store
from tests.support.damage import contents, zero_root_of
from tests.support.systems import deletes_open_files, needs_links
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


def test_a_checkpoint_is_made_by_the_connection_that_commits_and_loses_no_move_made_meanwhile(
    tmp_path, monkeypatch
):
    """Two connections that write and checkpoint at once are what older versions of SQLite get wrong."""
    monkeypatch.setattr(writer, "_CHECKPOINT_DUE", 1000)
    venue = Venue()
    people = venue.table(hands=30)
    play_until(people, lambda: people[0].view["hand_number"] == 20)
    statements = []
    venue.store.db.set_trace_callback(statements.append)
    for step in venue.store.upkeep():
        before = venue.store.file.read_bytes()
        thread = threading.Thread(target=step.run)
        thread.start()
        thread.join()
        assert step.holds_up_commits or venue.store.file.read_bytes() == before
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
    with pytest.raises(StoreFailure, match=r"-wal beside it do not belong together"):
        venue.start()
    backups.restore(venue.store.file, venue.folder)
    assert seen_on_return(venue, people) == then


@pytest.mark.parametrize("name", ["hearts.sqlite3-wal", "hearts.sqlite3-shm", "lock"])
@deletes_open_files
def test_when_a_file_beside_the_store_goes_the_server_saves_everything_and_stops(name):
    venue, people = in_second_hand()
    (venue.folder / name).unlink()
    with pytest.raises(
        StoreFailure, match=rf"{name} was deleted, moved or replaced.*Every move has been saved"
    ):
        people[0].answer()
    venue.kill()
    assert seen_on_return(venue, people) == hands(people)


@pytest.mark.parametrize("mishap", ["deleted", "moved", "swapped", "folder deleted"])
@deletes_open_files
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
    with pytest.raises(StoreFailure, match=r"hearts\.sqlite3 was deleted, moved or replaced") as caught:
        venue.upkeep()  # It is noticed even if nobody moves.
    venue.store.close()
    with pytest.raises(StoreFailure, match=r"The latest moves are in .*rescued-"):
        venue.start()
    follow_advice(caught.value)
    assert seen_on_return(venue, people) == hands(people)
    assert not any(each.heard("chat") for each in venue.clients.values())


@deletes_open_files
def test_a_rescued_copy_that_is_restored_again_later_is_not_called_a_backup():
    venue, people = in_second_hand()
    venue.store.file.unlink()
    with pytest.raises(StoreFailure):
        venue.upkeep()
    venue.store.close()
    with pytest.raises(StoreFailure) as caught:
        venue.start()
    follow_advice(caught.value)
    seen_on_return(venue, people)
    venue.upkeep()
    venue.store.close()
    (rescued,) = venue.folder.glob("replaced-*/rescued-*")
    follow_advice(f"run: hearts admin restore {rescued} --data {venue.folder}")
    venue.start()
    assert [row[2] for row in venue.order("log")["rows"]] == ["The store went back to an earlier state."]


def follow_advice(failure):
    words = shlex.split(str(failure).partition("run: hearts admin ")[2].replace("\\", "/"))
    admin.main(words, obj=Programs({"casual": ()}, ()), standalone_mode=False)


@deletes_open_files
def test_if_the_log_goes_while_a_backup_is_reading_no_start_is_made_without_its_moves():
    venue, people = in_second_hand()
    with closing(sqlite3.connect(venue.store.file)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM server").fetchall()
        people[0].answer()
        (venue.folder / "hearts.sqlite3-wal").unlink()
        with pytest.raises(StoreFailure):
            venue.upkeep()
    venue.store.close()
    with pytest.raises(StoreFailure, match="rescued-") as caught:
        venue.start()
    follow_advice(caught.value)
    assert seen_on_return(venue, people) == hands(people)


def test_an_earlier_copy_of_the_log_is_not_applied_to_a_store_that_was_closed():
    venue, people = in_second_hand()
    stale = (log := venue.folder / "hearts.sqlite3-wal").read_bytes()
    people[0].answer()
    venue.store.close()
    log.write_bytes(stale)
    with pytest.raises(StoreFailure, match="do not belong together") as caught:
        venue.start()
    follow_advice(caught.value)
    assert seen_on_return(venue, people) == hands(people)


def test_the_first_log_of_a_new_store_fits_no_other():
    (one, _), (other, _) = in_second_hand(), in_second_hand()
    one.kill()
    other.store.close()
    shutil.copy(other.store.file, one.store.file)
    with pytest.raises(StoreFailure, match="do not belong together"):
        one.start()


def test_restoring_the_store_itself_keeps_a_log_that_is_its_own():
    venue, people = in_second_hand()
    venue.kill()
    backups.restore(venue.store.file, venue.folder)
    assert seen_on_return(venue, people) == hands(people)


def test_a_start_that_was_killed_in_the_middle_of_a_write_is_rolled_back(tmp_path):
    venue, people = in_second_hand()
    venue.store.close()
    backups.restore(venue.store.file, venue.folder)
    with closing(sqlite3.connect(venue.store.file, isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE players SET name = zeroblob(99999)")
        torn = {file: file.read_bytes() for file in venue.folder.glob("hearts.sqlite3*")}
    for file, data in torn.items():
        file.write_bytes(data)
    assert seen_on_return(venue, people) == hands(people)


@pytest.mark.parametrize("name", ["hearts.sqlite3", "hearts.sqlite3-wal"])
def test_when_a_file_is_cut_short_under_it_the_server_stops_and_acknowledges_nothing_more(name):
    venue, people = in_second_hand()
    heard = len(people[0].lines)
    (venue.folder / name).write_bytes(b"")
    with pytest.raises(StoreFailure, match=rf"{name} was written to, touched or cut short"):
        people[0].answer()
    assert len(people[0].lines) == heard


@pytest.mark.parametrize("mishap", ["gone", "cut short", "zeroed in part", "an older copy"])
def test_play_that_was_lost_with_the_server_down_is_reported_to_the_log_and_the_players(caplog, mishap):
    venue, people = in_second_hand()
    venue.store.close()
    older = venue.store.file.read_bytes()
    venue.start()
    play_out([venue.enter(token=each.token) for each in people])
    venue.upkeep()
    venue.kill()
    data = (log := venue.folder / "hearts.sqlite3-wal").read_bytes()
    log.unlink()
    if mishap == "an older copy":
        venue.store.file.write_bytes(older)
    elif mishap != "gone":
        log.write_bytes(data[:40_000] + (bytes(4096) + data[44_096:]) * (mishap != "cut short"))
    (backup := venue.folder / "backup").touch()
    with pytest.raises(StoreFailure, match="may be newer"):
        backups.back_up(venue.folder, backup)
    venue.start()
    assert "games have gone back" in caplog.text
    assert "gone back to an earlier state" in venue.enter(token=people[0].token).last("chat")["text"]


def test_an_ordinary_crash_is_not_reported_so(caplog):
    venue, people = in_second_hand()
    venue.upkeep()
    venue.kill()
    assert (seen_on_return(venue, people), "gone back" in caplog.text) == (hands(people), False)


@needs_links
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
