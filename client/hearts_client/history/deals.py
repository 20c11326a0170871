"""A hand to practise on: its cards, its rules and its opponents, with the player in seat 0."""

import hashlib
from datetime import date
from itertools import dropwhile

from attrs import evolve, frozen

from hearts_client.history.replay import Replay
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import DECK, in_order
from hearts_protocol.game.rules import Passing, Rules
from hearts_protocol.game.state import Deal, decision
from hearts_protocol.text import counted
from hearts_protocol.wire.commands import Create, Made, SetDeal
from hearts_protocol.wire.converter import converter

# Deal codes number these, so the order is for ever. The first stands in for people and other bots.
OPPONENTS = ("strong", "expert", "keen", "casual", "random")


@frozen
class Practice:
    title: str
    rules: Rules
    cards: Deal
    bots: tuple[str, ...]
    moves: tuple[Made, ...] = ()  # that have been made already
    first_time: tuple[str, int] | None = None  # who had these cards, and what they scored
    guided: bool = False

    @property
    def request(self) -> Create:
        deal = SetDeal(self.cards.hands, self.cards.kitty, self.moves)
        return Create(
            self.title,
            converter.unstructure(self.rules),
            self.bots,
            private=True,
            clock=0,
            hints=not self.guided,
            deal=deal,
        )


def one_hand(rules: Rules, passing: Passing) -> Rules:
    """Without what only matters over a whole game."""
    usual, passing = Rules(), "rotate" if passing == "left" else passing
    return evolve(rules, hands=1, passing=passing, target=usual.target, ties=usual.ties, exact_reset=False)


def deal_of_the_day(day: date) -> Practice:
    """By a hash and not by `random`, whose shuffle may change between versions of Python."""
    deck = sorted(DECK, key=lambda card: hashlib.sha256(f"{day.isoformat()} {card}".encode()).digest())
    passing: tuple[Passing, ...] = "left", "right", "across", "none"
    cards = Deal(tuple(in_order(deck[seat::4]) for seat in range(4)))
    rules = one_hand(Rules(), passing[day.toordinal() % 4])
    return Practice(f"Deal of {day.isoformat()}", rules, cards, ("strong",) * 3)


def from_a_game(replay: Replay, hand_number: int, seat: int, moves: int = 0) -> Practice:
    """That hand as that seat had it, after that many of its moves."""
    hand = [each for each in replay.moments if each.game.hand_number == hand_number]
    if not hand or hand[-1].game.turn:
        raise Failure(f"That game has {counted(replay.hands_scored, 'finished hand')}.")
    dealt, players = hand[0].game, hand[0].game.rules.players
    if not 0 <= seat < players:
        raise Failure(f"The seats in that game are 1 to {players}.")
    order = [(seat + step) % players for step in range(players)]
    known = dict(enumerate(replay.header.bots))
    made = [each.entry for each in hand if isinstance(each.entry, record.Move)][:moves]
    return Practice(
        f"Hand {hand_number} again",
        one_hand(dealt.rules, dealt.rules.direction(dealt.pass_offset)),
        Deal(tuple(dealt.hands[each] for each in order), dealt.kitty),
        tuple(str(known[each]) if known.get(each) in OPPONENTS else OPPONENTS[0] for each in order[1:]),
        tuple(Made(order.index(each.seat), each.choice) for each in made),
        (hand[-1].players[seat], hand[-1].game.sheet[-1].scores[seat]),
    )


def from_a_decision(replay: Replay, hand_number: int, seat: int, held: int, kind: str) -> Practice:
    """Up to the seat's decision of that kind, when it held that many cards."""
    hand = dropwhile(lambda each: each.game.hand_number < hand_number, replay.moments)
    for moves, moment in enumerate(hand):
        asked = decision(moment.game, seat)
        if asked and asked.kind == kind and len(moment.game.hands[seat]) == held:
            return from_a_game(replay, hand_number, seat, moves)
    raise ValueError("The seat made no such decision.")
