"""Talking to a home router by UPnP. Each call blocks, on an event loop of its own, so make it in a thread."""

import asyncio
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from async_upnp_client.aiohttp import AiohttpRequester
from async_upnp_client.client import UpnpService
from async_upnp_client.client_factory import UpnpFactory
from async_upnp_client.exceptions import UpnpActionError, UpnpError
from async_upnp_client.search import SsdpSearchListener

T = TypeVar("T")

SEARCH_SECONDS = 2
_REQUEST_SECONDS = 3
_GATEWAY = "urn:schemas-upnp-org:device:InternetGatewayDevice:1"  # Those of version 2 answer to it too.
_LABEL = "Hearts"
_PORTS_TRIED = 10
_PORT_IS_TAKEN, _ONLY_FOR_EVER = 718, 725  # These are UPnP's error codes.


class RouterFault(Exception):
    """The router has refused, or has not answered properly."""


class Router:
    def __init__(self, service: UpnpService, own_host: str) -> None:
        self._service = service
        self.own_host = own_host  # This machine's address on the router's network.

    @classmethod
    def find(cls, own_host: str) -> "Router | None":
        """Return the router of the network on which this machine is `own_host`, or None if none answers."""
        with suppress(RouterFault):
            return cls(_run(_find_service(own_host)), own_host)
        return None

    def outside_host(self) -> str:
        """Return the router's address on its far side. Some give none unless it is a public one."""
        return _run(_outside_host(self._service))

    def forward(self, port: int, outside_port: int, seconds: int) -> int:
        """Open or renew a way in to our port. Return the outside port: that one, or the next that is free."""
        return _run(self._forward(port, outside_port, seconds))

    def remove(self, outside_port: int) -> None:
        with suppress(RouterFault):  # The lease will run out.
            _run(self._about_port("DeletePortMapping", outside_port))

    async def _forward(self, port: int, first: int, seconds: int) -> int:
        for outside_port in range(first, min(first + _PORTS_TRIED, 65536)):
            refused = await self._add(port, outside_port, seconds)
            if refused == _PORT_IS_TAKEN and await self._is_ours(port, outside_port):
                # Some routers will not renew a lease that is still running.
                await self._about_port("DeletePortMapping", outside_port)
                refused = await self._add(port, outside_port, seconds)
            if refused is None:
                return outside_port
            if refused != _PORT_IS_TAKEN:
                break
        raise RouterFault(f"it refused with the code {refused}")

    async def _add(self, port: int, outside_port: int, seconds: int) -> int | None:
        """Return the router's error code if it refuses."""
        try:
            await self._about_port(
                "AddPortMapping",
                outside_port,
                NewInternalClient=self.own_host,
                NewInternalPort=port,
                NewEnabled=True,
                NewPortMappingDescription=_LABEL,
                NewLeaseDuration=seconds,
            )
        except UpnpActionError as refusal:
            if refusal.error_code == _ONLY_FOR_EVER and seconds:
                return await self._add(port, outside_port, 0)
            return refusal.error_code or 0
        return None

    async def _is_ours(self, port: int, outside_port: int) -> bool:
        with suppress(UpnpActionError):
            entry = await self._about_port("GetSpecificPortMappingEntry", outside_port)
            names = "NewInternalClient", "NewInternalPort", "NewPortMappingDescription"
            return [entry.get(name) for name in names] == [self.own_host, port, _LABEL]
        return False

    async def _about_port(self, action: str, outside_port: int, **more: Any) -> Mapping[str, Any]:
        return await self._service.action(action).async_call(
            NewRemoteHost="", NewExternalPort=outside_port, NewProtocol="TCP", **more
        )


def _run(call: Coroutine[Any, Any, T]) -> T:
    try:
        return asyncio.run(call)
    except (UpnpError, OSError, KeyError, ValueError) as error:  # A timeout is an OSError.
        raise RouterFault(repr(error)) from None


async def _outside_host(service: UpnpService) -> str:
    with suppress(UpnpActionError):
        answer = await service.action("GetExternalIPAddress").async_call()
        return str(answer.get("NewExternalIPAddress") or "")
    return ""


async def _find_service(own_host: str) -> UpnpService:
    """Return the service that forwards ports on the first router to answer. A router may have idle ones."""
    factory = UpnpFactory(AiohttpRequester(_REQUEST_SECONDS), non_strict=True)
    device = await factory.async_create_device(await _find_description(own_host))
    able = [service for service in device.all_services if service.has_action("AddPortMapping")]
    if not able:
        raise RouterFault("it does not forward ports")
    in_use = [service for service in able if await _outside_host(service) not in ("", "0.0.0.0")]
    return [*in_use, *able][0]


async def _find_description(own_host: str) -> str:
    locations = asyncio.Queue[str]()

    def heard(answer: Mapping[str, Any]) -> None:
        with suppress(ValueError):
            location = str(answer.get("location"))
            # A router describes itself, so an answer that points to another machine is passed over.
            if answer.get("st") == _GATEWAY and urlsplit(location).hostname == answer.get("_host"):
                locations.put_nowait(location)

    search = SsdpSearchListener(callback=heard, source=(own_host, 0), timeout=1, search_target=_GATEWAY)
    await search.async_start()
    try:
        for _ in range(2):  # Wi-Fi loses some of what is sent to everyone.
            search.async_search()
            with suppress(TimeoutError):
                return await asyncio.wait_for(locations.get(), SEARCH_SECONDS / 2)
    finally:
        search.async_stop()
    raise RouterFault("none answered")
