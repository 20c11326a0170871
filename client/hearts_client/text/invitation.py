"""What the host's guests can type."""

import ipaddress
from collections.abc import Sequence

from attrs import frozen

from hearts_protocol.wire.address import Address


@frozen
class Invitation:
    own: Address  # where this machine reaches the server
    lan: Sequence[str] = ()  # the likeliest first
    ssh_port: int | None = None

    @property
    def hosts(self) -> list[str]:
        """A link-local IPv6 address needs the name of the guest's own interface, so it is a last resort."""
        local = [each for each in self.lan if ":" in each and ipaddress.ip_address(each).is_link_local]
        others = [each for each in self.lan if each not in local]
        return others or [f"{each}%YOUR-INTERFACE" for each in local] or [self.own.host]

    @property
    def ways(self) -> list[str]:
        """The table has room for only the first."""
        by_address = f"hearts join {Address(self.hosts[0], self.own.port).short}"
        ways = [f"The others type:  {by_address}"]
        if self.lan:
            ways = ["The others type:  hearts join", f"or, if that finds nothing:  {by_address}"]
        if self.ssh_port is not None:
            ways.insert(0, f"With nothing installed:  ssh -p {self.ssh_port} YOURNAME@{self.hosts[0]}")
        return ways

    @property
    def in_full(self) -> list[str]:
        return [
            *self.ways,
            *([f"This machine is also at:  {', '.join(self.hosts[1:])}"] if self.hosts[1:] else []),
        ]

    def ssh_link(self, host: str) -> str:
        return f"ssh://{Address(host, self.ssh_port or 0)}"


def ways_to(code: str | None, invitation: Invitation | None) -> list[str]:
    """How others can get to a table."""
    return [
        *([f"Friends join with the code {code}"] if code else []),
        *(invitation.ways if invitation else ()),
    ]
