import signal
import subprocess
import sys

import pytest

from hearts_protocol.game.rules import PRESETS
from tests.support.processes import HEARTS, PATIENCE, ROOT, Line, Pty
from tests.support.systems import needs_signals


@pytest.mark.parametrize(
    ("players", "preset"), [(3, "kitty"), (4, "standard"), (5, "omnibus"), (6, "black-maria")]
)
def test_bots_and_a_stdlib_client_finish_a_game(processes, players, preset):
    server = processes.serve()
    seat = [
        "--server",
        server.address,
        "--table",
        "k",
        "--players",
        players,
        "--preset",
        preset,
        "--rule",
        "target=30",
    ]
    bots = [processes.start(*HEARTS, "bot", ("casual", "random")[n % 2], *seat) for n in range(players - 1)]
    assert "sits at" in bots[0].stdout.readline()
    plain = processes.start(
        sys.executable, "-I", "-S", ROOT / "docs/examples/client.py", "127.0.0.1", server.port, "k"
    )
    assert "Final totals" in plain.communicate(timeout=PATIENCE)[0]
    assert [bot.wait(PATIENCE) for bot in bots] == [0] * len(bots)
    assert len({bot.stdout.read().splitlines()[-1] for bot in bots}) == 1


def test_the_terminal_client_is_driven_by_keys_through_a_whole_game():
    with Pty("--speed", "instant", "--rule", "target=26") as pty:
        pty.play_to_the_end()
        pty.type("\x03")
        assert (pty.finish(), pty.restored) == (0, True)


def test_a_host_a_guest_and_a_bot_meet_at_the_hosts_table(processes):
    with Pty("host", "--bind", "127.0.0.1", "--port", "0", "--players", "3", "--name", "Ada") as host:
        host.wait_for("hearts join 127.0.0.1:")
        address = host.text.split("hearts join 127.0.0.1")[1].split()[0]
        with Pty("join", address, "--name", "Bo") as guest:
            guest.wait_for("Ada")
            processes.start(*HEARTS, "bot", "casual", "--server", address)
            for pty in (host, guest):
                pty.wait_for("Choose 3 cards")
            host.child.kill(signal.SIGTERM)
            assert (host.finish(), host.restored) == (143, True)
            guest.wait_for("Reconnecting… The host has quit")
            guest.type("\x03")
            assert (guest.finish(), guest.restored) == (0, True)


@needs_signals
def test_a_server_stops_cleanly_when_told_to(processes):
    server = processes.serve()
    line = Line(server.port)
    line.say("create", bots=["casual"] * 3)
    while line.hear("update")["view"]["turn"] != [0]:
        pass
    server.terminate()
    assert line.hear("error")["code"] == "server_stopping"
    line.close()
    assert server.wait(PATIENCE) == 0
    assert "Traceback" not in server.stderr.read()


def test_a_stdlib_client_written_for_the_standard_game_finishes_every_preset(processes):
    # Nobody reads the log, and on Windows it would fill a pipe.
    server, clients = processes.serve(stderr=subprocess.DEVNULL), []
    for preset in PRESETS:
        line = Line(server.port)
        line.say("create", table=preset, rules={"preset": preset, "hands": 4}, bots=["random"] * 2)
        line.hear("update")
        example = ROOT / "docs/examples/client.py"
        clients.append(processes.start(sys.executable, "-I", "-S", example, "127.0.0.1", server.port, preset))
        line.hear("update")
        line.say("leave")
        line.hear("left")
    assert ["Final totals" in client.communicate(timeout=PATIENCE)[0] for client in clients] == [True] * len(
        PRESETS
    )
