"""Routers with habits that miniupnpd does not have."""

import pytest
from async_upnp_client.exceptions import UpnpActionError

from hearts_server.net.upnp import Router


class FussyService:
    """It will not add a mapping that it already has, and may give no leases."""

    def __init__(self, gives_leases):
        self.mappings, self._gives_leases = {}, gives_leases

    def action(self, name):
        self._action = name
        return self

    async def async_call(self, **given):
        port = given["NewExternalPort"]
        if self._action == "GetSpecificPortMappingEntry":
            return self.mappings[port]
        if self._action == "DeletePortMapping":
            return self.mappings.pop(port)
        if given["NewLeaseDuration"] and not self._gives_leases:
            raise UpnpActionError(error_code=725)
        if port in self.mappings:
            raise UpnpActionError(error_code=718)
        return self.mappings.setdefault(port, given)


@pytest.mark.parametrize("gives_leases", [True, False])
def test_renewing_keeps_one_port_and_leaves_none_behind(gives_leases):
    router = Router(service := FussyService(gives_leases), "192.168.1.5")
    assert [router.forward(26013, 26013, 600) for _ in range(3)] == [26013] * 3
    assert service.mappings[26013]["NewLeaseDuration"] == 600 * gives_leases
    router.remove(26013)
    assert service.mappings == {}
