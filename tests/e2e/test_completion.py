"""Tab, in real shells that are set up with the lines from the manual."""

import os
import re
import shlex
import shutil
import sys

import pexpect
import pytest

from tests.support.processes import HEARTS, PATIENCE, ROOT

MANUAL = (ROOT / "docs/reference/client.md").read_text("utf-8")
FOR_BASH = re.search(r"`(eval .*?bash_source.*?)`", MANUAL)[1]
SHELLS = {
    "bash": (["--norc"], FOR_BASH),
    "zsh": (["-f"], FOR_BASH.replace("bash", "zsh")),
    "fish": (["--no-config"], re.search(r"`([^`]*fish_source[^`]*)`", MANUAL)[1]),
}
COMPLETED = {
    "hi": "history",
    "admin tournament stan": "admin tournament standings",
    "--pre": "--preset",
    "--preset om": "--preset omnibus",
    "host --break": "host --break-seconds",
    "serve --max-ta": "serve --max-tables",
    "play --preset=om": "play --preset=omnibus",
    "play --preset=spot --bot=ex": "play --preset=spot --bot=expert",
    "rules att": "rules attic",
    "host --bot sha": "host --bot shark",
    "arena casual my": "arena casual my bot.py",
    "play --rule jack_of_d\t-1": "play --rule jack_of_diamonds=-10",
    "play --rule=must_break_hearts=n": "play --rule=must_break_hearts=no",
    "replay ga": "replay game.jsonl",
    "serve --config=cl": "serve --config=club.toml",
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_commands_flags_and_values(name, tmp_path):
    if sys.platform == "win32" or not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    for folder in ("bin", "config/hearts", "here"):
        (tmp_path / folder).mkdir(parents=True)
    # This stands in for the program, and only prints its arguments unless it is asked to complete.
    (program := tmp_path / "bin/hearts").write_text(
        f'#!/bin/sh\n[ "$_HEARTS_COMPLETE" ] && exec {shlex.join(HEARTS)}\necho "RAN<$*>"\n'
    )
    program.chmod(0o755)
    (tmp_path / "config/hearts/config.toml").write_text(
        '[house]\nshark = "exec:sh"\n[presets.attic]\ntarget = 50'
    )
    for file in ("game.jsonl", "club.toml", "my bot.py"):
        (tmp_path / "here" / file).touch()
    flags, setup = SHELLS[name]
    env = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "TERM": "dumb"}
    with pexpect.spawn(name, flags, PATIENCE, cwd=tmp_path / "here", env=env, encoding="utf-8") as shell:
        shell.delaybeforesend = None

        def run(keys):
            shell.send(f"{keys}\r")
            shell.expect("RAN<(.*?)>")
            return shell.match[1]

        run(f"{setup}; hearts")
        assert {typed: run(f"hearts {typed}\t") for typed in COMPLETED} == COMPLETED
