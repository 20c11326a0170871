"""The chance of winning a game, and what the network and its training make of the totals."""

from random import Random

import numpy as np
import pytest

from hearts_client.ai.features import Decisions
from hearts_client.ai.simulator import Batch, as_seen, hands_left
from hearts_client.ai.totals import likely_totals, win_chances
from hearts_client.ai.training import selfplay
from hearts_client.sdk import World
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore, next_line, winners_of
from tests.support.positions import dealt, random_options


@pytest.mark.parametrize("seed", range(40))
def test_the_chances_add_up_and_agree_with_the_rules_on_who_has_won(seed):
    chance = Random(seed)
    rules = Rules(**random_options(chance))
    sides = len(rules.sides)
    sheet = ()
    while not winners_of(rules, sheet) and len(sheet) < 30:
        scores = [chance.choice([0, 0, 5, 10]) for _ in range(sides)] * (1 + rules.teams)
        totals = np.add(sheet[-1].totals if sheet else 0, scores)
        chances = win_chances(rules, totals, np.array(hands_left(rules, sheet)))
        sheet = (*sheet, next_line(rules, sheet, scores, None))
        assert chances[:sides].sum() == pytest.approx(1)
        assert tuple(np.flatnonzero(chances)) == (winners_of(rules, sheet) or tuple(range(rules.players)))


@pytest.mark.parametrize("seed", range(20))
def test_the_totals_for_training_are_those_of_a_game_that_is_not_over(seed):
    rules = Rules(**random_options(Random(seed)))
    totals, left = likely_totals(rules, 50, np.random.default_rng(seed))
    assert (left >= 0).all()
    assert rules.hands or (totals < rules.target).all()
    assert all((totals[:, side[0]] == totals[:, side[-1]]).all() for side in rules.sides)


def test_the_network_is_told_the_totals_only_once_someone_has_scored():
    def inputs(*totals):
        sheet = (HandScore(totals, totals, None),) if totals else ()
        game = dealt()._replace(sheet=sheet, hand_number=1 + len(sheet))
        return Decisions(as_seen(World(game).position().view)).features.table()

    first, later = inputs(), inputs(10, 90, 40, 70)
    assert (first["totals"].any(), first["game"].any()) == (False, False)
    assert np.sign(later["totals"][:4, 0, 0]).tolist() == [0, 1, 1, 1]


def test_in_training_a_queen_that_loses_the_game_is_no_gain_to_whoever_ducked_her():
    batch = Batch.dealt(Rules(), 0, 2, np.random.default_rng(0))
    batch.totals[0] = 70, 90, 50, 80
    ducked, taken = (
        selfplay.edge(batch, np.array([each] * 2))[:, 0] for each in ([0, 13, 0, 0], [13, 0, 0, 0])
    )
    in_a_game, alone = ducked - taken
    assert in_a_game < alone / 2


@pytest.mark.parametrize(
    ("moon", "hope"), [("add", -1), ("off", -1), ("subtract", 1), ("auto", 1), ("choose", 1)]
)
def test_the_network_is_told_what_a_moon_would_do_under_the_tables_rules(moon, hope):
    batch = Batch.dealt(Rules(moon=moon), 1, 1, np.random.default_rng(0))
    batch.totals[0] = 70, 90, 30, 80
    if_we_shoot = Decisions(batch).features.table()["totals"][0, -1, 0]
    assert np.sign(if_we_shoot) == hope
