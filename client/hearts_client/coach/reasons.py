"""Saying something true about a choice. Each reason is a fact of the position, checked here."""

from hearts_client.sdk.position import Position
from hearts_protocol.cards import (
    JACK_OF_DIAMONDS,
    QUEEN,
    QUEEN_OF_SPADES,
    Card,
    Cards,
    Suit,
    of_suit,
    without,
)
from hearts_protocol.game import Kind
from hearts_protocol.text import listed

_BY_THE_NUMBERS = "it came out best when the hand was played through"


def reason(position: Position, choice: Cards) -> str:
    if position.prompt.kind != Kind.PLAY:
        return _for_shedding(position, choice)
    (card,) = choice
    if len(position.options) == 1:
        return "it is your only legal card"
    if position.trick is None:
        return _for_a_lead(position, card)
    top = position.trick.top_card
    return _for_following(position, card, top) if card.suit is top.suit else _for_a_discard(position, card)


def _for_shedding(position: Position, cards: Cards) -> str:
    kept, facts = without(position.hand, cards), []
    if QUEEN_OF_SPADES in cards and position.prompt.kind == Kind.PASS:
        guards = sum(spade.rank < QUEEN for spade in of_suit(position.hand, Suit.SPADES))
        facts.append(f"gives away the Q♠, who has {guards} low spade{'s' * (guards != 1)} to guard her")
    for suit in dict.fromkeys(card.suit for card in cards):
        if not of_suit(kept, suit):
            facts.append(f"leaves you void in {suit.plural}")
        elif (
            max(of_suit(cards, suit)) > max(of_suit(kept, suit))
            and max(of_suit(cards, suit)) != QUEEN_OF_SPADES
        ):
            facts.append(f"sheds your top {suit.plural[:-1]}")
    return f"it {listed(facts)}" if facts else _BY_THE_NUMBERS


def _for_a_lead(position: Position, card: Card) -> str:
    above, below = position.unseen_above(card), position.unseen_below(card)
    if card.suit is Suit.SPADES and card.rank < QUEEN and QUEEN_OF_SPADES in position.unseen:
        return "it is below the Q♠, who is still out, and draws her guards"
    if above and not below:
        return f"every {card.suit.plural[:-1]} still out is higher"
    if len(of_suit(position.hand, card.suit)) == 1:
        return f"it leaves you void in {card.suit.plural}"
    if not above:
        return "nothing still out can beat it, so you keep the lead"
    return f"{above} of the {above + below} {card.suit.plural} still out can beat it"


def _for_following(position: Position, card: Card, top: Card) -> str:
    if card < top:
        if card is QUEEN_OF_SPADES:
            return f"the Q♠ goes under the {top.label}"
        highest = card == max(each for each in position.options if each < top)
        return "it is your highest card that still ducks" if highest else f"it ducks under the {top.label}"
    points = position.trick_points + position.rules.card_points.get(card, 0)
    scorers = [seat for seat in range(position.rules.players) if position.penalties_taken(seat)]
    if not position.yet_to_play and not points:
        return "you play last and there are no points in the trick"
    if points < 0:
        return f"the {JACK_OF_DIAMONDS.label} makes this trick worth taking"
    if points and len(scorers) == 1 and not position.is_ours(scorers[0]) and position.rules.moon != "off":
        return "one rival has every point so far, and taking this trick would stop a moon"
    if all(each > top for each in position.options):
        return "you have nothing that ducks"
    return "there are no points in the trick yet" if not points else _BY_THE_NUMBERS


def _for_a_discard(position: Position, card: Card) -> str:
    suit = of_suit(position.hand, card.suit)
    if cost := position.rules.penalties.get(card):
        return f"you cannot follow suit, so its {cost} point{'s go' if cost > 1 else ' goes'} to someone else"
    if len(suit) == 1:
        return f"it leaves you void in {card.suit.plural}"
    return f"it sheds your top {card.suit.plural[:-1]} for nothing" if card == max(suit) else _BY_THE_NUMBERS
