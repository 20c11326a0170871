import json
import sys

import pytest

from hearts_client.session.preferences import Preferences
from hearts_protocol.errors import Failure
from tests.support.systems import needs_links
from tests.support.terminal import DOWN, RIGHT, solo

DEEP = b'{"a":' + b"[" * 300 + b"]" * 300 + b"}"


def saved(text):
    file = Preferences.load().file
    file.parent.mkdir(parents=True)
    file.write_bytes(text)
    return file


def test_a_change_in_the_options_form_is_remembered():
    terminal = solo(file=Preferences.load().file)
    terminal.type("o", RIGHT, DOWN, RIGHT)
    assert (Preferences.load().speed, Preferences.load().theme) == ("fast", "night")


def test_two_clients_keep_each_others_changes_and_what_a_newer_one_wrote():
    file = saved(b'{"from_the_future": 1}')
    one, other = Preferences.load(), Preferences.load()
    one.remember("name", "Zoë")
    for server in ("a", "b", "a"):
        other.remember_server(server)
    assert (Preferences.load().name, Preferences.load().recent_servers) == ("Zoë", ["a", "b"])
    assert "from_the_future" in file.read_text("utf-8")


def test_a_file_saved_by_a_windows_editor_reads_the_same():
    saved('\ufeff{\r\n"name": "Zoë",\r\n"speed": "Fast"\r\n}\r\n'.encode())
    assert (Preferences.load().name, Preferences.load().speed) == ("Zoë", "fast")


@pytest.mark.parametrize(
    "text",
    [b"{oops", b"[]", b'{"speed": "warp"}', b"\xff", b'{"theme":"paper","Theme":"mono"}', DEEP],
    ids=range(6),
)
def test_a_broken_file_is_named_and_left_alone(text):
    file = saved(text)
    with pytest.raises(Failure, match=r"preferences\.json"):
        Preferences.load()
    assert file.read_bytes() == text


def test_keys_and_values_can_be_spelt_as_in_the_config_file():
    file = saved(b'{"Theme": "Paper", "four-colours": "yes"}')
    assert (Preferences.load().theme, Preferences.load().four_colours) == ("paper", True)
    Preferences.load().remember("theme", "night")
    assert json.loads(file.read_bytes()) == {"Theme": "night", "four-colours": "yes"}


@needs_links
def test_a_file_that_is_a_link_stays_one_and_keeps_its_mode(tmp_path):
    file = saved(b"{}")
    file.rename(real := tmp_path / "dotfile.json")
    real.chmod(0o640)
    file.symlink_to(real)
    Preferences.load().remember("speed", "fast")
    assert (file.is_symlink(), b"fast" in real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        True,
        0o640,
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows would write out the whole terabyte")
def test_a_huge_file_is_refused_unread():
    with saved(b"").open("r+b") as opened:
        opened.truncate(1 << 40)
    with pytest.raises(Failure, match=r"preferences\.json.*at most 1 MiB"):
        Preferences.load()
