"""Each plan, and each reason for a pass, that the coach can give is held against the whole game."""

import re
from collections import Counter
from random import Random

import pytest

from hearts_client.coach import plans
from hearts_client.sdk import QUEEN_OF_SPADES as QUEEN
from hearts_client.sdk import Suit, World
from hearts_client.text.columns import wrap
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import of_suit
from hearts_protocol.game.rules import Rules
from tests.support.claims import CARD, SUITS, Case, card_in, check, games, gets_out, suits_in
from tests.support.positions import rigged_deal

CARDS = r"((?:(?:\d+|[JQKA])[♣♦♥♠] ?)+)"
HAS = "(has|will have)"
SUIT_LIST = r"((?:(?:club|diamond|heart|spade)s?(?:, | and )?)+)"


def cards_in(labels):
    return set(map(card_in, labels.split()))


def guards(cards):
    return sum(card < QUEEN for card in of_suit(cards, Suit.SPADES))


OF_A_PASS = {
    rf"gets rid of the {CARDS}\((?:only (\d)|no) low guards?\)": lambda c, cards, count: (
        cards_in(cards) <= set(c.choice) and guards(c.hand) == int(count or 0) and not guards(cards_in(cards))
    ),
    rf"keeps the {CARD}, as low spades guard against the queen": lambda c, card: (
        card_in(card) in c.kept(Suit.SPADES) and card_in(card) < QUEEN
    ),
    rf"keeps the {CARD}, which has (\d+) low guards": lambda c, card, count: (
        card_in(card) in c.kept(Suit.SPADES) and guards(c.kept(Suit.SPADES)) == int(count)
    ),
    r"keeps the ([KA]♥) as a stopper against a moon": lambda c, card: (
        card_in(card) in c.kept(Suit.HEARTS) and c.rules.moon != "off"
    ),
    rf"keeps the {CARD} to get out with": lambda c, card: (
        card_in(card) in set(c.hand) - set(c.choice) and card_in(card).rank <= 5
    ),
    rf"keeps the {CARD}, which your {CARD} guards": lambda c, high, low: (
        {card_in(high), card_in(low)} <= set(c.kept(card_in(high).suit)) and card_in(low) < card_in(high)
    ),
    rf"makes you void in {SUIT_LIST}": lambda c, words: all(
        c.held(suit) and not c.kept(suit) for suit in suits_in(words)
    ),
    rf"sheds your top {SUIT_LIST} before (?:it wins|they win) points": lambda c, words: all(
        max(c.held(suit)) in c.choice for suit in suits_in(words)
    ),
    rf"shortens your {SUIT_LIST}(?: towards a void)?": lambda c, words: all(
        of_suit(c.choice, suit) for suit in suits_in(words)
    ),
    rf"sheds the weak {CARDS}": lambda c, cards: (
        cards_in(cards) <= {card for card in c.choice if card.rank < 10}
    ),
    r"keeps your (\d+) (\w+) to run": lambda c, count, suit: len(c.kept(SUITS[suit])) == int(count) > 4,
    rf"keeps the {CARDS}to win with": lambda c, cards: cards_in(cards) <= set(c.others) - set(c.choice),
    r"for a try at the moon": lambda c: c.stake == "shoot",
}


def test_every_reason_for_a_pass_or_a_burial_is_true():
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        for stake in ("", "", "shoot") * (asked.kind != "play"):
            case = Case(game, *(tuple(chance.sample(asked.options, asked.count)) for _ in range(2)))
            case.stake = stake
            if reason := plans.reason_to_shed(case.seen, case.choice, case.others, stake):
                check(case, reason.text, OF_A_PASS, seen)
    assert set(seen) == set(OF_A_PASS)


def is_kept(c, label):
    return card_in(label) in c.kept(card_in(label).suit)


def is_tense_right(c, has):
    return (has == "has") == (guards(c.hand) == guards(c.kept(Suit.SPADES)))


OF_A_PLAN = {
    r"Go for the moon, which came in (\d+)% of the deals tried\.": lambda c, share: (
        int(share) == c.moon >= 35
    ),
    r"You could also try the moon: it came in (\d+)% of the deals tried\.": lambda c, share: (
        int(share) == c.moon
    ),
    r"With these hearts, you shot the moon in (\d+)% of the deals tried\.": lambda c, share: (
        int(share) == c.moon and sorted(c.kept(Suit.HEARTS))[-3].rank > 10
    ),
    rf"Lose low cards such as the {CARD} before points are played\.": lambda c, card: (
        is_kept(c, card) and c.beaten(card_in(card)) < 0.5
    ),
    r"Keep the lead, and let no point go to anyone else\.": lambda c: c.moon >= 35,
    r"After this trick the Q♠ is no danger\.": lambda c: (
        QUEEN in (*c.seen.played, *c.seen.view.buried, c.card) or QUEEN not in c.rules.deck
    ),
    r"No spade that you keep can catch the Q♠, so lead spades to flush her out\.": lambda c: (
        max(c.kept(Suit.SPADES)) < QUEEN and QUEEN in c.suit_out(Suit.SPADES)
    ),
    r"You will have no spades, so throw high cards when they are led\.": lambda c: not c.kept(Suit.SPADES),
    rf"Your ([QKA]♠) {HAS} (\d+|no) low guards?:": lambda c, card, has, count: (
        is_tense_right(c, has)
        and is_kept(c, card)
        and guards(c.kept(Suit.SPADES)) == int(count.replace("no", "0"))
    ),
    rf"Your ([KA]♠) {HAS} (\d+) low guards, so lead those to flush out the Q♠\.": lambda c, card, has, n: (
        is_tense_right(c, has)
        and is_kept(c, card)
        and guards(c.kept(Suit.SPADES)) == int(n) > 3
        and QUEEN in c.suit_out(Suit.SPADES)
    ),
    r"lead no spades": lambda c: c.table or c.card.suit is not Suit.SPADES,
    r"run out of (\w+) to throw it\.": lambda c, suit: c.kept(SUITS[suit]),
    r"throw it on the next (\w+) lead\.": lambda c, suit: not c.kept(SUITS[suit]),
    r"Shed your high (\w+) early": lambda c, suit: any(
        card.rank > 10 and (card.suit is not c.card.suit or card < c.card) for card in c.kept(SUITS[suit])
    ),
    rf"[Kk]eep the {CARD} to get out with\.": lambda c, card: is_kept(c, card) and gets_out(c, card_in(card)),
    r"[Kk]eep the A♥ to stop a moon\.": lambda c: is_kept(c, "A♥") and c.rules.moon != "off",
    r"[Kk]eep low cards to duck with\.": lambda c: len(c.hand) > 1,
}


def test_every_plan_is_true_and_fits_two_rows():
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        if asked.kind == "play" and len(game.hands[game.turn[0]]) >= game.rules.hand_size - 1:
            case = Case(game, (chance.choice(asked.options),))
            case.moon = chance.choice([0, 0, 2, 12, 60])
            words = plans.plan(case.seen, case.card, case.moon / 100)
            check(case, words, OF_A_PLAN, seen)
            if going := re.search(r"run out of (\w+)", words):
                assert SUITS[going[1]].symbol not in words
            assert len(wrap(f"Plan: {words}", 78)) <= 2
    assert set(seen) == set(OF_A_PLAN)


@pytest.mark.parametrize(("teams", "words"), [(True, "so do not flush her out"), (False, "to flush her out")])
def test_the_plan_is_not_to_flush_a_queen_that_was_passed_to_a_partner(teams, words):
    rules = Rules(teams=teams)
    deal = rigged_deal(rules, "2C 3C 4C 5C 6C 7C 8C 2S 3S 4S QS KH AH")
    world = World(engine.deal(engine.Game(rules, hand_number=2), deal)[0]).after("QS", "KH", "AH")
    for _ in range(3):
        options = [card for card in world.position().options if card.suit is not Suit.SPADES]
        world = world.after(*options[:3])
    assert words in plans.plan(world.position(), card_in("2♣"), 0)
