"""Tournaments from the command line, with real processes."""

import json

from tests.support.processes import HEARTS, PATIENCE, Line, Pty, hearts


def test_a_contest_outlasts_a_kill_and_is_shown_exported_and_corrected(processes, tmp_path):
    server = processes.serve()
    at = ("--server", server.address)

    def tournament(*args):
        done = hearts("tournament", *args, *at)
        assert done.returncode == 0, done.stderr
        return done.stdout

    tournament("create", "cup", "--rounds", 3, "--rule", "hands=1", "--duplicate", "--bot", "random")
    bots = processes.start(*HEARTS, "bot", "random", "--table", "cup", "--seats", 5, "--name", "=1+1", *at)
    assert all("has entered cup" in bots.stdout.readline() for _ in range(5))
    slow = Line(server.port, name="Slow")
    slow.say("join", table="cup")
    slow.hear("ok")
    tournament("start", "cup")
    slow.hear("update")
    server.kill()
    server.wait()
    slow.close()
    processes.serve(port=server.port)
    assert hearts("admin", "tournament", "withdraw", "cup", "slow").returncode == 0
    assert (bots.communicate(timeout=PATIENCE)[0].count("cup is over"), bots.returncode) == (5, 0)

    tournament("correct", "cup", "=1+1 2", "--round", 1, "--score", "-99")
    rows = json.loads(tournament("standings", "cup", "--json"))["standings"]
    assert [(each["name"], each["place"]) for each in rows[-1:]] == [("=1+1 2", 6)]
    assert "\n6,'=1+1 2," in tournament("standings", "cup", "--csv")
    assert "(game 1)" in tournament("results", "cup", "--round", 1, "--hand", 1)
    assert "6 records" in tournament("export", "cup", tmp_path / "out")
    assert hearts("replay", tmp_path / "out/round-03-table-002.jsonl").returncode == 0
    assert hearts("replay", 1, *at).returncode == 0
    assert "cup: over; 6 entrants" in tournament("list")
    with Pty("tournament", "standings", "cup", *at) as board:
        board.wait_for("won cup!")


def test_withdrawing_one_of_a_commands_bots_leaves_the_others_in(processes):
    at = ("--server", processes.serve().address)
    hearts("tournament", "create", "cup", *at)
    bots = processes.start(*HEARTS, "bot", "random", "--table", "cup", "--seats", 3, "--name", "Z", *at)
    assert all("has entered cup" in bots.stdout.readline() for _ in range(3))
    assert "z 2 has been withdrawn." in hearts("tournament", "withdraw", "cup", "z 2", *at).stdout
    assert "Z 2 has been withdrawn" in bots.stderr.readline()
    assert "2 entrants" in hearts("tournament", "list", *at).stdout
    hearts("tournament", "withdraw", "cup", "Z", "Z 3", *at)
    assert bots.wait(PATIENCE) == 1


def test_a_host_runs_one_and_the_same_command_continues_it():
    command = ("host", "--tournament", "--rounds", 2, "--bind", "127.0.0.1", "--port", 0, "--name", "Host")
    for name in ("Ada", "Bo"):
        with Pty(*command) as host:
            host.wait_for("hearts join 127.0.0.1:")
            with Pty("join", host.text.partition("hearts join ")[2].split()[0], "--name", name) as guest:
                guest.wait_for("You have entered")
                host.wait_for(name)
                assert ("Ada" in host.text, "Enter start" in host.text) == (True, True)
    refused = hearts(*command, "--private", "--rule", "hands=1")
    assert "differs in private and rules" in refused.stderr
    with Pty(*command) as host:
        host.wait_for("that you left unfinished")
        host.wait_for("hearts join 127.0.0.1:")
        address = host.text.partition("hearts join ")[2].split()[0]
        assert hearts("tournament", "withdraw", "cup", "Bo", "--server", address).returncode == 0
        host.wait_for("1 entrant so far")
    assert "Add --tournament" in hearts("host", "--rounds", 2, "--bind", "127.0.0.1").stderr


def test_a_list_is_shown_as_it_was_read_and_one_that_is_refused_creates_nothing(processes, tmp_path):
    at, file = ("--server", processes.serve().address), tmp_path / "club.csv"
    for text in ("Ada,7B\nBo,7C", "\n".join(f"P{number}" for number in range(1001))):
        file.write_text(text)
        assert hearts("tournament", "create", "cup", "--entrants", file, *at).returncode == 1
    assert "no tournaments" in hearts("tournament", "list", *at).stdout
    file.write_bytes("Timestamp;Your name\r\n1;Zoë\r\n2;O’Neil\r\n".encode("cp1252"))
    assert "club.csv: Zoë, O’Neil." in hearts("tournament", "create", "cup", "--entrants", file, *at).stderr
    assert hearts("tournament", "rounds", "cup", 2, "--final", *at).returncode == 0
    assert "2 rounds and a final" in hearts("tournament", "list", *at).stdout
