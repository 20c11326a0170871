"""Capping a sandbox's memory: in all where the system gives us a control group, and otherwise by process."""

import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

PROCESSES = 64
_PREFIX = "hearts-sandbox-"
# Makes a version 1 control group under $1, named after this process, and runs the command in it.
_JOIN_A_GROUP = f"""group="$1/{_PREFIX}$$"
mkdir -p "$group" && echo $2 > "$group/memory.limit_in_bytes" || exit
swap="$group/memory.memsw.limit_in_bytes"; [ ! -e "$swap" ] || echo $2 > "$swap"
echo $$ > "$group/cgroup.procs" && shift 2 && exec "$@"
"""
# Prints the limit of the version 2 control group that it runs in.
_READ_OWN_LIMIT = 'cat "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/memory.max"'


class MemoryCap(NamedTuple):
    outside: tuple[str, ...]  # the words that go before the sandbox's command
    limits: tuple[str, ...]  # the options for prlimit, inside it
    in_words: str


@cache
def memory_cap(megabytes: int) -> MemoryCap:
    size = megabytes << 20
    if group := _by_systemd(size) or _by_a_group_of_our_own(size):
        return MemoryCap(group, (), f"{megabytes:,} MB of memory in all")
    why = "this system gives us no control group with which to cap the total"
    return MemoryCap(
        (), (f"--as={size}",), f"{megabytes:,} MB of address space for each of its processes, as {why}"
    )


def _by_systemd(size: int) -> tuple[str, ...]:
    """A manager may accept a limit that it cannot enforce, so the limit is read back."""
    if not (program := shutil.which("systemd-run")) or not Path("/run/systemd/system").is_dir():
        return ()
    properties = (f"MemoryMax={size}", "MemorySwapMax=0", f"TasksMax={4 * PROCESSES}", "OOMPolicy=continue")
    for manager in ("--user", "--system"):
        for given in (properties, properties[:-1]):  # Before version 253, a scope has no OOMPolicy.
            scope = program, manager, "--scope", "--quiet", "--collect", "--no-ask-password"
            words = (*scope, *(f"--property={each}" for each in given), "--")
            if _output_of((*words, "sh", "-c", _READ_OWN_LIMIT)) == str(size):
                return words
    return ()


def _by_a_group_of_our_own(size: int) -> tuple[str, ...]:
    """The group lies inside this process's own, so whatever limits that has still hold."""
    if not (own := _own_group()):
        return ()
    words = "sh", "-c", _JOIN_A_GROUP, "sh", str(own), str(size)
    works = _output_of((*words, "echo", "joined")) == "joined"
    remove_empty_groups()
    return words if works else ()


@cache
def _own_group() -> Path | None:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if "memory" in controllers.split(","):
                return Path(f"/sys/fs/cgroup/memory{path}")
    return None


def remove_empty_groups() -> None:
    """Remove the groups of our own making whose sandboxes have ended."""
    for group in own.glob(f"{_PREFIX}*") if (own := _own_group()) else ():
        if not Path("/proc", group.name.removeprefix(_PREFIX)).exists():
            with suppress(OSError):
                group.rmdir()


def _output_of(command: tuple[str, ...]) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout.strip()
    return ""
