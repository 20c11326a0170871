"""Whether a seat is sure to take every remaining trick. It is given only what that seat knows."""

from hearts_protocol.game.cards import Card, Cards, Suit, of_suit, without
from hearts_protocol.game.rules.legality import playable
from hearts_protocol.game.state import Phase
from hearts_protocol.game.tricks import open_trick
from hearts_protocol.game.view import View


def sure_card(view: View) -> Card | None:
    """The card to play, if the seat is on turn and takes all the rest however the unseen cards lie."""
    if (
        view.phase != Phase.PLAYING
        or view.seat not in view.turn
        or not view.tricks
        or view.tricks[0].winner is None
    ):
        return None
    rules, trick = view.rules, open_trick(view.tricks)
    seen = view.hand + view.buried + tuple(card for each in view.tricks for card in each.cards)
    unseen = without(rules.deck, seen)
    legal = playable(rules, view.hand, view.tricks, view.hearts_broken).cards
    if trick is None:
        return max(legal) if _all_win(view.hand, unseen) else None
    top, last = trick.top_card, len(trick.cards) == rules.players - 1
    for card in (each for each in of_suit(legal, top.suit) if each > top):
        holds = last or all(card > other for other in of_suit(unseen, top.suit))
        if holds and _all_win(without(view.hand, [card]), unseen):
            return card
    return None


def _all_win(hand: Cards, unseen: Cards) -> bool:
    """Led from the top. At worst one rival has all of a suit, and keeps its best card to the last."""
    for suit in Suit:
        theirs, ours = of_suit(unseen, suit), of_suit(hand, suit)[::-1]
        if any(card < theirs[-1] for card in ours[: len(theirs)]):
            return False
    return True
