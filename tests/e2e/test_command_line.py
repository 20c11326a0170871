import json
import re
import socket
import sys
from types import SimpleNamespace

import pytest
from attrs import evolve

from hearts_client.cli.game_lookup import latest_games
from hearts_client.cli.history import history_lines
from hearts_client.text.columns import width_of
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire.messages import PastGame
from hearts_server.embed import serve
from tests.support.processes import hearts
from tests.support.systems import SHELL
from tests.support.venue import Venue


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--colour"], "No such option"),
        (["serv"], "No such command"),
        (["--rule", "jack=-10"], "Did you mean jack_of_diamonds?"),
        (["host", "--players", "9"], "3 to 6"),
        (["host", "--bind", "127.0.0.1", "--ssh", "--no-ssh"], "not both"),
        (["--rated", "--players", "3"], "cannot be rated"),
        (["bot", "casul"], "Did you mean casual?"),
        (["join", "attic:http"], "not an address"),
        (["bot", "casual", "--server", "no..such..host"], "Check its spelling"),
        (["serve", "--bind", "127.0.0.1:4000"], "with --port"),
        (["bot", "casual", "--name", "\udce9"], "A name cannot be empty"),
        (["bot", "casual", "--password", "caf\udce9"], "not UTF-8"),
        (["review", "--name", "Bob"], "No such option"),
        (["history", "--server", "127.0.0.1:DEAF", "--data", "."], "not both"),
        (["arena", "casual", "random", "--deals", "5", "--games", "5"], "not both"),
        (["check", f"{SHELL} e.js"], f"exec:{SHELL} e.js"),
        (["history", "--config", "missing.toml"], "Cannot read missing.toml"),
        (["history", "--data", __file__], "is a file"),
        (["admin", "backup", ".", "--replace"], "is a folder"),
        (["serve", "--port", "BUSY"], "is in use"),
        (["bot", "casual", "--server", "127.0.0.1:DEAF"], "Is the server running"),
    ],
)
def test_a_mistake_gets_one_helpful_line(args, words):
    with socket.create_server(("127.0.0.1", 0)) as busy, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        busy_port, deaf_port = str(busy.getsockname()[1]), str(deaf.getsockname()[1])
        done = hearts(*(arg.replace("BUSY", busy_port).replace("DEAF", deaf_port) for arg in args))
    assert done.returncode != 0
    (line,) = done.stderr.splitlines()
    assert words in line


def test_an_engine_answers_each_prompt_with_one_line():
    (ada,) = Venue().table(1)
    done = hearts("engine", "Casual", input=b"".join([*ada.lines[:2], ada.lines[-1].strip()]).decode())
    (move,) = map(json.loads, done.stdout.splitlines())
    assert ada.send_line(json.dumps(move).encode())[0]["events"][0] == {"type": "passed", "seat": 0}


def test_a_house_bot_from_the_config_file_can_be_played_against(tmp_path, monkeypatch):
    (file := tmp_path / "config.toml").write_text(
        f"[house]\nshark = 'exec:\"{sys.executable}\" -m hearts_client engine random'"
    )
    monkeypatch.setenv("HEARTS_CONFIG", str(file))
    done = hearts("play", "--bot", "Shark", input="status\n")
    assert (done.returncode, done.stdout.count("(shark)")) == (0, 3)


def test_a_typo_in_a_server_setting_does_not_stop_a_player(tmp_path):
    (tmp_path / "config.toml").write_text("max_tabels = 5")
    played, served = (
        hearts(each, "--config", tmp_path / "config.toml", input="") for each in ("play", "serve")
    )
    assert (played.returncode, "Your hand" in played.stdout, served.returncode) == (0, True, 1)
    assert played.stderr.count("Did you mean max_tables?") == served.stderr.count("max_tables?") == 1


@pytest.mark.parametrize("message", ["'错' * 9000", "'\\udce9\\x01' * 9000"], ids=["wide", "unwritable"])
def test_whatever_a_bot_raises_is_reported_as_its_crash(tmp_path, message):
    (tmp_path / "b.py").write_text(
        "from hearts_client.sdk import Bot\n"
        f"class B(Bot):\n    def play(self, p): raise ValueError({message})",
        "utf-8",
    )
    done = hearts("arena", "b.py", "random", "--deals", "1", "--workers", "1", cwd=tmp_path)
    assert (done.returncode, "It raised ValueError" in done.stderr) == (0, True)


def test_a_misspelt_method_is_pointed_out_and_records_are_not_mixed(tmp_path):
    (tmp_path / "b.py").write_text(
        "from hearts_client.sdk import Bot\n"
        "class B(Bot):\n    def play(self, p): return p.options[0]\n    def pass_card(self, p): ..."
    )
    command = "arena b.py casual --deals 3 --worst 1 --records kept --workers 1"
    first, second = (hearts(*command.split(), cwd=tmp_path) for _ in range(2))
    assert "Did you mean pass_cards?" in first.stderr
    worst, shown = re.search(r"in deal (\d).*hearts replay kept.(\S+)", first.stdout, re.DOTALL).groups()
    assert shown.startswith(f"{worst}-")
    assert (tmp_path / "kept" / shown).exists()
    assert "records in it already" in second.stderr


def test_help_groups_the_commands():
    assert re.search(r"Playing:\s+play .*Writing bots:\s+check ", hearts("--help").stdout, re.S)


@pytest.mark.parametrize(("command", "rare"), [("host", "--break-seconds"), ("serve", "--max-tables")])
def test_long_help_fits_a_screen_and_says_where_the_rest_is(command, rare, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = hearts(command, "--help").stdout.splitlines()
    assert (len(lines) < 24, max(map(len, lines)) <= 80) == (True, True)
    assert lines[-1].endswith(f"hearts {command} --help-all")
    assert rare in hearts(command, "--help-all").stdout


@pytest.mark.parametrize("width", [40, 80, 120])
def test_the_history_fits_a_terminal_and_loses_nothing(width):
    players = ("Bartholomew: the Younger", "王小明", "Heron", "Adelaide Montgomery-Hale")
    game = PastGame(
        7, "home", "2026-03-01T19:00:00Z", Rules(), players, 9, (12, 104, 66, 52), (0,), rated=True
    )
    games = [("solo1-7", game), ("guest-1234", evolve(game, winners=()))]
    lines, piped = (history_lines(games, each) for each in (width, None))
    assert max(map(width_of, lines)) <= width
    assert len(piped) == 2
    assert " ".join(lines).replace(":", "").split() == " ".join(piped).replace(":", "").split()


def test_of_games_begun_in_the_same_second_the_one_in_the_second_folder_is_the_later():
    game = PastGame(1, "home", "2026-03-01T19:00:00Z", Rules(), tuple("ABCD"), 0, (0, 0, 0, 0), ())
    first = SimpleNamespace(prefix="solo1-", games=lambda count: [evolve(game, game=2), game])
    second = SimpleNamespace(prefix="solo2-", games=lambda count: [game])
    names = [f"{source.prefix}{each.game}" for source, each in latest_games([first, second], 3)]
    assert names == ["solo2-1", "solo1-2", "solo1-1"]


def test_ssh_needs_no_port():
    assert serve.make_context("serve", ["--ssh", "--port", "0"]).params["ssh"] == "2222"
