"""Rules of thumb for getting rid of cards: in the pass, under the first trick, or when void."""

from collections.abc import Callable

from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import JACK, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without

_GUARDS = 4  # With this many low spades, the high ones cannot be smoked out.


def to_pass(position: Situation) -> Cards:
    return _shed(position.hand, position.count, lambda card, hand: danger(position, card, hand))


def to_bury(position: Situation) -> Cards:
    """What is buried scores for us: so the jack goes under, and penalty cards stay out."""
    points = position.rules.card_points
    return _shed(
        position.hand,
        position.count,
        lambda card, hand: danger(position, card, hand) - 50 * points.get(card, 0),
    )


def danger(position: Situation, card: Card, hand: Cards) -> float:
    """How glad we would be to see the back of a card. Only the order of the results means anything."""
    rules, suit = position.rules, of_suit(hand, card.suit)
    if any(worth < 0 and card.suit is prize.suit and card.rank >= prize.rank and prize not in position.played
           for prize, worth in rules.card_points.items()):  # fmt: skip
        return rules.card_points.get(card, 0) - 1  # The jack, or a card that can catch it.
    queen_is_live = QUEEN_OF_SPADES in hand or QUEEN_OF_SPADES in position.unseen
    if card.suit is Suit.SPADES and (queen_is_live or card in rules.penalties):
        guards = sum(spade.rank <= JACK for spade in suit)
        if card.rank <= JACK:
            return card.rank / 10
        if guards < _GUARDS:
            return 15 + card.rank + rules.penalties.get(card, 0)
        return 6
    # A high card is worse without low ones to play first, and a short suit is nearly a void.
    out = of_suit(position.unseen, card.suit)
    height = position.unseen_below(card) / len(out) if out else 0
    cover = sum(position.unseen_below(low) <= len(out) / 3 for low in suit if low < card)
    return (
        12 * height
        - 1.5 * cover
        + 5 / len(suit)
        + (2 + rules.penalties[card] / 2 if card in rules.penalties else 0) * height
    )


def _shed(hand: Cards, count: int, eagerness: Callable[[Card, Cards], float]) -> Cards:
    """One at a time, since each card that goes changes the worth of those that stay."""
    kept = hand
    for _ in range(count):
        _, worst = max((eagerness(card, kept), card) for card in kept)
        kept = without(kept, [worst])
    return without(hand, kept)
