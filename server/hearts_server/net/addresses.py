"""Where other machines can reach a server, the likeliest address first."""

import ipaddress
import re
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress

import ifaddr
import trio

# Bridges for containers and virtual machines, and tunnels, as each system names them.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vboxnet|lx[cd]|cni|podman|flannel|bridge\d|u?tun|tap|wg|zt|ppp|awdl|llw)"
    r"|tailscale|hyper-v|virtualbox|vmware|wireguard|wintun|vpn",
    re.IGNORECASE,
)
_VPN = re.compile(r"^(u?tun|wg|zt|ham\d|nebula)|tailscale|zerotier|wireguard|wintun|hamachi", re.IGNORECASE)
_LOOK_SECONDS = 3
# Addresses that are set aside for examples, so that only the default route leads to them.
_FAR_AWAY = (socket.AF_INET, "192.0.2.1"), (socket.AF_INET6, "2001:db8::1")


class Binding:
    """Where a socket listens. It can still be asked for its addresses once the socket has been closed."""

    def __init__(self, listening: socket.socket) -> None:
        host, port = listening.getsockname()[:2]
        self.port: int = port
        self._bound = ipaddress.ip_address(host.partition("%")[0])
        only_ipv6 = self._bound.version == 6 and listening.getsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY)
        self._versions: set[int] = {6} if only_ipv6 else {4, self._bound.version}

    def lan_addresses(self) -> list[str]:
        if not self._bound.is_unspecified:
            return [] if self._bound.is_loopback else [str(self._bound)]
        return ranked(_own_addresses(), self._versions, set(_default_routes()))

    async def until_moved(self, hosts: list[str]) -> None:
        """Wait until these are no longer its addresses."""
        while await trio.to_thread.run_sync(self.lan_addresses) == hosts:  # noqa: ASYNC110
            await trio.sleep(_LOOK_SECONDS)


def vpn_addresses() -> list[str]:
    """Return this machine's IPv4 addresses on VPNs, but not on one that only carries all its traffic out."""
    routed = set(_default_routes())
    return [
        host
        for name, host in _own_addresses()
        if _VPN.search(name) and ":" not in host and (host not in routed or "tailscale" in name.lower())
    ]


def _own_addresses() -> list[tuple[str, str]]:
    return [
        (adapter.nice_name, each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
    ]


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
