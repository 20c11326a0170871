"""The network bots: legal everywhere, and the network free of the plainest blunders."""

from functools import cache
from random import Random

import numpy as np
import pytest
from attrs import evolve

from hearts_client.ai.network import SHIPPED, load_policy
from hearts_client.ai.search import candidates
from hearts_client.bots import REPEATABLE, neural
from hearts_client.bots.neural import ExpertBot, KeenBot, StrongBot
from hearts_client.reasoning import rules_of_thumb
from hearts_client.runners.catalog import find_bot
from hearts_client.runners.python_bots import load_bot
from hearts_client.sdk import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Position, Suit, World, cards
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Deal, Game
from tests.client.test_arena import run
from tests.support import FIXTURES
from tests.support.positions import dealt, random_options, random_step, rigged_deal


@pytest.fixture(autouse=True)
def one_round(monkeypatch):
    monkeypatch.setenv(REPEATABLE, "1")
    monkeypatch.setattr(ExpertBot, "rounds", 1)


def test_the_weights_are_small():
    assert SHIPPED.stat().st_size < 2_000_000


def test_a_weights_file_is_read_again_only_when_it_has_been_saved_again(tmp_path):
    file = tmp_path / "mine.npz"
    file.write_bytes(SHIPPED.read_bytes())
    assert load_policy(file) is load_policy(file)
    assert load_policy(file).in_runs
    file.write_bytes((FIXTURES / "weights-0.2.0.npz").read_bytes())
    assert not load_policy(file).in_runs


def test_expert_searches_with_the_weights_of_a_run_that_has_yet_to_learn_to_read_the_cards(tmp_path):
    with np.load(SHIPPED) as saved:
        np.savez(tmp_path / "early.npz", **{name: saved[name] for name in saved if "read" not in name})
    bot, world = load_bot(find_bot(f"expert,weights={tmp_path / 'early.npz'}")), World(dealt())
    while len(world.position().hand) > 5:
        world = world.after(*StrongBot().decide(world.position()))
    assert sum(world.play_out(bot)) in (26, 78)


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_both_choose_legally_under_any_rules(seed):
    chance = Random(seed)
    game = dealt(seed, **random_options(chance, **{"odd_cards": "kitty"} if seed % 2 else {}))
    while game.turn:
        position = World(game).position()
        for bot in [StrongBot()] + [ExpertBot()] * (game.phase == "burying" or chance.random() < 0.1):
            assert position.allows(bot.decide(position))
        game = random_step(game, chance)


@cache
def positions(jack):
    """From random play; and from hands where seat 0 has high cards and grabs, while the others duck."""
    found, rules = [], Rules(passing="none", jack_of_diamonds=jack)
    for seed in range(400):
        chance, grabbing = Random(seed), seed % 4 == 0
        deck = sorted(DECK, key=lambda card: chance.random() - grabbing * card.rank / 8)
        rest = chance.sample(deck[13:], 39)
        world = World(engine.deal(Game(rules), Deal((deck[:13], rest[:13], rest[13:26], rest[26:])))[0])
        while world.turn is not None:
            found.append(world.position())
            pick = (min if world.turn else max) if grabbing else chance.choice
            world = world.after(pick(found[-1].options))
    return [each for each in found if each.trick and len(each.options) > 1]


def takers(position):
    top = position.trick.top_card
    return [card for card in position.options if card.suit is top.suit and card > top]


def taking_the_queen(p):
    no_moon = set(p.scorers) - {p.seat, p.winning}
    return QUEEN_OF_SPADES in p.trick.cards and not p.yet_to_play and no_moon and takers(p)


def holding_the_queen(p):
    free = QUEEN_OF_SPADES in p.options and p.trick.cards[0].suit is not Suit.SPADES and len(p.scorers) > 1
    return free and [card for card in p.options if card != QUEEN_OF_SPADES]


def dropping_a_top_spade_in_her_path(p):
    exposed = (
        p.trick.cards[0].suit is Suit.SPADES and p.trick.top_card < QUEEN_OF_SPADES and len(p.yet_to_play) > 1
    )
    tops = [card for card in p.options if card in cards("KS AS")]
    return (
        exposed
        and len(p.scorers) > 1
        and QUEEN_OF_SPADES in p.unseen
        and len(p.options) - len(tops) > 1
        and tops
    )


def letting_a_moon_through(p):
    plain = p.scorers == [p.winning] and p.penalties_taken(p.winning) >= 18 and p.trick_points
    return plain and not p.yet_to_play and takers(p) and [card for card in p.options if card not in takers(p)]


def throwing_the_jack_away(p):
    lost = JACK_OF_DIAMONDS in p.options and JACK_OF_DIAMONDS not in takers(p)
    return lost and len(p.hand) > 4 and [JACK_OF_DIAMONDS]


BLUNDERS = [
    taking_the_queen,
    dropping_a_top_spade_in_her_path,
    letting_a_moon_through,
    throwing_the_jack_away,
]


@pytest.mark.parametrize("blunder", BLUNDERS)
@pytest.mark.slow
def test_the_network_does_not_make_the_blunder(blunder):
    """Each gives the cards that would be that blunder in a position, if it can be made there."""
    tempting = positions(-10 if blunder is throwing_the_jack_away else 0)
    chances = [(p, bad) for p in tempting if (bad := blunder(p)) and len(bad) < len(p.options)][:20]
    assert len(chances) >= 3
    assert [str(position) for position, bad in chances if StrongBot().play(position) in bad] == []


def test_near_the_end_the_expert_does_not_put_the_last_player_out_while_it_is_behind():
    """With the queen on this trick its winner would pass 100, and the game would go to someone else."""
    spared = 0
    chances = [p for p in positions(0) if holding_the_queen(p) and not p.yet_to_play and len(p.hand) > 5][:5]
    for position in chances:
        totals = [55 - points for points in position.view.points]
        totals[position.seat], totals[position.winning] = (
            totals[position.seat] + 7,
            totals[position.winning] + 33,
        )
        game = position.sample()._game._replace(
            sheet=(HandScore(tuple(totals), tuple(totals), None),), hand_number=2
        )
        spared += ExpertBot().play(World(game).position()) != QUEEN_OF_SPADES
    assert spared > len(chances) / 2


def test_short_of_time_the_expert_plays_as_strong_does_without_a_search(monkeypatch):
    monkeypatch.setattr(neural, "Judgement", None)
    for seen in positions(0)[:40]:
        hurried = Position(seen.view, evolve(seen.prompt, time_left_ms=25))
        assert ExpertBot().play(hurried) == StrongBot().play(seen)


@pytest.mark.slow
def test_strong_beats_casual():
    assert run("strong", "casual", deals=15)[0]["difference"]["mean"] < -2


def test_keen_plays_a_position_the_same_way_each_time_and_sometimes_out_of_habit():
    seen = positions(0)[:200]
    first, again, strong = ([bot.play(each) for each in seen] for bot in (KeenBot(), KeenBot(), StrongBot()))
    slips = [(p, card) for p, card, best in zip(seen, first, strong, strict=True) if card != best]
    assert (first == again, 10 < len(slips) < 100) == (True, True)
    assert all(card == rules_of_thumb.play(position) for position, card in slips)


def test_the_passes_that_are_compared_differ_by_more_than_equal_cards():
    rules = Rules()
    hand = "2C 3C 4C 9D TD JD QD KD AD 2S 3S 4S 5S"
    seen = World(engine.deal(engine.Game(rules), rigged_deal(rules, hand))[0]).position()
    liked = candidates(seen, load_policy(), 30)
    by_suit = {tuple(card.suit for card in choice) for choice in liked}
    assert (len(liked), len(by_suit), cards("QD KD AD") in liked) == (10, 10, True)
