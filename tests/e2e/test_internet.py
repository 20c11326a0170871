"""`hearts host --internet`, with real routers between network namespaces."""

import re
import sys

import pytest

from tests.support.lan import Home, ip, needs_namespaces, needs_routers
from tests.support.processes import HEARTS, PATIENCE, Pty

pytestmark = [needs_namespaces, needs_routers]
HOST = "host", "--internet", "--name", "Ada"


@pytest.fixture
def home(lan):
    """Here `lan` stands for the internet. The addresses on it must look public, and lead nowhere."""
    made = []
    yield lambda address: made.append(Home(lan, address)) or made[-1]
    for each in made:
        each.remove()


def line_on(host):
    host.wait_for("Send friends this line")
    return re.search(r"hearts join hearts://\S+", host.text)[0]


def test_a_guest_behind_one_router_joins_a_host_behind_another(home, processes, tmp_path):
    adas, bos = home("11.0.0.1"), home("11.0.0.2")
    adas.start_upnp(processes, tmp_path)
    at_bos = bos.laptop(5) + HEARTS
    with Pty(*HOST, command=adas.laptop(5) + HEARTS) as host:
        line = line_on(host)
        assert ("hearts://11.0.0.1/" in line, adas.forwarded) == (True, {26013: "192.168.1.5"})
        for uninvited, why in (("11.0.0.1", "needs a password"), ("tcp://11.0.0.1", "only TLS")):
            assert why in processes.start(*at_bos, "join", uninvited).communicate("", PATIENCE)[1]
        with Pty("join", *f"Ada says: {line}!".split(), "--name", "Bo", command=at_bos):
            host.wait_for("Bo")
            # This router does not answer its own outside address from inside, as many do not.
            with Pty("join", line, "--name", "Cy", command=adas.laptop(6) + HEARTS):
                host.wait_for("Cy")
        host.child.terminate()
        host.finish()
    assert adas.forwarded == {}


def test_a_port_that_a_housemate_has_is_left_to_them(home, processes, tmp_path):
    adas = home("11.0.0.1")
    adas.start_upnp(processes, tmp_path)
    with Pty(*HOST, command=adas.laptop(5) + HEARTS) as first:
        line_on(first)
        with Pty(*HOST, command=adas.laptop(6) + HEARTS) as second:
            second.wait_for("hearts://11.0.0.1:26014/")
            assert adas.forwarded == {26013: "192.168.1.5", 26014: "192.168.1.6"}


def test_a_host_who_moves_in_mid_game_is_told_that_the_invitation_has_changed(home, processes, tmp_path):
    adas = home("11.0.0.1")
    adas.start_upnp(processes, tmp_path)
    laptop = adas.laptop(5)
    with Pty(*HOST, *["--bot", "casual"] * 3, command=laptop + HEARTS) as host:
        host.wait_for("Choose 3 cards")
        host.type("@")
        line_on(host)
        for line in ("addr del 192.168.1.5/24 dev eth0", "addr add 192.168.1.9/24 dev eth0"):
            ip(f"-n {laptop[-1]} {line}")
        host.wait_for("Your invitation has changed")
        assert adas.forwarded[26014] == "192.168.1.9"


def test_the_lease_is_renewed_and_so_outlasts_a_restart_of_the_router(home, processes, tmp_path):
    adas = home("11.0.0.1")
    daemon = adas.start_upnp(processes, tmp_path)
    hurried = "from hearts_client import cli; from hearts_server.net import addresses; "
    hurried += "addresses.RENEW_SECONDS = 0.1; cli.main()"
    with Pty(*HOST, command=[*adas.laptop(5), sys.executable, "-c", hurried]) as host:
        line = line_on(host)
        daemon.terminate()
        daemon.wait()
        adas.forget_forwards()
        host.wait_for("would not open")
        adas.start_upnp(processes, tmp_path)
        host.wait_until(lambda text: "would not open" not in text)
        assert (line_on(host), adas.forwarded) == (line, {26013: "192.168.1.5"})


@pytest.mark.parametrize(
    ("outside", "allowed", "words"),
    [
        ("11.0.0.1", None, ["No router answered", "forward TCP port 26013 to 192.168.1.5", "YOUR-PUBLIC"]),
        ("11.0.0.1", "80", ["would not open", "forward TCP port 26013 to 192.168.1.5", "hearts://11.0.0.1/"]),
        ("100.64.0.7", "1024-65535", ["behind another", "Forward TCP port 26013 on the outer one"]),
    ],
    ids=["no UPnP", "refused", "behind another"],
)
def test_when_the_router_cannot_help_the_host_is_told_what_will(
    home, processes, tmp_path, outside, allowed, words
):
    adas = home(outside)
    if allowed:
        adas.start_upnp(processes, tmp_path, allowed)
    with Pty(*HOST, command=adas.laptop(5) + HEARTS) as host:
        host.wait_for("hearts://")
        assert ([each for each in words if not host.shows(each)], adas.forwarded) == ([], {})


def test_a_vpn_is_offered_when_no_router_answers(home):
    laptop = home("11.0.0.1").laptop(5)
    for line in ("link add tailscale0 up type bridge", "addr add 100.101.102.103/32 dev tailscale0"):
        ip(f"-n {laptop[-1]} {line}")
    with Pty(*HOST, command=laptop + HEARTS) as host:
        host.wait_for("hearts://100.101.102.103/")
        assert host.shows("Friends on your VPN")


def test_the_secret_lasts_as_long_as_the_evening(lan, processes):
    laptop = lan.machine("11.0.0.9") + HEARTS

    def secret(*flags):
        with Pty("host", "--name", "Ada", *flags, command=laptop, size=(100, 30)) as host:
            host.wait_for("hearts://")
            return re.search(r"hearts://11.0.0.9/(\w*)/?\w{32}", host.text)[1]

    first = secret("--internet")
    assert (len(first), secret("--internet"), secret()) == (10, first, first)
    with Pty("host", command=laptop, size=(100, 30)) as host:
        host.wait_for("As before, your game is open to the internet")
    assert secret("--no-internet") == first
    assert secret("--internet", "--new") not in ("", first)
    assert secret("--new") == ""
