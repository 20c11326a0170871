import signal
from contextlib import contextmanager

import pytest

from hearts_io.files import write_new
from hearts_protocol.errors import Failure
from hearts_server.cli.admin import admin
from hearts_server.cli.options import Programs
from tests.support.damage import contents, zero_root_of
from tests.support.systems import needs_links
from tests.support.venue import Venue, play_out


def run(venue, *words):
    words = [*map(str, words), "--data", str(venue.folder)]
    admin.main(words, obj=Programs({"casual": ()}, ()), standalone_mode=False)


@pytest.fixture
def backed_up(tmp_path):
    """A server with one game over, another in play, and a backup."""
    venue = Venue()
    (ada,) = venue.table(1, hands=1)
    play_out([ada])
    ada.say("rematch")
    (tmp_path / "backups").mkdir()
    run(venue, "backup", tmp_path / "backups/monday.sqlite3")
    return venue, ada, tmp_path / "backups/monday.sqlite3"


@contextmanager
def room_for(size):
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_damaged_store_never_replaces_a_good_backup(backed_up):
    venue, _, backup = backed_up
    good = backup.read_bytes()
    venue.store.close()
    zero_root_of("hands", venue.store.file)
    with pytest.raises(Failure, match=r"hearts\.sqlite3 is damaged"):
        run(venue, "backup", backup, "--replace")
    assert (backup.read_bytes(), list(backup.parent.iterdir())) == (good, [backup])


def test_nor_does_a_copy_that_fills_the_disk(backed_up):
    venue, _, backup = backed_up
    good = backup.read_bytes()
    with room_for(40_000), pytest.raises(Failure, match=r"monday\.sqlite3"):
        run(venue, "backup", backup, "--replace")
    assert (backup.read_bytes(), list(backup.parent.iterdir())) == (good, [backup])


def test_an_export_that_fills_the_disk_leaves_nothing(tmp_path):
    with room_for(100), pytest.raises(Failure, match=r"game\.jsonl"):
        write_new(tmp_path / "game.jsonl", bytes(1000))
    assert not (tmp_path / "game.jsonl").exists()


def test_a_server_that_has_begun_a_new_store_keeps_the_old_ones_backup(backed_up):
    _, _, backup = backed_up
    good = backup.read_bytes()
    run(Venue(), "backup", backup, "--replace")
    assert [each.read_bytes() for each in backup.parent.iterdir() if each != backup] == [good]


@needs_links
def test_a_backup_that_is_a_link_stays_one(backed_up, tmp_path):
    venue, ada, backup = backed_up
    (link := tmp_path / "latest").symlink_to(backup)
    play_out([ada])
    run(venue, "backup", link, "--replace")
    assert (link.is_symlink(), len(contents(backup)["hands"])) == (True, 2)


@pytest.mark.parametrize("name", ["hearts.sqlite3", "hearts.sqlite3-wal", "lock", "operator.json"])
def test_a_backup_cannot_go_over_the_servers_own_files(name):
    venue = Venue()
    with pytest.raises(Failure, match="own files"):
        run(venue, "backup", venue.folder / name, "--replace")


def notices(client):
    return [each["text"] for each in client.heard("chat") if each["notice"]]


def test_a_restore_keeps_what_it_replaces_and_each_player_is_told_once(backed_up):
    venue, ada, backup = backed_up
    then = ada.view["hand"]
    play_out([ada])
    late = venue.enter("Late")
    venue.kill()
    run(venue, "restore", backup)
    (replaced,) = venue.folder.glob("replaced-*/hearts.sqlite3")
    assert len(contents(replaced)["hands"]) == 2
    venue.start()
    venue.restart()
    ada, late = venue.enter(token=ada.token), venue.enter("Late", token=(token := late.token))
    assert late.token == token  # So a restore of the wrong file can be undone.
    (told,) = notices(ada)
    assert ("gone back to its backup of 20" in told, notices(late), ada.view["hand"]) == (True, [told], then)
    assert notices(venue.enter(token=ada.token)) == notices(venue.enter("New")) == []
    ((_, _, logged),) = venue.order("log")["rows"]
    assert logged.startswith("The store went back to its backup of 20")


def test_a_restore_is_refused_while_the_server_runs(backed_up):
    venue, ada, backup = backed_up
    with pytest.raises(Failure, match="Stop it first"):
        run(venue, "restore", backup)
    play_out([ada])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: zero_root_of("hands", file), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "is damaged"),
        (lambda file: file.write_bytes(b""), "it is empty"),
        (lambda file: file.write_text("a letter" * 99), "is damaged"),
        (lambda file: file.unlink(), "no file"),
    ],
    ids=["page", "cut", "empty", "text", "missing"],
)
def test_a_bad_backup_is_named_and_replaces_nothing(backed_up, spoil, words):
    venue, _, backup = backed_up
    venue.store.close()
    before = {file: file.read_bytes() for file in venue.folder.iterdir()}
    spoil(backup)
    with pytest.raises(Failure, match=words) as caught:
        run(venue, "restore", backup)
    assert str(backup) in str(caught.value)
    assert {file: file.read_bytes() for file in venue.folder.iterdir()} == before


def test_no_prompt_id_comes_round_again_even_if_one_backup_is_restored_twice(backed_up):
    venue, ada, backup = backed_up
    seen = []
    for _ in range(3):
        play_out([ada])
        ada.say("rematch")
        seen += {update["prompt"]["id"] for update in ada.heard("update") if update["prompt"]}
        venue.kill()
        run(venue, "restore", backup)
        venue.start()
        ada = venue.enter(token=ada.token)
    assert (len(seen) == len(set(seen)), max(seen) < 2**53) == (True, True)
