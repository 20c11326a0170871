"""The card tracker: what a careful player would have counted."""

from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import Suit, of_suit
from hearts_protocol.game.view import View
from hearts_protocol.wire.messages import Prompt


def _position(view: View) -> Situation:
    return Situation(view, Prompt(0, "", 0, ()))


def unseen(view: View) -> dict[Suit, list[str]]:
    """By suit, the ranks that others may still hold, highest first."""
    cards = _position(view).unseen
    return {suit: [card.index_mark for card in reversed(of_suit(cards, suit))] for suit in Suit}


def voids(view: View) -> list[str]:
    """By seat, the suits that it is known to be out of."""
    return ["".join(suit.symbol for suit in Suit if suit in lacking) for lacking in _position(view).voids]
