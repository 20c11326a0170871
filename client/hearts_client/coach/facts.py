"""Facts of a position that the coach's reasons and warnings rest on.

Each follows from what the seat has seen, and holds however the unseen cards lie.
"""

from collections.abc import Mapping, Set
from functools import lru_cache

from hearts_client.reasoning.inference import HiddenCards
from hearts_client.reasoning.situation import Situation, is_first_trick
from hearts_client.text.wording import name_of
from hearts_protocol.game.cards import QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without

_PLAINLY = 0.15  # Between cards of two suits, a smaller difference in `height` means little.


def is_high_spade(position: Situation, card: Card) -> bool:
    """Return whether the card is the Q♠, or a spade that may yet catch her."""
    can_catch = card.suit is Suit.SPADES and card > QUEEN_OF_SPADES and QUEEN_OF_SPADES in position.unseen
    return card is QUEEN_OF_SPADES or can_catch


def is_low_spade(card: Card) -> bool:
    return card.suit is Suit.SPADES and card < QUEEN_OF_SPADES


def beats(position: Situation, card: Card) -> bool:
    """Return whether the card would be winning the trick once it was played."""
    trick = position.trick
    return trick is None or (card.suit is trick.top_card.suit and card > trick.top_card)


@lru_cache(maxsize=1)
def possible_holders(position: Situation) -> Mapping[Card, Set[int]]:
    return HiddenCards(position.view, position.seat).holders


def partner_has_the_queen(position: Situation) -> bool:
    holders = possible_holders(position).get(QUEEN_OF_SPADES, ())
    return bool(holders) and all(map(position.is_ours, holders))


@lru_cache(maxsize=1)
def may_yet_be_played(position: Situation) -> frozenset[Card]:
    """Return the cards that those who have yet to play to this trick may hold."""
    holders = possible_holders(position)
    return frozenset(card for card, seats in holders.items() if not seats.isdisjoint(position.yet_to_play))


def must_be_beaten(position: Situation, top: Card) -> bool:
    """Return whether someone who has yet to play is known to have this card's suit, and only higher cards."""
    holders = possible_holders(position)
    for seat in position.yet_to_play:
        theirs = [card for card in of_suit(holders, top.suit) if seat in holders[card]]
        if any(len(holders[card]) == 1 for card in theirs) and min(theirs) > top:
            return True
    return False


def is_sure_to_win(position: Situation, card: Card) -> bool:
    """Return whether the card must take the open trick, or the trick that it leads."""
    return beats(position, card) and all(
        each < card for each in of_suit(may_yet_be_played(position), card.suit)
    )


class Comparison:
    """Two legal cards in a position, of which `card` is the better, and the facts that reasons rest on."""

    def __init__(self, position: Situation, card: Card, other: Card) -> None:
        self.position = position
        self.card = card
        self.other = other
        self.table = position.trick.cards if position.trick else ()
        self.is_lead = not self.table
        self.is_discard = bool(self.table) and card.suit is not self.table[0].suit
        self.kept = without(position.hand, [card])

    def out(self, card: Card) -> Cards:
        """Return the unseen cards of this card's suit."""
        return of_suit(self.position.unseen, card.suit)

    def length(self, card: Card) -> int:
        return len(of_suit(self.position.hand, card.suit))

    def height(self, card: Card) -> float:
        """Return the share of its suit's unseen cards that the card beats."""
        return self.position.unseen_below(card) / len(self.out(card)) if self.out(card) else 1

    def cost(self, *cards: Card) -> int:
        return sum(self.position.rules.penalties.get(card, 0) for card in cards)

    def beats(self, card: Card) -> bool:
        return beats(self.position, card)

    def is_sure(self, card: Card) -> bool:
        return is_sure_to_win(self.position, card)

    def would(self, card: Card) -> str:
        return "would" if self.is_sure(card) else "could"

    def may_follow(self, card: Card) -> bool:
        return card in may_yet_be_played(self.position)

    def may_be_thrown_on(self, card: Card, thrown: Card) -> bool:
        """Return whether a later player might discard `thrown` on a trick of this card's suit."""
        position = self.position
        is_allowed = not is_first_trick(position) or position.rules.first_trick_points
        holders = possible_holders(position)
        must_follow = (holders[each] for each in of_suit(holders, card.suit) if len(holders[each]) == 1)
        throwers = set(position.yet_to_play).intersection(holders.get(thrown, ())).difference(*must_follow)
        return is_allowed and thrown.suit is not card.suit and bool(throwers)

    def may_draw_points(self, card: Card) -> bool:
        return any(self.may_be_thrown_on(card, each) for each in self.position.rules.penalties)

    def may_meet_points(self, card: Card) -> bool:
        """Return whether a later player might add points to the trick, by a discard or by following suit."""
        in_suit = of_suit(self.position.rules.penalties, card.suit)
        return self.may_draw_points(card) or any(map(self.may_follow, in_suit))

    def void_behind(self, card: Card) -> int | None:
        """Return a later player who is known to lack the card's suit and may hold a penalty card, if any."""
        position, holders = self.position, possible_holders(self.position)
        with_points = {seat for each in position.rules.penalties for seat in holders.get(each, ())}
        void = (seat for seat in position.yet_to_play if card.suit in position.voids[seat])
        return next((seat for seat in void if seat in with_points), None)

    def followers(self, card: Card) -> int:
        """Return how many of the later players are not known to lack the card's suit."""
        return sum(card.suit not in self.position.voids[seat] for seat in self.position.yet_to_play)

    def is_exit(self, card: Card) -> bool:
        """Return whether the card is low enough to be led, later on, with little fear of winning."""
        position, below = self.position, self.position.unseen_below(card)
        most_below = 0 if sum(card.suit in voids for voids in position.voids) > 1 else 2
        return (
            below <= most_below and below < position.unseen_above(card) and not is_high_spade(position, card)
        )

    def use_of(self, card: Card) -> str:
        """Say what a low card is kept for. It is a way out only if something else may put us on lead."""
        below = self.position.unseen_below
        winners = [each for each in self.kept if each is not card and below(each)]
        if len(self.out(card)) < 2:  # Once we have won a trick in its suit, nothing is left to beat it.
            winners = [each for each in winners if each.suit is not card.suit]
        may_win_now = below(self.card) if self.is_lead else self.beats(self.card)
        return "to get out with" if self.is_exit(card) and (winners or may_win_now) else "to duck with later"

    def is_lower(self, low: Card, high: Card) -> bool:
        """Return whether one card is plainly less likely than another to win a trick of its own suit."""
        return self.height(low) + (0 if low.suit is high.suit else _PLAINLY) < self.height(high)

    def makes_void(self, steps: int = 1) -> bool:
        """Return whether the card's suit, unlike the other's, is that many cards from a useful void."""
        return self.length(self.card) == steps < self.length(self.other) and self.may_be_led_after(steps)

    def may_be_led_after(self, tricks: int) -> bool:
        """Return whether the others will have some of the card's suit left, once we have played that many."""
        now = 0 if self.is_discard else len(self.position.yet_to_play)
        return len(self.out(self.card)) > now + (tricks - 1) * (self.position.rules.players - 1)

    def only_card_beats(self) -> bool:
        return self.beats(self.card) and not self.beats(self.other)

    def only_other_beats(self) -> bool:
        return self.beats(self.other) and not self.beats(self.card)

    def is_easier_to_overtake(self) -> bool:
        between = (each for each in self.out(self.card) if self.card < each < self.other)
        return not self.is_lead and self.beats(self.card) and any(map(self.may_follow, between))

    def name(self, seat: int) -> str:
        return name_of(self.position.view, seat)
