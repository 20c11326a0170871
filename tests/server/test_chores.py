"""What a server does with nobody looking: backups, reloading, and a renewed certificate."""

import pytest
import trio
import trustme

from hearts_protocol.errors import Failure
from hearts_server import scheduled_backups
from hearts_server.config.certificate import Certificate
from hearts_server.config.settings import Config, configure
from hearts_server.store import backups
from tests.support.damage import contents, zero_root_of
from tests.support.systems import is_private
from tests.support.venue import HOUSE, Venue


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


def from_file(file, text, **typed):
    file.write_text(text)
    venue = Venue()
    venue.config = configure(HOUSE, file, typed)
    venue.restart()
    return venue


def test_a_reload_changes_the_password_limits_and_presets_and_drops_nobody(tmp_path):
    venue = from_file(file := tmp_path / "c.toml", 'password = "old"', watchers_per_table="7")
    (ada,) = venue.table(1, hello={"password": "old"})
    file.write_text(
        'password = "new"\nchats_per_minute = 1\nport = 1\nwatchers_per_table = 2\nmotd = "Hello."\n'
        "[presets.short]\nhands = 2"
    )
    done = venue.order("reload")["done"]
    assert done == "Reloaded password, motd, chats_per_minute and presets. It takes a restart to change port."
    assert (ada.hung_up, ada.last("chat")["text"], venue.config.watchers_per_table) == (False, "Hello.", 7)
    assert [ada.say("say", text="hi")[0]["type"] for _ in range(2)] == ["chat", "error"]
    assert venue.enter("Bo", password="old").hung_up
    assert (
        venue.enter("Bo", password="new").say("create", rules={"preset": "short"})[0]["view"]["rules"][
            "hands"
        ]
        == 2
    )


@pytest.mark.parametrize("fault", ["max_tables = many", "max_tables = 0", "pasword = 'x'"])
def test_a_reload_of_a_bad_file_changes_nothing(tmp_path, fault):
    venue = from_file(file := tmp_path / "c.toml", "")
    file.write_text(f'password = "new"\n{fault}')
    assert (venue.order("reload")["message"][:25], venue.config.password) == ("Nothing has been changed.", "")


def test_a_renewed_certificate_is_taken_up_and_a_broken_one_is_not(tmp_path, caplog):
    def renew():
        trustme.CA().issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(file)

    file = tmp_path / "tls.pem"
    renew()
    first = (
        certificate := Certificate(Config(house=HOUSE, tls_cert=str(file)), tmp_path / "own.pem")
    ).latest()
    file.write_text("half")
    assert (certificate.latest(), certificate.latest(), caplog.text.count("stays in use")) == (
        first,
        first,
        1,
    )
    renew()
    assert certificate.latest() is not first


def test_a_server_keeps_its_own_key_and_a_restore_brings_it_back(tmp_path):
    venue = Venue()
    key = venue.folder / backups.OWN_KEY
    first = Certificate(venue.config, key).fingerprint
    assert (Certificate(venue.config, key).fingerprint, is_private(key)) == (first, True)
    backups.back_up(venue.folder, tmp_path / "backup")
    (other := tmp_path / "new" / backups.OWN_KEY).parent.mkdir()
    assert (stranger := Certificate(venue.config, other).fingerprint) != first
    replaced = backups.restore(tmp_path / "backup", other.parent).replaced
    assert (Certificate(venue.config, other).fingerprint, is_private(other)) == (first, True)
    assert Certificate(venue.config, replaced / backups.OWN_KEY).fingerprint == stranger


def test_a_damaged_key_is_named_and_not_replaced(tmp_path):
    (key := tmp_path / backups.OWN_KEY).write_text("half")
    with pytest.raises(Failure, match=r"own-key\.pem.*restore a backup"):
        Certificate(Config(house=HOUSE), key)
    assert key.read_text() == "half"
