"""What the host's guests can type, and the line that the host can send them."""

import ipaddress
from collections.abc import Sequence

from attrs import evolve, frozen

from hearts_io.system import shell_line
from hearts_protocol.wire.address import TO_BE_FILLED_IN, Address, Outside


@frozen
class Invitation:
    own: Address  # This is where this machine reaches the server, with its key and any secret.
    lan: Sequence[str] = ()  # These are this machine's addresses on the LAN, with the likeliest first.
    ssh_port: int | None = None
    internet: bool = False  # The host has asked for a way in from outside.
    outside: Outside | None = None  # This is None until the router has been asked.

    @property
    def hosts(self) -> list[str]:
        """The addresses to give to guests on the LAN.

        A link-local IPv6 address needs the name of the guest's own interface, so it is a last resort.
        """
        local = [each for each in self.lan if ":" in each and ipaddress.ip_address(each).is_link_local]
        others = [each for each in self.lan if each not in local]
        return others or [f"{each}%YOUR-INTERFACE" for each in local] or [self.own.host]

    @property
    def link(self) -> str:
        """The invitation itself. It is empty while the router is being asked."""
        if self.outside:
            return evolve(self.own, host=self.outside.host, port=self.outside.ports[0]).invitation
        return "" if self.internet else evolve(self.own, host=self.hosts[0]).invitation

    @property
    def line(self) -> str:
        """The invitation as a command, to paste into a chat."""
        return self.link and shell_line(["hearts", "join", self.link])

    @property
    def news(self) -> str:
        """What the host should know about the way in from the internet, if it is not simply open."""
        if self.internet and not self.outside:
            return "Asking your router to let friends in..."
        return self.outside.trouble if self.outside else ""

    @property
    def ways(self) -> list[str]:
        """The ways in that are short enough to say aloud. The table has space for only the first."""
        if self.internet:
            if not self.outside or not self.outside.ports[1:]:
                return []
            by_ssh = _ssh(self.outside.host, self.outside.ports[1])
            return [f"With nothing installed:  {by_ssh}", f"and the password:  {self.own.secret}"]
        by_address = f"hearts join {Address(self.hosts[0], self.own.port).short}"
        ways = [f"The others type:  {by_address}"]
        if self.lan:
            ways = ["The others type:  hearts join", f"or, if that finds nothing:  {by_address}"]
        if self.ssh_port is not None:
            ways.insert(0, f"With nothing installed:  {_ssh(self.hosts[0], self.ssh_port)}")
        return ways

    @property
    def caption(self) -> str:
        if self.outside and self.outside.host == TO_BE_FILLED_IN:
            return "Fill in your address, then send this:"
        return "Send friends this line:" if self.internet else "Or send them this line:"

    @property
    def in_short(self) -> list[str]:
        return [*self.ways, *filter(None, [self.news]), *([self.caption, self.line] if self.line else [])]

    @property
    def further_ways(self) -> list[str]:
        """The ways in that are seldom needed."""
        further = []
        if self.internet:
            further.append("In your own home, they can also type:  hearts join")
            if self.ssh_port is not None:
                further.append(f"or:  {_ssh(self.hosts[0], self.ssh_port)}")
        if self.own.secret:
            further.append(f"Without the line, they need the password:  {self.own.secret}")
        if self.ssh_port is None:
            further.append("For friends with nothing installed, quit and run:  hearts host --ssh")
        if self.hosts[1:]:
            further.append(f"This machine is also at:  {', '.join(self.hosts[1:])}")
        return further

    def change_from(self, before: "Invitation") -> str:
        """Return what to tell a host who is not looking at the invitation, if anything."""
        if not self.outside or self.outside == before.outside:
            return ""
        if self.outside.trouble:
            return "Friends on the internet cannot reach you yet. Press @ to see why."
        if before.link and before.link != self.link:
            return "Your invitation has changed. Press @, and send your friends the new one."
        return "Friends on the internet can now join. Press @ for the line to send."

    def ssh_link(self, host: str) -> str:
        return f"ssh://{Address(host, self.ssh_port or 0)}"


def _ssh(host: str, port: int) -> str:
    return f"ssh -p {port} YOURNAME@{host}"


def ways_to(code: str | None, invitation: Invitation | None) -> list[str]:
    """How others can get to a table."""
    return [
        *([f"Friends join with the code {code}"] if code else []),
        *(invitation.ways if invitation else ()),
    ]
