"""The arena as a teacher uses it: strangers' code and long runs."""

import csv
import json
import re
import subprocess
import sys

import pytest

from hearts_client.arena.match import with_distinct_labels
from hearts_client.runners.catalog import find_bot
from tests.support.entries import entry, results, write_files
from tests.support.processes import HEARTS, hearts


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
    assert re.search(r"hanging had faults \(6 timeout", done.stderr)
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


def test_quitting_the_debugger_ends_the_run(tmp_path):
    done = hearts("arena", entry(tmp_path, "dice", "breakpoint()"), "random", "--debug", 1, input="q\n")
    assert (done.returncode, done.stdout.count("(Pdb)")) == (0, 1)


def test_bots_are_told_apart_by_the_parameters_that_differ():
    twins = [find_bot(f"expert,seconds=0.123456789,rounds={rounds}") for rounds in (1, 2)]
    assert [each.label for each in with_distinct_labels(twins)] == ["expert,rounds=1", "expert,rounds=2"]


@pytest.mark.parametrize("mode", [[], ["--mixed"], ["--gauntlet"], ["--games", 3, "--rule", "hands=2"]])
def test_no_process_sees_a_deal_twice(tmp_path, mode):
    each = "print('holds', os.getpid(), *position.hand) if len(position.hand) == 17 else None"
    field = [entry(tmp_path, "memory", each), "random", "random", "--players", 3, "--rule", "passing=none"]
    length = [] if "--games" in mode else ["--deals", 3]
    said = hearts("arena", *field, *mode, *length, "--workers", 1, "--trace").stderr
    seen = [(process, frozenset(cards.split())) for process, cards in re.findall(r"holds (\d+) (.*)", said)]
    assert len(seen) > len({process for process, _ in seen}) > 1  # A process does play several deals.
    for process, hand in seen:
        others = [other for same, other in seen if same == process and other is not hand]
        assert all(hand & other and hand != other for other in others)


def test_with_fresh_a_process_plays_one_hand(tmp_path):
    file = entry(tmp_path, "s1", "print('I am', os.getpid())")
    match = [file, "random", "--deals", 2, "--workers", 1, "--preset", "partners", "--trace", "--fresh"]
    assert len(set(re.findall(r"I am (\d+)", hearts("arena", *match).stderr))) == 2 * 2 * 2


def test_in_pairs_a_bot_with_no_legal_move_is_disqualified_and_leaves_no_trace(tmp_path):
    match = ["casual", "random", "--deals", 6, "--workers", 1]
    found = results(*match, entry(tmp_path, "faulty", "return '1X'").parent)
    assert [each["name"] for each in found["disqualified"]] == ["faulty"]
    assert found["bots"] == results(*match)["bots"]


def test_a_match_of_fixed_length_is_settled_if_its_interval_leaves_out_zero():
    difference = results("random", "casual", "--deals", 8)["difference"]
    assert (difference["mean"] > 3 * difference["stderr"], difference["settled"]) == (True, True)
    assert not results("casual", "casual", "--deals", 8)["difference"]["settled"]


@pytest.mark.parametrize("changed", ["helpers.py", "model.json"])
def test_a_match_is_not_resumed_once_a_file_beside_its_bot_has_changed(tmp_path, changed):
    file = entry(tmp_path, "ada", before="import helpers")
    write_files(file.parent, {"helpers.py": "open('model.json')", "model.json": "1"})
    match = [file, "random", "--preset", "partners", "--deals", 1]
    results(*match)
    write_files(file.parent, {"notes.txt": "These are no part of it."})
    assert results(*match, "--resume")["deals"] == 1
    write_files(file.parent, {changed: "2"})
    assert f"{changed} has changed" in hearts("arena", *match, "--resume").stderr


def test_a_damaged_journal_and_false_weights_are_explained(tmp_path):
    results(*(match := ["casual", "random", "--deals", 1]))
    (journal,) = tmp_path.rglob("arena/*.jsonl")
    with journal.open("ab") as opened:
        opened.truncate(100 << 20)
    assert "is damaged" in hearts("arena", *match, "--resume").stderr
    write_files(tmp_path, {"text.npz": "hello"})
    said = hearts("arena", tmp_path / "text.npz", "casual").stderr
    assert ("not a file of weights" in said, "Traceback" in said) == (True, False)


def test_a_match_stops_if_a_model_changes_while_it_runs(tmp_path):
    file = entry(tmp_path, "ada", "open('model.json', 'w').write('2')")
    write_files(file.parent, {"model.json": "1"})
    said = hearts("arena", file, "random", "--preset", "partners", "--deals", 1).stderr
    assert "model.json has changed during the match" in said
