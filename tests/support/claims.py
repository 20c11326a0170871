"""Games in which to hear the coach, and a way to hold its words against them, hidden cards included."""

import re
from collections import Counter
from functools import cache
from random import Random

from attrs import evolve

from hearts_client.sdk import Position, Suit, World
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK, of_suit, without
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.view import Occupant
from tests.support.positions import dealt, random_options

CARD = r"(\d+\W|[JQKA]\W)"
SUITS = {suit.plural.removesuffix(end): suit for suit in Suit for end in ("", "s")}


@cache
def games():
    """Under all sorts of rules. In every other one seat 0 grabs and the rest duck, so that moons come up."""
    found = []
    for seed in range(160):
        chance = Random(seed)
        game = dealt(seed, **random_options(chance) if seed % 3 else {})
        if seed % 4 == 0 and not game.rules.hands:
            totals = tuple(game.rules.target - chance.randint(1, 20) for _ in game.rules.sides) * (
                1 + game.rules.teams
            )
            game = game._replace(sheet=(HandScore(totals, totals, None),), hand_number=2)
        while game.turn and game.phase != "moon":
            asked = engine.decision(game, seat := game.turn[0])
            found.append(game)
            ranked = sorted(asked.options, key=lambda card: card.rank, reverse=seat == 0)
            picked = ranked[: asked.count] if seed % 2 else chance.sample(asked.options, asked.count)
            game = engine.move(game, seat, picked)[0]
    return found


def seat_on_turn(game):
    seen = World(game).position()
    return Position(
        evolve(seen.view, players=tuple(Occupant(f"P{seat}") for seat in range(game.rules.players))),
        seen.prompt,
    )


class Case:
    """A choice in a game, perhaps with another to compare it with, and what really follows from them."""

    def __init__(self, game, choice, others=(None,)):
        self.others, self.other = others, others[0]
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

    def suit_out(self, suit):
        return sorted(of_suit(without(set(self.out), self.seen.played), suit))

    def held(self, suit):
        return of_suit(self.hand, suit)

    def kept(self, suit):
        return of_suit(without(self.hand, self.choice), suit)

    def beaten(self, card):
        """The share of its suit's unseen cards that are lower."""
        out = self.suit_out(card.suit)
        return sum(each < card for each in out) / len(out) if out else 1

    def cost(self, *cards):
        return sum(self.rules.penalties.get(card, 0) for card in cards)

    def scores(self):
        taken = self.seen.view.points
        return [
            total + sum(taken[s] for s in self.rules.side_of(seat))
            for seat, total in enumerate(self.seen.view.totals)
        ]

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

    def ducks(self, card):
        """Whether it would not be winning the trick once it was played."""
        return bool(self.table) and (
            card.suit is not self.table[0].suit or card < max(of_suit(self.table, card.suit))
        )


def gets_out(c, card):
    """Most of its suit beats it, and hardly any is lower."""
    return c.beaten(card) < 0.5 and sum(each < card for each in c.suit_out(card.suit)) <= 2


def suits_in(words):
    return [SUITS[word] for word in re.findall(r"club|diamond|heart|spade", words)]


def card_in(label):
    return next(card for card in DECK if card.label == label)


def check(case, words, claims, seen):
    """Every word has to belong to a claim, so a new reason fails until it is given a check."""
    rest = words
    for pattern, holds in claims.items():
        if found := re.search(pattern, rest):
            assert holds(case, *found.groups()), f"{case.choice} against {case.others}: {words}\n{case.game}"
            rest = rest.replace(found[0], "")
            seen[pattern] += 1
    assert set(rest.replace(",", " ").split()) <= {"it", "and"}, words
