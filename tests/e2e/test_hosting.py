import json
import signal
import sqlite3
from contextlib import ExitStack, closing

import pytest

from hearts_protocol.errors import Failure
from hearts_server.cli import admin
from hearts_server.cli.options import Programs
from hearts_server.net.listener import LOOPBACK, listen, own_address
from tests.stress.kills import survive
from tests.support.processes import HEARTS, PATIENCE, Line, Pty, hearts
from tests.support.systems import deletes_open_files, is_private, needs_signals


def test_no_seen_move_is_lost_to_sigkill(processes, tmp_path):
    assert sum(player.moves for player in survive(processes, tmp_path, kills=3)) > 30


def test_a_person_and_a_bot_come_back_by_themselves_after_a_kill(processes):
    server = processes.serve()
    bot = processes.start(
        *HEARTS, "bot", "casual", "--server", server.address, "--table", "k", "--rule", "hands=1"
    )
    bot.stdout.readline()
    with Pty("join", server.address, "--table", "k", "--speed", "instant") as pty:
        third, fourth = (Line(server.port) for _ in range(2))
        pty.wait_for("Waiting for the game")
        for line in (third, fourth):
            line.say("join", table="k")
            line.hear("update")
        for line in (third, fourth):
            line.say("leave")
            line.hear("left")
        pty.wait_for("Choose 3 cards")
        server.kill()
        pty.wait_for("Reconnecting")
        processes.serve(port=server.port)
        pty.wait_until(lambda text: "Reconnecting" not in text)
        pty.play_to_the_end()
        listed = hearts("history", "--server", server.address).stdout
        assert "Final standing" in pty.text  # Looking back did not take over the seat.
    assert (bot.wait(PATIENCE), "1 hand" in listed) == (0, True)
    assert "Hand 1 (and totals)" in hearts("replay", "1", "--server", server.address).stdout


def test_solo_games_are_continued_run_side_by_side_and_are_all_in_the_history(processes, tmp_path):
    def hand(said):
        return next(line for line in said.splitlines() if line.startswith("Your hand"))

    processes.serve()
    first = hearts("--rule", "hands=1", input="").stdout
    assert hand(hearts(input="").stdout) == hand(first)
    with Pty("--speed", "instant") as pty:
        pty.wait_for("left unfinished")
        assert hand(hearts(input="").stdout) != hand(first)
        pty.play_to_the_end()
    assert [line.split()[0] for line in hearts("history").stdout.splitlines()] == ["solo2-1", "solo1-1"]
    board = hearts("stats", "--all").stdout
    assert "strong (house)" in board
    assert "Games alone (solo1): " in board
    hearts("replay", "solo1-1", "--export", tmp_path / "game.jsonl")
    for way_out in ("\x03", "\x1b"):  # There is nothing to lose, so neither Ctrl-C nor Esc asks first.
        with Pty("replay", tmp_path / "game.jsonl") as pty:
            pty.wait_for("step 1 of 57")
            pty.type("\x1b[6~")  # This is PgDn.
            pty.wait_for("Hand 1 (and totals)")
            pty.type(way_out)
            assert (pty.finish(), pty.restored) == (0, True)


def test_the_operator_looks_kicks_backs_up_and_restores(processes, tmp_path, monkeypatch):
    (tmp_path / "hearts.toml").write_text('data = "games"\nname = "Attic"\npassword = "in the file"')
    monkeypatch.setenv("HEARTS_CONFIG", str(tmp_path / "hearts.toml"))
    monkeypatch.setenv("HEARTS_PASSWORD", "in the variable")
    monkeypatch.setenv("HEARTS_NAME", "Cellar")
    server = processes.serve("--name", "Den")
    assert "Another server is using" in hearts("serve", "--port", "0").stderr
    ada, eve = (Line(server.port, name=name, password="in the variable") for name in ("Ada", "Eve"))
    ada.say("create", table="k", bots=["casual"] * 3)
    hand = ada.hear("update") and ada.hear("update")["view"]["hand"]
    status = json.loads(hearts("admin", "status", "--json").stdout)
    assert (status["name"], status["players"], status["games_in_play"]) == ("Den", 2, 1)
    assert hearts("admin", "tables").stdout.startswith("k: passing, hand 1: Ada (127.0.0.1), Otter (house")
    hearts("admin", "kick", "eve")
    assert eve.hear()["code"] == "kicked"
    assert is_private(tmp_path / "games/operator.json")
    hearts("admin", "backup", tmp_path / "copy")
    server.kill()
    server.wait()
    assert "No server is running" in hearts("admin", "status").stderr
    assert "The files that it replaced are in" in hearts("admin", "restore", tmp_path / "copy").stdout
    server = processes.serve()
    back = Line(server.port, token=ada.welcome["token"], password="in the variable")
    assert back.hear("update")["view"]["hand"] == hand
    assert back.hear("chat")["notice"]


def test_a_person_on_plain_is_told_of_a_restore(processes, tmp_path):
    server = processes.serve()
    hearts("join", server.address, input="")
    hearts("admin", "backup", tmp_path / "copy")
    server.terminate()
    server.wait()
    hearts("admin", "restore", tmp_path / "copy")
    processes.serve(port=server.port)
    assert "has gone back to its backup of" in hearts("join", server.address, input="").stdout


@deletes_open_files
def test_a_server_whose_log_is_deleted_tells_its_clients_and_loses_nothing(processes, tmp_path):
    server = processes.serve("--data", tmp_path / "games")
    ada = Line(server.port)
    ada.say("create", table="k")
    ada.hear("update")
    (tmp_path / "games/hearts.sqlite3-wal").unlink()
    assert ada.hear()["code"] == "server_stopping"
    ada.close()
    log = server.communicate(timeout=PATIENCE)[1]
    assert (server.returncode, "-wal was deleted," in log.splitlines()[-1]) == (1, True)
    assert Line(processes.serve("--data", tmp_path / "games").port, token=ada.welcome["token"]).welcome[
        "table"
    ]


def test_a_damaged_solo_folder_is_named_and_passed_over(tmp_path):
    (tmp_path / "data/hearts/solo1").mkdir(parents=True)
    (tmp_path / "data/hearts/solo1/hearts.sqlite3").write_text("oops" * 999)
    done = hearts(input="")
    assert ("damaged" in done.stderr, "Your hand" in done.stdout) == (True, True)


def test_a_person_is_asked_for_the_password(processes):
    server = processes.serve("--password", "sesame")
    with Pty("join", server.address) as pty:
        pty.child.expect("password: ")
        pty.type("sesame\r")
        pty.wait_for("no tables yet")


def test_a_store_that_cannot_be_written_stops_the_server_with_one_line(processes):
    resource = pytest.importorskip("resource")

    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    server = processes.serve(preexec_fn=little_room)
    processes.start(
        *HEARTS, "bot", "random", "--server", server.address, "--table", "k", "--players", "3"
    ).stdout.readline()
    for _ in range(2):
        processes.start(*HEARTS, "bot", "random", "--server", server.address, "--table", "k")
    log = server.communicate(timeout=PATIENCE)[1]
    assert (server.returncode, "Traceback" in log) == (1, False)
    assert "Check that its disk has space" in log.splitlines()[-1]


def test_a_server_that_is_allowed_few_open_files_is_full_before_they_run_out(processes):
    resource = pytest.importorskip("resource")
    server = processes.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 64)))
    with ExitStack() as held:
        lines = [held.enter_context(closing(Line(server.port))) for _ in range(32)]
        assert {line.welcome["type"] for line in lines} == {"welcome"}
        for _ in range(40):
            with closing(Line(server.port)) as late:
                assert late.welcome["code"] == "too_many_connections"
        assert hearts("admin", "status").returncode == 0
        lines[0].say("create", bots=["casual"] * 3)
        heard = []
        while "passed" not in heard:
            heard = [event["type"] for event in lines[0].hear("update")["events"]]
    server.terminate()
    log = server.communicate(timeout=PATIENCE)[1]
    assert "max_connections is lowered to 32: the system allows 64 open files" in log
    assert "Traceback" not in log
    assert "restarted" not in log


def test_admin_tells_a_silent_server_from_none(tmp_path, monkeypatch):
    monkeypatch.setattr(admin, "_PATIENCE_SECONDS", 0.01)
    with (
        listen(LOOPBACK, 0) as silent,
        admin.leave_key(tmp_path, own_address(silent), "secret"),
        pytest.raises(Failure, match="has not answered"),
    ):
        admin.status.main(["--data", str(tmp_path)], obj=Programs({"casual": ()}, ()))


def test_a_house_bot_with_no_program_is_reported_at_the_start(processes, tmp_path):
    (tmp_path / "hearts.toml").write_text('[house]\nshark = "exec:/no/such/shark --fast"')
    server = processes.serve("--config", tmp_path / "hearts.toml")
    server.terminate()
    errors = [line for line in server.communicate(timeout=PATIENCE)[1].splitlines() if " ERROR " in line]
    assert [line.partition(" ERROR ")[2] for line in errors] == [
        "house bot shark cannot play: there is no program /no/such/shark to run"
    ]


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
@needs_signals
def test_every_signal_stops_a_server_cleanly_however_often_it_comes(processes, name):
    server = processes.serve(preexec_fn=lambda: signal.signal(getattr(signal, name), signal.SIG_DFL))
    with closing(Line(server.port)) as ada:
        server.send_signal(getattr(signal, name))
        assert ada.hear()["code"] == "server_stopping"
        server.send_signal(getattr(signal, name))
    log = server.communicate(timeout=PATIENCE)[1]
    assert (server.returncode, "Traceback" in log) == (0, False)


@needs_signals
def test_a_signal_that_is_ignored_stays_ignored(processes):
    server = processes.serve(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    with closing(Line(server.port)) as ada:
        server.send_signal(signal.SIGHUP)
        for _ in range(3):
            ada.say("info")
            assert ada.hear()["type"] == "info"


def test_a_host_who_comes_back_days_later_is_asked_and_nothing_is_given_up_unasked(tmp_path):
    host = ["host", "--bind", "127.0.0.1", "--port", "0", *["--bot", "casual"] * 3]
    hearts(*host, input="")
    with closing(sqlite3.connect(tmp_path / "data/hearts/host1/hearts.sqlite3")) as db, db:
        saved = json.loads(db.execute("SELECT seating FROM tables").fetchone()[0]) | {"saved_at": 10**9}
        db.execute("UPDATE tables SET seating = ?", (json.dumps(saved).encode(),))
    with Pty(*host) as pty:
        pty.child.expect("has been unfinished since 2001")
        pty.type("n\r")
        pty.child.expect("has been given up")


def test_a_host_who_comes_back_with_other_rules_gets_them_wherever_they_sat_and_keeps_the_table():
    host = ["host", "--bind", "127.0.0.1", "--port", "0", "--rule", "target=50"]
    hearts(*host, input="leave\ncreate name=den\nconfigure target=70\n")
    assert "Table den: 4 seats, to 70;" in hearts(*host, input="").stdout
    assert "Table den: 4 seats, to 50, jack of" in hearts(*host, "--preset", "omnibus", input="").stdout
