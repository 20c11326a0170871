"""Two networks against each other: `python -m tests.benchmarks.networks games|hands A.npz B.npz COUNT SEED`.

They have alternate seats, and every deal is played again with the seats exchanged. `games` plays whole
standard games, and `hands` plays single hands at every table size and under every preset. The batch
simulator plays them, so this can tell apart networks that are too close for the arena.
"""

import sys
from pathlib import Path

import numpy as np

from hearts_client.ai.network import load_policy
from hearts_client.ai.search import mean_and_error
from hearts_client.ai.simulator import Batch
from hearts_client.ai.totals import hand_scores, win_chances
from hearts_client.ai.training.selfplay import alternate_seats, lead_over, play_against
from hearts_protocol.game.rules import PRESETS, Rules, resolve_rules

AT_ONCE = 1000


def games_won(policy, rival, count, chance):
    """Return the policy's share of the wins, for each of that many pairs of games."""
    rules = Rules()
    is_ours = alternate_seats(rules, count)
    totals = np.zeros(is_ours.shape)
    won = np.zeros(2 * count)
    going = np.arange(2 * count)
    number = 0
    while len(going):
        number += 1
        batch = Batch.dealt(rules, rules.pass_offset(number), count, chance).pick(going % count)
        batch.totals = totals[going]
        batch.hands_left[batch.totals.max(1) >= rules.target] = 0  # These games are breaking a tie.
        play_against(batch, policy, rival, is_ours[going])
        totals[going] += hand_scores(batch)
        chances = win_chances(rules, totals[going], batch.hands_left)
        won[going] = (chances * is_ours[going]).sum(1)
        going = going[chances.all(1)]  # A seat's chance is nothing only when the game is over.
    return won.reshape(2, count).mean(0)


def games(policy, rival, count, seed):
    chance = np.random.default_rng(seed)
    sizes = [min(AT_ONCE, count - done) for done in range(0, count, AT_ONCE)]
    share, error = mean_and_error(np.concatenate([games_won(policy, rival, size, chance) for size in sizes]))
    print(f"The first won {share:.1%} ± {error:.1%} of {2 * count:,} games.")


def hands(policy, rival, count, seed):
    for asked in [*({"players": size} for size in (3, 5, 6)), *({"preset": name} for name in PRESETS)]:
        lead, error = lead_over(policy, rival, resolve_rules(asked), count, seed)
        print(f"{asked}: {lead:+.2f} ± {error:.2f} points a hand", flush=True)


if __name__ == "__main__":
    match, first, second, count, seed = sys.argv[1:]
    networks = load_policy(Path(first)), load_policy(Path(second))
    {"games": games, "hands": hands}[match](*networks, int(count), int(seed))
