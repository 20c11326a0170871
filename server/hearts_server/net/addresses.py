"""Where other machines can reach a server, the likeliest address first."""

import ipaddress
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress

import ifaddr

# Bridges for containers and virtual machines, and tunnels, as each system names them.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vboxnet|lx[cd]|cni|podman|flannel|bridge\d|u?tun|tap|wg|zt|ppp|awdl|llw)"
    r"|tailscale|hyper-v|virtualbox|vmware|wireguard|wintun|vpn",
    re.IGNORECASE,
)
# Addresses that are set aside for examples, so that only the default route leads to them.
_FAR_AWAY = (socket.AF_INET, "192.0.2.1"), (socket.AF_INET6, "2001:db8::1")


def lan_addresses(listening: socket.socket) -> list[str]:
    bound = ipaddress.ip_address(listening.getsockname()[0].partition("%")[0])
    if not bound.is_unspecified:
        return [] if bound.is_loopback else [str(bound)]
    only_ipv6 = bound.version == 6 and listening.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
    own = [
        (adapter.nice_name, each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
    ]
    return ranked(own, {6} if only_ipv6 else {4, bound.version}, set(_default_routes()))


def ranked(own: Iterable[tuple[str, str]], versions: set[int], routed: set[str]) -> list[str]:
    """`own` has each address with the name of its interface. `routed` are those on a default route."""
    found = [(name, ipaddress.ip_address(text)) for name, text in own]
    order = sorted(
        (
            ip.is_link_local and ip.version == 6,
            bool(_VIRTUAL.search(name)),
            ip.is_link_local,
            ip.version,
            str(ip) not in routed,
            number,
        )
        for number, (name, ip) in enumerate(found)
        if ip.version in versions and not ip.is_loopback and not ip.is_unspecified
    )
    return list(dict.fromkeys(str(found[each[-1]][1]) for each in order))


def _default_routes() -> Iterator[str]:
    for family, far_away in _FAR_AWAY:
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((far_away, 9))  # It only looks up a route. Nothing is sent.
            yield probe.getsockname()[0]
