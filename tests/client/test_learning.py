"""The environments, the encoding that they share with live play, and records as training data."""

import re
import shutil
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import vector as wrappers
from pettingzoo.test import api_test

from hearts_client.ai.observations import of_view
from hearts_client.ai.simulator import planes
from hearts_client.bots.simple import RandomBot
from hearts_client.sdk import World
from hearts_client.sdk.environment import env, seat_env, vector_env
from hearts_client.sdk.learning import ACTIONS, observe, recorded_choices
from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal, shuffle_and_deal
from hearts_protocol.game.view import project
from tests.client.test_worlds import Lowest, Rested, lowest
from tests.support.positions import random_options
from tests.support.processes import ROOT


def test_an_agent_at_a_table_sees_what_it_saw_in_the_environment():
    game, seen = env(players=3, odd_cards="kitty", passing="left"), []
    game.reset(seed=2)
    world = World(game.unwrapped._episode.game)
    for _ in game.agent_iter():
        observation, _, over, *_ = game.last()
        seen += [] if over else [observation["observation"].tolist()]
        game.step(None if over else observation["action_mask"].argmax())

    class Comparing(Lowest):
        def act(self, observation, mask, position):
            assert observation.tolist() == seen.pop(0)
            return mask.argmax()

    world.play_out(Comparing())
    assert seen == []


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("options", "hands"), [({}, 1), ({"hands": 5}, 5), ({"whole_game": True, "target": 1}, None)]
)
def test_an_episode_is_as_long_as_was_asked_and_its_rewards_add_up_to_the_totals(options, hands):
    api_test(env(**options), num_cycles=100)
    game, rewards = env(**options), dict.fromkeys(env().possible_agents, 0)
    game.reset(seed=1)
    for agent in game.agent_iter():
        observation, reward, over, *_ = game.last()
        rewards[agent] -= reward
        game.step(None if over else observation["action_mask"].argmax())
    end = game.unwrapped._episode.game
    assert (tuple(rewards.values()), len(end.sheet)) == (end.sheet[-1].totals, hands or len(end.sheet))
    assert (bool(end.winners), "totals" in observation) == (bool(options),) * 2


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_seat_passes_gymnasiums_own_checks_and_names_its_opponents():
    check_env(seat_env(["random", "casual", RandomBot()], hands=2), skip_render_check=True)
    for opponents, words in ((["casual"], "one opponent or 3"), ("casul", "Did you mean casual")):
        with pytest.raises(ValueError, match=words):
            seat_env(opponents)


def deal_of(batch, row):
    def cards(masks):
        return tuple(DECK[place] for place in np.flatnonzero(planes(masks)))

    return Deal(tuple(map(cards, batch.hands[row])), cards(batch.kitty[row]))


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_each_row_of_the_vector_form_is_the_one_seat_environment_step_for_step(seed, monkeypatch):
    fixed = {"hands": 2} | ({"odd_cards": "kitty", "moon": "choose"} if seed % 2 else {})
    options, dealt = random_options(Random(seed), **fixed), {}
    many = vector_env(6, lowest, **options)
    deal = many._dealt

    def noting(envs):
        for batch in (batches := deal(envs)):
            for row, number in enumerate(batch.envs):
                dealt.setdefault(number, []).append(deal_of(batch, row))
        return batches

    monkeypatch.setattr(many, "_dealt", noting)
    observations, info = many.reset(seed=seed)
    steps, chance = [(observations, info["action_mask"], None, None, None)], np.random.default_rng(seed)
    for _ in range(48):
        actions = (info["action_mask"] * chance.random((6, 54))).argmax(1)
        observations, rewards, ended, _, info = many.step(actions)
        steps.append((observations, info["action_mask"], actions, rewards, ended))
    for row in range(6):
        monkeypatch.setattr(
            "hearts_client.envs.single.shuffle_and_deal", lambda *_, row=row: dealt[row].pop(0)
        )
        one = seat_env(Rested(), **options)
        observation, info = one.reset()
        for observations, masks, actions, rewards, ended in steps:
            if actions is not None:
                observation, reward, over, _, info = one.step(actions[row])
                assert (reward, over) == (rewards[row], ended[row])
                observation, info = one.reset() if over else (observation, info)
            assert (observation.tolist(), info["action_mask"].tolist()) == (
                observations[row].tolist(),
                masks[row].tolist(),
            )


def test_in_the_vector_form_the_agent_scores_its_own_moon_and_a_masked_action_is_flagged(monkeypatch):
    many = vector_env(2, passing="none", moon="choose")
    deal = many._dealt

    def a_suit_each(envs):
        (batch,) = deal(envs)
        batch.hands[:] = np.eye(4, dtype=int) * 8191
        batch.open_play()
        return [batch]

    monkeypatch.setattr(many, "_dealt", a_suit_each)
    many.reset(seed=1)
    outcomes = [many.step(np.array([52, 53])) for _ in range(14)]
    assert [each[4]["illegal"].all() for each in outcomes] == [True] * 13 + [False]
    assert (sum(each[1] for each in outcomes).tolist(), outcomes[-1][2].tolist()) == ([0, 26], [True, True])


def test_a_record_gives_every_decision_with_its_choice(tmp_path):
    file = ROOT / "tests/fixtures/record-v1.jsonl"
    shutil.copy(file, tmp_path)
    choices = list(recorded_choices(tmp_path))
    assert (
        len(choices)
        == file.read_text("utf-8").count('"move"')
        > len(list(recorded_choices(file, house=False)))
    )
    assert all(observe(position)[1][ACTIONS.index(card)] for position, choice in choices for card in choice)
    (tmp_path / "torn.jsonl").write_text("{")
    with pytest.raises(ValueError, match="torn"):
        list(recorded_choices(tmp_path))


@pytest.mark.parametrize("hands", [None, 2])
def test_the_vector_form_gives_the_totals_with_which_an_episode_ended(hands):
    tables, earned = vector_env(1, hands=hands), 0
    info, ended = tables.reset(seed=1)[1], [False]
    while not ended[0]:
        _, rewards, ended, _, info = tables.step(info["action_mask"].argmax(1))
        earned += rewards[0]
    totals = info["final_info"]["totals"][0]
    assert (totals[0], totals.sum() % 26, info["final_obs"][0].any()) == (-earned, 0, True)
    assert totals.sum() >= 26 * (hands or 1)


def test_the_prompts_flags_are_in_the_order_that_the_manual_gives():
    (row,) = re.findall(r"the prompt: (.*) \|", (ROOT / "docs/reference/learning.md").read_text("utf-8"))
    view = project(hearts.deal(hearts.Game(Rules()), shuffle_and_deal(Rules(), Random(0)))[0], 0, ())
    flags = [of_view(view, kind, (), ())[0][-5:-1].tolist() for kind in re.split(", | or ", row)]
    assert flags == np.eye(4).tolist()


def lowest_legal(tables):
    return tables.unwrapped.action_masks().argmax(1)


@pytest.mark.parametrize("mode", ["same_step", "next_step"])
def test_gymnasiums_statistics_count_every_step_and_point_of_an_episode(mode):
    tables = wrappers.RecordEpisodeStatistics(vector_env(3, passing="none", autoreset_mode=mode))
    tables.reset(seed=np.int64(1))
    lengths, sums = [], []
    for _ in range(42):
        _, _, ended, _, info = tables.step(lowest_legal(tables))
        if ended.any():
            totals = (info["final_info"] if mode == "same_step" else info)["totals"]
            lengths += info["episode"]["l"][ended].tolist()
            sums += (info["episode"]["r"] + totals[:, 0])[ended].tolist()
    assert (lengths, sums) == ([13] * 9, [0] * 9)


def test_gymnasiums_wrappers_take_the_vector_form_with_next_step_autoreset():
    tables = wrappers.DtypeObservation(vector_env(2, autoreset_mode="next_step"), np.float32)
    tables = wrappers.DictInfoToList(wrappers.NormalizeObservation(wrappers.FlattenObservation(tables)))
    _, infos = tables.reset(seed=1)
    ends = 0
    for _ in range(40):
        observations, _, ended, _, infos = tables.step(
            np.array([each["action_mask"].argmax() for each in infos])
        )
        ends += ended.sum()
        assert not any(each["illegal"] for each in infos)
    assert (ends, np.isfinite(observations).all()) == (4, True)


def test_a_reset_mask_deals_again_only_at_those_tables():
    tables = vector_env(4, passing="none")
    tables.reset(seed=1)
    for _ in range(5):
        before = tables.step(lowest_legal(tables))[0]
    after = tables.reset(options={"reset_mask": np.array([True, False, False, True])})[0]
    assert (before == after).all(1).tolist() == [False, True, True, False]
    ends = [tables.step(lowest_legal(tables))[2] for _ in range(13)]
    assert np.argmax(ends, 0).tolist() == [12, 7, 7, 12]


@pytest.mark.parametrize("make", [env, seat_env, lambda: vector_env(2)])
def test_a_numpy_integer_seeds_as_an_integer_does(make):
    def first_sight(seed):
        shown = (game := make()).reset(seed=seed)
        return (shown[0] if shown else game.last()[0]["observation"]).tolist()

    assert first_sight(np.int64(3)) == first_sight(3) != first_sight(4)
