import pytest

from hearts_client.preferences import Preferences
from hearts_protocol.errors import Failure
from tests.support.terminal import DOWN, RIGHT, solo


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


@pytest.mark.parametrize("text", [b"{oops", b"[]", b'{"speed": "warp"}', b"\xff"])
def test_a_broken_file_is_named_and_left_alone(text):
    file = saved(text)
    with pytest.raises(Failure, match=r"preferences\.json"):
        Preferences.load()
    assert file.read_bytes() == text
