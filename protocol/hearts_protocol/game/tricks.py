"""A trick: who led it, what was played to it, and who took it."""

from attrs import frozen

from hearts_protocol.game.cards import Card, Cards


@frozen(slots=False)
class Trick:
    leader: int
    cards: Cards
    winner: int | None = None

    @property
    def top_card(self) -> Card:
        """The highest card of the suit led so far."""
        top = self.cards[0]
        for card in self.cards:
            if card.suit is top.suit and card.rank > top.rank:
                top = card
        return top

    def seat_of(self, card: Card, players: int) -> int:
        return (self.leader + self.cards.index(card)) % players

    def plays(self, players: int) -> list[tuple[int, Card]]:
        """Each card with the seat that played it, in the order played."""
        return [((self.leader + turn) % players, card) for turn, card in enumerate(self.cards)]


Tricks = tuple[Trick, ...]


def open_trick(tricks: Tricks) -> Trick | None:
    """The trick in progress; None when the next card is a lead."""
    return tricks[-1] if tricks and tricks[-1].winner is None else None
