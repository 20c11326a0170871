"""What a bot in a sandbox can do, and what it cannot."""

import json
import re
import socket
import sys

import pytest

from tests.support.entries import entry, needs_bubblewrap, results
from tests.support.processes import PATIENCE, hearts

PRYING = """
import glob, socket
def can(attempt):
    try:
        return bool(attempt())
    except OSError:
        return False
print("able:", [name for name, attempt in dict(
    own=lambda: open({own!r}).read(),
    neighbour=lambda: open({neighbour!r}).read(),
    home=lambda: open({diary!r}).read(),
    network=lambda: socket.create_connection(("127.0.0.1", {port})),
    variables=lambda: os.environ.get("TEACHERS_SECRET"),
    inherited=lambda: any("TEACHERS_SECRET" in open(each).read() for each in glob.glob("/proc/[12]/environ")),
    command=lambda: any("--deals" in open(each).read() for each in glob.glob("/proc/*/cmdline")),
    writing=lambda: open({own!r}, "a"),
).items() if can(attempt)])
"""


@needs_bubblewrap
def test_in_a_sandbox_a_bot_has_its_own_folder_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEACHERS_SECRET", "1")
    own, diary, neighbour = tmp_path / "class/s1/notes", tmp_path / "diary", entry(tmp_path, "class/s2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        places = {"own": own, "diary": diary, "neighbour": neighbour}
        code = PRYING.format(
            port=server.getsockname()[1], **{name: str(path) for name, path in places.items()}
        )
        match = [entry(tmp_path, "class/s1", before=code), neighbour, "--deals", 1, "--trace", "--json"]
        for file in (own, diary):
            file.write_text("x")
        free, confined = hearts("arena", *match), hearts("arena", *match, "--sandbox")
    assert set(re.findall("able: (.*)", confined.stderr)) == {"['own']"}
    assert all(word in free.stderr for word in ("neighbour", "home", "network", "variables", "writing"))
    outcome = json.loads(confined.stdout)
    assert (outcome["seed"] > 10**6, [bot["faults"] for bot in outcome["bots"]]) == (True, [{}, {}])


def test_with_no_sandbox_to_be_had_nothing_is_run(tmp_path, monkeypatch):
    file = entry(tmp_path, "s1", before=f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.setenv("PATH", str(tmp_path))
    refused = hearts("arena", file, "casual", "--sandbox")
    assert (refused.returncode, "bubblewrap" in refused.stderr, (tmp_path / "ran").exists()) == (
        1,
        True,
        False,
    )


@needs_bubblewrap
@pytest.mark.parametrize("field", [["casual"], ["casual", "class/broken.py"]])
def test_a_folder_that_the_class_shares_is_never_shown(tmp_path, monkeypatch, field):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    file = entry(
        tmp_path / "work",
        "class",
        before="import glob; print('sees', glob.glob('*.py', root_dir=os.path.dirname(__file__)))",
    )
    file.with_name("broken.py").write_text("def (")
    file = file.rename(file.with_name("bot.py" if field[1:] else "ada.py"))
    said = hearts("arena", file, *field, "--sandbox", "--deals", 1, "--trace").stderr
    assert set(re.findall("sees (.*)", said)) == {str([file.name])}


@needs_bubblewrap
def test_locks_and_the_users_name_work_there(tmp_path):
    file = entry(
        tmp_path, "ada", before="import getpass, multiprocessing; multiprocessing.Lock(); getpass.getuser()"
    )
    found = results(file, "random", "--sandbox", "--deals", 1, "--preset", "partners")
    assert [each["faults"] for each in found["bots"]] == [{}, {}]


@needs_bubblewrap
def test_a_sandbox_outlives_the_thread_that_started_it(processes, tmp_path):
    """Trio starts a process from a thread that ends once it is idle, which is made to happen soon here."""
    eager = "import trio._core._thread_cache as cache; cache.IDLE_TIMEOUT = 0.1"
    program = f"{eager}; from hearts_client.cli import main; main()"
    run = processes.start(sys.executable, "-c", program, "check", entry(tmp_path, "ada").parent, "--sandbox")
    assert run.wait(PATIENCE) == 0, run.stderr.read()


SHARING_OUT = """
import subprocess
child = "import sys; held = b'x' * (90 << 20); print(flush=True); sys.stdin.read()"
children = [subprocess.Popen([sys.executable, "-c", child], stdin=-1, stdout=-1) for _ in range(4)]
for each in children:
    each.stdout.readline()
assert all(each.poll() is None for each in children)
"""


@needs_bubblewrap
def test_the_cap_on_memory_is_the_one_that_it_is_said_to_be(tmp_path):
    def loads(name, code):
        match = [entry(tmp_path, name, before=code), "random", "casual", "--deals", 1, "--preset", "partners"]
        done = hearts("arena", *match, "--sandbox", "--memory", 256, "--workers", 1, "--json")
        return not json.loads(done.stdout)["disqualified"], "256 MB of memory in all" in done.stderr

    fits, is_total = loads("small", "held = b'x' * (20 << 20)")
    assert (fits, loads("large", "held = b'x' * (400 << 20)")[0]) == (True, False)
    assert loads("sharing", SHARING_OUT)[0] != is_total
