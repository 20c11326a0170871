"""The backups that a dedicated server makes by itself."""

import pytest
import trio

from hearts_server import scheduled_backups
from hearts_server.store import backups
from tests.support.damage import contents, zero_root_of
from tests.support.venue import Venue


def test_backups_rotate_carry_the_host_key_and_leave_out_chat(tmp_path):
    venue = Venue(chat_log_days=9)
    venue.regular().say("say", text="between us")
    (key := venue.folder / "ssh/host_key").parent.mkdir()
    key.write_bytes(b"the key")
    (tmp_path / "b").mkdir()
    (own := tmp_path / "b/hearts-by-hand.sqlite3").touch()
    made = [
        scheduled_backups.rotate(venue.folder, tmp_path / "b", venue.store.server_id, 2) for _ in range(3)
    ]
    assert set((tmp_path / "b").iterdir()) == {own, *made[1:]}
    assert (venue.order("status")["last_backup_file"], b"between us" in made[2].read_bytes()) == (
        str(made[2]),
        False,
    )
    backups.restore(made[2], tmp_path / "new")
    assert (tmp_path / "new" / "ssh/host_key").read_bytes() == b"the key"
    assert len(contents(tmp_path / "new/hearts.sqlite3")["games"]) == 1


async def back_up_for(hours, venue, monkeypatch, autojump_clock):
    """The job is run here, since a real process would not keep up with this clock."""

    async def run(folder, to, server, kept):
        try:
            scheduled_backups.rotate(venue.folder, venue.folder / "backups", server, int(kept))
        except Exception as failure:
            return str(failure)

    async def at_once(function, *args, **_):
        return function(*args)

    monkeypatch.setattr(scheduled_backups, "_run", run)
    monkeypatch.setattr(trio.to_thread, "run_sync", at_once)
    with trio.move_on_after(hours * 60 * 60):
        await scheduled_backups.keep_backed_up(venue.config, venue.folder, venue.store.server_id)
    return sorted(venue.folder.glob("backups/*"))


@pytest.mark.parametrize(("settings", "made"), [({}, 1), ({"backup_hours": 0}, 0)])
async def test_a_backup_is_made_by_default_and_not_again_until_it_is_due(
    settings, made, monkeypatch, autojump_clock
):
    assert len(await back_up_for(0.2, Venue(**settings), monkeypatch, autojump_clock)) == made


async def test_a_backup_that_fails_drops_no_older_one_and_shows_in_the_status(monkeypatch, autojump_clock):
    venue = Venue(backups_kept=1)
    venue.regular()
    good = await back_up_for(0.1, venue, monkeypatch, autojump_clock)
    monkeypatch.setattr(scheduled_backups, "_is_due", lambda *_: True)
    venue.store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    zero_root_of("hands", venue.store.file)
    assert await back_up_for(0.1, venue, monkeypatch, autojump_clock) == good
    status = venue.hub.reports.status()
    assert ("damaged" in status["backup_trouble"], status["last_backup_file"]) == (True, str(good[0]))


async def test_the_real_job_says_what_went_wrong(tmp_path):
    assert "no saved games" in await scheduled_backups._run(str(tmp_path), str(tmp_path / "b"), "id", "1")
