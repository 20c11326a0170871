"""Whatever the coach says is held against the whole game, hidden cards included."""

import re
from collections import Counter
from functools import cache
from random import Random

import pytest
from attrs import evolve

from hearts_client.coach import dangers
from hearts_client.coach.hints import hint, reason
from hearts_client.sdk import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Position, Suit, World
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import of_suit, without
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.view import Occupant
from tests.support.positions import dealt, random_options

SUITS = {suit.plural.removesuffix(end): suit for suit in Suit for end in ("", "s")}


@cache
def games():
    """Under all sorts of rules. In every other one seat 0 grabs and the rest duck, so that moons come up."""
    found = []
    for seed in range(160):
        chance = Random(seed)
        game = dealt(seed, **random_options(chance) if seed % 3 else {})
        while game.turn and game.phase != "moon":
            asked = engine.decision(game, seat := game.turn[0])
            found.append(game)
            ranked = sorted(asked.options, key=lambda card: card.rank, reverse=seat == 0)
            picked = ranked[: asked.count] if seed % 2 else chance.sample(asked.options, asked.count)
            game = engine.move(game, seat, picked)[0]
    return found


def seat_on_turn(game):
    seen = World(game).position()
    return Position(evolve(seen.view, players=(Occupant("Otter"),) * game.rules.players), seen.prompt)


class Case:
    """A choice in a game, and what really follows from it."""

    def __init__(self, game, choice):
        self.game, self.choice, self.card = game, choice, choice[0]
        self.seen = seat_on_turn(game)
        self.seat, self.rules, self.hand = self.seen.seat, game.rules, self.seen.hand
        self.table = self.seen.trick.cards if self.seen.trick else ()
        self.out = [card for seat, hand in enumerate(game.hands) if seat != self.seat for card in hand]
        self.out += [*game.kitty, *game.buried] if not self.seen.view.buried else []

    def endings(self, card=None):
        """The trick, as it ends if the others all play high, all low, or at random."""
        chance, number = Random(0), len(self.game.tricks) - bool(self.table)
        for pick in (max, min, chance.choice, chance.choice):
            game = engine.move(self.game, self.seat, [card or self.card])[0]
            while game.tricks[number].winner is None:
                game = engine.move(game, game.turn[0], [pick(engine.decision(game, game.turn[0]).options)])[0]
            yield game.tricks[number]

    def wins(self, card=None):
        return {trick.winner == self.seat for trick in self.endings(card)}

    def same_suit_out(self):
        return of_suit(without(set(self.out), self.seen.played), self.card.suit)

    def takers(self):
        """Of penalties, with what each has."""
        taken = Counter()
        for trick in self.game.tricks:
            taken[trick.winner] += sum(self.rules.penalties.get(card, 0) for card in trick.cards)
        return {seat: points for seat, points in taken.items() if points and seat is not None}

    def stops(self, card=None):
        (shooter,) = self.takers()
        return all(
            trick.winner != shooter and set(trick.cards) & set(self.rules.penalties)
            for trick in self.endings(card)
        )

    def points_in_trick(self):
        return any(self.rules.card_points.get(card) for card in (*self.table, self.card))

    def ducks(self, card):
        return card.suit is self.table[0].suit and card < max(of_suit(self.table, card.suit))


def suits_in(words):
    return [SUITS[word] for word in re.findall(r"club|diamond|heart|spade", words)]


def card_in(label):
    return next(card for card in World(dealt()).position().rules.deck if card.label == label)


SUIT_LIST = r"((?:(?:club|diamond|heart|spade)s?(?:, | and )?)+)"
REASONS = {
    r"it is your only legal card": lambda c: len(c.seen.options) == 1,
    r"it stops the moon": Case.stops,
    r"gives away the Q♠ \(you have (\d+) low spades? to guard her\)": lambda c, count: (
        QUEEN_OF_SPADES in c.choice
        and int(count) == sum(card < QUEEN_OF_SPADES for card in of_suit(c.hand, Suit.SPADES))
    ),
    rf"leaves you void in {SUIT_LIST}": lambda c, words: (
        not any(of_suit(without(c.hand, c.choice), suit) for suit in suits_in(words))
    ),
    rf"sheds your top {SUIT_LIST}": lambda c, words: all(
        max(of_suit(c.hand, suit)) in c.choice for suit in suits_in(words)
    ),
    r"it is sure to keep the lead, whatever is thrown on it": lambda c: c.wins() == {True},
    r"it is below the Q♠, which has not been played": lambda c: (
        c.card.suit is Suit.SPADES and c.card < QUEEN_OF_SPADES and QUEEN_OF_SPADES in c.out
    ),
    r"all the (\w+) still out are higher": lambda c, suit: (
        SUITS[suit] is c.card.suit and min(c.same_suit_out()) > c.card
    ),
    r"it is lower than (\d+) of the (\d+) \w+ still out": lambda c, above, all_out: (
        (int(above), int(all_out))
        == (sum(card > c.card for card in c.same_suit_out()), len(c.same_suit_out()))
    ),
    r"the Q♠ goes under the (\S+)": lambda c, top: card_in(top) in c.table and c.wins() == {False},
    r"it ducks under the (\S+)": lambda c, top: card_in(top) in c.table and c.wins() == {False},
    r"it is your highest card that still ducks": lambda c: c.card == max(filter(c.ducks, c.hand)),
    r"it is sure to take the J♦": lambda c: JACK_OF_DIAMONDS in (*c.table, c.card) and c.wins() == {True},
    r"it may take the J♦": lambda c: JACK_OF_DIAMONDS in (*c.table, c.card) and not c.ducks(c.card),
    r"you play last and there are no points in the trick": lambda c: (
        len(c.table) == c.rules.players - 1 and not c.points_in_trick()
    ),
    r"which wins the kitty": lambda c: c.game.kitty and c.wins() == {True},
    r"the trick is yours anyway, so your highest may as well go": lambda c: (
        c.card == max(c.seen.options) and all(c.wins(card) == {True} for card in c.seen.options)
    ),
    r"you have nothing that ducks": lambda c: not any(map(c.ducks, c.seen.options)),
    r"there are no points in the trick yet": lambda c: not c.points_in_trick(),
    r"it gets the (\S+) out of your hand, though your partner may take it": lambda c, card: (
        card_in(card) == c.card and c.rules.teams
    ),
    r"you cannot follow suit, so its (\d+) points? will go to a rival": lambda c, points: (
        not of_suit(c.hand, c.table[0].suit)
        and int(points) == c.rules.penalties[c.card]
        and not any(trick.winner in c.rules.side_of(c.seat) for trick in c.endings())
    ),
}
WARNINGS = {
    r"A moon is on: .* has (\d+) points?, and nobody else has any\.": lambda c, points: (
        c.takers() == {dangers.shooter(c.seen): int(points)} and dangers.shooter(c.seen) != c.seat
    ),
    r"Any card stops it now\.": lambda c: all(map(c.stops, c.seen.options)),
    r"The (\S+) stops it now\.": lambda c, card: c.stops(card_in(card)),
    r"Someone else has to take a point\.": lambda c: (
        len(c.takers()) == 1 and sum(c.takers().values()) < c.rules.moon_points
    ),
    r"Your (\S+) beats every heart still out\.": lambda c, card: (
        card_in(card) in c.hand and all(card_in(card) > each for each in of_suit(c.out, Suit.HEARTS))
    ),
}


def check(case, words, claims, seen):
    """Every word has to belong to a claim, so a new reason fails until it is given a check."""
    rest = words
    for pattern, holds in claims.items():
        if found := re.search(pattern, rest):
            assert holds(case, *found.groups()), f"{case.choice}: {words}\n{case.game}"
            rest = rest.replace(found[0], "")
            seen[pattern] += 1
    assert set(rest.replace(",", " ").split()) <= {"it", "and"}, words


@pytest.mark.slow
def test_every_reason_is_true():
    seen, chance = Counter(), Random(0)
    for game in games():
        asked = engine.decision(game, game.turn[0])
        for _ in range(2):
            case = Case(game, tuple(chance.sample(asked.options, asked.count)))
            check(case, reason(case.seen, case.choice), REASONS, seen)
    assert (set(seen), seen.total() > 10_000) == (set(REASONS), True)


def test_every_warning_of_a_moon_is_true():
    seen = Counter()
    for game in games():
        case = Case(game, engine.decision(game, game.turn[0]).options)
        if dangers.shooter(case.seen) is not None:
            check(case, dangers.moon_warning(case.seen), WARNINGS, seen)
    assert (set(seen), seen.total() > 1000) == (set(WARNINGS), True)


def test_a_moon_that_is_plainly_on_is_always_mentioned():
    plain = [
        seen for game in games() if dangers.moon_is_obvious(seen := seat_on_turn(game)) and len(seen.hand) < 6
    ]
    assert [hint(seen).warning.startswith("A moon is on") for seen in plain[:8]] == [True] * 8


def test_advice_that_passes_over_a_stopper_says_what_it_risks():
    late = (
        seen
        for game in games()
        if len((seen := seat_on_turn(game)).hand) < 8 and dangers.moon_is_obvious(seen)
    )
    hints = ((seen, hint(seen)) for seen in late if 0 < len(dangers.moon_stoppers(seen)) < len(seen.options))
    assert "It risks the moon" in next(
        h.advice for seen, h in hints if h.choice[0] not in dangers.moon_stoppers(seen)
    )


@pytest.mark.parametrize("totals", [(), (60, 88, 55, 70)])
@pytest.mark.slow
def test_a_hint_explains_every_better_looking_figure(totals):
    late = [
        game for game in games() if game.rules == dealt().rules and len(game.hands[game.turn[0]]) in (4, 5)
    ]
    outdone = 0
    for game in late[::5][:50]:
        found = hint(seat_on_turn(game._replace(sheet=(HandScore(totals, totals, None),) * bool(totals))))
        advised, *others = found.table
        assert (advised.choice, advised.winning is not None) == (found.choice, bool(totals))
        if any(round(row.points, 1) < round(advised.points, 1) for row in others):
            outdone += 1
            assert re.search(
                "for the game, not the hand|saves your rivals more|margin of error", found.advice
            )
        if "came out best" in found.advice and not totals:
            assert advised.rivals - advised.points == max(row.rivals - row.points for row in found.table)
    assert outdone
