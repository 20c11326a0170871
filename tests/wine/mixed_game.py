"""A Windows guest at a Linux host's table, and the reverse. Its arguments run Windows Python."""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor


def start(python, *args):
    folder = tempfile.mkdtemp()
    home = {"HOME": folder, "WIN_PD_OVERRIDE_LOCAL_APPDATA": f"Z:{folder}", "PYTHONIOENCODING": "utf-8"}
    command, pipe = [*python, "-m", "hearts_client", *args, "--plain"], subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=os.environ | home, encoding="utf-8"
    )


def play(player, other):
    """Returns the last line of the score sheet, having chatted and played a game."""

    def type(line):
        print(line, file=player.stdin, flush=True)

    hand, heard, said = "", False, False
    for line in player.stdout:
        heard |= line.strip() == f"{other} says: hé ♥".replace("♥", "hearts")
        hand = line if line.startswith("Your hand") else hand
        if offered := re.search(r"like: (.*)|You can play: (\S+)", line):
            if not said:
                said = not type("say hé ♥")
            type(offered[1] or offered[2])
        elif "any card" in line:
            suit, rank = re.search(r"hand: (\w)\w+ (\w+)", hand).groups()
            type(rank + suit)
        elif scores := re.search(r"Hand 2 \(and totals\).*", line):  # A moon is told first.
            assert heard
            return scores[0]
    raise AssertionError(f"{other}'s opponent ended early, after: {line}")


def game(host_python, guest_python):
    table = ("--bind", "127.0.0.1", "--port", "0", "--rule", "hands=2", "--bot", "strong", "--bot", "casual")
    with start(host_python, "host", "--name", "Zoë", *table) as host:
        address = next(line for line in host.stdout if "hearts join" in line).split()[-1]
        with start(guest_python, "join", address, "--name", "Ян") as guest, ThreadPoolExecutor() as threads:
            ours, theirs = threads.map(play, (host, guest), ("Ян", "Zoë"))
            for player in (guest, host):
                player.communicate("", 60)
    assert (ours, host.returncode, guest.returncode) == (theirs, 0, 0)
    return ours


if __name__ == "__main__":
    linux, windows = [sys.executable], sys.argv[1:]
    print("A Linux host and a Windows guest:", game(linux, windows))
    print("A Windows host and a Linux guest:", game(windows, linux))
