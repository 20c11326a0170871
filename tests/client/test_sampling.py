"""The deals that the search plays out: possible ones, and likelier than chance."""

from random import Random

import numpy as np
import pytest

from hearts_client.ai.dealer import Dealer
from hearts_client.ai.network import load_policy
from hearts_client.ai.simulator import mask_of, planes, rewound
from hearts_client.bots.neural import StrongBot
from hearts_client.reasoning.inference import FACE_DOWN, HiddenCards
from hearts_client.reasoning.situation import equal_cards
from hearts_client.sdk import World, cards
from hearts_protocol.game.cards import DECK
from tests.support.positions import dealt, play, position, random_options, random_step


def deals_for(seen, size):
    return Dealer(seen, load_policy()).deal(size, np.random.default_rng(0))


def played_down_to(size, seed):
    """Return the position when a hand first has that many cards, and planes of what the others hold."""
    world = World(dealt(seed))
    while len((seen := world.position()).hand) > size:
        world = world.after(*StrongBot().decide(seen))
    truth = planes(np.array([mask_of(hand) for hand in world.hands]))
    truth[seen.seat] = 0
    return seen, truth


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_every_unseen_card_goes_to_one_holder_that_may_have_it(seed):
    chance = Random(seed)
    game = dealt(seed, **random_options(chance, moon="add", **{"odd_cards": "kitty"} if seed % 2 else {}))
    while game.turn:
        seen = World(game).position()
        batch, facts = deals_for(seen, 3), HiddenCards(seen.view, seen.seat)
        piles = {FACE_DOWN: batch.kitty & ~mask_of(seen.view.kitty)}
        piles |= {seat: batch.hands[:, seat] for seat in facts.room if seat != FACE_DOWN}
        assert (sum(map(planes, piles.values())) == planes(mask_of(seen.unseen))).all()
        for holder, pile in piles.items():
            assert (planes(pile).sum(1) == facts.room[holder]).all()
            assert all(holder in facts.holders[DECK[place]] for place in np.nonzero(planes(pile))[1])
        game = random_step(game, chance)


def test_reading_the_play_puts_more_cards_in_the_right_hands():
    read = blind = 0
    for seed in range(12):
        seen, truth = played_down_to(7, seed)
        read += (planes(deals_for(seen, 40).hands) * truth).sum()
        blind += (planes(Dealer(seen, None).deal(40, np.random.default_rng(seed)).hands) * truth).sum()
    assert read > 1.1 * blind


@pytest.mark.parametrize("options", [{}, {"players": 5, "odd_cards": "kitty"}, {"players": 3}])
def test_a_rewound_deal_that_is_played_again_comes_back_to_the_same_position(options):
    chance, game = Random(1), dealt(1, **options)
    while len(game.tricks) < 6:
        game = random_step(game, chance)
    seen = World(game).position()
    now, first = deals_for(seen, 5), 1 if game.rules.kitty_size else 0
    again = rewound(now, game.tricks[:first])
    for card in (card for trick in game.tricks[first:] for card in trick.cards):
        assert planes(again.legal())[:, card.place].all()
        again.move(np.full(5, card.place))
    assert [name for name, value in vars(now).items() if not np.all(value == vars(again)[name])] == []


def test_deals_in_which_the_play_makes_sense_are_nearer_the_truth():
    plausible = drawn = 0
    for seed in range(20):
        seen, truth = played_down_to(5, seed)
        dealer, chance = Dealer(seen, load_policy()), np.random.default_rng(seed)
        plausible += (planes(dealer.plausible_deals(30, chance).hands) * truth).sum()
        drawn += (planes(dealer.deal(30, chance).hands) * truth).sum()
    assert plausible > 1.03 * drawn


def test_of_cards_that_would_do_the_same_only_the_first_is_weighed():
    seen = World(play(position("8S", "2S 3S 7S 9S TS JS QS KS", "", ""), "8S")).position()
    spades = cards("2S 3S 7S 9S TS JS QS KS")
    runs = dict.fromkeys(" ".join(equal_cards(seen, card, spades)) for card in spades)
    assert list(runs) == ["2S 3S", "7S", "9S TS JS KS", "QS"]
