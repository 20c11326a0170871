import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from itertools import product

import pytest

from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import load_bot
from hearts_client.sdk import World
from tests.support.positions import dealt
from tests.support.processes import HEARTS, PATIENCE, ROOT, Line, hearts
from tests.support.systems import needs_signals

PAGE = (ROOT / "docs/bots.md").read_text("utf-8")
EXAMPLES = ROOT / "docs/examples"
needs_node = pytest.mark.skipif(not shutil.which("node") and not os.environ.get("CI"), reason="needs Node.js")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mybot.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    return tmp_path


def typed(pattern):
    """Return the arguments of the guide's first command that fits the pattern."""
    return shlex.split(re.search(rf"^(?:\$ )?hearts ({pattern}.*)", PAGE, re.M)[1])


def test_the_guide_works_as_written(folder, processes):
    server = processes.serve()
    assert "mybot passed every check." in hearts(*typed("check")).stdout
    assert "points a hand than casual" in hearts(*typed("arena")[:-1], "2").stdout
    done = hearts(*typed("bot"), "--server", server.address, "--games", "2", "--seats", "2", "--trace")
    assert (done.returncode, done.stdout.count("sits at"), done.stdout.count("Game over")) == (0, 2, 2)
    assert ('> {"type":"move"' in done.stderr, '"token":"..."' in done.stderr) == (True, True)
    assert "(mybot)" in hearts("play", "--bot", "mybot.py", input="status\n").stdout


def test_the_guides_improvement_is_one(folder):
    old = (folder / "mybot.py").read_text()
    line = "            if losers:\n"
    (folder / "old.py").write_text(old)
    (folder / "mybot.py").write_text(old.replace(line, re.search(r"```py\n(.*?)```", PAGE, re.S)[1] + line))
    bots = [load_bot(find_bot(name)) for name in typed("arena mybot.py old.py")[1:3]]
    gain = 0
    for seed, first in product(range(100), (0, 1)):
        world = World(dealt(seed, passing="none"))
        while world.scores is None:
            world = world.after(bots[(world.turn + first) % 2].play(world.position()))
        gain += sum(world.scores[1 - first :: 2]) - sum(world.scores[first::2])
    assert gain > 0


@needs_node
def test_the_guides_engine_passes_the_check(folder):
    (folder / "engine.js").write_text(re.search(r"```js\n(.*?)```", PAGE, re.S)[1])
    assert hearts("check", "exec:node engine.js").returncode == 0


def run_examples(page, **names):
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/reference" / page).read_text("utf-8"), re.S):
        exec(code, names)
    return names


def test_the_examples_of_search_and_learning_run(folder):
    assert run_examples("sdk.md", position=World(dealt(1, passing="none")).position())["scores"].shape == (
        100,
        4,
    )
    hearts("arena", "casual", "random", "--deals", 1, "--records", "games")
    names = run_examples("learning.md")
    assert (names["game"].agents, names["observations"].shape) == ([], (256, 1153))
    assert len(names["examples"]) >= 6 * 52
    assert all(mask[action] for _, mask, action in names["examples"])


def test_a_bot_that_raises_is_shown_why_and_plays_on(folder, processes):
    (folder / "mybot.py").write_text(
        (folder / "mybot.py").read_text().replace("min(position", "print(1) or mni(position")
    )
    done = hearts("bot", "mybot.py", "--server", processes.serve().address, "--rule", "hands=2", "--start")
    assert (done.returncode, "Game over" in done.stdout) == (1, True)
    assert [words for words in ("NameError", "def test_this_position") if words not in done.stderr] == []


def test_a_lost_seat_is_told_once(processes):
    bot = processes.start(*HEARTS, "bot", "casual", "--server", processes.serve().address, "--table", "k")
    bot.stdout.readline()
    hearts("admin", "kick", "casual")
    said = bot.communicate(timeout=PATIENCE)[1]
    assert (bot.returncode, said.count("kicked"), "casual lost its seat" in said) == (1, 1, True)


def test_check_explains_each_failure(folder):
    lazy = "choice = prompt['options'][: 3 if prompt['kind'] == 'pass' else 1]"
    answer = "print(json.dumps({'type': 'move', 'prompt': prompt['id'], 'choice': choice}), flush=True)"
    (folder / "lazy.py").write_text(
        f"import json\nfor line in open(0):\n prompt = json.loads(line)['prompt']\n {lazy}\n {answer}"
    )
    done = hearts("check", f"exec:{sys.executable} -S lazy.py")
    failed = ["burying the kitty at 5 seats", "burying the kitty at 6 seats", "a pass of 1", "a pass of 4"]
    failed.append("the preset kitty")
    assert (done.returncode, re.findall("FAIL  (.*)", done.stdout)) == (1, failed)
    assert "Choose exactly prompt.count" in done.stdout


def test_check_gives_up_on_an_engine_that_never_runs(folder):
    done = hearts("check", f"exec:{sys.executable} -S mistyped.py")
    assert (done.stdout.count("FAIL"), "other checks were not run" in done.stderr) == (3, True)


def test_results_depend_on_the_seed_and_not_on_the_workers(folder):
    (folder / "mybot.py").write_text(
        "from hearts_client.bots.simple import RandomBot\nclass Dice(RandomBot): pass"
    )

    def result(*more):
        return json.loads(hearts("arena", "mybot.py", "random", "--deals", "3", "--json", *more).stdout)[
            "difference"
        ]

    assert result("--workers", "1") == result("--workers", "2") != result("--workers", "1", "--seed", "2")


def test_a_match_that_is_not_settled_advises_only_an_option_that_was_not_given():
    short = "arena", "casual", "casual", "--deals", 3
    assert "--until-settled plays on" in hearts(*short).stdout
    said = hearts(*short, "--until-settled").stdout
    assert "stopped before it was clear" in said
    assert "--until-settled" not in said


@needs_signals
def test_the_arena_stops_when_settled_or_interrupted_and_saves_records(processes, tmp_path):
    assert json.loads(hearts("arena", "casual", "random", "--until-settled", "--json").stdout)["deals"] < 100
    arena = processes.start(
        *HEARTS, "arena", "casual", "random", "--records", tmp_path, "--deals", 10**6, "--json"
    )
    while not (tmp_path / "3-1.jsonl").exists():  # By then two deals are done.
        with pytest.raises(subprocess.TimeoutExpired):
            arena.wait(0.02)
    arena.send_signal(signal.SIGINT)
    results = json.loads(arena.communicate(timeout=PATIENCE)[0])
    assert (results["interrupted"], results["deals"] >= 2) == (True, True)
    assert "Hand 1 (and totals)" in hearts("replay", tmp_path / "2-6.jsonl").stdout


def test_the_search_example_plays_a_hand():
    bot, world = load_bot(find_bot(str(EXAMPLES / "search.py"))), World(dealt(players=6))
    bot.deals = 1
    assert sum(world.play_out(bot)) in (26, 130)


@needs_node
def test_the_node_client_and_a_node_house_bot_finish_a_game(processes, tmp_path):
    (tmp_path / "hearts.toml").write_text(f'[house]\nlow = "exec:node {EXAMPLES}/engine.js"')
    server = processes.serve("--config", tmp_path / "hearts.toml")
    line = Line(server.port)
    line.say("create", table="k", rules={"hands": 2}, bots=["low", "low"])
    line.hear("update")
    client = processes.start("node", EXAMPLES / "client.js", "127.0.0.1", server.port, "k")
    line.hear("update")
    line.say("leave")
    assert "Final totals" in client.communicate(timeout=PATIENCE)[0]
    server.kill()
    assert "fault" not in server.stderr.read()


@pytest.mark.parametrize("example", ["client.py", pytest.param("client.js", marks=needs_node)])
def test_the_example_clients_play_a_tournament_to_its_end_even_if_they_miss_the_final(processes, example):
    server = processes.serve()
    at = ("--server", server.address)
    hearts("tournament", "create", "cup", "--rounds", 2, "--final", "--players", 3, "--rule", "hands=1", *at)
    program = ["node"] if example == "client.js" else [sys.executable, "-I", "-S"]
    clients = [
        processes.start(*program, EXAMPLES / example, "127.0.0.1", server.port, "cup") for _ in range(6)
    ]
    watcher = Line(server.port)
    watcher.say("watch", table="cup")
    while watcher.hear("board")["bill"]["entrants"] < 6:
        pass
    watcher.close()
    if example == "client.py":  # Only this one reconnects.
        server.kill()
        server.wait()
        processes.serve(port=server.port)
    while "is connected" in hearts("tournament", "start", "cup", *at).stderr:
        pass
    said = [client.communicate(timeout=PATIENCE)[0] for client in clients]
    assert [each.splitlines()[-1] for each in said] == ["Finished: tournament_over"] * 6
    assert sorted(each.count("Final totals") for each in said) == [2, 2, 2, 3, 3, 3]


@needs_node
def test_the_node_engine_passes_the_check():
    assert hearts("check", f"exec:node {EXAMPLES}/engine.js").returncode == 0
