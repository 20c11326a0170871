"""Finding servers on the LAN, by mDNS."""

import math

import trio
from attrs import frozen
from zeroconf import IPVersion, ServiceBrowser, ServiceStateChange, Zeroconf

from hearts_client.net.connection import NotEncrypted, connect
from hearts_protocol.errors import Failure
from hearts_protocol.wire.address import SERVICE_TYPE, Address

PATIENCE_SECONDS = 4
_FOR_OTHERS_SECONDS = 0.7  # After the first answer, other servers have this long to answer too.

# A bot with many seats makes one search for all of them.
_searching = trio.Lock()
_last_found: dict[str, Address] = {}


@frozen
class Found:
    name: str
    address: Address
    key: str  # It is empty if the server does not speak TLS.


async def find(key: str) -> Address | None:
    """Return where on the LAN the server with this key is, if it is there."""
    is_under_way = _searching.locked()
    async with _searching:
        if not is_under_way:
            _last_found.clear()
            _last_found.update((each.key, each.address) for each in await discover(key))
    return _last_found.get(key)


async def discover(wanted_key: str = "") -> list[Found]:
    """Return the servers that are announced and also answer, each once, by IPv4 if that works.

    The search ends soon after the first answer or, if a key is wanted, after that server's.
    """
    found: dict[str, Found] = {}

    async def probe(service: str, address: Address) -> None:
        try:
            async with connect(address) as (connection, info):
                server = Found(info.name, address, connection.peer.key)
        except NotEncrypted:
            server = Found("A game that does not encrypt", address, "")
        except Failure:
            return
        # The announcements of one server differ only in their last word.
        if (which := server.key or service.rpartition("-")[0]) not in found or ":" not in address.host:
            found[which] = server
        if wanted_key in ("", server.key):
            search.deadline = min(search.deadline, trio.current_time() + _FOR_OTHERS_SECONDS)

    with trio.move_on_after(PATIENCE_SECONDS) as search:
        async with trio.open_nursery() as nursery:
            sightings, sighted = trio.open_memory_channel[tuple[str, Address]](math.inf)
            for version in (IPVersion.V4Only, IPVersion.V6Only):
                nursery.start_soon(_browse, version, sightings)
            async for service, address in sighted:
                nursery.start_soon(probe, service, address)
    return sorted(found.values(), key=lambda each: (each.name, each.address))


async def _browse(version: IPVersion, sightings: trio.MemorySendChannel[tuple[str, Address]]) -> None:
    token = trio.lowlevel.current_trio_token()

    def seen(zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange) -> None:
        if state_change is not ServiceStateChange.Added:
            return
        service = zeroconf.get_service_info(service_type, name, timeout=1000)
        if service and service.port:
            for host in service.parsed_scoped_addresses():
                token.run_sync_soon(sightings.send_nowait, (name, Address(host, service.port)))

    try:
        browser = await trio.to_thread.run_sync(lambda: Zeroconf(ip_version=version, use_asyncio=False))
    except (OSError, RuntimeError):  # This machine does not have this version of IP.
        return
    try:
        with ServiceBrowser(browser, SERVICE_TYPE, handlers=[seen]):
            await trio.sleep_forever()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(browser.close)
