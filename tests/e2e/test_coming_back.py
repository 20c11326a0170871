"""A host who comes back gets the evening as it was. Every run here is bound to loopback."""

import json
import os
import re
import socket
from contextlib import suppress

import pytest

from tests.support.processes import HEARTS, Line, Pty, hearts
from tests.support.systems import is_private

BOTS = ["--bot", "casual"] * 3
FIRST = "--bind", "127.0.0.1", "--port", 0


def host(*flags, input="status\n"):
    """Run a host until their input ends, and return all that they were told."""
    done = hearts("host", "--bind", "127.0.0.1", "--port", 0, *flags, input=input)
    return done.stdout + done.stderr


def lasting_port():
    """Return a free port below those that the system hands out, so that it is still free after a restart."""
    for port in range(10_000 + os.getpid() % 1000 * 20, 32_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free.")


def hand(said):
    return re.search("Your hand.*", said)[0]


@pytest.fixture
def evening(tmp_path):
    return tmp_path / "data/hearts/host1/evening.json"


def flags_in(evening):
    return json.loads(evening.read_text())["flags"]


def test_the_ports_and_the_password_come_back_until_they_are_switched_off(evening):
    host("--ssh", lasting_port(), "--password", "ses\tame", "--table", "den")
    flags = flags_in(evening)
    assert (flags["bind"], is_private(evening)) == ("127.0.0.1", True)
    with Pty("host", "--bind", "127.0.0.1") as me:
        me.wait_for(f"open to SSH on port {flags['ssh']}")
        with socket.create_connection(("127.0.0.1", int(flags["ssh"]))) as ssh:
            assert ssh.recv(4) == b"SSH-"
        assert Line(int(flags["port"])).welcome["code"] == "bad_password"
        assert Line(int(flags["port"]), password="ses\tame").welcome["host_table"] == "den"
    assert "SSH on port" not in host("--no-ssh", "--no-password") + host()
    assert (flags_in(evening)["ssh"], flags_in(evening)["password"]) == ("", "")
    assert "Table home" in host("--new")
    assert flags_in(evening).keys() == {"bind", "port"}


def test_a_remembered_port_that_is_busy_is_explained(evening):
    host()
    with socket.create_server(("127.0.0.1", int(flags_in(evening)["port"]))):
        assert "The game that you left had --port" in hearts("host", "--bind", "127.0.0.1").stderr


def test_nothing_is_remembered_from_an_evening_that_is_over(evening):
    host("--password", "sesame")
    assert "cup" in host("--tournament")
    assert "password" not in flags_in(evening)


def test_a_game_whose_password_is_not_on_record_is_not_continued_without_one(evening):
    first = host("--password", "sesame", *BOTS)
    evening.write_text("[")
    assert "Give --password again" in host()
    assert hand(host("--no-password")) == hand(first)


def test_a_new_name_clock_and_bots_apply_to_the_game_in_play():
    first = host("--clock", 33, *BOTS)
    for flags in (("--table", "den", "--clock", 44, "--bot", "random"), ()):
        said = host(*flags, input="status\nconfigure\n")
        assert (hand(said), "Table den" in said, said.count("(random)") >= 3) == (hand(first), True, True)
        assert re.search(r"\b4[34] s", said), said


def test_new_bots_at_a_waiting_table_do_not_deal_before_the_host_is_back():
    host("--clock", 33)
    said = host("--clock", 44, *BOTS, input="configure\nquit\nyes\n")
    assert ("clock=44:" in said, "Your hand" in said) == (True, False)


def test_a_rated_game_cannot_be_steered():
    first = host("--rated", *BOTS)
    said = host("--clock", 5, "--bot", "random")
    assert "rated, so it keeps its clock and bots" in said
    assert (hand(said), "(random)" in said) == (hand(first), False)
    with Pty("host", *FIRST, "--no-rated") as me:
        me.child.expect("Give it up, as a last place")


def test_the_hosts_own_bots_and_config_file_come_back(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from hearts_client.sdk import Bot\nclass B(Bot):\n    def play(self, p): return p.options[0]"
    )
    (tmp_path / "club.toml").write_text(
        f"[house]\nshark = 'exec:\"{HEARTS[0]}\" -m hearts_client engine random'"
    )
    host(
        "--config", tmp_path / "club.toml", "--bot", tmp_path / "mine.py", "--bot", "shark", "--bot", "casual"
    )
    said = host()
    assert ("(mine)" in said, "(shark)" in said) == (True, True)


def test_a_tournament_comes_back_and_takes_new_options(evening):
    host("--tournament", "--rounds", 2, "--ssh", lasting_port(), "--table", "open")
    said = host("--clock", 30)
    assert ("open to SSH" in said, "that you left unfinished" in said) == (True, True)
    assert "3 rounds" in host("--tournament", "--rounds", 3)
    said = host("--tournament", "--duplicate")
    assert ("3 rounds" in said, "duplicate" in said, "open to SSH" in said) == (True, True, True)


def test_a_game_whose_bots_were_changed_finishes_and_its_record_credits_the_new_ones():
    host("--rule", "hands=1", *BOTS)
    with Pty("host", *FIRST, "--bot", "random", "--speed", "instant") as me:
        me.play_to_the_end()
    assert "Hand 1 (and totals)" in hearts("replay").stdout
    assert "random (house)" in hearts("stats", "--all").stdout


def test_a_tournaments_game_in_play_takes_a_new_clock_and_bot(evening):
    with Pty("host", *FIRST, "--tournament") as me:
        me.wait_for("hearts join 127.0.0.1:")
        port = int(flags_in(evening)["port"])
        entrants = [Line(port, name=name) for name in ("Ada", "Bo", "Cy")]
        for each in entrants:
            each.say("join", table="cup")
            each.hear("board")
        assert hearts("admin", "tournament", "start", "cup").returncode == 0
        before = entrants[0].hear("update")
        me.child.terminate()
        me.finish()
    with Pty("host", "--bind", "127.0.0.1", "--clock", 44, "--bot", "random") as me:
        me.wait_for("that you left unfinished")
        after = Line(port, token=entrants[0].welcome["token"]).hear("update")
    assert (after["view"]["hand"], after["setup"]["clock"]) == (before["view"]["hand"], 44)
    assert [each["bot"] for each in after["view"]["players"] if each["kind"] == "house"] == ["random"]
