"""Reloading the config file into a running server."""

import pytest

from hearts_server.config.settings import configure
from tests.support.venue import HOUSE, Venue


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
