"""A LAN of network namespaces on a bridge of its own. Nothing in it can reach the real network."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import threading

import pytest

needs_namespaces = pytest.mark.skipif(
    not os.environ.get("CI") and not (sys.platform == "linux" and shutil.which("ip") and os.geteuid() == 0),
    reason="making network namespaces takes root and iproute2",
)
needs_routers = pytest.mark.skipif(
    not os.environ.get("CI") and not all(map(shutil.which, ("miniupnpd", "nft"))),
    reason="a router takes miniupnpd and nftables",
)


def ip(line):
    subprocess.run(["ip", *line.split()], check=True, capture_output=True)


class Lan:
    def __init__(self):
        self._made = []
        self.switch = self._namespace()
        ip(f"-n {self.switch} link add name hub up type bridge mcast_snooping 0")

    def _namespace(self):
        name = f"hearts-{secrets.token_hex(4)}"
        ip(f"netns add {name}")
        self._made.append(name)
        ip(f"-n {name} link set lo up")
        return name

    def machine(self, address, router=None):
        """Returns the words that run a command there."""
        self.plug_in(name := self._namespace(), address, "eth0", router)
        return ["ip", "netns", "exec", name]

    def plug_in(self, name, address, interface, router=None):
        port = f"port{secrets.token_hex(4)}"
        ip(f"-n {name} link add {interface} type veth peer name {port} netns {self.switch}")
        ip(f"-n {name} link set {interface} addrgenmode none")
        ip(f"-n {name} addr add {address}" + ("/64 nodad" if ":" in address else "/24") + f" dev {interface}")
        ip(f"-n {name} link set {interface} up")
        ip(f"-n {self.switch} link set {port} master hub up")
        if router:
            ip(f"-n {name} route add default via {router}")

    def remove(self):
        for name in self._made:
            ip(f"netns del {name}")


# It translates addresses, and lets nothing in but what miniupnpd has been asked to.
_FIREWALL = """
table inet filter {
    chain miniupnpd { }
    chain prerouting_miniupnpd { }
    chain postrouting_miniupnpd { }
    chain forward {
        type filter hook forward priority 0; policy drop;
        iifname eth0 accept; ct state established,related accept; jump miniupnpd
    }
    chain prerouting { type nat hook prerouting priority -100; jump prerouting_miniupnpd; }
    chain postrouting {
        type nat hook postrouting priority 100; jump postrouting_miniupnpd; oifname wan masquerade
    }
}
"""


class Home(Lan):
    """A LAN of 192.168.1.0/24 behind a router, whose far side is on another LAN."""

    def __init__(self, outside, outside_address):
        super().__init__()
        self.router = self.machine("192.168.1.1")
        outside.plug_in(self.router[-1], outside_address, "wan")
        self._on_router("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        self._on_router("nft", "-f", "-", input=_FIREWALL)

    def laptop(self, number):
        return self.machine(f"192.168.1.{number}", router="192.168.1.1")

    def start_upnp(self, processes, folder, allowed="1024-65535"):
        config = folder / f"{self.switch}.conf"
        lines = "ext_ifname=wan", "listening_ip=eth0", "secure_mode=yes", "enable_natpmp=no"
        rules = f"allow {allowed} 192.168.1.0/24 1024-65535", "deny 0-65535 0.0.0.0/0 0-65535"
        config.write_text("\n".join((*lines, f"minissdpdsocket={folder}/none", *rules, "")))
        daemon = processes.start(*self.router, "miniupnpd", "-d", "-f", config, "-P", f"{config}.pid")
        assert any("HTTP listening" in line for line in daemon.stderr)
        threading.Thread(target=daemon.stderr.read, daemon=True).start()
        return daemon

    @property
    def forwarded(self):
        """Each outside port, with the machine that it leads to."""
        rules = self._on_router("nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd")
        return {int(port): to for port, to in re.findall(r"dport (\d+) .*?to ([\d.]+)", rules)}

    def forget_forwards(self):
        for chain in ("prerouting_miniupnpd", "miniupnpd"):
            self._on_router("nft", "flush", "chain", "inet", "filter", chain)

    def _on_router(self, *command, input=None):
        done = subprocess.run([*self.router, *command], input=input, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
