"""A trick, and which cards may be played to it. That needs only what the seat on turn can see."""

from typing import NamedTuple

from attrs import frozen

from hearts_protocol.game.cards import DECK, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without
from hearts_protocol.game.rules import Rules


@frozen(slots=False)
class Trick:
    leader: int
    cards: Cards
    winner: int | None = None

    @property
    def top_card(self) -> Card:
        """The highest card of the suit led so far."""
        top = self.cards[0]
        for card in self.cards:
            if card.suit is top.suit and card.rank > top.rank:
                top = card
        return top

    def seat_of(self, card: Card, players: int) -> int:
        return (self.leader + self.cards.index(card)) % players

    def plays(self, players: int) -> list[tuple[int, Card]]:
        """Return each card with the seat that played it, in the order played."""
        return [((self.leader + turn) % players, card) for turn, card in enumerate(self.cards)]


Tricks = tuple[Trick, ...]


def open_trick(tricks: Tricks) -> Trick | None:
    """Return the trick in progress, or None if the next card is a lead."""
    return tricks[-1] if tricks and tricks[-1].winner is None else None


class Playable(NamedTuple):
    """The legal cards, of which there is at least one, and the rule that bars the rest of the hand."""

    cards: Cards
    reason: str = ""
    message: str = ""


_HEARTS = frozenset(of_suit(DECK, Suit.HEARTS))
_FOLLOW = {suit: f"You must follow {suit.plural}." for suit in Suit}


def playable(rules: Rules, hand: Cards, tricks: Tricks, hearts_broken: bool) -> Playable:
    """Return the cards that the seat on turn may play. Its `hand` must be in deck order."""
    if not tricks:
        return Playable(hand[:1], "must_lead_lowest_club", f"You must open with the {hand[0].label}.")
    trick = open_trick(tricks)
    if trick is None:
        return _leads(hand, hearts_broken or not rules.must_break_hearts)
    led = trick.cards[0].suit
    if following := of_suit(hand, led):
        return Playable(following, "must_follow_suit", _FOLLOW[led])
    return _discards(rules, hand, spared=len(tricks) == 1 and not rules.first_trick_points)


def _leads(hand: Cards, hearts_allowed: bool) -> Playable:
    if not hearts_allowed and (others := without(hand, _HEARTS)):
        return Playable(others, "hearts_not_broken", "You cannot lead a heart until hearts are broken.")
    return Playable(hand)


def _discards(rules: Rules, hand: Cards, spared: bool) -> Playable:
    if spared and (harmless := without(hand, rules.penalties)):
        return Playable(harmless, "no_points_on_first_trick", "You cannot play points on the first trick.")
    if rules.forced_queen and QUEEN_OF_SPADES in hand:
        return Playable((QUEEN_OF_SPADES,), "must_discard_queen", "You must discard the Q♠.")
    return Playable(hand)


def breaks_hearts(rules: Rules, card: Card) -> bool:
    return card.suit is Suit.HEARTS or (rules.queen_breaks_hearts and card is QUEEN_OF_SPADES)
