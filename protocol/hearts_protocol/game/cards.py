"""The 52 cards, and their text forms."""

import re
from collections.abc import Iterable
from enum import StrEnum
from operator import attrgetter

from hearts_protocol.text import quote

RANKS = "23456789TJQKA"
JACK, QUEEN, KING, ACE = 11, 12, 13, 14


class Suit(StrEnum):
    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"

    @property
    def symbol(self) -> str:
        return "♣♦♥♠"["CDHS".index(self)]

    @property
    def plural(self) -> str:
        return self.name.lower()


class Card(str):
    """A card is its wire text, so `Card("q♠") == "QS"`. Cards compare by rank, aces high, then by suit."""

    __slots__ = ("place", "rank", "suit")
    rank: int  # 2 to 14
    suit: Suit
    place: int  # in `DECK`

    def __new__(cls, text: str) -> "Card":
        """Read a card as people type it. Raises ValueError if it is none."""
        card = read_card(text)
        if card is None:
            raise ValueError(f"{quote(text)} is not a card. Write the rank, then the suit: QS, 10H, 2C.")
        return card

    def __reduce__(self) -> tuple[type["Card"], tuple[str]]:
        return Card, (str(self),)

    def __lt__(self, other: str) -> bool:
        return _strength(self) < _strength(other)

    def __le__(self, other: str) -> bool:
        return _strength(self) <= _strength(other)

    def __gt__(self, other: str) -> bool:
        return _strength(self) > _strength(other)

    def __ge__(self, other: str) -> bool:
        return _strength(self) >= _strength(other)

    @property
    def index_mark(self) -> str:
        """The rank as it is printed in the card's corner."""
        return "10" if self.rank == 10 else self[0]

    @property
    def label(self) -> str:
        return self.index_mark + self.suit.symbol


Cards = tuple[Card, ...]


def _strength(text: str) -> tuple[int, Suit]:
    card = Card(text)
    return card.rank, card.suit


def _mint(place: int) -> Card:
    suit, rank = list(Suit)[place // 13], place % 13
    card = str.__new__(Card, RANKS[rank] + suit)
    card.rank, card.suit, card.place = rank + 2, suit, place
    return card


DECK: Cards = tuple(map(_mint, range(52)))
BY_TEXT: dict[str, Card] = {card: card for card in DECK}
# Phones follow a suit symbol with a variation selector.
_SPELLINGS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", " \ufe0e\ufe0f")


def read_card(text: str) -> Card | None:
    """Return the card that is written as `QS`, `qs`, `Q♠`, `♠Q` or `10h`, or None if there is none."""
    if card := BY_TEXT.get(text):
        return card
    text = text.strip().upper().translate(_SPELLINGS).replace("10", "T")
    return BY_TEXT.get(text) or BY_TEXT.get(text[::-1])


def cards(text: str) -> Cards:
    """Read cards separated by spaces or commas, in the order written."""
    return tuple(map(Card, re.findall(r"[^\s,]+", text)))


def in_order(some: Iterable[Card]) -> Cards:
    """Sort cards by suit and then rank. That order tells nothing of how they were dealt or picked."""
    return tuple(sorted(some, key=attrgetter("place")))


def of_suit(some: Iterable[Card], suit: Suit) -> Cards:
    return tuple([card for card in some if card.suit is suit])


def without(some: Iterable[Card], gone: Iterable[str]) -> Cards:
    dropped = frozenset(gone)
    return tuple([card for card in some if card not in dropped])


QUEEN_OF_SPADES = Card("QS")
JACK_OF_DIAMONDS = Card("JD")
