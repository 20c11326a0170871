"""The bubblewrap sandbox, in which a stranger's bot sees only the system, Python, Hearts and its own files.

Its memory is capped as a whole where the system gives us a control group, and otherwise process by process.
"""

import atexit
import os
import shutil
import site
import stat
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from hearts_client.bots import REPEATABLE
from hearts_client.runners.catalog import SURE_MAIN_NAMES, NamedBot
from hearts_client.runners.players import working_folder
from hearts_io.system import APART, kill_switch
from hearts_protocol.errors import Failure
from hearts_protocol.text import printable
from hearts_protocol.wire.messages import TELLS_FAULTS

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SCRATCH_BYTES = 64 << 20
_VARIABLES = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    **{"HOME": "/tmp", "USER": "bot", "LOGNAME": "bot", "LANG": "C.UTF-8"},
    **{"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    **{"PYTHONHASHSEED": "0", REPEATABLE: "1", TELLS_FAULTS: "1"},
    "PYTHONUSERBASE": site.getuserbase(),
}
# A shell stands between us and bwrap, for three reasons:
# - --die-with-parent follows the parent's thread, and Trio starts processes from threads that soon end.
#   So the shell is the parent, and it ends the sandbox if this process has gone.
# - A bot can read bwrap's own environment in /proc, whatever --clearenv does, so bwrap is given none.
# - It supplies, as descriptor 9, a list of users with one in it.
_GO_BETWEEN = """{ while kill -0 $PPID; do sleep 2; done; kill -KILL 0; } </dev/null >/dev/null 2>&1 &
env -i "$@" 9<<END
bot:x:$(id -u):$(id -g)::/tmp:/bin/sh
END
exit $?
"""
_PROCESSES = 64
_PREFIX = "hearts-sandbox-"
# This script makes a version 1 control group under $1, named after this process, and runs the command in it.
_JOIN_A_GROUP = f"""group="$1/{_PREFIX}$$"
mkdir -p "$group" && echo $2 > "$group/memory.limit_in_bytes" || exit
swap="$group/memory.memsw.limit_in_bytes"; [ ! -e "$swap" ] || echo $2 > "$swap"
echo $$ > "$group/cgroup.procs" && shift 2 && exec "$@"
"""
# This script prints the limit of the version 2 control group that it runs in.
_READ_OWN_LIMIT = 'cat "/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup)/memory.max"'


def sandboxed(named: NamedBot, field: Sequence[NamedBot], megabytes: int) -> NamedBot:
    """Return the bot with a command that runs it in a sandbox. `field` is all the entrants.

    Raises `Failure` if its files could not be hidden from the other bots.
    """
    if named.built_in or named.problem:
        return named
    shared = _shared()
    own = own_places(named, field)
    for place in own:
        if exposed := next((each for each in shared if place.resolve().is_relative_to(each.resolve())), None):
            raise Failure(
                f"{place} is inside {exposed}, which every bot in a sandbox sees. Move the entries."
            )
    program = Path(shutil.which(named.command[0]) or named.command[0]).absolute()
    outside = [] if any(program.is_relative_to(place) for place in (*shared, *own)) else [program]
    sandbox = _sandbox([*outside, *own], megabytes, working_folder(named) or Path.cwd())
    return evolve(named, command=(*sandbox, str(program), *named.command[1:]))


def check_sandbox(megabytes: int) -> str:
    """Return a sentence on how much memory a bot gets. Raises `Failure` if no sandbox can be made here."""
    for program, package in (("bwrap", "bubblewrap"), ("prlimit", "util-linux")):
        if not shutil.which(program):
            raise Failure(
                f"--sandbox needs Linux, and {program} from the package {package}. Nothing was run."
            )
    atexit.register(remove_empty_groups)
    trial = [*_sandbox([], megabytes, Path.cwd()), sys.executable, "-P", "-c", "import hearts_client.sdk"]
    with subprocess.Popen(trial, stderr=subprocess.PIPE, text=True, errors="replace", **APART) as tried:
        complaint = tried.communicate()[1]
        with suppress(OSError):
            kill_switch(tried.pid)()
    if tried.returncode:
        why = printable(complaint.strip().rpartition("\n")[2])
        raise Failure(f"No sandbox can be made here, so nothing was run: {why}")
    return f"In its sandbox, a bot has {memory_cap(megabytes).in_words}."


def own_places(named: NamedBot, field: Sequence[NamedBot]) -> list[Path]:
    """Return the files and folders of its own that a bot is shown."""
    if not named.script:
        return list(named.given)
    others = [each.script for each in field if each.script and each.script != named.script]
    has_folder = not named.hand_in and _has_own_folder(named.script, others)
    return [named.home or (named.script.parent if has_folder else named.script), *named.given]


def _has_own_folder(file: Path, others: Sequence[Path]) -> bool:
    """Return whether the file's folder is clearly the bot's own.

    Any other folder may hold the rest of a class's hand-ins, or the user's own things.
    """
    folder = file.parent.resolve()
    foreign = [*(each.resolve() for each in others), Path.cwd().resolve()]
    if is_a_general_folder(folder) or any(each.is_relative_to(folder) for each in foreign):
        return False
    one_each = any(each.resolve().parent.parent == folder.parent for each in others)
    return one_each or file.stem.casefold() in (*SURE_MAIN_NAMES, folder.name.casefold())


def is_a_general_folder(folder: Path) -> bool:
    """Return whether it is the user's home, or a folder such as Downloads or /tmp."""
    folder = folder.resolve()
    home = Path.home().resolve()
    return folder.parent in (home, Path("/")) or home.is_relative_to(folder)


def _shared() -> list[Path]:
    """Return the places that every bot sees. Raises `Failure` if the user's own files are among them."""
    ours = [Path(str(files(f"hearts_{each}"))) for each in ("client", "io", "protocol", "server")]
    pythons = [Path(each) for each in (sys.prefix, sys.base_prefix)]
    pythons += [each for each in map(Path, sys.path) if each.name == "site-packages" and each.is_dir()]
    for each in pythons:
        if Path.home().is_relative_to(each) or Path.cwd().is_relative_to(each):
            raise Failure(f"A sandbox has to show {each}, where Python is, and your own files are in it.")
    return [*(Path(each) for each in _SYSTEM if os.path.exists(each)), *pythons, *ours]  # noqa: PTH110


def _sandbox(shown: Sequence[Path], megabytes: int, folder: Path) -> list[str]:
    """Return the words that go before a command to run it in a sandbox, where it also sees `shown`."""
    cap = memory_cap(megabytes)
    bwrap = shutil.which("bwrap") or "bwrap"
    words = [*cap.outside, "sh", "-c", _GO_BETWEEN, "sh", bwrap]
    words += ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
    words += [word for name, value in _VARIABLES.items() for word in ("--setenv", name, value)]
    words += ["--proc", "/proc", "--dev", "/dev", "--ro-bind-data", "9", "/etc/passwd"]
    # A bwrap that is setuid refuses --size.
    size = [] if Path(bwrap).stat().st_mode & stat.S_ISUID else ["--size", str(_SCRATCH_BYTES)]
    words += [*size, "--tmpfs", "/tmp", *size, "--tmpfs", "/dev/shm"]
    words += [word for each in (*_shared(), *shown) for word in ("--ro-bind", str(each), str(each))]
    # Whatever a bot writes takes memory, so only /tmp and /dev/shm, which have sizes, are left writable.
    words += ["--dir", str(folder), "--chdir", str(folder), "--remount-ro", "/dev", "--remount-ro", "/"]
    limits = *cap.limits, f"--nproc={_PROCESSES}", "--core=0"
    return [*words, "--", shutil.which("prlimit") or "prlimit", *limits, "--"]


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
    """Return the words that run a command in a systemd scope with that limit, or () if none works.

    A manager may accept a limit that it cannot enforce, so the limit is read back.
    """
    if not (program := shutil.which("systemd-run")) or not Path("/run/systemd/system").is_dir():
        return ()
    properties = (f"MemoryMax={size}", "MemorySwapMax=0", f"TasksMax={4 * _PROCESSES}", "OOMPolicy=continue")
    for manager in ("--user", "--system"):
        for given in (properties, properties[:-1]):  # Before version 253, a scope has no OOMPolicy.
            scope = program, manager, "--scope", "--quiet", "--collect", "--no-ask-password"
            words = (*scope, *(f"--property={each}" for each in given), "--")
            if _output_of((*words, "sh", "-c", _READ_OWN_LIMIT)) == str(size):
                return words
    return ()


def _by_a_group_of_our_own(size: int) -> tuple[str, ...]:
    """Return the words that run a command in a new control group with that limit, or () if that fails.

    The group lies inside this process's own, so whatever limits that has still hold.
    """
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
