"""A seat's view, with what any player works out from it."""

from functools import cached_property

from hearts_protocol.cards import Card, Cards, Suit, of_suit, without
from hearts_protocol.rules.scoring import points_in
from hearts_protocol.tricks import Trick, open_trick
from hearts_protocol.view import View


class Position:
    def __init__(self, view: View) -> None:
        assert view.seat is not None, "only a seat has a position"
        self.view = view
        self.seat: int = view.seat
        self.rules = view.rules
        self.hand = view.hand
        self.trick: Trick | None = open_trick(view.tricks)

    @cached_property
    def played(self) -> Cards:
        return tuple(card for trick in self.view.tricks for card in trick.cards)

    @cached_property
    def unseen(self) -> Cards:
        """The cards that others may still play."""
        return without(self.rules.deck, self.hand + self.played + self.view.buried)

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """By seat, the suits that it has failed to follow."""
        voids: list[set[Suit]] = [set() for _ in range(self.rules.players)]
        for number, trick in enumerate(self.view.tricks):
            for seat, card in trick.plays(self.rules.players):
                if card.suit is not trick.cards[0].suit:
                    voids[seat].add(trick.cards[0].suit)
            if number == 0 and self.rules.kitty_size and trick.winner is not None:
                voids[trick.winner].clear()
        return tuple(map(frozenset, voids))

    @property
    def winning(self) -> int | None:
        """The seat that is taking the open trick so far."""
        return self.trick.seat_of(self.trick.top_card, self.rules.players) if self.trick else None

    def is_ours(self, seat: int | None) -> bool:
        """Whether the seat is our own or our partner's."""
        return seat in self.rules.side_of(self.seat)

    def sparing_partner(self, options: Cards) -> Cards:
        """The cheapest of the options if our partner is taking the trick, and otherwise all of them."""
        if not self.is_ours(self.winning):
            return options
        cost = {card: self.rules.penalties.get(card, 0) for card in options}
        return tuple(card for card in options if cost[card] == min(cost.values()))

    @property
    def trick_points(self) -> int:
        return points_in(self.rules, self.trick.cards) if self.trick else 0

    @property
    def yet_to_play(self) -> list[int]:
        """The seats that play to this trick after us."""
        players = self.rules.players
        behind = players - 1 - (len(self.trick.cards) if self.trick else 0)
        return [(self.seat + step) % players for step in range(1, behind + 1)]

    def penalties_taken(self, seat: int) -> int:
        """The penalty points that we have seen a seat take."""
        pile = [card for trick in self.view.tricks if trick.winner == seat for card in trick.cards]
        pile += self.view.buried if seat == self.seat else ()
        return sum(self.rules.penalties.get(card, 0) for card in pile)

    def unseen_above(self, card: Card) -> int:
        return sum(other.rank > card.rank for other in of_suit(self.unseen, card.suit))

    def unseen_below(self, card: Card) -> int:
        return sum(other.rank < card.rank for other in of_suit(self.unseen, card.suit))
