"""What the play so far proves about the cards that a seat cannot see.

This module knows no rule of play itself. It asks the rules which cards would have made each play illegal.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from random import Random
from typing import NamedTuple

from hearts_protocol.game.cards import Card, Cards, Suit, in_order, of_suit, without
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import points_in
from hearts_protocol.game.state import Game, Phase
from hearts_protocol.game.tricks import Trick, Tricks, breaks_hearts, playable
from hearts_protocol.game.view import View

FACE_DOWN = -1  # This holder has the kitty or the buried cards, as a seat has a hand.


class RuledOut(NamedTuple):
    """Cards that a seat cannot have held, since any of them would have made one of its plays illegal."""

    seat: int
    cards: frozenset[Card]
    suits: frozenset[Suit]  # the suits of which every card is ruled out
    in_first_trick: bool


def ruled_out_by_play(rules: Rules, tricks: Tricks) -> Iterator[RuledOut]:
    broken = False
    for number, trick in enumerate(tricks):
        lead = trick.cards[0]
        for turn, card in enumerate(trick.cards):
            if card.suit is not lead.suit if turn else card.suit is Suit.HEARTS:
                barred = _barred(rules, card, lead.suit if turn else None, not number, broken)
                yield RuledOut((trick.leader + turn) % rules.players, *barred, not number)
            broken = broken or breaks_hearts(rules, card)


def known_voids(rules: Rules, tricks: Tricks) -> tuple[frozenset[Suit], ...]:
    """Return the suits that each seat is known to lack.

    The kitty may have refilled its winner's hand, so what that seat showed in the first trick is ignored.
    """
    refilled = tricks[0].winner if rules.kitty_size and tricks else None
    voids = [frozenset[Suit]()] * rules.players
    for each in ruled_out_by_play(rules, tricks):
        if not (each.in_first_trick and each.seat == refilled):
            voids[each.seat] |= each.suits
    return tuple(voids)


@lru_cache(maxsize=4096)
def _barred(
    rules: Rules, card: Card, led: Suit | None, first_trick: bool, broken: bool
) -> tuple[frozenset[Card], frozenset[Suit]]:
    """Return the cards, and the whole suits, that could not have been held when this card was played."""
    earlier = () if first_trick else (Trick(0, (), 0),)
    tricks = earlier + ((Trick(0, of_suit(rules.deck, led)[:1]),) if led else ())
    barred = frozenset(
        other
        for other in rules.deck
        if card not in playable(rules, in_order({card, other}), tricks, broken).cards
    )
    return barred, frozenset(suit for suit in Suit if barred.issuperset(of_suit(rules.deck, suit)))


class HiddenCards:
    """Where the cards that a seat has not seen can be. `ai/dealer.py` deals them by these facts.

    A holder is another seat, or `FACE_DOWN`. `holders` gives each unseen card's possible holders, and `room`
    says how many cards each holder has.
    """

    def __init__(self, view: View, seat: int) -> None:
        self._view = view
        self._seat = seat
        rules = view.rules
        self._winner = view.tricks[0].winner if rules.kitty_size and view.tricks else None
        self._played: list[list[Card]] = [[] for _ in range(rules.players)]
        for trick in view.tricks:
            for player, card in trick.plays(rules.players):
                self._played[player].append(card)
        seen = view.hand + view.buried + tuple(card for cards in self._played for card in cards)
        unseen = without(rules.deck, seen)
        self.room = {
            each: rules.hand_size - len(self._played[each]) for each in range(rules.players) if each != seat
        }
        self.room[FACE_DOWN] = 0 if self._winner == seat else rules.kitty_size
        self.from_kitty: set[Card] = set()  # The kitty's winner can have had these only from the kitty.
        self.holders = {card: set(self.room) for card in unseen}
        self._rule_out()

    def _rule_out(self) -> None:
        view, holders = self._view, self.holders
        for player, card, in_first_trick in self._impossible():
            if player == self._winner and in_first_trick:
                self.from_kitty.add(card)
            elif card in holders:
                holders[card].discard(player)
        taker = (self._seat + view.pass_offset) % view.rules.players
        for card in set(view.passed) & holders.keys():
            holders[card] &= {taker, FACE_DOWN} if taker == self._winner else {taker}

    def _impossible(self) -> Iterator[tuple[int, Card, bool]]:
        """Yield each seat with a card that it did not hold, and whether that was in the first trick."""
        view = self._view
        rules = view.rules
        others = [seat for seat in range(rules.players) if seat != self._seat]
        if view.tricks or view.phase == Phase.PLAYING:
            # The lowest card held opens the first trick. If it is still to be played, it is ours.
            opener = view.tricks[0].cards[0] if view.tricks else view.hand[0]
            yield from (
                (seat, card, True) for seat in others for card in rules.deck if card.place < opener.place
            )
        for tell in ruled_out_by_play(rules, view.tricks):
            if tell.seat != self._seat:
                yield from ((tell.seat, card, tell.in_first_trick) for card in tell.cards)

    def game_with(self, dealt: Mapping[int, Cards], chance: Random) -> Game:
        """Return the whole game in which each holder has the cards `dealt` to it, which must fit the facts.

        What the seat never saw of the past, namely the kitty and the others' passes, is chosen at random.
        """
        view = self._view
        rules = view.rules
        seats = range(rules.players)
        hands = tuple(view.hand if seat == self._seat else dealt[seat] for seat in seats)
        face_down = dealt[FACE_DOWN]
        kitty, buried = (view.kitty, view.buried) if self._winner == self._seat else (face_down, ())
        # This is each seat's hand as it was just after the pass.
        after_pass = [{*hands[seat], *self._played[seat]} for seat in seats]
        if self._winner == self._seat:
            after_pass[self._seat] = (after_pass[self._seat] | set(buried)) - set(kitty)
        elif self._winner is not None:
            buried = face_down
            had = in_order(after_pass[self._winner] | set(face_down))
            given = view.passed if (self._seat + view.pass_offset) % rules.players == self._winner else ()
            certain = [card for card in had if card in self.from_kitty]
            possible = without(had, [*certain, *given, self._played[self._winner][0]])
            kitty = in_order(certain + chance.sample(possible, rules.kitty_size - len(certain)))
            after_pass[self._winner] = set(had) - set(kitty)
        passing = view.phase == Phase.PASSING
        taken = [0] * rules.players
        for trick in view.tricks:
            if trick.winner is not None:
                taken[trick.winner] += points_in(rules, trick.cards)

        def passed_by(seat: int) -> Cards:
            taker = (seat + view.pass_offset) % rules.players
            if passing or not view.pass_offset or self._seat in (seat, taker):
                return view.passed if seat == self._seat else view.received if taker == self._seat else ()
            return in_order(chance.sample(in_order(after_pass[taker]), rules.pass_count))

        return Game(
            rules,
            Phase(view.phase),
            turn=(self._seat, *(seat for seat in seats if seat != self._seat)) if passing else (self._seat,),
            hand_number=view.hand_number,
            pass_offset=view.pass_offset,
            hands=hands,
            passed=tuple(map(passed_by, seats)),
            kitty=kitty,
            buried=buried,
            tricks=view.tricks,
            hearts_broken=view.hearts_broken,
            trick_points=tuple(taken),
            sheet=view.whole_sheet,
        )
