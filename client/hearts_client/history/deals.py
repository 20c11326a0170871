"""Hands to practise on, and the codes by which one is sent to a friend.

A code holds the cards themselves, so it tells nothing of any other deal. It is one number, written in
Crockford's base 32, and three characters that check it. The number is made of digits, each with its own base.
Their order and meaning must never change. So a new rule option needs a new form, with another first digit and
the option's digit after those of this form. Deals that do not use the option keep this form.
"""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import dropwhile
from math import comb, prod
from typing import Any, TypeVar

from attrs import evolve, frozen

from hearts_client.history.replay import Replay
from hearts_protocol import record
from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import DECK, Card, Cards, in_order, without
from hearts_protocol.game.rules import Passing, Rules
from hearts_protocol.game.state import Deal, decision
from hearts_protocol.text import bare_code, counted
from hearts_protocol.wire.commands import Create, Made, SetDeal
from hearts_protocol.wire.converter import converter

# Deal codes number these, so the order must not change. The first stands in for people and other bots.
OPPONENTS = ("strong", "expert", "keen", "casual", "random")
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_MISREAD = str.maketrans("OIL", "011")
_GROUP = 5  # characters between dashes
_CHECKS = 3  # characters that check the rest
_LONGEST = 60
_FORMS = (1, 2)
_SIZES = (4, 3, 5, 6)
_PASSES: tuple[Passing, ...] = ("left", "right", "across", "none")  # The deal of the day takes these in turn.
_BOTH = (False, True)
# These are the values that a code can hold for each option, with the usual one first.
OPTIONS: dict[str, Sequence[Any]] = {
    "odd_cards": ("remove", "kitty"),
    "queen_breaks_hearts": _BOTH,
    "jack_of_diamonds": range(0, -14, -1),
    "forced_queen": _BOTH,
    "moon": ("add", "subtract", "choose", "auto", "off"),
    "scoring": ("standard", "spot", "british"),
    "sun": range(1001),
    "no_trick_bonus": range(0, -6, -1),
    "first_trick_points": _BOTH,
    "must_break_hearts": (True, False),
    "pass_count": (3, 1, 2, 4),
    "teams": _BOTH,
}
_MISTYPED = "That is not a deal's code: a character is wrong or missing."
T = TypeVar("T")


@frozen
class Practice:
    """A hand to practise on: its cards, its rules and its opponents, with the player in seat 0."""

    title: str
    rules: Rules
    cards: Deal
    bots: tuple[str, ...]
    moves: tuple[Made, ...] = ()  # the moves that have been made already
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
    """Return the rules for a game of one hand, with the options for whole games at their defaults."""
    usual = Rules()
    passing = "rotate" if passing == "left" else passing
    return evolve(rules, hands=1, passing=passing, target=usual.target, ties=usual.ties, exact_reset=False)


def deal_of_the_day(day: date) -> Practice:
    """Shuffle by a hash of the date, since `random` may shuffle differently in another Python."""
    deck = sorted(DECK, key=lambda card: hashlib.sha256(f"{day.isoformat()} {card}".encode()).digest())
    cards = Deal(tuple(in_order(deck[seat::4]) for seat in range(4)))
    rules = one_hand(Rules(), _PASSES[day.toordinal() % 4])
    return Practice(f"Deal of {day.isoformat()}", rules, cards, ("strong",) * 3)


def from_a_game(replay: Replay, hand_number: int, seat: int, moves: int = 0) -> Practice:
    """Return a past hand to be played from that seat, with its first `moves` moves already made."""
    hand = [each for each in replay.moments if each.game.hand_number == hand_number]
    if not hand or hand[-1].game.turn:
        raise Failure(f"That game has {counted(replay.hands_scored, 'finished hand')}.")
    dealt = hand[0].game
    players = dealt.rules.players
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
    """Return a past hand, played up to the seat's decision of that kind when it `held` so many cards."""
    hand = dropwhile(lambda each: each.game.hand_number < hand_number, replay.moments)
    for moves, moment in enumerate(hand):
        asked = decision(moment.game, seat)
        if asked and asked.kind == kind and len(moment.game.hands[seat]) == held:
            return from_a_game(replay, hand_number, seat, moves)
    raise ValueError("The seat made no such decision.")


def code_of(practice: Practice) -> str:
    digits = list(_digits(practice))
    number = 0
    for digit, base in reversed(digits):
        number = number * base + digit
    length = -(-(prod(base for _, base in digits) - 1).bit_length() // 5)
    text = _written(number, length)
    text += _check(text)
    return "-".join(text[at : at + _GROUP] for at in range(0, len(text), _GROUP))


def _digits(practice: Practice) -> Iterator[tuple[int, int]]:
    """Yield each digit of the deal's code with its base, the least significant first."""

    def one_of(values: Sequence[T], value: T) -> tuple[int, int]:
        return values.index(value), len(values)

    rules = practice.rules
    passing: str = rules.direction(rules.pass_offset(1))
    yield from (one_of(_FORMS, 1), one_of(_SIZES, rules.players), one_of(_PASSES, passing))
    yield from (one_of(OPPONENTS, bot) for bot in practice.bots)
    options = [one_of(values, getattr(rules, name)) for name, values in OPTIONS.items()]
    yield one_of(_BOTH, unusual := any(digit for digit, _ in options))
    yield from options * unusual
    left = DECK
    for hand in practice.cards.hands:
        places = sorted(map(left.index, hand))
        yield sum(comb(place, nth) for nth, place in enumerate(places, 1)), comb(len(left), len(hand))
        left = without(left, hand)


def read_code(typed: str) -> Practice:
    """Return the deal that a code stands for. Raises `Failure` if it is mistyped.

    Case, spaces and dashes do not matter, and neither does a command that was copied with the code.
    """
    text = bare_code(typed).translate(_MISREAD)
    body = text[:-_CHECKS]
    if not 0 < len(body) < _LONGEST or set(text) - set(_ALPHABET) or text[-_CHECKS:] != _check(body):
        raise Failure(_MISTYPED)
    number = _Digits(sum(_ALPHABET.index(each) << 5 * place for place, each in enumerate(body)))
    if number.take(_FORMS) != 1:
        raise Failure("That code is from a newer Hearts. Upgrade to play it.")
    players, passing = number.take(_SIZES), number.take(_PASSES)
    bots = tuple(number.take(OPPONENTS) for _ in range(players - 1))
    unusual = number.take(_BOTH)
    options = {name: number.take(values) if unusual else values[0] for name, values in OPTIONS.items()}
    left = DECK
    hands = []
    for _ in range(players):
        hands.append(number.take_hand(left, len(DECK) // players))
        left = without(left, hands[-1])
    kitty = options["odd_cards"] == "kitty"
    rules = Rules(players=players, passing=passing, remove=() if kitty else left, **options)
    return Practice("A shared deal", one_hand(rules, rules.passing), Deal(tuple(hands), left * kitty), bots)


class _Digits:
    """Reads back, in the same order, the digits that `_digits` yields."""

    def __init__(self, number: int) -> None:
        self._number = number

    def _next(self, base: int) -> int:
        self._number, digit = divmod(self._number, base)
        return digit

    def take(self, values: Sequence[T]) -> T:
        return values[self._next(len(values))]

    def take_hand(self, among: Cards, size: int) -> Cards:
        rank = self._next(comb(len(among), size))
        hand = list[Card]()
        for place in reversed(range(len(among))):
            if len(hand) < size and (below := comb(place, size - len(hand))) <= rank:
                rank -= below
                hand.insert(0, among[place])
        return tuple(hand)


def _written(number: int, length: int) -> str:
    return "".join(_ALPHABET[number >> 5 * place & 31] for place in range(length))


def _check(body: str) -> str:
    return _written(int.from_bytes(hashlib.sha256(body.encode()).digest()), _CHECKS)
