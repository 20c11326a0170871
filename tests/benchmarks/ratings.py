"""What ratings are worth: `python -m tests.benchmarks.ratings order`, or `anchors A B GAMES`.

`order` rates a club of 12 whose true order is known: each plays as `casual` does, but for a share of moves
at random. `anchors` measures the gap between two bots' ratings, with two seats each.
"""

import itertools
import sys
from random import Random

import numpy as np

from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import shuffle_and_deal
from hearts_server import ratings as model
from tests.benchmarks.playing import bot_called, play_game

RULES, CLUB, POOL, SEASONS = Rules(), 12, 3000, 100
CHECKS = 5, 10, 20, 50, 100, 200  # games each


class Erring:
    def __init__(self, share, chance):
        self._bot, self._share, self._chance = bot_called("casual"), share, chance

    def decide(self, position):
        erring = self._chance.random() < self._share
        return self._chance.sample(position.options, position.count) if erring else self._bot.decide(position)


def places(bots, chance):
    totals = play_game(RULES, bots, iter(lambda: shuffle_and_deal(RULES, chance), None)).sheet[-1].totals
    return [1 + sum(other < total for other in totals) for total in totals]


def best_fit(games, players):
    """The ratings that make the games likeliest under the model, with the first player's at 0."""
    seated = np.array(
        [[player for _, player in sorted(zip(order, seats, strict=True))] for seats, order in games]
    )
    wins, strength = np.bincount(seated[:, :3].ravel(), minlength=players) + 1e-3, np.ones(players)
    for _ in range(300):
        left = strength[seated][:, ::-1].cumsum(1)[:, ::-1]
        exposure = (1 / left[:, :3]).cumsum(1)[:, [0, 1, 2, 2]]
        strength = wins / np.bincount(seated.ravel(), exposure.ravel(), players)
    return model.POINTS_FOR_ODDS * np.log(strength / strength[0])


def anchors(first, second, count):
    chance, bots, games = Random(1), [bot_called(first), bot_called(second)], []
    for _ in range(int(count)):
        seats = chance.sample([0, 0, 1, 1], 4)
        games.append((seats, places([bots[each] for each in seats], chance)))
    error = np.std([best_fit(chance.choices(games, k=len(games)), 2)[1] for _ in range(100)])
    print(f"{second} is {best_fit(games, 2)[1]:.0f} ± {error:.0f} above {first}, over {count} games")
    wins = [seats[order.index(1)] for seats, order in games]
    print(f"It won {np.mean(wins):.0%} ± {np.std(wins) / len(wins) ** 0.5:.0%} of them.")


def season(games):
    """After each number of games a player, every rating."""
    ratings = [model.NEWCOMER] * CLUB
    for number, (seats, order) in enumerate(games, 1):
        for player, new in zip(seats, model.by_place([ratings[each] for each in seats], order), strict=True):
            ratings[player] = new
        if number * 4 / CLUB in CHECKS:
            yield list(ratings)


def order():
    chance = Random(1)
    bots = [Erring(0.05 * player, chance) for player in range(CLUB)]
    tables = [chance.sample(range(CLUB), 4) for _ in range(POOL)]
    games = [(seats, places([bots[each] for each in seats], chance)) for seats in tables]
    true = best_fit(games, CLUB)
    print("true ratings, from the best:", true.round().astype(int).tolist())
    seasons = [list(season(chance.sample(games, CHECKS[-1] * CLUB // 4))) for _ in range(SEASONS)]
    pairs = list(itertools.combinations(range(CLUB), 2))
    bands = {
        f"{low}-{high}": [(a, b) for a, b in pairs if low <= true[a] - true[b] < high]
        for low, high in ((25, 75), (75, 150), (150, 300))
    }
    for at, games_each in enumerate(CHECKS):
        boards = [each[at] for each in seasons]
        right = {
            gap: np.mean([r[a].mu > r[b].mu for r in boards for a, b in band]) for gap, band in bands.items()
        }
        shown = np.array([[each.shown for each in board] for board in boards]) - true
        settled = np.mean([not each.provisional for board in boards for each in board])
        in_order = ", ".join(f"{gap}: {share:.0%}" for gap, share in right.items())
        error = f"error {shown.std(1).mean():.0f}; {settled:.0%} settled"
        print(f"{games_each:3} games: in order, by gap, {in_order}; {error}")


if __name__ == "__main__":
    {"order": order, "anchors": anchors}[sys.argv[1]](*sys.argv[2:])
