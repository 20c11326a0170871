"""What a seat's play gives away. It knows no rule itself, but asks the rules about every other card."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hearts_protocol.game.cards import Card, Suit, in_order, of_suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.tricks import Trick, Tricks, breaks_hearts, playable


class Tell(NamedTuple):
    """The seat held none of these cards, since any of them would have made its play illegal."""

    seat: int
    cards: frozenset[Card]
    suits: frozenset[Suit]  # those that are among them whole
    in_first_trick: bool


def tells(rules: Rules, tricks: Tricks) -> Iterator[Tell]:
    broken = False
    for number, trick in enumerate(tricks):
        lead = trick.cards[0]
        for turn, card in enumerate(trick.cards):
            if card.suit is not lead.suit if turn else card.suit is Suit.HEARTS:
                barred = _barred(rules, card, lead.suit if turn else None, not number, broken)
                yield Tell((trick.leader + turn) % rules.players, *barred, not number)
            broken = broken or breaks_hearts(rules, card)


def known_voids(rules: Rules, tricks: Tricks) -> tuple[frozenset[Suit], ...]:
    """By seat. What the kitty's winner showed in the first trick no longer holds."""
    refilled = tricks[0].winner if rules.kitty_size and tricks else None
    voids = [frozenset[Suit]()] * rules.players
    for tell in tells(rules, tricks):
        if not (tell.in_first_trick and tell.seat == refilled):
            voids[tell.seat] |= tell.suits
    return tuple(voids)


@lru_cache(maxsize=4096)
def _barred(
    rules: Rules, card: Card, led: Suit | None, first_trick: bool, broken: bool
) -> tuple[frozenset[Card], frozenset[Suit]]:
    earlier = () if first_trick else (Trick(0, (), 0),)
    tricks = earlier + ((Trick(0, of_suit(rules.deck, led)[:1]),) if led else ())
    barred = frozenset(
        other
        for other in rules.deck
        if card not in playable(rules, in_order({card, other}), tricks, broken).cards
    )
    return barred, frozenset(suit for suit in Suit if barred.issuperset(of_suit(rules.deck, suit)))
