"""A folder of hand-ins, from checking one to marks, feedback and a live contest."""

import json
import re

import pytest

from tests.support.entries import entry, needs_bubblewrap, results, source, write_files
from tests.support.processes import HEARTS, PATIENCE, hearts

READS_ITS_FILES = {
    "bot.py": source(before="from ada.helpers import NAME; import helpers; open(NAME).read()"),
    "helpers.py": "NAME = 'weights.json'",
    "weights.json": "{}",
}


@pytest.mark.timeout(300)  # Each page has its decisions judged by search.
def test_every_hand_in_is_accounted_for_and_has_a_page_with_nothing_of_the_others(
    processes, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    files = {
        "Yorick.zip": {"homework/mybot.py": source("return max(position.options)")},
        "Xavier&.py": source("1 / (len(position.hand) - 1)  # <b>careless"),
        "Wanda/bot.py": source(before="print('<i>hello'); import missing_module"),
        "Victor/essay.pdf": "",
    }
    write_files(tmp_path / "entries", files)
    match = ["entries", "Zelda=casual", "--mixed", "--players", 3, "--deals", 2, "--feedback", "feedback"]
    found = json.loads(
        processes.start(*HEARTS, "arena", *match, "--json").communicate(timeout=6 * PATIENCE)[0]
    )
    names = [[each["name"] for each in found[part]] for part in ("bots", "disqualified")]
    assert names == [["Xavier&", "Yorick", "Zelda"], ["Victor", "Wanda"]]
    pages = {each.stem: each.read_text("utf-8") for each in (tmp_path / "feedback").iterdir()}
    for word, owner in {"careless": "Xavier&", "hello": "Wanda", "essay.pdf": "Victor"}.items():
        assert [name for name, page in pages.items() if word in page] == [owner]
    for name, page in pages.items():
        assert [other for other in pages if other[:5] in page] == [name]
        assert not re.search(f"<b>|<i>|src=|href=|{tmp_path.name}", page)
    assert all(words in pages["Xavier&"] for words in ("ZeroDivisionError", "It held", "Rating: "))
    assert "points better" in pages["Yorick"]


@pytest.mark.parametrize("flags", [[], pytest.param(["--sandbox"], marks=needs_bubblewrap)])
def test_a_bot_finds_its_own_files_and_a_typed_path_keeps_its_meaning(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "work/ada", READS_ITS_FILES)
    given = source("assert open(self.table).read() == 'typed'").replace("(Bot):", "(Bot):\n    table = None")
    write_files(tmp_path, {"work/bo/bot.py": given, "work/bo/t.txt": "beside", "t.txt": "typed"})
    assert hearts("check", "work/ada", *flags).returncode == 0
    found = results("work/ada/bot.py", "work/bo/bot.py,table=t.txt", "--deals", 1, "--players", 3, *flags)
    assert [each["faults"] for each in found["bots"]] == [{}, {}]


def test_a_class_plays_a_contest_and_a_bot_that_always_fails_gains_nothing(processes, tmp_path):
    at = ("--server", processes.serve().address)
    for name, each in {"ada": "pass", "bo": "pass", "cy": "pass", "faulty": "return '1X'"}.items():
        entry(tmp_path / "entries", name, each)
    write_files(tmp_path / "entries", {"essay.pdf": ""})
    hearts("tournament", "create", "cup", "--rounds", 2, "--rule", "hands=2", *at)
    bots = processes.start(*HEARTS, "bot", tmp_path / "entries", "--table", "cup", *at)
    assert all("has entered cup" in bots.stdout.readline() for _ in range(4))
    hearts("tournament", "start", "cup", *at)
    assert "essay is not entered" in bots.communicate(timeout=PATIENCE)[1]
    rows = json.loads(hearts("tournament", "standings", "cup", "--json", *at).stdout)["standings"]
    assert {each["name"]: each["missed"] for each in rows} == {
        "ada": [],
        "bo": [],
        "cy": [],
        "faulty": [1, 2],
    }
    assert rows[-1]["name"] == "faulty"


def test_two_files_of_one_name_are_two_players_and_each_is_the_same_one_again(processes, tmp_path):
    at = ("--server", processes.serve().address)
    first, second = entry(tmp_path, "ada"), entry(tmp_path, "bo")

    def player_of(file):
        traffic = hearts("bot", file, "--start", "--rule", "hands=1", "--trace", *at).stderr
        return json.loads(re.search(r'\{"type":"welcome".*', traffic)[0])["name"]

    assert player_of(first) == player_of(first) != player_of(second)
