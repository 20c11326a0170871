"""What earlier releases offered still works, and what they saved still opens. Each made its own fixtures."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from hearts_client.ai.network import load_policy
from hearts_client.ai.simulator import Batch
from hearts_client.arena.journal import MatchJournal, _name_in_0_2_0
from hearts_client.arena.match import Match
from hearts_client.coach.notebook import Notebook
from hearts_client.history.replay import Replay
from hearts_client.runners.bot_files import digests, files_of
from hearts_client.runners.catalog import find_bot
from hearts_client.session.preferences import Preferences
from hearts_client.ssh.storage import Storage
from hearts_client.ssh.visit import guest_proof
from hearts_io.files import FOLDERS
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.settings import read_config
from hearts_protocol.wire.converter import to_json
from hearts_server.config.settings import configure
from hearts_server.embed import open_folder
from hearts_server.ratings import ANCHORS
from hearts_server.store.backups import OWN_KEY, restore
from hearts_server.store.database import FILE_NAME
from tests.support import FIXTURES
from tests.support.cup import Cup
from tests.support.processes import HEARTS, Processes, hearts
from tests.support.venue import HOUSE, Venue, play_out
from tests.surface import surface

RELEASES = ["0.2.0", "0.3.0"]


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_flag_setting_and_name_that_its_docs_show_is_still_there(release):
    offered = set((FIXTURES / f"surface-{release}.txt").read_text("utf-8").splitlines())
    assert len(offered) > 300
    assert offered - surface() == set()


def test_every_key_of_a_first_config_file_keeps_its_value():
    config = configure(HOUSE, file := FIXTURES / "config-v1.toml", {})
    written = read_config(file.read_text("utf-8"))
    del written["house"], written["presets"]
    assert {name: getattr(config, name) for name in written} == written
    assert config.house["shark"] == ("node", "shark.js")
    assert config.presets["family"].options == {"jack_of_diamonds": -10, "target": 50}


@pytest.mark.parametrize("name", ["preferences-v1.json", "preferences-solo-v1.json"])
def test_every_saved_preference_keeps_its_value(name):
    written, loaded = json.loads((FIXTURES / name).read_bytes()), Preferences.load(FIXTURES / name)
    assert {key: getattr(loaded, key) for key in written} == written


def holds(now, was):
    """Whether every value that was saved is still there, whatever has been added beside it."""
    if isinstance(was, dict):
        return all(holds(now[key], value) for key, value in was.items())
    return len(now) == len(was) and all(map(holds, now, was)) if isinstance(was, list) else now == was


@pytest.mark.parametrize("name", ["notebook-v1.json", "notebook-0.3.0.json"])
def test_a_notebook_opens_whole(name):
    written = json.loads((file := FIXTURES / name).read_bytes())
    assert all(written.values())
    assert holds(json.loads(to_json(Notebook(file).read())), written)


def test_a_record_with_its_bots_and_an_undo_replays():
    replay = Replay((FIXTURES / "record-undone-v1.jsonl").read_bytes())
    assert (replay.header.bots, replay.header.undone) == ((None, *["casual"] * 3), True)
    assert replay.moments[-1].game.winners


def test_a_record_in_which_a_seat_changes_hands_twice_replays():
    replay = Replay((FIXTURES / "record-seated-v1.jsonl").read_bytes())
    assert (replay.header.kinds, replay.header.stand_in) == (("human", "human", "house", "house"), "casual")
    assert [(each.name, each.kind, each.gone) for each in replay.results if each.seat == 1] == [
        ("Bo", "human", "left"),
        ("Otter", "house", ""),
        ("Cy", "human", ""),
    ]


def test_ssh_players_keep_their_identities_and_their_options(tmp_path):
    storage = Storage(SimpleNamespace(folder=shutil.copytree(FIXTURES / "ssh-0.3.0", tmp_path / "data/ssh")))
    assert storage.token(b"a public key") == "dc42de2a990218d7483a4ac588a8ab2e"
    assert storage.token(guest_proof("Zoë 2", "K7MQ")) == "b3b38bf102d37e04f58951978c43ef0f"
    assert storage.preferences(b"a public key").name == "Zoë"


@pytest.mark.parametrize(
    ("release", "words", "seen"),
    [
        ("0.1.0", [], "Your hand: clubs K; diamonds A; hearts 9 10 K; spades 5 9 10 J Q."),
        ("0.2.0", ["replay"], "Zoë 15 (39)"),
    ],
)
def test_a_players_data_folder_still_has_their_game_and_their_key_to_it(release, words, seen):
    shutil.copytree(FIXTURES / f"solo-{release}", FOLDERS.user_data_path)
    done = subprocess.run(
        [*HEARTS, *words, "--plain"], input=b"hand\nquit\nyes\n", capture_output=True, check=True
    )
    assert seen in done.stdout.decode()


def test_a_version_4_store_keeps_its_tournament_ratings_devices_bans_and_chosen_deal(tmp_path):
    shutil.copy(FIXTURES / "club-v4.sqlite3", tmp_path / FILE_NAME)
    venue, was = Venue(folder=tmp_path), json.loads((FIXTURES / "club-v4.json").read_bytes())
    clients = {name: venue.enter(token=token) for name, token in was["tokens"].items()}
    olga, zoe = clients.pop("Olga"), clients.pop("phone")
    assert clients.pop("Eve").last("error")["message"].endswith("rudeness.")
    assert (zoe.name, clients.pop("Zoë").hung_up) == ("Zoë", True)
    assert {each.name: each.view["hand"] for each in (*clients.values(), zoe)} == was["hands"]
    assert holds(olga.say("board", tournament="cup")[0]["standings"], was["standings"])
    assert holds(olga.say("leaderboard", who="all")[0]["leaders"], was["leaders"])
    assert [row[-1] for row in venue.order("chat")["rows"]] == ["hello"]
    setup = zoe.last("update")["setup"]
    assert (setup["paused_by"], setup["why_unrated"]) == ("Zoë", "its deal was chosen")
    for table in {each.last("update")["table"] for each in clients.values()}:
        play_out([each for each in clients.values() if each.last("update")["table"] == table])
    assert olga.say("board", tournament="cup")[0]["bill"]["stage"] == "over"


@pytest.fixture
def evening(tmp_path):
    """A store of 0.2.0, caught with walk-outs in play and a duplicate round half finished."""
    shutil.copy(FIXTURES / "evening-v4.sqlite3", tmp_path / FILE_NAME)
    venue, was = Venue(folder=tmp_path), json.loads((FIXTURES / "evening-v4.json").read_bytes())
    return venue, was, {name: venue.enter(None, token=token) for name, token in was["tokens"].items()}


def test_a_version_4_store_in_the_middle_of_an_evening_opens_whole(evening, caplog):
    _, was, people = evening
    olga, quin = people["Olga"], people["Quin"]
    assert {name: people[name].view["hand"] for name in was["hands"]} == was["hands"]
    assert olga.say("board", tournament="cup")[0]["standings"] == was["standings"]
    assert olga.say("board", tournament="#1")[0]["standings"] == was["finished"]
    assert holds(people["Ada"].say("history")[0]["games"], was["history"])
    assert quin.last("update")["setup"]["standings"] == was["evening"]
    assert [each["credited"] or each["name"] for each in quin.view["players"]] == was["over"]
    leaders = [
        each | {"name": each["name"].removesuffix(" 2")}
        for each in olga.say("leaderboard", who="all")[0]["leaders"]
    ]
    assert holds(*(sorted(each, key=lambda row: row["name"]) for each in (leaders, was["leaders"])))
    assert not caplog.get_records("setup")


def test_its_house_bots_have_todays_fixed_ratings(tmp_path):
    shutil.copy(FIXTURES / "evening-v4.sqlite3", tmp_path / FILE_NAME)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db, db:
        db.execute("UPDATE figures SET mu = mu - 1 WHERE player LIKE 'house:%'")
    leaders = Venue(folder=tmp_path).enter("New").say("leaderboard", who="bots")[0]["leaders"]
    shown = {each["name"]: each["rating"] for each in leaders if each["kind"] == "house"}
    assert shown
    assert shown == {name: ANCHORS[name] for name in shown}


def test_its_reserved_names_get_new_keys(evening):
    venue, _, people = evening
    assert [people[each].name for each in ("first", "mimic", "Wren")] == ["ANNA", "AΝΝA 2", "Wren 2"]
    assert venue.enter("Zoe").name == "Zoe 2"  # Its holder has since come as Zed.


def test_its_games_are_played_out_and_counted_by_todays_rules(evening):
    venue, _, people = evening
    assert [people[each].last("update")["setup"]["rated"] for each in ("Ivy", "Max", "Pat")] == [
        True,
        False,
        False,
    ]
    play_out([people["Ivy"], people["Lee"]])
    (game,) = people["Ivy"].say("history")[0]["games"]
    assert (game["players"], [each["name"] for each in game["departures"]]) == (
        ["Ivy", "Lee", "Heron", "Badger"],
        ["Jo", "Kit"],
    )
    figures = {name: people[name].standing for name in ("Ivy", "Jo", "Kit", "Lee")}
    assert [(each["games"], each["rating"] is not None) for each in figures.values()] == [
        (1, True),
        (0, True),
        (0, True),
        (1, False),
    ]
    cup = Cup.__new__(Cup)
    cup.venue, cup.organiser, cup.clients = venue, people["Olga"], list(people.values())[:8]
    cup.play_to_the_end()
    assert [people[name].standing["hands"] for name in ("Cy", "Ed")] == [1 + 3 * 2, 3 * 2]


def test_a_version_5_backup_is_restored_whole(tmp_path):
    """It was made with a duplicate round in play, after a rated game, a ban and an erasure."""
    restore(FIXTURES / "backup-v5.sqlite3", folder := tmp_path / "server")
    assert (folder / OWN_KEY).read_bytes() == (FIXTURES / "home-0.3.0/host1" / OWN_KEY).read_bytes()
    venue, was = Venue(folder=folder), json.loads((FIXTURES / "backup-v5.json").read_bytes())
    people = {name: venue.enter(None, token=token) for name, token in was["tokens"].items()}
    assert {name: people[name].view["hand"] for name in was["hands"]} == was["hands"]
    assert holds(people["Olga"].say("board", tournament="cup")[0]["standings"], was["standings"])
    assert holds(people["Zoë"].say("leaderboard")[0]["leaders"], was["leaders"])
    assert holds(people["Zoë"].say("history")[0]["games"], was["history"])
    assert people["Eve"].last("error")["message"].endswith("rudeness.")
    assert people["Gone"].last("error")["code"] == "bad_token"


@pytest.mark.slow
def test_a_host_keeps_their_evening_and_a_guest_their_seat_at_it():
    """The folder is that of someone who was both the host and, by its invitation, a guest."""
    shutil.copytree(FIXTURES / "home-0.3.0", FOLDERS.user_data_path)
    with open_folder("host", pytest.fail) as folder:
        assert folder.evening.flags == {"bind": "127.0.0.1", "password": "pass word"}
    with closing(Processes()) as processes:
        server = processes.serve("--data", FOLDERS.user_data_path / "host1")
        invitation = f"hearts://{server.address}/2ff37452f2a1371b94ef02e2b3aa241c"
        said = hearts("join", invitation, "--name", "Zoë", input="hand\n").stdout
    assert "clubs 2 9 Q; diamonds 2 8; hearts 5 8 9 K; spades 2 J K A." in said


@pytest.mark.parametrize(("release", "timeout"), [("0.2.0", 10), ("0.3.0", 10.0)])
def test_an_arena_journal_is_resumed(release, timeout, monkeypatch):
    shutil.copytree(FIXTURES / f"arena-{release}", FOLDERS.user_cache_path / "arena")
    # Release 0.2.0 had the interpreter's path in a journal's name.
    monkeypatch.setattr(sys, "executable", "python")
    bots = find_bot("casual"), find_bot("random")
    match = Match(bots=bots, entries=bots, rules=Rules(), seed=1, timeout=timeout)
    with closing(MatchJournal(match, {}, False, True, bool)) as journal:
        found = [(each.pair_stats[0, 1].points, each.conduct[1].moves) for each in journal.earlier()]
    assert found == [(6, 168), (19, 168)]
    with pytest.raises(Failure, match="has changed"):
        MatchJournal(match, {"model.npz": "another"}, False, True, bool)


def test_a_match_of_0_2_0_is_not_resumed_with_another_network():
    bots = find_bot("strong"), find_bot("random")
    match = Match(bots=bots, entries=bots, rules=Rules(), seed=1, timeout=10)
    (file,) = shutil.copytree(FIXTURES / "arena-0.2.0", FOLDERS.user_cache_path / "arena").iterdir()
    file.rename(file.with_stem(_name_in_0_2_0(match, 1)))
    with pytest.raises(Failure, match=r"weights\.npz has changed"):
        MatchJournal(match, digests(files_of(bots[0])), False, True, bool)


def test_an_arena_journal_keeps_a_bots_faults_and_its_worst_play():
    (file,) = shutil.copytree(FIXTURES / "arena-0.3.0", FOLDERS.user_cache_path / "arena").iterdir()
    file.write_bytes(file.read_bytes() + (FIXTURES / "arena-faults-0.3.0.jsonl").read_bytes())
    bots = find_bot("casual"), find_bot("random")
    match = Match(bots=bots, entries=bots, rules=Rules(), seed=1, timeout=10.0)
    with closing(MatchJournal(match, {}, False, True, bool)) as journal:
        *_, last = journal.earlier()
    assert (last.conduct[0].faults, last.conduct[0].examples[0].deal) == ({"illegal": 3}, 1)
    assert last.worst_plays[0].moves.startswith("TC TD AH,")


@pytest.mark.parametrize("release", RELEASES)
def test_weights_choose_as_they_did(release):
    """The chances were written by that release, for the positions that these seeds lead to."""
    policy = load_policy(FIXTURES / f"weights-{release}.npz")
    then = np.load(FIXTURES / f"weights-{release}-chances.npz")
    for preset in then:
        batch = Batch.dealt(resolve_rules({"preset": preset}), 1, 2, np.random.default_rng(0))
        batch.totals[1] = batch.by_side(10 * np.arange(batch.rules.players)[None])
        for chances in then[preset]:
            now = np.exp(policy.log_chances(batch))
            assert np.allclose(now[~batch.is_settled()], chances[~batch.is_settled()], atol=2e-3)
            batch.move(chances.argmax(1))
