"""The card tracker: what a careful player would have counted."""

from collections.abc import Iterator
from itertools import groupby

from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import Cards, Suit, of_suit
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Prompt


def _position(view: View) -> Situation:
    return Situation(view, Prompt(0, "", 0, ()))


def unseen(view: View) -> dict[Suit, list[str]]:
    """Return, by suit, the ranks that others may still hold, highest first."""
    cards = _position(view).unseen
    return {suit: [card.index_mark for card in reversed(of_suit(cards, suit))] for suit in Suit}


def voids(view: View) -> list[str]:
    """Return, by seat, the symbols of the suits that it is known to be out of."""
    return ["".join(suit.symbol for suit in Suit if suit in lacking) for lacking in _position(view).voids]


def runs(view: View) -> dict[Suit, str]:
    """Return, by suit, the unseen ranks, with each run of three or more as its two ends: `A-10 8 7`."""

    def written(cards: Cards) -> Iterator[str]:
        for _, run in groupby(enumerate(cards), lambda pair: pair[0] + pair[1].rank):
            marks = [card.index_mark for _, card in run]
            yield f"{marks[0]}-{marks[-1]}" if marks[2:] else " ".join(marks)

    cards = _position(view).unseen
    return {suit: " ".join(written(of_suit(cards, suit)[::-1])) for suit in Suit}
