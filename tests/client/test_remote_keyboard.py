"""What the SSH gateway makes of a player's input."""

from types import SimpleNamespace

import pytest

from hearts_client.ssh import terminal
from hearts_client.ssh.terminal import BURST, Keyboard


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def typed(keys):
    return "".join(press.data for some in iter(keys.read_keys, []) for press in some)


def test_the_tail_of_a_flood_is_dropped_too_and_keys_work_after_a_pause(clock):
    keys = Keyboard()
    for text in ("x" * (BURST + 1), "tail"):
        keys.feed(text)
    clock.seconds += 1
    keys.feed("qs")
    assert typed(keys) == "qs"


def test_a_paste_that_never_ends_is_given_up(clock):
    keys = Keyboard()
    for text in ("\x1b[200~", *["x" * 300] * 4, "qs"):
        clock.seconds += 1
        keys.feed(text)
    assert typed(keys) == "qs"


@pytest.mark.parametrize("key", ["\x1b[C", "\x1b[<65;100;20M"])
def test_a_key_that_is_held_down_or_a_spinning_wheel_is_never_dropped(clock, key):
    keys, count = Keyboard(), 0
    for _ in range(1000):
        clock.seconds += 1 / 120
        keys.feed(key)
        count += len(keys.read_keys())
    assert count == 1000


def test_an_escape_sequence_of_any_length_is_ignored_whole(clock):
    keys = Keyboard()
    for text in ("\x1b[" + "1" * 20, "1" * 20, "x"):
        keys.feed(text)
    assert typed(keys) == ""
