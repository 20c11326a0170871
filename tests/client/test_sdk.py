from random import Random

import pytest
from attrs import evolve
from pettingzoo.test import api_test, seed_test

from hearts_client.bots.simple import RandomBot
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import InProcess, load_bot
from hearts_client.sdk import Bot, Position, World, cards
from hearts_client.sdk.environment import env
from hearts_protocol.errors import Failure
from hearts_protocol.game import state as engine
from hearts_protocol.game.state import Deal, Game
from hearts_protocol.wire.messages import Fault, Update
from tests.support.positions import dealt, play, position, random_options, random_step


def test_a_position_knows_the_trick_the_voids_and_the_unseen_cards():
    game = play(position("5D 9C", "KD 2S", "QS 3H", "2D AD", taken={0: "2C 3C 4C 5C"}), "5D KD QS")
    seen = World(game).position()
    assert (seen.winning, seen.trick_points, seen.yet_to_play, seen.voids[2]) == (1, 13, [], {"D"})
    assert (len(seen.unseen), seen.unseen_above(cards("QD")[0]), seen.options) == (43, 0, ("2D", "AD"))


def replayed(world, seat):
    """Deal the world's cards and make its moves from the start: what does the seat then see?"""
    end = world._game
    rules, seats = end.rules, range(end.rules.players)
    hands = [
        {*end.hands[s], *(c for t in end.tricks for p, c in t.plays(rules.players) if p == s)} for s in seats
    ]
    if end.kitty_winner is not None:
        hands[end.kitty_winner] = (hands[end.kitty_winner] | set(end.buried)) - set(end.kitty)
    if end.phase != "passing":
        hands = [hands[s] - set(engine.passed_to(end, s)) | set(end.passed[s]) for s in seats]
    game, _ = engine.deal(Game(rules), Deal(tuple(map(tuple, hands)), end.kitty))
    for passer in (s for s in seats if end.passed[s]):
        game, _ = engine.move(game, passer, end.passed[passer])
    for player, card in (each for trick in end.tricks for each in trick.plays(rules.players)):
        game, _ = engine.move(game, player, [card])
        if game.phase == "burying" and end.buried:
            game, _ = engine.move(game, game.turn[0], end.buried)
    return World(game._replace(turn=(seat,))).position()


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_a_sampled_deal_played_from_the_start_gives_the_very_same_position(seed):
    chance = Random(seed)
    game = dealt(seed, **random_options(chance, **{"odd_cards": "kitty"} if seed % 2 else {}))
    while game.turn:
        if chance.random() < 0.3 or game.phase == "burying":
            seen = World(game).position()
            again = replayed(seen.sample(), seen.seat)
            assert again.prompt == seen.prompt
            assert evolve(again.view, turn=()) == evolve(seen.view, turn=())  # Passes come in any order.
        game = random_step(game, chance)


def test_samples_differ_and_can_be_played_to_the_end():
    seen = World(dealt()).position()
    worlds = [seen.sample() for _ in range(5)]
    assert len({world.hands for world in worlds}) == 5
    assert sum(worlds[0].after(*seen.hand[:3]).play_out(RandomBot())) in (26, 78)
    with pytest.raises(ValueError, match="Choose 3 cards"):
        worlds[0].after(seen.hand[0])


class Lowest(Bot):
    def play(self, position):
        return min(position.options)


def test_a_bot_that_only_plays_gets_through_every_prompt():
    game = dealt(players=3, odd_cards="kitty", moon="choose")
    assert len(World(game).play_out(Lowest())) == 3


class Broken(Lowest):
    def pass_cards(self, position):
        return position.hand[99]


def test_an_exception_comes_with_a_test_that_can_be_pasted():
    seen = World(dealt()).position()
    with pytest.raises(Fault) as caught:
        InProcess(Broken()).choose(Update("", (), seen.view, seen.prompt))
    traceback, _, pasted = caught.value.detail.partition("def test_")
    assert ("position.hand[99]" in traceback, "in_process.py" in traceback) == (True, False)
    with pytest.raises(IndexError):
        exec(f"def test_{pasted}\ntest_this_position()", {"Position": Position, "Broken": Broken})
    exec(f"def test_{pasted}\ntest_this_position()", {"Position": Position, "Broken": Lowest})


SOURCE = "from hearts_client.sdk import Bot\nclass One(Bot):\n    play = print\n"


@pytest.mark.parametrize(
    ("source", "suffix", "words"),
    [
        (SOURCE + SOURCE.replace("One", "Two"), "", "bot.py:One or bot.py:Two"),
        (SOURCE, ":Three", "bot.py:One"),
        (SOURCE.replace("play", "plays"), "", "needs a method play"),
        ("print('hello')", "", "use exec:"),
        ("def (", "", "could not be loaded"),
    ],
)
def test_a_file_without_one_clear_bot_says_what_to_do(tmp_path, source, suffix, words):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(Failure, match=words):
        load_bot(find_bot(f"{tmp_path}/bot.py{suffix}"))


def test_parameters_go_to_the_constructor_or_an_attribute(tmp_path):
    (tmp_path / "bot.py").write_text(
        f"{SOURCE}    bold = False\n    def __init__(self, n=1, why=''): self.n = n, why"
    )
    bot = load_bot(find_bot(f"{tmp_path}/bot.py:One,n=.5,why=a,b,bold=True"))
    assert (bot.n, bot.bold) == ((0.5, "a,b"), True)
    with pytest.raises(Failure, match="no parameter or attribute blod"):
        load_bot(find_bot(f"{tmp_path}/bot.py,blod=1"))


def test_a_published_bot_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "sharks.py").write_text(SOURCE)
    (tmp_path / "sharks-1.dist-info").mkdir()
    (tmp_path / "sharks-1.dist-info/METADATA").write_text("Name: sharks\nVersion: 1")
    (tmp_path / "sharks-1.dist-info/entry_points.txt").write_text("[hearts.bots]\nshark = sharks:One")
    monkeypatch.syspath_prepend(tmp_path)
    assert type(load_bot(find_bot("Shark"))).__name__ == "One"


@pytest.mark.filterwarnings("ignore::UserWarning")  # It prefers plain arrays to a dict with a mask.
@pytest.mark.parametrize("rules", [{}, {"players": 5, "preset": "kitty", "moon": "choose"}])
def test_the_environment_passes_pettingzoos_own_tests(rules):
    api_test(env(**rules), num_cycles=200)
    seed_test(lambda: env(**rules), num_cycles=100)


def test_the_environment_rewards_minus_the_score_and_refuses_a_masked_action():
    game, rewards = env(), []
    game.reset(seed=1)
    with pytest.raises(ValueError, match="action_mask"):
        game.step(53)
    for _ in game.agent_iter():
        observation, reward, over, *_ = game.last()
        rewards += [reward] * over
        game.step(None if over else int(observation["action_mask"].argmax()))
    assert sorted(rewards) == sorted(-score for score in game.unwrapped._episode.game.sheet[-1].scores)


def test_a_position_allows_a_card_however_it_is_written():
    seen = World(dealt(passing="none")).position()
    assert (seen.allows(["2c"]), seen.allows(["3c"]), seen.allows([])) == (True, False, False)
