"""The batched simulator against the real engine, move for move."""

from itertools import compress
from random import Random

import numpy as np
import pytest

from hearts_client.ai.features import Decisions
from hearts_client.ai.network import reading_features
from hearts_client.ai.search import hand_worth
from hearts_client.ai.simulator import Batch, HandStep, as_seen, hands_left, mask_of, planes
from hearts_client.reasoning.inference import known_voids
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK, Suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import Deal, Game, shuffle_and_deal
from hearts_protocol.game.view import project
from tests.support.positions import random_options, rigged_deal


def cards_in(mask):
    return tuple(DECK[place] for place in np.flatnonzero(planes(mask)))


def features(batch, row):
    decisions = Decisions(batch)
    choices = decisions.choices
    told = [reading_features(batch)[row], choices.cards[choices.starts][choices.hands[choices.starts] == row]]
    for at in np.flatnonzero(decisions.hands == row):
        told += [
            decisions.table[at],
            decisions.suits[at :: len(decisions.hands)],
            decisions.cards[decisions.rows == at],
        ]
    return [each.tolist() for each in told]


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_legal_cards_turns_and_scores_agree_and_the_network_is_told_only_what_the_view_has(seed):
    chance = Random(seed)
    rules = Rules(**random_options(chance, moon=chance.choice(["add", "subtract", "off"])))
    deals = [
        rigged_deal(rules),
        *(shuffle_and_deal(rules, chance) for _ in range(3)),
    ]  # The first makes moons.
    games = [engine.deal(Game(rules, hand_number=seed), deal)[0] for deal in deals]
    hands = np.array([[mask_of(hand) for hand in deal.hands] for deal in deals])
    batch = Batch(rules, games[0].pass_offset, hands, np.array([mask_of(deal.kitty) for deal in deals]))
    while batch.step is not HandStep.DONE:
        asked = [engine.decision(game, game.turn[0]) for game in games]
        assert batch.turn.tolist() == [game.turn[0] for game in games]
        assert list(map(cards_in, batch.legal())) == [each.options for each in asked]
        if chance.random() < 0.15 or asked[0].kind == "bury":
            assert features(batch, 1) == features(as_seen(project(games[1], games[1].turn[0], ())), 0)
        known = [known_voids(rules, game.tricks) for game in games[1:]]
        assert [[set(compress(Suit, seat)) for seat in each] for each in batch.voids[1:]] == list(
            map(list, known)
        )
        choices = [chance.sample(each.options, each.count) for each in asked]
        games = [
            engine.move(game, game.turn[0], choice)[0] for game, choice in zip(games, choices, strict=True)
        ]
        for cards in zip(*choices, strict=True):
            batch.move(np.array([card.place for card in cards]))
    assert batch.scores(rules.moon == "subtract").tolist() == [list(game.sheet[-1].scores) for game in games]
    takers = [[trick.winner for trick in game.tricks if "QS" in trick.cards] or [-1] for game in games]
    assert batch.queen_taker[:, None].tolist() == takers


@pytest.mark.parametrize("seed", range(30))
def test_the_search_ends_a_game_and_turns_a_moon_as_the_rules_do(seed):
    chance = Random(seed)
    ending = chance.choice([{"target": 60, "hands": None}, {"hands": 2}])
    rules = Rules(**random_options(chance, moon="auto", passing="none", **ending))
    totals = [chance.choice([34, 47, 55, 59]) for _ in rules.sides] * (1 + rules.teams)
    sheet = (HandScore(tuple(totals), tuple(totals), None),)
    deal = rigged_deal(rules) if seed % 2 else shuffle_and_deal(rules, chance)
    game = first = engine.deal(Game(rules, hand_number=1, sheet=sheet), deal)[0]
    batch = Batch(rules, 0, np.array([list(map(mask_of, deal.hands))]), mask_of(deal.kitty)[None])
    batch.totals[0], batch.hands_left[0] = totals, hands_left(rules, sheet)
    while game.turn:
        asked = engine.decision(game, game.turn[0])
        game = engine.move(game, game.turn[0], choice := asked.options[: asked.count])[0]
        for card in choice:
            batch.move(np.array([card.place]))
    for seat in range(rules.players):
        (points,), _, (winning,), _ = hand_worth(batch, project(first, seat, ()), seat)
        assert points == game.sheet[-1].scores[seat]
        if game.winners:
            assert winning == pytest.approx((seat in game.winners) * (1 + rules.teams) / len(game.winners))
        else:
            assert 0 < winning < 1


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize("odd_cards", ["remove", "kitty"])
def test_its_own_deals_are_the_tables_deck(players, odd_cards):
    rules = Rules(players=players, odd_cards=odd_cards)
    batch = Batch.dealt(rules, 1, 2, np.random.default_rng(0))
    deals = [
        Deal(tuple(map(cards_in, hands)), cards_in(kitty))
        for hands, kitty in zip(batch.hands, batch.kitty, strict=True)
    ]
    assert (deals[0].fits(rules), deals[1].fits(rules), deals[0] == deals[1]) == (True, True, False)
