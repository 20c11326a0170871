"""The gateway, with the real OpenSSH client."""

import os
import re
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.lan import needs_namespaces
from tests.support.processes import HEARTS, PATIENCE, Line, Pty, hearts
from tests.support.ssh import gateway_of, needs_ssh, options, serve_ssh, ssh

pytestmark = needs_ssh


def visitor(tmp_path, server, name="ada", key=None):
    return Pty(f"{name}@127.0.0.1", command=ssh(tmp_path, server.ssh_port, key))


def run(*command):
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)


def click(pty, text):
    y, line = next((y, line) for y, line in enumerate(pty.screen.display) if text in line)
    pty.type(f"\x1b[<0;{line.index(text) + 1};{y + 1}M")


def hand(pty):
    return pty.screen.display[18]


def answer(pty, question, line):
    """Answer a question that is put on the ordinary screen."""
    while question.encode() not in pty.output:
        pty.read()
    pty.type(f"{line}\r")


def code_of(pty):
    return re.fullmatch(r".* (\w{4}-\w{4}) ", pty.screen.display[-1])[1]


def sit_down_to_pass(pty):
    pty.wait_for("no tables yet")
    pty.type("gquick\r")
    pty.wait_for("Enter: start")
    pty.type("\r")
    pty.wait_until(lambda text: text.count("done") == 3)


def test_a_player_clicks_resizes_drops_resumes_and_plays_a_hand(processes, tmp_path):
    server = serve_ssh(processes)
    with visitor(tmp_path, server, key="ada") as ada:
        ada.wait_for("no tables yet")
        ada.type("o")
        ada.wait_for("Options")
        ada.type("\x1b[D\x1b[D\r")  # The speed, to instant.
        ada.wait_until(lambda text: "Options" not in text and "no tables yet" in text)
        click(ada, "quick play")
        ada.wait_for("quick-1")
        ada.type("\r")
        ada.wait_until(lambda text: text.count("done") == 3)
        held = hand(ada)
        ada.screen.resize(40, 140)
        ada.child.setwinsize(40, 140)
        ada.wait_until(lambda _: "Esc leave" in ada.screen.display[39])
        ada.child.kill(signal.SIGKILL)
    with visitor(tmp_path, server, key="bo") as stranger:
        stranger.wait_for("Ada 2")
    with visitor(tmp_path, server, key="ada") as ada:
        ada.wait_for("Choose 3 cards")
        assert (hand(ada), any(suit in held for suit in "♣♦♥♠")) == (held, True)
        ada.type("h")
        ada.wait_for("Expected points")
        ada.type("h")
        ada.wait_for("←→ choose")
        ada.play_until("Enter next hand")
        ada.type("\x03\x03")
        assert (ada.finish(), ada.restored) == (0, True)
    assert len(list(tmp_path.glob("data/hearts/server/ssh/options/*"))) == 1


def test_a_command_a_file_and_a_forward_are_all_refused(processes, tmp_path):
    server, mark = serve_ssh(processes), tmp_path / "mark"
    connect, there = ssh(tmp_path, server.ssh_port, "ada"), "ada@127.0.0.1"
    (tmp_path / "file").touch()
    copy = ["scp", *options(tmp_path, "ada"), "-P", str(server.ssh_port)]
    with socket.create_server(("127.0.0.1", 0)) as private:
        private.setblocking(False)
        inside = f"127.0.0.1:{private.getsockname()[1]}"
        for command, complaint in [
            ([*connect, "-tt", there, f"touch {mark}"], "exec request failed"),
            ([*connect, "-s", there, "sftp"], "subsystem request failed"),
            ([*copy, "-O", tmp_path / "file", f"{there}:{mark}"], "exec request failed"),
            ([*connect, "-W", inside, there], "stdio forwarding failed"),
            ([*connect, "-N", "-oExitOnForwardFailure=yes", "-R", f"{mark}:{inside}", there], "failed"),
            ([*connect, "-N", "-oExitOnForwardFailure=yes", "-R", f"0:{inside}", there], "forwarding failed"),
        ]:
            refused = run(*command)
            assert (refused.returncode != 0, complaint in refused.stderr) == (True, True), refused
        with pytest.raises(BlockingIOError):
            private.accept()
    assert not mark.exists()
    assert "needs a terminal" in run(*connect, "-T", there).stdout


def test_a_guest_gives_the_password_chats_comes_back_and_on_quitting_frees_the_seat(processes, tmp_path):
    server = serve_ssh(processes, "--password", "sésame")
    bo = Line(server.port, name="Bo", password="sésame")
    bo.say("join")
    bo.hear("update")
    with visitor(tmp_path, server) as ada:
        answer(ada, "password: ", "wrong")
        answer(ada, "not it.", "sésamm\x7fe")
        ada.wait_for("quick-1")
        code = code_of(ada)
        ada.type("gquick\r")
        ada.wait_for("Esc leave")
        ada.type("c")
        while code not in ada.screen.display[-2]:  # It makes way for the line of chat.
            ada.read()
        ada.type("hello ♥\r")
        assert (bo.hear("chat")["text"], b"wrong" in ada.output) == ("hello ♥", False)
    assert [event["type"] for event in bo.hear("update")["events"]] == ["dropped"]
    with visitor(tmp_path, server) as ada:
        answer(ada, "password: ", "sésame")
        answer(ada, "Ada has a seat here", code)
        ada.wait_for("Esc leave")
        bo.hear("update")
        ada.type("\x03\x03")
        assert (ada.finish(), ada.output.count(b"Your code is")) == (0, 1)
    assert bo.hear("update")["events"] == [{"type": "unseated", "seat": 1, "name": "Ada"}]
    bo.close()


def test_a_guests_code_takes_their_seat_back_and_a_namesake_cannot(processes, tmp_path):
    server = serve_ssh(processes)
    with visitor(tmp_path, server) as ada:
        sit_down_to_pass(ada)
        code = code_of(ada)
        held = hand(ada)
        assert ada.output.index(code.encode()) < ada.output.index(b"\x1b[?1049h")
        with visitor(tmp_path, server) as namesake:
            answer(namesake, "Ada has a seat here", "AAAA-AAAA")
            answer(namesake, "That is not the code", "")
            namesake.wait_for("You are a guest")
            namesake.type("\x1b[B")
            namesake.wait_for("Ada 2")
            assert code.encode() not in namesake.output
        with visitor(tmp_path, server) as again:  # The first connection is still open.
            answer(again, "Ada has a seat here", " " + code.lower().replace("-", " "))
            again.wait_for("Choose 3 cards")
            assert (hand(again), code_of(again), ada.finish()) == (held, code, 1)
            server.terminate()
            again.finish()
            assert code.encode() in again.output.rpartition(b"The server has stopped.")[2]
    assert code[:4] not in "".join(server.communicate(timeout=PATIENCE))
    server = serve_ssh(processes)
    with visitor(tmp_path, server, f"ADA+{code}") as ada:
        ada.wait_for("Choose 3 cards")
        assert hand(ada) == held
        ada.screen.resize(20, 40)
        ada.child.setwinsize(20, 40)
        ada.wait_until(lambda _: code in ada.screen.display[19] and "g menu" in ada.screen.display[19])


def test_a_huge_paste_is_ignored_and_a_vast_window_is_cut_down(processes, tmp_path):
    server = serve_ssh(processes)
    with visitor(tmp_path, server) as ada:
        ada.wait_for("no tables yet")
        ada.type("\x1b[200~" + "p" * 500_000 + "\x1b[201~")
        ada.wait_for("it was ignored")
        assert "no tables yet" in ada.text
        ada.screen.resize(100, 300)
        ada.child.setwinsize(30_000, 30_000)
        ada.wait_until(lambda _: "Esc quit" in ada.screen.display[69])


def test_a_gateway_that_is_signalled_gives_its_guests_their_terminals_back(processes, tmp_path):
    server = serve_ssh(processes)
    with visitor(tmp_path, server) as guest:
        guest.wait_for("no tables yet")
        os.kill(gateway_of(server), signal.SIGTERM)
        guest.finish()
        assert guest.restored


def test_the_gateway_comes_back_with_the_same_key_and_goes_with_its_server(processes, tmp_path):
    server = serve_ssh(processes, "--ssh-sessions", 1)
    with visitor(tmp_path, server) as ada:
        ada.wait_for("no tables yet")
        assert "server is full" in run(*ssh(tmp_path, server.ssh_port), "bo@127.0.0.1").stderr
        os.kill(gateway_of(server), signal.SIGKILL)
    with visitor(tmp_path, server) as ada:  # It would refuse another host key.
        ada.wait_for("You are a guest")
        server.kill()
        assert (ada.finish(), ada.restored) == (1, True)


@needs_namespaces
def test_bans_and_limits_go_by_the_players_own_address(processes, lan, tmp_path):
    there, mine, other = (lan.machine(f"10.9.0.{number}") for number in (1, 2, 3))
    flags = ("--bind", "10.9.0.1", "--ssh", 22, "--connections-per-address", 1)
    assert "listening" in processes.start(*there, *HEARTS, "serve", *flags).stdout.readline()

    def come(machine, key):
        return Pty("ada@10.9.0.1", command=[*machine, *ssh(tmp_path, 22, key)])

    def last_words(pty):
        with pty:
            pty.finish()
        return pty.output.decode()

    with come(mine, "ada") as ada:
        ada.wait_for("no tables yet")
        assert "already has 1 connections" in last_words(come(mine, None))
        assert run(*there, *HEARTS, "admin", "ban", "Ada").returncode == 0
        assert "banned" in last_words(ada)
    assert "banned" in last_words(come(other, "ada"))
    assert run(*there, *HEARTS, "admin", "ban", "10.9.0.2").returncode == 0
    assert "banned" in last_words(come(mine, None))
    with come(other, None) as bo:
        bo.wait_for("no tables yet")


def test_the_host_is_shown_what_to_tell_the_others_and_they_land_at_the_table(tmp_path):
    with Pty("host", "--bind", "127.0.0.1", "--port", 0, "--ssh", 0, "--name", "Host") as host:
        host.wait_for("YOURNAME@127.0.0.1")
        port = host.text.partition("ssh -p ")[2].split()[0]
        with Pty("bo@127.0.0.1", command=ssh(tmp_path, port)) as bo:
            bo.wait_for("Host")
            host.wait_for("Bo")


def test_a_host_key_that_cannot_be_read_is_named_and_left_alone(tmp_path):
    file = tmp_path / "ssh" / "host_key"
    file.parent.mkdir()
    file.write_text("torn")
    refused = hearts("serve", "--port", "0", "--ssh", "0", "--data", tmp_path)
    assert (refused.returncode, f"{file} is not" in refused.stderr, file.read_text()) == (1, True, "torn")


def test_without_the_extra_the_flag_says_what_to_install():
    without = "import sys; sys.modules['asyncssh'] = None; from hearts_client.cli import main; main()"
    assert "pip install '.[ssh]'" in run(sys.executable, "-c", without, "serve", "--port=0", "--ssh=0").stderr


@pytest.mark.parametrize(("key", "ending"), [("bo", "SIGKILL"), (None, "SIGTERM")])
def test_a_session_outlasts_a_restart_of_the_host(tmp_path, key, ending):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = ("host", "--bind", "127.0.0.1", "--port", 0, "--ssh", port, "--name", "Host")
    with Pty(*command) as host:
        host.wait_for("YOURNAME@127.0.0.1")
        with Pty("bo@127.0.0.1", command=ssh(tmp_path, port, key)) as bo:
            host.wait_for("Bo")
            host.type("\r")
            bo.wait_for("Choose 3 cards")
            held = hand(bo)
            host.child.kill(signal.Signals[ending])
            host.finish()
            bo.wait_for("Reconnecting")
            with Pty("host", "--bind", "127.0.0.1"):
                bo.wait_until(lambda text: "Reconnecting" not in text and "Choose 3 cards" in text)
                assert hand(bo) == held
