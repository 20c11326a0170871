"""Every rule option, declared once. Parsing, checking and help all follow from the declaration."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args

from attrs import field, fields, frozen

from hearts_protocol.cards import DECK, JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Card, Cards, Suit, cards, of_suit
from hearts_protocol.errors import Code, Refusal
from hearts_protocol.rules.values import CardList, Flag, Number, OneOf, Values
from hearts_protocol.text import counted

MAX_HANDS = 1000
_USUALLY_REMOVED = {3: cards("2D"), 4: (), 5: cards("2C 2D"), 6: cards("2C 3C 2D 3D")}

Passing = Literal["rotate", "none", "left", "right", "across"]
OddCards = Literal["remove", "kitty"]
Moon = Literal["add", "subtract", "choose"]
Ties = Literal["play_on", "shared"]

T = TypeVar("T")


@frozen
class Option:
    name: str
    default: Any
    values: Values
    brief: str  # a few words for a value other than the default, which goes in at `{}`
    help: str

    def check(self, value: object) -> Any:
        try:
            return self.values.check(value)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None

    def parse(self, text: str) -> Any:
        try:
            return self.values.parse(text)
        except ValueError as error:
            raise invalid(f"{self.name} {error}", "bad_value") from None


def invalid(message: str, reason: str) -> Refusal:
    return Refusal(Code.INVALID_RULES, message, reason)


def _option(default: T, values: Values, brief: str, help: str) -> T:
    return field(default=default, metadata={"values": values, "brief": brief, "help": help})


@frozen(kw_only=True, cache_hash=True)
class Rules:
    """A table's rules. Every instance is playable: a bad value or a contradiction raises `Refusal`."""

    players: int = _option(4, Number(3, 6), "{} seats", "Seats at the table.")
    target: int = _option(100, Number(1, 10_000), "to {}", "The game ends when a total reaches this.")
    hands: int | None = _option(
        None,
        Number(1, MAX_HANDS, optional=True),
        "hands: {}",
        "End after this many hands, not at the target.",
    )
    passing: Passing = _option("rotate", OneOf(get_args(Passing)), "pass {}", "Where passed cards go.")
    odd_cards: OddCards = _option(
        "remove", OneOf(get_args(OddCards)), "{}", "What happens to cards that do not deal evenly."
    )
    remove: Cards | None = _option(None, CardList(), "without {}", "The cards taken out for an even deal.")
    queen_breaks_hearts: bool = _option(
        False, Flag(), "Q♠ breaks hearts", "Playing the Q♠ breaks hearts too."
    )
    jack_of_diamonds: int = _option(0, Number(-13, 0), "J♦ {}", "What the J♦ scores; -10 is usual.")
    forced_queen: bool = _option(
        False, Flag(), "forced queen", "A seat that cannot follow suit must discard the Q♠."
    )
    moon: Moon = _option("add", OneOf(get_args(Moon)), "moon: {}", "How shooting the moon scores.")
    ties: Ties = _option("play_on", OneOf(get_args(Ties)), "ties {}", "What a tie for lowest leads to.")

    def __attrs_post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option.check(getattr(self, name)))
        if self.remove is None:
            usual = () if self.odd_cards == "kitty" else _USUALLY_REMOVED[self.players]
            object.__setattr__(self, "remove", usual)
        for contradiction in self._contradictions():
            raise invalid(contradiction, "contradiction")

    def _contradictions(self) -> Iterator[str]:
        removed, odd = self.remove or (), len(DECK) % self.players
        if self.passing == "across" and self.players % 2:
            yield f"passing=across needs an even table, but players={self.players}."
        if self.odd_cards == "kitty":
            if removed:
                yield "remove takes cards out, but odd_cards=kitty plays with all 52."
        elif len(removed) != odd or len(set(removed)) != odd:
            yield f"With players={self.players}, remove must name {counted(odd, 'different card')}."
        for card in removed:
            if card in self.penalties:
                yield f"remove cannot name the {card.label}, which is a scoring card."
            elif card in self.card_points:
                yield f"remove cannot name the {card.label} when jack_of_diamonds={self.jack_of_diamonds}."

    def in_brief(self) -> list[str]:
        """A few words for each option that is not at its default."""
        return [
            option.brief.format(option.values.show(value))
            for name, option in OPTIONS.items()
            if (value := getattr(self, name)) not in (option.default, ())
        ]

    @cached_property
    def deck(self) -> Cards:
        return tuple(card for card in DECK if card not in (self.remove or ()))

    @cached_property
    def hand_size(self) -> int:
        return len(DECK) // self.players

    @cached_property
    def kitty_size(self) -> int:
        return len(self.deck) % self.players

    @cached_property
    def pass_count(self) -> int:
        return 3

    @cached_property
    def penalties(self) -> Mapping[Card, int]:
        """The penalty cards and what each costs. The moon needs all of them, and is worth their sum."""
        return dict.fromkeys(of_suit(DECK, Suit.HEARTS), 1) | {QUEEN_OF_SPADES: 13}

    @cached_property
    def card_points(self) -> Mapping[Card, int]:
        """Every card that scores, for better or worse."""
        bonus = {JACK_OF_DIAMONDS: self.jack_of_diamonds} if self.jack_of_diamonds else {}
        return {**self.penalties, **bonus}

    @cached_property
    def moon_points(self) -> int:
        return sum(self.penalties.values())

    def pass_offset(self, hand_number: int) -> int:
        """How many seats clockwise the pass goes in that hand; 0 holds."""
        offsets = {"left": 1, "right": self.players - 1, "across": self.players // 2, "none": 0}
        if self.passing != "rotate":
            return offsets[self.passing]
        cycle = ("left", "right", "none") if self.players % 2 else ("left", "right", "across", "none")
        return offsets[cycle[(hand_number - 1) % len(cycle)]]


OPTIONS: Mapping[str, Option] = {f.name: Option(f.name, f.default, **f.metadata) for f in fields(Rules)}
