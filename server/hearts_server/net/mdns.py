"""Telling the LAN, by mDNS, that there is a server here."""

import logging
import secrets
from collections.abc import Callable, Sequence

import trio
from zeroconf import Error as ZeroconfError
from zeroconf import IPVersion, ServiceInfo, Zeroconf

from hearts_protocol.wire.address import SERVICE_TYPE
from hearts_server.net.addresses import Binding

log = logging.getLogger(__name__)


async def keep_announced(
    binding: Binding, moved: Callable[[list[str]], None] = lambda addresses: None
) -> None:
    """Run until cancelled, following the machine from one network to another. `moved` hears of each."""
    while True:
        moved(hosts := binding.lan_addresses())
        async with trio.open_nursery() as nursery:
            nursery.start_soon(announce, hosts, binding.port)
            await binding.until_moved(hosts)
            nursery.cancel_scope.cancel()


async def announce(hosts: Sequence[str], port: int) -> None:
    """Announce these addresses, on their own interfaces, until cancelled. Failure is only logged."""
    label = f"hearts-{secrets.token_hex(4)}"
    async with trio.open_nursery() as nursery:
        # One responder for both families is unreliable on some systems.
        for version, own in (
            (IPVersion.V4Only, [host for host in hosts if ":" not in host]),
            (IPVersion.V6Only, [host for host in hosts if ":" in host]),
        ):
            if own:
                name = f"{label}-{version.value}"
                service = ServiceInfo(
                    SERVICE_TYPE,
                    f"{name}.{SERVICE_TYPE}",
                    port,
                    server=f"{name}.local.",
                    parsed_addresses=own,
                )
                nursery.start_soon(_respond, service, own, version)


async def _respond(service: ServiceInfo, interfaces: Sequence[str], version: IPVersion) -> None:
    try:
        responder = await trio.to_thread.run_sync(
            lambda: Zeroconf(interfaces, ip_version=version, use_asyncio=False)
        )
        try:
            await trio.to_thread.run_sync(
                lambda: responder.register_service(service, cooperating_responders=True)
            )
            await trio.sleep_forever()
        finally:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(responder.close)
    except (OSError, RuntimeError, ZeroconfError) as error:
        log.warning(
            "cannot announce on %s, so players must join by address: %s", ", ".join(interfaces), error
        )
