"""Finding servers on the LAN, by mDNS."""

import math
from contextlib import suppress

import trio
from attrs import frozen
from zeroconf import IPVersion, ServiceBrowser, ServiceStateChange, Zeroconf

from hearts_client.net.connection import connect
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import SERVICE_TYPE, Address

PATIENCE_SECONDS = 4
_FOR_OTHERS_SECONDS = 0.7  # How long, after the first answer, others have to speak up.


@frozen
class Found:
    name: str
    address: Address


async def discover() -> list[Found]:
    """The servers that are announced and also answer, each once, by IPv4 if that works."""
    found: dict[str, Found] = {}

    async def probe(address: Address) -> None:
        with suppress(Failure):
            async with connect(address) as (_, info):
                pass
            if info.server_id not in found or ":" not in address.host:
                found[info.server_id] = Found(info.name, address)
            search.deadline = min(search.deadline, trio.current_time() + _FOR_OTHERS_SECONDS)

    with trio.move_on_after(PATIENCE_SECONDS) as search:
        async with trio.open_nursery() as nursery:
            sightings, sighted = trio.open_memory_channel[Address](math.inf)
            for version in (IPVersion.V4Only, IPVersion.V6Only):
                nursery.start_soon(_browse, version, sightings)
            async for address in sighted:
                nursery.start_soon(probe, address)
    return sorted(found.values(), key=lambda each: (each.name, each.address))


async def _browse(version: IPVersion, sightings: trio.MemorySendChannel[Address]) -> None:
    token = trio.lowlevel.current_trio_token()

    def seen(zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
        if state_change is not ServiceStateChange.Added:
            return
        service = zeroconf.get_service_info(service_type, name, timeout=1000)
        if service and service.port:
            for host in service.parsed_scoped_addresses():
                token.run_sync_soon(
                    sightings.send_nowait, Address(host, service.port, service.properties.get(b"tls") == b"1")
                )

    try:
        browser = await trio.to_thread.run_sync(lambda: Zeroconf(ip_version=version, use_asyncio=False))
    except (OSError, RuntimeError):  # This machine does not have the family.
        return
    try:
        with ServiceBrowser(browser, SERVICE_TYPE, handlers=[seen]):
            await trio.sleep_forever()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(browser.close)
