import os
import shutil
import sys

import pytest

from tests.support.lan import ip, needs_namespaces
from tests.support.processes import HEARTS, PATIENCE, Pty

pytestmark = needs_namespaces


@pytest.mark.parametrize("net", ["10.9.8.", "fd00:9::"])
def test_join_with_no_address_goes_straight_to_the_one_host(lan, net):
    here, there = lan.machine(f"{net}1"), lan.machine(f"{net}2")
    with Pty("host", "--name", "Ada", command=here + HEARTS) as host:
        host.wait_for(f"hearts join {net}1")
        with Pty("join", "--name", "Bo", command=there + HEARTS) as guest:
            guest.wait_for("Waiting for the game to start")
            host.wait_for("Bo")


def test_several_servers_are_listed_and_one_that_was_not_asked_to_announce_is_not(lan, processes, tmp_path):
    for number, how in ((1, ["--lan"]), (2, ["--lan"]), (3, ["--bind", "10.9.8.3"])):
        processes.start(
            *lan.machine(f"10.9.8.{number}"), *HEARTS, "serve", "--data", tmp_path / str(number), *how
        ).stdout.readline()
    guest = processes.start(*lan.machine("10.9.8.9"), *HEARTS, "join", stdin=-1)
    said, listed = guest.communicate("2\n", PATIENCE)
    assert [f"at 10.9.8.{number}" in listed for number in (1, 2, 3)] == [True, True, False]
    assert "There are no tables yet" in said


def test_finding_nothing_says_how_to_connect_and_what_may_be_blocked(lan, processes):
    impatient = "from hearts_client import cli; from hearts_client.net import discovery; "
    impatient += "discovery.PATIENCE_SECONDS = 0.2; cli.main()"
    guest = processes.start(*lan.machine("10.9.8.1"), sys.executable, "-c", impatient, "join")
    said = guest.communicate(timeout=PATIENCE)[1]
    assert guest.returncode == 1
    assert [
        words for words in ("hearts join ADDRESS", "UDP port 5353", "TCP port 26013") if words not in said
    ] == []


def test_the_host_passes_over_a_containers_bridge_and_follows_a_change_of_network(lan):
    here, there = lan.machine("10.9.8.1"), lan.machine("10.9.9.2")
    for line in ("link add docker0 up type bridge", "addr add 10.0.0.1/24 dev docker0"):
        ip(f"-n {here[-1]} {line}")
    with Pty("host", "--name", "Ada", command=here + HEARTS) as host:
        host.wait_for("hearts join 10.9.8.1")
        for line in ("addr del 10.9.8.1/24 dev eth0", "addr add 10.9.9.1/24 dev eth0"):
            ip(f"-n {here[-1]} {line}")
        host.wait_for("hearts join 10.9.9.1")
        with Pty("join", "--name", "Bo", command=there + HEARTS):
            host.wait_for("Bo")
        host.type("@")
        host.wait_for("10.0.0.1")


def test_a_guest_follows_a_host_to_a_new_address_and_keeps_their_seat(lan):
    here, there = lan.machine("10.9.8.1"), lan.machine("10.9.8.2")
    hosting = "host", "--name", "Ada", "--bot", "casual", "--bot", "casual"
    with Pty(*hosting, command=here + HEARTS) as host:
        host.wait_for("hearts join 10.9.8.1")
        with Pty("join", "10.9.8.1", "--name", "Bo", command=there + HEARTS) as guest:
            guest.wait_for("Choose 3 cards")
            host.child.terminate()
            host.finish()
            guest.wait_for("Reconnecting")
            for line in ("addr del 10.9.8.1/24 dev eth0", "addr add 10.9.8.7/24 dev eth0"):
                ip(f"-n {here[-1]} {line}")
            with Pty(*hosting, command=here + HEARTS):
                guest.wait_until(lambda text: "Reconnecting" not in text)
                assert guest.shows("Choose 3 cards")


@pytest.mark.skipif(not os.environ.get("CI") and not shutil.which("tcpdump"), reason="needs tcpdump")
@pytest.mark.parametrize("scheme", ["", "tcp://"])
def test_nothing_of_a_game_can_be_read_on_the_wire_unless_plain_is_asked_for(
    lan, processes, tmp_path, scheme
):
    here, there = lan.machine("10.9.8.1"), lan.machine("10.9.8.2")
    listening = "ip", "netns", "exec", lan.switch, "tcpdump", "-i", "any", "--immediate-mode", "-U", "-w", "-"
    with (tmp_path / "capture").open("wb") as file:
        capture = processes.start(*listening, stdout=file)
    assert any("listening on" in line for line in capture.stderr)
    password = "--password", "opensesame"
    hosting = "host", "--name", "Adelaide", *password, "--bot", "casual", "--bot", "casual"
    with Pty(*hosting, command=here + HEARTS) as host:
        host.wait_for("hearts join 10.9.8.1")
        where = [f"{scheme}10.9.8.1"] if scheme else []
        with Pty("join", *where, "--name", "Boadicea", *password, command=there + HEARTS) as guest:
            guest.wait_for("Choose 3 cards")
    capture.terminate()
    capture.wait()
    tokens = (
        file.read_bytes() for file in tmp_path.glob("data/hearts/keys/*/*.token") if file.parent.name != "own"
    )
    private = b"Adelaide", b"Boadicea", b"opensesame", b'"hand":', *tokens
    seen = (tmp_path / "capture").read_bytes()
    assert (len(seen) > 5000, [each in seen for each in private]) == (True, [bool(scheme)] * 5)
