"""Running a stranger's bot under bubblewrap, where it sees the system, Python, Hearts and its own files."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from hearts_client.bots import REPEATABLE
from hearts_client.runners.catalog import Named
from hearts_protocol.errors import Failure
from hearts_protocol.text import printable
from hearts_protocol.wire.engine_faults import TELLS_FAULTS

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_SCRATCH_BYTES, _PROCESSES = 64 << 20, 64
_VARIABLES = {
    **{"HOME": "/tmp", "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    **{"PYTHONHASHSEED": "0", REPEATABLE: "1", TELLS_FAULTS: "1"},
    "PYTHONUSERBASE": site.getuserbase(),
}


def confined(named: Named, field: Sequence[Named], megabytes: int) -> tuple[str, ...]:
    """The command that runs it there. Raises `Failure` if it could not be kept from the others' files."""
    others = [file for each in field if each.files != named.files for file in _own_files(each)]
    shared = _shared()
    for file in _own_files(named):
        if exposed := next((each for each in shared if file.resolve().is_relative_to(each.resolve())), None):
            raise Failure(f"{file} is inside {exposed}, which every bot in a sandbox sees. Move the entries.")
    own = [file.parent if _has_own_folder(file, others) else file for file in _own_files(named)]
    program = shutil.which(named.command[0]) or named.command[0]
    runs_on = [] if Path(program).absolute() in _own_files(named) else [Path(program).absolute()]
    outside = [each for each in runs_on if not any(each.is_relative_to(place) for place in shared)]
    return (*_sandbox([*outside, *own], megabytes), program, *named.command[1:])


def check_sandbox(megabytes: int) -> None:
    """Raises `Failure` unless one can be made here."""
    for program, package in (("bwrap", "bubblewrap"), ("prlimit", "util-linux")):
        if not shutil.which(program):
            raise Failure(
                f"--sandbox needs Linux, and {program} from the package {package}. Nothing was run."
            )
    trial = [*_sandbox([], megabytes), sys.executable, "-P", "-m", "hearts_client", "--version"]
    tried = subprocess.run(trial, capture_output=True, text=True, errors="replace", check=False)
    if tried.returncode:
        why = printable(tried.stderr.strip().rpartition("\n")[2])
        raise Failure(f"No sandbox can be made here, so nothing was run: {why}")


def _own_files(named: Named) -> list[Path]:
    """A program that is given by its whole path is the entry only if it comes alone."""
    found = named.files
    return found[1:] if found[1:] and found[0] == Path(named.command[0]).absolute() else found


def _has_own_folder(file: Path, others: Sequence[Path]) -> bool:
    """Any other folder may hold the rest of a class, or the user's own things."""
    folder, home = file.parent.resolve(), Path.home().resolve()
    foreign = [*(each.resolve() for each in others), Path.cwd().resolve(), home]
    if folder.parent in (home, Path("/")) or any(each.is_relative_to(folder) for each in foreign):
        return False
    one_each = any(each.resolve().parent.parent == folder.parent for each in others)
    return one_each or file.stem.casefold() in ("bot", "main", folder.name.casefold())


def _shared() -> list[Path]:
    ours = [Path(str(files(f"hearts_{each}"))) for each in ("client", "io", "protocol", "server")]
    pythons = [Path(each) for each in (sys.prefix, sys.base_prefix)]
    pythons += [each for each in map(Path, sys.path) if each.name == "site-packages" and each.is_dir()]
    for each in pythons:
        if Path.home().is_relative_to(each) or Path.cwd().is_relative_to(each):
            raise Failure(f"A sandbox has to show {each}, where Python is, and your own files are in it.")
    return [*(Path(each) for each in _SYSTEM if os.path.exists(each)), *pythons, *ours]  # noqa: PTH110


def _sandbox(shown: Sequence[Path], megabytes: int) -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent"]
    words += ["--new-session", "--clearenv", "--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin"]
    words += [word for name, value in _VARIABLES.items() for word in ("--setenv", name, value)]
    words += ["--proc", "/proc", "--dev", "/dev", "--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"]
    words += [word for each in (*_shared(), *shown) for word in ("--ro-bind", str(each), str(each))]
    # Every place that could be written to is memory, so only /tmp, with its size, is left so.
    words += ["--dir", str(Path.cwd()), "--chdir", str(Path.cwd())]
    words += ["--remount-ro", "/dev", "--remount-ro", "/"]
    limits = f"--as={megabytes << 20}", f"--nproc={_PROCESSES}", "--core=0"
    return [*words, "--", shutil.which("prlimit") or "prlimit", *limits, "--"]
