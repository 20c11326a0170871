"""Every rule option, and what follows directly from them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, get_args

from attrs import frozen

from hearts_protocol.game.cards import DECK, JACK_OF_DIAMONDS, Card, Cards, Suit, cards, of_suit
from hearts_protocol.game.rules.card_list import CardList
from hearts_protocol.settings.declaring import declared, invalid, setting
from hearts_protocol.settings.values import Flag, Number, OneOf
from hearts_protocol.text import counted

PASS_CYCLE = 12  # hands, after which every table's passing has come round
MAX_HANDS = 1000
_USUALLY_REMOVED = {3: cards("2D"), 4: (), 5: cards("2C 2D"), 6: cards("2C 3C 2D 3D")}
_PENALTY_SPADES = {"standard": {"QS": 13}, "spot": {"QS": 25}, "british": {"QS": 13, "KS": 10, "AS": 7}}

Passing = Literal["rotate", "none", "left", "right", "across"]
OddCards = Literal["remove", "kitty"]
Moon = Literal["add", "subtract", "choose", "auto", "off"]
Scoring = Literal["standard", "spot", "british"]
Ties = Literal["play_on", "shared"]


@frozen(kw_only=True, cache_hash=True)
class Rules:
    """A table's rules. Every instance is playable: a bad value or a contradiction raises `Refusal`."""

    players: int = setting(4, Number(3, 6), "Seats at the table.")
    target: int = setting(
        100, Number(1, 10_000, (26, 50, 75, 100, 150, 200, 500)), "The game ends when a total reaches this."
    )
    hands: int | None = setting(
        None,
        Number(1, MAX_HANDS, (1, 2, 4, 8, 12, 16), optional=True),
        "End after this many hands, not at the target.",
    )
    passing: Passing = setting("rotate", OneOf(get_args(Passing)), "Where passed cards go.", "passing: {}")
    odd_cards: OddCards = setting(
        "remove", OneOf(get_args(OddCards)), "What happens to cards that do not deal evenly.", "{}"
    )
    remove: Cards | None = setting(None, CardList(), "The cards taken out for an even deal.", "no {}")
    queen_breaks_hearts: bool = setting(False, Flag(), "Playing the Q♠ breaks hearts too.", "Q♠ breaks ♥")
    jack_of_diamonds: int = setting(
        0, Number(-13, 0, (-10, -5, 0)), "What the J♦ scores; -10 is usual.", "J♦ {}"
    )
    forced_queen: bool = setting(
        False, Flag(), "A seat that cannot follow suit must discard the Q♠.", "forced Q♠"
    )
    moon: Moon = setting("add", OneOf(get_args(Moon)), "How shooting the moon scores.", "moon: {}")
    ties: Ties = setting("play_on", OneOf(get_args(Ties)), "What a tie for lowest leads to.", "ties {}")
    scoring: Scoring = setting(
        "standard", OneOf(get_args(Scoring)), "What the penalty cards cost.", "{} scoring"
    )
    sun: int = setting(
        0, Number(0, 1000, (0, 39, 52, 86, 258)), "What a moon with every trick is worth instead.", "sun {}"
    )
    no_trick_bonus: int = setting(0, Number(-5, 0), "What a seat scores for taking no trick.", "no trick {}")
    exact_reset: bool = setting(False, Flag(), "A total of exactly the target is halved.", "exact reset")
    first_trick_points: bool = setting(
        False, Flag(), "Penalty cards may be discarded on the first trick.", "1st-trick points"
    )
    must_break_hearts: bool = setting(
        True, Flag(), "Hearts cannot be led until one has been played.", "♥ led freely"
    )
    pass_count: int = setting(3, Number(1, 4), "How many cards are passed.", "pass {}")
    teams: bool = setting(False, Flag(), "Opposite seats are partners, and share their score.", "partners")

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
        if self.teams and self.players % 2:
            yield f"teams=true needs an even table, but players={self.players}."
        if self.sun and self.moon == "off":
            yield f"sun={self.sun} is a kind of moon, but moon=off."
        if self.odd_cards == "kitty":
            if removed:
                yield "remove takes cards out, but odd_cards=kitty plays with all 52."
        elif removed and not odd:
            yield f"With players={self.players} the deal is even, so there is nothing to remove."
        elif len(removed) != odd or len(set(removed)) != odd:
            yield f"With players={self.players}, remove must name {counted(odd, 'different card')}."
        for card in removed:
            if card in self.penalties:
                yield f"remove cannot name the {card.label}, a scoring card when scoring={self.scoring}."
            elif card in self.card_points:
                yield f"remove cannot name the {card.label} when jack_of_diamonds={self.jack_of_diamonds}."

    def in_brief(self) -> list[str]:
        """A few words for each option that is not at its default, bar those that the table itself shows."""
        return [
            option.brief.format(option.values.show(value))
            for name, option in OPTIONS.items()
            if option.brief and (value := getattr(self, name)) not in (option.default, ())
        ]

    def summary(self) -> str:
        length = counted(self.hands, "hand") if self.hands else f"to {self.target}"
        return " · ".join([f"{self.players} seats", length, *self.in_brief()])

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
    def sides(self) -> tuple[tuple[int, ...], ...]:
        """The seats that score together: each alone, or with the one opposite."""
        count = self.players // 2 if self.teams else self.players
        return tuple(tuple(range(first, self.players, count)) for first in range(count))

    def side_of(self, seat: int) -> tuple[int, ...]:
        return self.sides[seat % len(self.sides)]

    @cached_property
    def penalties(self) -> Mapping[Card, int]:
        """The penalty cards and what each costs. The moon needs all of them, and is worth their sum."""
        hearts = {card: card.rank if self.scoring == "spot" else 1 for card in of_suit(DECK, Suit.HEARTS)}
        return hearts | {Card(text): points for text, points in _PENALTY_SPADES[self.scoring].items()}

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

    def direction(self, offset: int) -> Literal["none", "left", "right", "across"]:
        """Of a pass that goes so many seats clockwise."""
        if offset in (0, 1):
            return "left" if offset else "none"
        return "right" if offset == self.players - 1 else "across"


OPTIONS = declared(Rules)
