"""The arena as a teacher uses it: strangers' code, long runs and several machines."""

import csv
import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest

from hearts_client.arena.entrants import told_apart
from hearts_client.runners.catalog import find_bot
from tests.support.processes import HEARTS, PATIENCE, hearts

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap") and not os.environ.get("CI"), reason="needs bubblewrap"
)


def entry(folder, name, each="pass", before=""):
    (file := folder / name / "bot.py").parent.mkdir(parents=True)
    play = f"    def play(self, position):\n        {each}\n        return random.choice(position.options)\n"
    file.write_text(
        f"import os, random, sys\nfrom hearts_client.sdk import Bot\n{before}\nclass B(Bot):\n{play}"
    )
    return file


def results(*args):
    done = hearts("arena", *args, "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    for bot in found["bots"]:
        del bot["ms_per_move"], bot["longest_ms"]
    return found


def test_a_class_is_ranked_without_those_who_cannot_load_or_who_hang_and_names_stay_text(tmp_path):
    broken, hanging = (
        entry(tmp_path, "broken", "def ("),
        entry(tmp_path, "hanging", "threading.Event().wait()", "import threading"),
    )
    dead = f'dead=exec:"{sys.executable}" -c pass'
    field = [broken, dead, hanging, "=1+1=casual", "<b>&=random", "random", "casual"]
    match = [*field, "--mixed", "--deals", 30, "--timeout", 0.1, "--workers", 1, "--players", 3]
    done = hearts("arena", *match, "--csv", "--html", tmp_path / "report.html")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert sum(int(row["hands"]) for row in rows[:4]) == 30 * 3 * 3  # Its deals are made up.
    assert {row["name"] for row in rows[:2]} == {"'=1+1", "casual"}
    assert [(row["name"], row["disqualified"][:6]) for row in rows[4:]] == [
        ("broken", "It cou"),
        ("dead", "It cou"),
        ("hanging", "It ran"),
    ]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("<svg"), "&lt;b&gt;&amp;" in page, re.search("<b>|src=|href=", page)) == (
        4,
        True,
        None,
    )


def test_an_entry_that_fails_at_most_moves_gets_no_mark_and_one_that_seldom_does_is_pointed_out(tmp_path):
    always = entry(tmp_path, "always", "position.optoins")
    seldom = entry(tmp_path, "seldom", "1 / (len(position.hand) - 1)")
    match = [always, seldom, "random", "casual", "--mixed", "--deals", 20, "--workers", 1, "--players", 3]
    said = hearts("arena", *match).stdout
    assert re.findall(r"Disqualified: (\w+)\. It failed at most.*optoins", said) == ["always"]
    assert "At each fault the first option was played" in said


def test_the_report_does_not_replace_an_entry(tmp_path):
    before = (file := entry(tmp_path, "eve")).read_text()
    assert "would replace" in hearts("arena", "--html", file, "casual", "random").stderr
    assert file.read_text() == before


def test_a_run_that_is_killed_and_resumed_ends_as_an_unbroken_one(processes, tmp_path):
    match = [
        "casual",
        "random",
        entry(tmp_path, "dice"),
        "random",
        "random",
        "--mixed",
        "--deals",
        40,
        "--workers",
        1,
    ]
    assert "no such match" in hearts("arena", *match, "--resume").stderr
    run = processes.start(*HEARTS, "arena", *match, "--records", tmp_path / "records")
    while not (tmp_path / "records/3-1.jsonl").exists():
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.01)
    run.kill()
    run.wait()
    (journal,) = tmp_path.rglob("arena/*.jsonl")
    assert 2 < journal.read_bytes().count(b"\n") < 41
    journal.write_bytes(journal.read_bytes()[:-9])
    assert "lacks the deals so far" in hearts("arena", *match, "--resume", "--records", tmp_path / "b").stderr
    assert results(*match, "--resume") == results(*match, "--resume") == results(*match)


def test_equals_end_with_no_difference_larger_than_the_margin():
    said = hearts("arena", "casual", "casual", "--until-settled", "--margin", 5, "--cross-table").stdout
    assert ("(no difference larger than 5.0)" in said, "Play more" in said, "2 casual 2" in said) == (
        True,
        False,
        True,
    )


def test_a_deal_is_played_again_in_this_process_with_the_same_moves(tmp_path):
    file = entry(tmp_path, "dice", "if len(position.hand) == 1: breakpoint()", "os.environ.get('x')")
    plain = entry(tmp_path, "plain")
    hearts("arena", plain, "random", "--deals", 2, "--records", tmp_path / "records")
    moves = [json.loads(line) for line in (tmp_path / "records/2-2.jsonl").read_text().splitlines()]
    played = [" ".join(each["choice"]) for each in moves if each["type"] == "move" and each["seat"] in (0, 2)]
    shown = hearts(
        "arena", file, "random", "--debug", 2, "--seat", 3, input="p position.seat * 111\nc\n" * 6
    ).stdout
    first = shown.split("Deal 2, seating ")[1]
    assert (first[0], re.findall(r"seat \d \w+: (.*), of", first), "(Pdb) 222" in first) == (
        "2",
        played,
        True,
    )


@pytest.mark.parametrize(("flags", "processes_used"), [([], 1), (["--fresh"], 2)])
def test_a_fresh_process_for_each_seating(tmp_path, flags, processes_used):
    file = entry(tmp_path, "s1", "print('I am', os.getpid())")
    said = hearts("arena", file, "random", "--deals", 1, "--preset", "partners", "--trace", *flags).stderr
    assert len(set(re.findall(r"I am (\d+)", said))) == 2 * processes_used


PRYING = """
import glob, socket
def can(attempt):
    try:
        return bool(attempt())
    except (OSError, MemoryError):
        return False
print("able:", [name for name, attempt in dict(
    own=lambda: open({own!r}).read(),
    neighbour=lambda: open({neighbour!r}).read(),
    home=lambda: open({diary!r}).read(),
    network=lambda: socket.create_connection(("127.0.0.1", {port})),
    variables=lambda: os.environ.get("TEACHERS_SECRET"),
    command=lambda: any("--deals" in open(each).read() for each in glob.glob("/proc/*/cmdline")),
    memory=lambda: bytearray(700 << 20),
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
        free, confined = hearts("arena", *match), hearts("arena", *match, "--sandbox", "--memory", 600)
    assert set(re.findall("able: (.*)", confined.stderr)) == {"['own']"}
    assert all(
        word in free.stderr for word in ("neighbour", "home", "network", "variables", "memory", "writing")
    )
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


@pytest.mark.timeout(180)
@pytest.mark.skipif(sys.platform == "win32", reason="a cluster takes many minutes under Wine")
def test_a_cluster_gives_the_same_result_though_it_loses_a_worker(processes, tmp_path):
    file, dask = tmp_path / "scheduler.json", [sys.executable, "-m"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    )
    scheduler = processes.start(*dask, "distributed.cli.dask_scheduler", "--port", 0, *local, **quiet)
    workers = [
        processes.start(*dask, "distributed.cli.dask_worker", "--no-nanny", "--nthreads", 1, *local, **quiet)
        for _ in range(2)
    ]
    match = [entry(tmp_path, "dice"), "casual", "--deals", 30]
    here = results(*match)
    while not (file.exists() and file.read_text().endswith("}")):
        with pytest.raises(subprocess.TimeoutExpired):
            scheduler.wait(0.05)
    address = json.loads(file.read_text())["address"]
    run = processes.start(
        *HEARTS, "arena", *match, "--cluster", address, "--json", "--records", tmp_path / "records"
    )
    while not (tmp_path / "records/2-1.jsonl").exists():
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.01)
    workers[0].kill()
    assert not (tmp_path / "records/30-1.jsonl").exists()
    there = json.loads(run.communicate(timeout=3 * PATIENCE)[0])
    assert (there["deals"], there["difference"]) == (30, here["difference"])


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


def test_quitting_the_debugger_ends_the_run(tmp_path):
    done = hearts("arena", entry(tmp_path, "dice", "breakpoint()"), "random", "--debug", 1, input="q\n")
    assert (done.returncode, done.stdout.count("(Pdb)")) == (0, 1)


def test_bots_are_told_apart_by_the_parameters_that_differ():
    twins = [find_bot(f"expert,seconds=0.123456789,rounds={rounds}") for rounds in (1, 2)]
    assert [each.label for each in told_apart(twins)] == ["expert,rounds=1", "expert,rounds=2"]
