"""The unit's and the Containerfile's own commands, with their paths moved into a scratch folder.

They install from the package index, so they run only with HEARTS_TEST_INSTALL=1, which `.ci/run` sets.
"""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support.processes import PATIENCE, ROOT, Line

pytestmark = [
    pytest.mark.skipif(not os.environ.get("HEARTS_TEST_INSTALL"), reason="installs from the package index"),
    pytest.mark.timeout(600),
]
REAL_HOME = os.environ.get("HOME", "")


def moved(file, root):
    text = (ROOT / file).read_text("utf-8")
    return re.sub(r"(?<=[\s=\"])(/opt/hearts|/etc/hearts|/var/lib/hearts|/src)", rf"{root}\1", text)


def install(command, cwd):
    subprocess.run(command, shell=True, check=True, cwd=cwd, env=os.environ | {"HOME": REAL_HOME})


def serves_and_stops(processes, command, root, env):
    server = processes.start(
        *command, env=os.environ | env | {"HEARTS_BIND": "127.0.0.1", "HEARTS_PORT": "0"}
    )
    line = Line(int(server.stdout.readline().rpartition(":")[2]), password="choose one")
    line.say("create", bots=["casual"] * 3)
    while line.hear("update")["view"]["turn"] != [0]:
        pass
    line.close()
    server.terminate()
    assert server.wait(PATIENCE) == 0
    assert (root / "var/lib/hearts/hearts.sqlite3").exists()


def test_the_systemd_unit(processes, tmp_path):
    page, unit = moved("docs/hosting.md", tmp_path), moved("server/hearts.service", tmp_path)
    install(re.search(r"python3 -m venv .*", page, re.M)[0], ROOT)
    (tmp_path / "etc/hearts").mkdir(parents=True)
    (tmp_path / "etc/hearts/config.toml").write_text(
        re.search(r"```toml\n(.*?)```", page, re.S)[1].replace("   ", "")
    )
    if shutil.which("systemd-analyze"):
        (tmp_path / "hearts.service").write_text(unit)
        subprocess.run(["systemd-analyze", "verify", tmp_path / "hearts.service"], check=True)
    serves_and_stops(processes, shlex.split(re.search("^ExecStart=(.*)", unit, re.M)[1]), tmp_path, {})


def test_the_containerfile(processes, tmp_path):
    steps = [line.split(" ", 1) for line in moved("server/Containerfile", tmp_path).splitlines()]
    (tmp_path / "src").mkdir()
    for words in (rest for step, rest in steps if step == "COPY"):
        install(f"cp -r {words}", ROOT)
    install(next(rest for step, rest in steps if step == "RUN"), tmp_path)
    env = dict(pair.split("=") for pair in dict(steps)["ENV"].split() if pair.startswith("HEARTS"))
    serves_and_stops(processes, json.loads(dict(steps)["CMD"]), tmp_path, env)
