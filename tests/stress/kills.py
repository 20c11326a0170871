"""SIGKILL a server with busy tables and a tournament, many times: `python -m tests.stress.kills COUNT`."""

import subprocess
import sys
import tempfile
from contextlib import closing
from random import Random

from tests.stress.players import entrants, table
from tests.support.processes import HEARTS, PATIENCE, Processes

_THINK = 0.02  # Any faster, and the games would end before the kills do.


def organise(folder, action, *options):
    command = [*HEARTS, "admin", "tournament", action, "cup", "--data", folder, *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def survive(processes, folder, kills):
    """Returns the players."""
    chance = Random(0)
    server = processes.serve("--data", folder, stderr=subprocess.DEVNULL)
    rules = [{"players": players, "preset": "kitty", "hands": 1000} for players in (3, 4, 5)]
    players = [
        each for n, own in enumerate(rules) for each in table(server.port, f"t{n}", own, _THINK, bots=n // 2)
    ]
    # Fifty rounds have to outlast the kills.
    organise(folder, "create", "--rounds", "50", "--duplicate", "--rule", f"hands={1 + kills // 30}")
    players += entrants(server.port, "cup", 8, _THINK)
    organise(folder, "start")
    try:
        while not players[-1].scores:  # So that there is a result to lose.
            players[-1].moved.clear()
            assert players[-1].moved.wait(PATIENCE)
        for left in range(kills, -1, -1):
            # Every player is back and has moved; then the load runs on for a random number of moves.
            for player in [*players, *chance.choices(players, k=chance.randrange(12))]:
                player.moved.clear()
                assert player.moved.wait(PATIENCE), f"Stuck after {len(player.scores)} rounds: {player.view}"
            if left:
                server.kill()
                server.communicate()
                server = processes.serve("--data", folder, port=server.port, stderr=subprocess.DEVNULL)
    finally:
        for player in players:
            player.stopping = True
    assert [loss for player in players for loss in player.lost] == []
    assert min(player.resumes for player in players) == kills
    return players


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, closing(Processes()) as started:
        everyone = survive(started, scratch, int(sys.argv[1]))
    moves, resumes = sum(each.moves for each in everyone), sum(each.resumes for each in everyone)
    print(f"Nothing seen was lost: {moves} moves, {resumes} resumes checked.")
    print(f"The tournament finished {len(everyone[-1].scores)} rounds meanwhile.")
