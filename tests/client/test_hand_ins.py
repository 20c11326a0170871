"""Finding the bot in whatever a student hands in."""

import io
import stat
import tarfile
import zipfile

import pytest

from hearts_client.runners import archives, catalog, hand_ins
from hearts_client.runners.bot_files import files_of
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.hand_ins import find_entrants, how_it_was_read, names_at_a_table, read_hand_in
from hearts_protocol.errors import Failure
from tests.support.entries import source, write_files

BOT = source()


@pytest.mark.parametrize(
    ("files", "name", "main"),
    [
        ({"ada/mybot.py": BOT}, "ada", "mybot.py"),
        ({"ada.py": BOT}, "ada", "ada.py"),
        ({"Ada L. (2).zip": {"hw/bot.py": BOT, "__MACOSX/hw/._bot.py": BOT}}, "Ada L. (2)", "bot.py"),
        ({"ada.ZIP": {"hw\\src\\Main.PY": BOT}}, "ada", "Main.PY"),
        ({"ada_17_file_/final.zip": {"x.py": BOT}}, "ada_17_file_", "x.py"),
        ({"Zoë/bot.py": BOT.replace("\n", "\r\n").encode("utf-8-sig")}, "Zoë", "bot.py"),
        ({"ada/player.py": BOT, "ada/test_player.py": BOT, "ada/helpers.py": "x = 1"}, "ada", "player.py"),
        ({"ada/base.py": BOT, "ada/mine.py": source(before="import base")}, "ada", "mine.py"),
        ({"ada/base.py": BOT, "ada/mine.py": "from base import B\nclass Mine(B): pass"}, "ada", "mine.py"),
        ({"ada/v1.py": BOT, "ada/bot.py": BOT, "ada/old/bot.py": BOT}, "ada", "bot.py"),
        ({"ada/x.py": BOT, "ada/model.npz": "", "ada/.venv/lib/bot.py": BOT}, "ada", "x.py"),
        ({"ada/raw.py": "prompt, move, choice"}, "ada", "raw.py"),
    ],
)
def test_the_bot_is_found_and_named_after_its_hand_in(tmp_path, files, name, main):
    (hand_in,) = write_files(tmp_path / "entries", files).iterdir()
    found = read_hand_in(hand_in)
    assert (found.problem, found.label, found.script.name) == ("", name, main)
    assert "old" not in found.script.parts


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"ada/essay.docx": ""}, "no bot among its 1 file: essay.docx"),
        ({"ada/bot.py.txt": BOT}, "must end in .py"),
        ({"ada.ipynb": "{}"}, "Save the notebook"),
        ({"ada.rar": ""}, "as a zip"),
        ({"ada.zip": "not a zip"}, "cannot be unpacked"),
        ({"ada.zip": {}}, "It is empty"),
        ({"ada/v1.py": BOT, "ada/v2.py": BOT}, "several bots: v1.py and v2.py"),
        ({"ada.zip": {"bot.py": BOT, "../../escaped.py": ""}}, "outside its folder"),
        ({"ada.zip": {"bot.py": BOT, "C:\\escaped.py": ""}}, "outside its folder"),
        ({"ada.zip": {"bot.py": BOT, "zeros": bytes(2 << 20)}}, "It holds over"),
        ({"ada.zip": {f"{number}.py": "" for number in range(11)}}, "It holds over"),
    ],
)
def test_a_hand_in_without_one_clear_bot_has_a_reason(tmp_path, monkeypatch, files, reason):
    monkeypatch.setattr(archives, "MOST_MEGABYTES", 1)
    monkeypatch.setattr(archives, "MOST_FILES", 10)
    (hand_in,) = write_files(tmp_path / "entries", files).iterdir()
    assert reason in read_hand_in(hand_in).problem
    assert not list((tmp_path / "cache").rglob("*.py"))
    assert not list(tmp_path.rglob("escaped.py"))


def test_our_own_python_is_no_script_even_outside_a_bin_folder(tmp_path, monkeypatch):
    python = write_files(tmp_path / "Python311", {"python.exe": ""}) / "python.exe"
    python.chmod(0o755)
    monkeypatch.setitem(catalog.INTERPRETERS, ".py", str(python))
    hand_in = write_files(tmp_path / "ada", {"raw.py": "prompt, move, choice"})
    assert list(how_it_was_read("ada", [read_hand_in(hand_in)])) == ["The bot in ada is raw.py."]


def test_an_engine_runs_beside_its_script_and_not_beside_its_interpreter(tmp_path):
    node = write_files(tmp_path / "nodejs", {"node.exe": ""}) / "node.exe"
    node.chmod(0o755)
    script = write_files(tmp_path / "ada", {"bot.js": ""}) / "bot.js"
    assert find_bot(f'exec:"{node}" "{script}"').script == script


def test_links_in_an_archive_are_left_out(tmp_path):
    with tarfile.open(tmp_path / "ada.tar.gz", "w:gz") as tarred:
        file, link = tarfile.TarInfo("bot.py"), tarfile.TarInfo("link")
        file.size, link.type, link.linkname = len(BOT), tarfile.SYMTYPE, str(tmp_path)
        tarred.addfile(link)
        tarred.addfile(file, io.BytesIO(BOT.encode()))
    with zipfile.ZipFile(tmp_path / "bo.zip", "w") as zipped:
        (link := zipfile.ZipInfo("link")).external_attr = stat.S_IFLNK << 16
        zipped.writestr(link, str(tmp_path))
        zipped.writestr("bot.py", BOT)
    for name in ("ada.tar.gz", "bo.zip"):
        assert [each.name for each in read_hand_in(tmp_path / name).home.glob("[!.]*")] == ["bot.py"]


def test_everything_in_a_class_is_one_entrant_whether_the_class_is_a_folder_or_a_zip(tmp_path):
    files = {"ada/bot.py": BOT, "ada.py": BOT, "bo.py": BOT, "cy.pdf": "", ".DS_Store": ""}
    write_files(tmp_path, {"all.zip": {f"all/{name}": text for name, text in files.items()}})
    for text in (write_files(tmp_path / "entries", files), tmp_path / "all.zip"):
        found = {each.label: bool(each.problem) for each in find_entrants(str(text))}
        assert found == {"ada": False, "ada.py": False, "bo": False, "cy": True}


def test_one_students_folder_is_one_entrant_and_too_large_a_class_is_refused(tmp_path, monkeypatch):
    write_files(tmp_path / "ada", {"bot.py": BOT, "helpers.py": "", "data/weights.json": "{}"})
    assert [each.label for each in find_entrants(str(tmp_path / "ada"))] == ["ada"]
    monkeypatch.setattr(hand_ins, "MOST_ENTRANTS", 2)
    with pytest.raises(Failure, match="at most 2"):
        find_entrants(str(tmp_path / "ada"))


def test_a_bots_files_are_those_that_it_names_and_not_its_neighbours(tmp_path):
    files = {"bot.py": source(before="import helpers"), "helpers.py": "load('model.pt')", "model.pt": ""}
    folder = write_files(tmp_path / "work", files | {"notes.txt": "", "rival.py": BOT})
    assert {each.name for each in files_of(find_bot(str(folder / "bot.py")))} == {*files}


@pytest.mark.parametrize(
    ("names", "entrants"),
    [
        (["ada.npz", "bo.npz", "cy.npz", "di.py"], 4),
        (["HW3/ada/bot.py", "HW3/bo/bot.py", "HW3/cy.py"], 3),
        (["ada/weights.npz", "bo/weights.npz"], 2),
        (["bot.py", "ada/bot.py", "bo/bot.py"], 3),
        (["bot.py", "README.md", "old/bot.py"], 1),
        (["src/player.py", "README.md", "tests/test_player.py"], 1),
    ],
)
def test_a_class_is_told_from_one_students_folder(tmp_path, names, entrants):
    folder = write_files(tmp_path / "entries", {name: BOT * name.endswith(".py") for name in names})
    assert len(find_entrants(str(folder))) == entrants


def test_a_choice_that_rests_on_a_name_is_told(tmp_path):
    folder = str(write_files(tmp_path / "ada", {"bot.py": BOT, "final.py": BOT}))
    assert list(how_it_was_read("ada", find_entrants(folder))) == [
        "The bot in ada is bot.py, and not final.py."
    ]
    assert [each.label for each in find_entrants(folder, must_be_several=True)] == ["bot", "final"]


def test_what_a_bot_writes_to_its_unpacked_copy_is_gone_at_the_next_run(tmp_path):
    write_files(tmp_path, {"ada.zip": {"bot.py": BOT, "count": "0"}})
    write_files(read_hand_in(tmp_path / "ada.zip").home, {"count": "13", "more": ""})
    home = read_hand_in(tmp_path / "ada.zip").home
    assert ((home / "count").read_text(), (home / "more").exists()) == ("0", False)


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["team ada", "team bo"], ["team ada", "team bo"]),
        ([f"CS101 Homework 3 Hearts - {each}" for each in ("Ada", "Alan")], ["Ada", "Alan"]),
        (["x" * 30 + "1", "x" * 30 + "2"], ["x" * 24, "x" * 20 + " 2"]),
    ],
)
def test_long_names_still_differ_at_a_table(labels, names):
    assert names_at_a_table(labels) == names
