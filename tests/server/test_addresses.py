"""The addresses that a host's guests are given."""

import pytest

from hearts_client.text.invitation import Invitation
from hearts_protocol.wire.address import Address
from hearts_server.net.addresses import Binding, ranked
from hearts_server.net.listener import LOOPBACK, listen

LAPTOP = [
    *(("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("tun0", "10.8.0.2"), ("eth0", "fe80::1")),
    *(("Hyper-V Virtual Ethernet Adapter", "172.20.0.1"), ("eth1", "169.254.0.9"), ("eth0", "10.0.0.5")),
    *(("wlan0", "fd00::5"), ("wlan0", "192.168.1.20")),
]


def test_the_default_route_is_first_and_bridges_and_tunnels_come_after_every_real_interface():
    assert ranked(LAPTOP, {4, 6}, {"192.168.1.20"})[:4] == [
        "192.168.1.20",
        "10.0.0.5",
        "fd00::5",
        "169.254.0.9",
    ]
    assert ranked(LAPTOP, {4}, {"10.8.0.2"})[0] == "10.0.0.5"


@pytest.mark.parametrize("version", [4, 6])
def test_only_a_family_that_is_listened_on_is_offered(version):
    assert {":" in each for each in ranked(LAPTOP, {version}, set())} == {version == 6}


def test_a_link_local_address_is_a_last_resort_and_then_asks_for_its_scope():
    own = Address("127.0.0.1")
    assert Invitation(own, ["fd00::5", "fe80::1"]).hosts == ["fd00::5"]
    assert Invitation(own, ["fe80::1"]).ways[-1].endswith("hearts join fe80::1%YOUR-INTERFACE")
    assert Invitation(own, [], 22).ssh_link("fd00::5") == "ssh://[fd00::5]:22"


def test_a_socket_that_has_been_closed_can_still_be_followed():
    with listen(LOOPBACK, 0) as listening:
        binding = Binding(listening)
    assert binding.lan_addresses() == []
