import os
import re
import signal
import sys

import platformdirs
import pytest

from tests.support.processes import Pty, hearts


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_the_terminal_is_restored_after_a_signal(name):
    with Pty() as pty:
        pty.wait_for("Choose 3 cards")
        pty.child.kill(number := signal.Signals[name])
        assert (pty.finish(), pty.restored) == (128 + number, True)


@pytest.mark.parametrize("broken", ["press", "draw"])
def test_the_terminal_is_restored_after_a_crash(broken):
    sabotage = f"""
from hearts_client import cli
from hearts_client.tui.window import GameWindow
def press(window, _):
    GameWindow.{broken} = lambda *_: 1 / 0
    window.session.changed()
GameWindow.press = press
cli.main()"""
    with Pty(command=[sys.executable, "-c", sabotage]) as pty:
        pty.wait_for("Choose 3 cards")
        pty.type("xx")
        assert (pty.finish(), pty.restored) == (1, True)
        assert b"ZeroDivisionError" in pty.output.rpartition(b"\x1b[?1049l")[2]


def test_no_color_is_respected_and_a_resize_is_followed():
    with Pty(size=(70, 19), env={"NO_COLOR": "1"}) as pty:
        pty.wait_for("only 70×19")
        pty.screen.resize(24, 80)
        pty.child.setwinsize(24, 80)
        pty.wait_for("Choose 3 cards")
        assert not re.search(rb"\[[\d;]*;(3\d|4\d)[;m]", pty.output)


def test_a_pipe_gets_the_plain_client_and_a_name_is_remembered():
    assert "Seat 1: Zoë (you)" in hearts("--name", "Zoë", input="status\n").stdout
    done = hearts("--ascii", input="status\r\n")
    assert (done.returncode, "Seat 1: Zoe (you)" in done.stdout, "\x1b" in done.stdout) == (0, True, False)


def test_solo_play_never_loads_the_lan_machinery():
    done = hearts(input="", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert (done.returncode, "trio" in done.stderr, "zeroconf" in done.stderr) == (0, True, False)


def test_the_rules_are_printed_for_a_preset():
    said = " ".join(hearts("rules", "Omnibus", "--players", "3").stdout.split())
    assert [words for words in ("J♦ is -10", "17 cards each", "Breaking hearts") if words not in said] == []


def test_a_players_own_preset_comes_from_the_config_file():
    (folder := platformdirs.user_config_path("hearts", appauthor=False)).mkdir(parents=True)
    (folder / "config.toml").write_text("[presets.gran]\npass_count = 2\nsun = 39")
    assert "worth 39" in " ".join(hearts("rules", "Gran").stdout.split())
    assert "Choose 2 cards" in hearts("--preset", "gran", input="").stdout
