"""Students' bots, and the arena's results for them."""

import json
import os
import shutil
import zipfile

import pytest

from tests.support.processes import hearts

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap") and not os.environ.get("CI"), reason="needs bubblewrap"
)


def source(each="pass", before=""):
    play = f"    def play(self, position):\n        {each}\n        return random.choice(position.options)\n"
    return f"import os, random, sys\nfrom hearts_client.sdk import Bot\n{before}\nclass B(Bot):\n{play}"


def entry(folder, name, each="pass", before=""):
    (file := folder / name / "bot.py").parent.mkdir(parents=True)
    file.write_text(source(each, before))
    return file


def write_files(folder, files):
    """A value that is a dictionary is written as a zip of those files."""
    for name, content in files.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
                for inner, text in content.items():
                    zipped.writestr(inner, text)
        else:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def results(*args):
    done = hearts("arena", *args, "--json")
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    for bot in found["bots"]:
        del bot["ms_per_move"], bot["longest_ms"]
    return found
