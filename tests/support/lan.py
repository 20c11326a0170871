"""A LAN of network namespaces on a bridge of its own. Nothing in it can reach the real network."""

import os
import secrets
import shutil
import subprocess
import sys

import pytest

needs_namespaces = pytest.mark.skipif(
    not os.environ.get("CI") and not (sys.platform == "linux" and shutil.which("ip") and os.geteuid() == 0),
    reason="making network namespaces takes root and iproute2",
)


def ip(line):
    subprocess.run(["ip", *line.split()], check=True, capture_output=True)


class Lan:
    def __init__(self):
        self._made = []
        self._switch = self._namespace()
        ip(f"-n {self._switch} link add name hub up type bridge mcast_snooping 0")

    def _namespace(self):
        name = f"hearts-{secrets.token_hex(4)}"
        ip(f"netns add {name}")
        self._made.append(name)
        ip(f"-n {name} link set lo up")
        return name

    def machine(self, address):
        """Returns the words that run a command there."""
        name, port = self._namespace(), f"port{len(self._made)}"
        ip(f"-n {name} link add eth0 type veth peer name {port} netns {self._switch}")
        ip(f"-n {name} link set eth0 addrgenmode none")
        ip(f"-n {name} addr add {address}" + ("/64 nodad" if ":" in address else "/24") + " dev eth0")
        ip(f"-n {name} link set eth0 up")
        ip(f"-n {self._switch} link set {port} master hub up")
        return ["ip", "netns", "exec", name]

    def remove(self):
        for name in self._made:
            ip(f"netns del {name}")
