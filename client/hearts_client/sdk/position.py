"""A decision to make: a seat's view and prompt, with what any player works out from it."""

import random
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from hearts_client.reasoning.sampling import Sampler
from hearts_protocol.errors import Refusal
from hearts_protocol.game.cards import Card, Cards, Suit, of_suit, without
from hearts_protocol.game.rules.scoring import points_in
from hearts_protocol.game.state import Kind
from hearts_protocol.game.tricks import Trick, open_trick
from hearts_protocol.game.view import View
from hearts_protocol.wire.codec import check_choice, decode_message, encode
from hearts_protocol.wire.messages import Prompt, Update

if TYPE_CHECKING:
    from hearts_client.sdk.world import World


class Position:
    def __init__(self, view: View, prompt: Prompt) -> None:
        assert view.seat is not None, "only a seat has a position"
        self.view = view
        self.prompt = prompt
        self.seat: int = view.seat
        self.rules = view.rules
        self.hand = view.hand
        self.count = prompt.count
        self.options: Cards = () if prompt.kind == Kind.MOON else cast("Cards", prompt.options)
        self.trick: Trick | None = open_trick(view.tricks)

    @classmethod
    def from_json(cls, line: str) -> "Position":
        """From `to_json`, or any `update` line that has a prompt."""
        update = decode_message(line.encode())
        if not isinstance(update, Update) or update.prompt is None:
            raise ValueError("That is not an update with a prompt.")
        return cls(update.view, update.prompt)

    def to_json(self) -> str:
        return encode(Update("", (), self.view, self.prompt)).decode().strip()

    def __str__(self) -> str:
        trick = " ".join(self.trick.cards) if self.trick else "none open"
        asked = f"{self.prompt.kind} {self.count} of {' '.join(self.prompt.options)}"
        return (
            f"seat {self.seat} of {self.rules.players} holds {' '.join(self.hand)}\ntrick: {trick}\n{asked}"
        )

    def allows(self, choice: Sequence[str]) -> bool:
        try:
            return bool(check_choice(choice, self.prompt))
        except Refusal:
            return False

    def sample(self) -> "World":
        """A random deal of the hidden cards that fits everything seen: voids, our pass, forced plays."""
        from hearts_client.sdk.world import World

        return World(self._sampler.sample(random.Random(random.getrandbits(64))))

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.view, self.seat)

    @cached_property
    def played(self) -> Cards:
        return tuple(card for trick in self.view.tricks for card in trick.cards)

    @cached_property
    def unseen(self) -> Cards:
        """The cards that others may still play."""
        return without(self.rules.deck, self.hand + self.played + self.view.buried)

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """By seat, the suits that it has failed to follow."""
        voids: list[set[Suit]] = [set() for _ in range(self.rules.players)]
        for number, trick in enumerate(self.view.tricks):
            for seat, card in trick.plays(self.rules.players):
                if card.suit is not trick.cards[0].suit:
                    voids[seat].add(trick.cards[0].suit)
            if number == 0 and self.rules.kitty_size and trick.winner is not None:
                voids[trick.winner].clear()
        return tuple(map(frozenset, voids))

    @property
    def winning(self) -> int | None:
        """The seat that is taking the open trick so far."""
        return self.trick.seat_of(self.trick.top_card, self.rules.players) if self.trick else None

    def is_ours(self, seat: int | None) -> bool:
        """Whether the seat is our own or our partner's."""
        return seat in self.rules.side_of(self.seat)

    def sparing_partner(self, options: Cards) -> Cards:
        """The cheapest of the options if our partner has the trick or may well be left with it; else all."""
        if not self.rules.teams or self.trick is None:
            return options
        top = self.trick.top_card
        behind = any(self.is_ours(seat) and top.suit not in self.voids[seat] for seat in self.yet_to_play)
        if not self.is_ours(self.winning) and not (
            behind and self.unseen_above(top) > self.unseen_below(top)
        ):
            return options
        cost = {card: self.rules.penalties.get(card, 0) for card in options}
        return tuple(card for card in options if cost[card] == min(cost.values()))

    @property
    def trick_points(self) -> int:
        return points_in(self.rules, self.trick.cards) if self.trick else 0

    @property
    def yet_to_play(self) -> list[int]:
        """The seats that play to this trick after us."""
        players = self.rules.players
        behind = players - 1 - (len(self.trick.cards) if self.trick else 0)
        return [(self.seat + step) % players for step in range(1, behind + 1)]

    def penalties_taken(self, seat: int) -> int:
        """The penalty points that we have seen a seat take."""
        pile = [card for trick in self.view.tricks if trick.winner == seat for card in trick.cards]
        pile += self.view.buried if seat == self.seat else ()
        return sum(self.rules.penalties.get(card, 0) for card in pile)

    @cached_property
    def scorers(self) -> list[int]:
        """The seats that we have seen take a penalty. While there is at most one, a moon is on."""
        return [seat for seat in range(self.rules.players) if self.penalties_taken(seat)]

    def unseen_above(self, card: Card) -> int:
        return sum(other.rank > card.rank for other in of_suit(self.unseen, card.suit))

    def unseen_below(self, card: Card) -> int:
        return sum(other.rank < card.rank for other in of_suit(self.unseen, card.suit))
