"""Keeping a way in from the internet open, for `hearts host --internet`, or saying what to do instead."""

import ipaddress
import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import trio

from hearts_protocol.text import listed
from hearts_protocol.wire.address import TO_BE_FILLED_IN, Outside
from hearts_server.net.addresses import Binding, vpn_addresses

if TYPE_CHECKING:
    from hearts_server.net.upnp import Router

# A way in outlasts a host who is killed by at most a lease. Renewing often also notices a router's restart.
LEASE_SECONDS, RENEW_SECONDS = 600, 60

log = logging.getLogger(__name__)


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
    """Its methods wait for the router, so call them in a thread."""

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
        self._router, outside = router, ""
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
