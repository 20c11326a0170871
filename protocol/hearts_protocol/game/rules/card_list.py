"""A list of cards as the value of an option."""

import re

from attrs import frozen

from hearts_protocol.game.cards import Card, Cards, cards, in_order
from hearts_protocol.settings.values import wrong
from hearts_protocol.text import keyword


@frozen
class CardList:
    expected = "a list of cards"
    stops = ()

    def check(self, value: object) -> Cards | None:
        if value is None:
            return None
        if not isinstance(value, list | tuple) or not all(isinstance(text, str) for text in value):
            raise wrong(self, value, 'An example is ["2C"].')
        try:
            return in_order(map(Card, value))
        except ValueError as error:
            raise ValueError(f"must be {self.expected}. {error}") from None

    def parse(self, text: str) -> Cards | None:
        if keyword(text) in ("", "none", "default"):
            return None
        try:
            return in_order(cards(re.sub(r"""[][()"']""", " ", text)))
        except ValueError as error:
            raise ValueError(f"must be {self.expected}. {error}") from None

    def show(self, value: Cards | None) -> str:
        return ", ".join(card.label for card in value) if value else "default"
