"""A decision to make: a seat's view and prompt, with what any player works out from them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import cast

from hearts_client.reasoning.inference import known_voids
from hearts_protocol.game.cards import Card, Cards, Suit, of_suit, without
from hearts_protocol.game.scoring import points_in
from hearts_protocol.game.state import Kind
from hearts_protocol.game.tricks import Trick, open_trick
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Prompt


class Situation:
    """A seat's view and prompt. The SDK's `Position` inherits from this, so each public name is API."""

    def __init__(self, view: View, prompt: Prompt) -> None:
        assert view.seat is not None, "only a seat has a position"
        self.view = view
        self.prompt = prompt
        self.seat: int = view.seat
        self.rules = view.rules
        self.hand = view.hand
        self.count = prompt.count
        self.options: Cards = () if prompt.kind == Kind.MOON else cast("Cards", prompt.options)
        self.trick: Trick | None = open_trick(view.tricks)

    @cached_property
    def played(self) -> Cards:
        return tuple(card for trick in self.view.tricks for card in trick.cards)

    @cached_property
    def unseen(self) -> Cards:
        """The cards that we have not seen, which others hold or which lie face down."""
        return without(self.rules.deck, self.hand + self.played + self.view.buried)

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """For each seat, the suits that its play has shown it to be out of."""
        return known_voids(self.rules, self.view.tricks)

    @property
    def winning(self) -> int | None:
        """The seat that is taking the open trick so far."""
        return self.trick.seat_of(self.trick.top_card, self.rules.players) if self.trick else None

    def is_ours(self, seat: int | None) -> bool:
        """Return whether the seat is our own or our partner's."""
        return seat in self.rules.side_of(self.seat)

    def sparing_partner(self, options: Cards) -> Cards:
        """Return only the cheapest options if our partner has the trick, or may well be left with it.

        Otherwise all the options are returned.
        """
        if not self.rules.teams or self.trick is None:
            return options
        top = self.trick.top_card
        behind = any(self.is_ours(seat) and top.suit not in self.voids[seat] for seat in self.yet_to_play)
        if not self.is_ours(self.winning) and not (
            behind and self.unseen_above(top) > self.unseen_below(top)
        ):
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
        """Return the penalty points that we have seen a seat take."""
        pile = [card for trick in self.view.tricks if trick.winner == seat for card in trick.cards]
        pile += self.view.buried if seat == self.seat else ()
        return sum(self.rules.penalties.get(card, 0) for card in pile)

    @cached_property
    def scorers(self) -> list[int]:
        """The seats that we have seen take a penalty. While there is at most one, a moon is possible."""
        return [seat for seat in range(self.rules.players) if self.penalties_taken(seat)]

    def unseen_above(self, card: Card) -> int:
        return sum(other.rank > card.rank for other in of_suit(self.unseen, card.suit))

    def unseen_below(self, card: Card) -> int:
        return sum(other.rank < card.rank for other in of_suit(self.unseen, card.suit))


def is_first_trick(position: Situation) -> bool:
    return all(trick.winner is None for trick in position.view.tricks)


def equal_cards(position: Situation, card: Card, among: Cards) -> Cards:
    """Return those of the cards that score as this one does, with no live card between."""
    run = _run_of(position, card)
    return tuple(each for each in of_suit(among, card.suit) if _run_of(position, each) == run)


def alike(position: Situation, choice: Cards) -> list[Cards]:
    """Return the choice, followed by every other card to play that would have just the same effect."""
    others = equal_cards(position, choice[0], position.options) if position.prompt.kind == Kind.PLAY else ()
    return list(dict.fromkeys([choice, *((card,) for card in others)]))


def _run_of(position: Situation, card: Card) -> object:
    live = *position.unseen, *([position.trick.top_card] if position.trick else ())
    below = sum(other.rank < card.rank for other in of_suit(live, card.suit))
    return card.suit, below, position.rules.card_points.get(card)


# The rest is the card tracker, which has a view but may have no prompt.


def _position(view: View) -> Situation:
    return Situation(view, Prompt(0, "", 0, ()))


def unseen_ranks(view: View) -> dict[Suit, list[str]]:
    """Return, by suit, the ranks that others may still hold, highest first."""
    cards = _position(view).unseen
    return {suit: [card.index_mark for card in reversed(of_suit(cards, suit))] for suit in Suit}


def void_symbols(view: View) -> list[str]:
    """Return, by seat, the symbols of the suits that it is known to be out of."""
    return ["".join(suit.symbol for suit in Suit if suit in lacking) for lacking in _position(view).voids]


def unseen_runs(view: View) -> dict[Suit, str]:
    """Return, by suit, the unseen ranks, with each run of three or more as its two ends: `A-10 8 7`."""

    def written(cards: Cards) -> Iterator[str]:
        for _, run in groupby(enumerate(cards), lambda pair: pair[0] + pair[1].rank):
            marks = [card.index_mark for _, card in run]
            yield f"{marks[0]}-{marks[-1]}" if marks[2:] else " ".join(marks)

    cards = _position(view).unseen
    return {suit: " ".join(written(of_suit(cards, suit)[::-1])) for suit in Suit}
