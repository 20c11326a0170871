"""The real OpenSSH client, kept apart from this user's own keys and settings."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

needs_ssh = pytest.mark.skipif(not os.environ.get("CI") and not shutil.which("ssh"), reason="needs OpenSSH")


def serve_ssh(processes, *args, **popen):
    server = processes.serve("--ssh", 0, *args, afresh=True, **popen)
    server.ssh_port = int(server.stdout.readline().rpartition(":")[2])
    return server


def options(folder, key=None):
    """With the key of that name, which is made if need be; or with none."""
    settings = [f"UserKnownHostsFile={folder}/known", "StrictHostKeyChecking=accept-new", "LogLevel=INFO"]
    settings += ["IdentityAgent=none", "IdentitiesOnly=yes", "HostKeyAlias=hearts"]
    if key and not (folder / key).exists():
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    settings.append(f"IdentityFile={folder / key}" if key else "PubkeyAuthentication=no")
    return ["-F", "none", *(word for each in settings for word in ("-o", each))]


def ssh(folder, port, key=None):
    return ["ssh", *options(folder, key), "-p", str(port)]


def gateway_of(server):
    children = Path(f"/proc/{server.pid}/task").glob("*/children")
    pids = [pid for each in children for pid in each.read_text().split()]
    return next(int(pid) for pid in pids if "hearts_client.ssh" in Path(f"/proc/{pid}/cmdline").read_text())
