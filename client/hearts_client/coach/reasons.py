"""Saying something true about a choice. Each reason is a fact of the position, or of the deals tried.

With a kitty, an unseen card may be buried, so no reason claims that anyone holds one.
"""

from hearts_client.ai.search import Weighed
from hearts_client.coach.moons import is_plain, is_sure_to_win, stops_it
from hearts_client.reasoning.situation import Situation
from hearts_protocol.game.cards import QUEEN, QUEEN_OF_SPADES, Card, Cards, Suit, of_suit, without
from hearts_protocol.game.state import Kind
from hearts_protocol.text import counted, listed

BY_THE_NUMBERS = "it came out best when the hand was played through"
_TELLING = 0.25  # the share of the deals in which two choices must differ, for that to be why one is better


def reason(position: Situation, choice: Cards) -> str:
    """Empty if there is nothing to say."""
    if position.prompt.kind != Kind.PLAY:
        return _for_shedding(position, choice)
    (card,) = choice
    if len(position.options) == 1:
        return "it is your only legal card"
    if is_plain(position) and stops_it(position, card):
        return "it stops the moon"
    if position.trick is None:
        return _for_a_lead(position, card)
    top = position.trick.top_card
    return _for_following(position, card, top) if card.suit is top.suit else _for_a_discard(position, card)


def turning_point(weighed: Weighed, better: int, worse: int, telling: float = _TELLING) -> tuple[str, str]:
    """The greatest event of the hand that sets two choices apart: a theme, and a reason. Empty if none."""
    events = [
        ("shoot", "you shot the moon", weighed.moon, 1),
        ("stop", "a rival shot the moon", weighed.moon_against, -1),
        ("queen", "you took the Q♠", weighed.queen, -1),
        ("jack", "you took the J♦", weighed.jack, 1),
    ]
    for theme, what, happened, welcome in events:
        shares = happened[better].mean(), happened[worse].mean()
        if (shares[0] - shares[1]) * welcome >= telling:
            return theme, f"with it {what} in {shares[0]:.0%} of the deals tried, against {shares[1]:.0%}"
    return "", ""


def _for_shedding(position: Situation, cards: Cards) -> str:
    kept, facts = without(position.hand, cards), []
    suits = list(dict.fromkeys(card.suit for card in cards))
    if QUEEN_OF_SPADES in cards and position.prompt.kind == Kind.PASS:
        guards = sum(spade.rank < QUEEN for spade in of_suit(position.hand, Suit.SPADES))
        facts.append(f"gives away the Q♠ (you have {counted(guards, 'low spade')} to guard her)")
    if voids := [suit.plural for suit in suits if not of_suit(kept, suit)]:
        facts.append(f"leaves you void in {listed(voids)}")
    tops = [max(of_suit(position.hand, suit)) for suit in suits if of_suit(kept, suit)]
    if shed := [top.suit.plural[:-1] for top in tops if top in cards and top != QUEEN_OF_SPADES]:
        facts.append(f"sheds your top {listed(shed)}")
    return f"it {listed(facts)}" if facts else ""


def _for_a_lead(position: Situation, card: Card) -> str:
    above, below, suit = position.unseen_above(card), position.unseen_below(card), card.suit.plural
    if is_sure_to_win(position, card):
        # Keeping the lead is a merit only to a seat that may shoot the moon.
        moon = position.scorers == [position.seat] and position.rules.moon != "off"
        return "it is sure to keep the lead, whatever is thrown on it" if moon else ""
    if card.suit is Suit.SPADES and card.rank < QUEEN and QUEEN_OF_SPADES in position.unseen:
        return "it is below the Q♠, which has not been played"
    if not below:
        return f"all the {suit} still out are higher"
    if len(of_suit(position.hand, card.suit)) == 1:
        return f"it leaves you void in {suit}"
    if above > below:
        return f"it is lower than {above} of the {above + below} {suit} still out"
    return ""


def _for_following(position: Situation, card: Card, top: Card) -> str:
    assert position.trick
    rules, cards, last = position.rules, (*position.trick.cards, card), not position.yet_to_play
    if card < top:
        highest = card == max(each for each in position.options if each < top)
        if card is QUEEN_OF_SPADES:
            return f"the Q♠ goes under the {top.label}"
        return "it is your highest card that still ducks" if highest else f"it ducks under the {top.label}"
    points = [rules.card_points.get(each, 0) for each in cards]
    if sum(points) < 0:
        return "it is sure to take the J♦" if is_sure_to_win(position, card) else "it may take the J♦"
    if not any(points) and last:
        kitty = rules.kitty_size and len(position.view.tricks) == 1
        free = "you play last and there are no points in the trick"
        return f"{free}, which wins the kitty" if kitty else free
    if all(each > top for each in position.options):
        worth = {rules.card_points.get(each, 0) for each in position.options}
        spent = (
            card == max(position.options)
            and len(worth) == 1
            and is_sure_to_win(position, min(position.options))
        )
        return (
            "the trick is yours anyway, so your highest may as well go"
            if spent
            else "you have nothing that ducks"
        )
    return "" if any(points) else "there are no points in the trick yet"


def _for_a_discard(position: Situation, card: Card) -> str:
    rules, suit = position.rules, of_suit(position.hand, card.suit)
    if cost := rules.penalties.get(card):
        if any(map(position.is_ours, [position.winning, *position.yet_to_play])):
            return f"it gets the {card.label} out of your hand, though your partner may take it"
        return f"you cannot follow suit, so its {counted(cost, 'point')} will go to a rival"
    if card in rules.card_points:
        return ""
    if len(suit) == 1:
        return f"it leaves you void in {card.suit.plural}"
    return f"it sheds your top {card.suit.plural[:-1]}" if card == max(suit) else ""
