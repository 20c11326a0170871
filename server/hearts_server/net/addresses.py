"""Where other machines can reach a server: on the LAN, and from the internet.

For `hearts host --internet`, a port is kept forwarded on the router, or the host is told what to do instead.
"""

import ipaddress
import logging
import re
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import ifaddr
import trio

from hearts_protocol.text import listed
from hearts_protocol.wire.address import TO_BE_FILLED_IN, Outside

if TYPE_CHECKING:
    from hearts_server.net.upnp import Router

# These are the names that systems give to tunnels, and to bridges for containers and virtual machines.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|vmnet|vboxnet|lx[cd]|cni|podman|flannel|bridge\d|u?tun|tap|wg|zt|ppp|awdl|llw)"
    r"|tailscale|hyper-v|virtualbox|vmware|wireguard|wintun|vpn",
    re.IGNORECASE,
)
_VPN = re.compile(r"^(u?tun|wg|zt|ham\d|nebula)|tailscale|zerotier|wireguard|wintun|hamachi", re.IGNORECASE)
_LOOK_SECONDS = 3
# These addresses are set aside for examples, so only the default route leads to them.
_FAR_AWAY = (socket.AF_INET, "192.0.2.1"), (socket.AF_INET6, "2001:db8::1")

# A way in outlasts a host who is killed by at most a lease. Renewing often also notices a router's restart.
LEASE_SECONDS, RENEW_SECONDS = 600, 60

log = logging.getLogger(__name__)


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
    """Return this machine's addresses, with the likeliest to be reachable first.

    `own` has each address with the name of its interface. `routed` are those on a default route.
    """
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


async def keep_forwarded(binding: Binding, ports: Sequence[int], changed: Callable[[Outside], None]) -> None:
    """Run until cancelled, and then close the way in. `changed` hears how things stand after each renewal."""
    forwarding = _Forwarding(ports)
    try:
        while True:
            hosts = await trio.to_thread.run_sync(binding.lan_addresses)
            changed(await trio.to_thread.run_sync(forwarding.renew, hosts))
            with trio.move_on_after(RENEW_SECONDS):
                await binding.until_moved(hosts)
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(forwarding.close)


class _Forwarding:
    """The ports that we have forwarded on the router. Its methods block, so call them in a thread."""

    def __init__(self, ports: Sequence[int]) -> None:
        self._ports = tuple(ports)
        self._router: Router | None = None  # the last one that was found
        self._opened: dict[int, int] = {}  # For each of our ports, this has the router's.

    def renew(self, hosts: Sequence[str]) -> Outside:
        from hearts_server.net.upnp import Router, RouterFault  # It is slow to import.

        vpns = [each for each in vpn_addresses() if each in hosts]
        own = next((each for each in hosts if ":" not in each and each not in vpns), "")
        if self._router and self._router.own_host != own:
            self.close()
        # The router is looked for each time, since it may listen on another port after a restart.
        router = (Router.find(own) if own else None) or self._router
        if not router:
            if _is_public(own):
                return Outside(own, self._ports)
            return self._by_hand("No router answered.", own, "", vpns)
        self._router = router
        outside = ""
        try:
            if not _is_public(outside := router.outside_host()):
                return self._behind_another(own, outside, vpns)
            for port in self._ports:
                self._opened[port] = router.forward(port, self._opened.get(port, port), LEASE_SECONDS)
        except RouterFault as fault:
            log.warning("the router has not forwarded the port: %s", fault)
            return self._by_hand("Your router would not open the port.", own, outside, vpns)
        return Outside(outside, tuple(self._opened[port] for port in self._ports))

    def close(self) -> None:
        while self._router and self._opened:
            self._router.remove(self._opened.popitem()[1])
        self._router = None

    @property
    def _which_ports(self) -> str:
        return f"TCP port{'s' * (len(self._ports) > 1)} {listed(map(str, self._ports))}"

    def _by_hand(self, why: str, own: str, outside: str, vpns: Sequence[str]) -> Outside:
        advice = f"In its settings, turn on UPnP, or forward {self._which_ports} to {own or 'this machine'}."
        return self._instead(f"{why} {advice}", outside, vpns)

    def _behind_another(self, own: str, outside: str, vpns: Sequence[str]) -> Outside:
        if not outside or outside == "0.0.0.0":
            why, outside = "Your router is behind another, or is offline.", "yours"
        else:
            why = "Your router is behind another."
        advice = f"Forward {self._which_ports} on the outer one to {outside}, and on yours to {own}."
        return self._instead(f"{why} {advice}", "", vpns)

    def _instead(self, trouble: str, outside: str, vpns: Sequence[str]) -> Outside:
        if vpns:
            vpn = f"Friends on your VPN need none of that: this line has its address, {vpns[0]}."
            return Outside(vpns[0], self._ports, f"{trouble} {vpn}")
        fill_in = "" if outside else " The same settings show your public address."
        others = " Or all join a VPN such as Tailscale, or let a friend host."
        return Outside(outside or TO_BE_FILLED_IN, self._ports, trouble + fill_in + others)


def _is_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return False
