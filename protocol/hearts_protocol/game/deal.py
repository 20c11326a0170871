"""A deal: the only chance in the game. It is made outside the rules and handed to them."""

from itertools import chain
from random import Random

from attrs import frozen

from hearts_protocol.game.cards import Cards, in_order
from hearts_protocol.game.rules import Rules


@frozen
class Deal:
    hands: tuple[Cards, ...]
    kitty: Cards = ()

    def fits(self, rules: Rules) -> bool:
        dealt = in_order(chain(*self.hands, self.kitty))
        return dealt == rules.deck and list(map(len, self.hands)) == [rules.hand_size] * rules.players


def shuffle_and_deal(rules: Rules, chance: Random) -> Deal:
    """Deal one card at a time, clockwise; what is left over is the kitty."""
    deck = list(rules.deck)
    chance.shuffle(deck)
    dealt = rules.hand_size * rules.players
    hands = tuple(in_order(deck[seat : dealt : rules.players]) for seat in range(rules.players))
    return Deal(hands, in_order(deck[dealt:]))
