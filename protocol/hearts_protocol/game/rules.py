"""The options that a game's rules can have, the presets that name sets of them, and which are rated."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal, get_args

from attrs import frozen

from hearts_protocol.errors import Failure
from hearts_protocol.game.cards import DECK, JACK_OF_DIAMONDS, Card, Cards, Suit, cards, in_order, of_suit
from hearts_protocol.settings import (
    Flag,
    Number,
    OneOf,
    Setting,
    Text,
    declared,
    find_setting,
    invalid,
    read_setting,
    setting,
    wrong,
)
from hearts_protocol.text import MAX_NAME, counted, find_keyword, keyword, quote, suggest, tidy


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


PASS_CYCLE = 12  # After this many hands, the passing has come full circle at a table of any size.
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
        """Return a few words for each option that is not at its default, unless the table shows it anyway."""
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
        """Return how many seats clockwise the pass goes in that hand, or 0 if there is no pass."""
        offsets = {"left": 1, "right": self.players - 1, "across": self.players // 2, "none": 0}
        if self.passing != "rotate":
            return offsets[self.passing]
        cycle = ("left", "right", "none") if self.players % 2 else ("left", "right", "across", "none")
        return offsets[cycle[(hand_number - 1) % len(cycle)]]

    def direction(self, offset: int) -> Literal["none", "left", "right", "across"]:
        """Return the word for a pass that goes this many seats clockwise."""
        if offset in (0, 1):
            return "left" if offset else "none"
        return "right" if offset == self.players - 1 else "across"


OPTIONS = declared(Rules)


MAX_PRESETS = 50


@frozen
class Preset:
    summary: str
    options: dict[str, Any]


Presets = Mapping[str, Preset]

PRESETS: Presets = {
    "standard": Preset("The usual game.", {}),
    "beginner": Preset("No passing.", {"passing": "none"}),
    "kitty": Preset(
        "Leftover cards go to the first trick's winner, and the Q♠ breaks hearts.",
        {"odd_cards": "kitty", "queen_breaks_hearts": True},
    ),
    "omnibus": Preset("The J♦ scores -10.", {"jack_of_diamonds": -10}),
    "black-maria": Preset(
        "The Q♠ must be discarded at the first chance. For the British game of that name, see british.",
        {"forced_queen": True},
    ),
    "spot": Preset(
        "Hearts cost their rank and the Q♠ 25, in a game to 500.", {"scoring": "spot", "target": 500}
    ),
    "british": Preset(
        "Britain's Black Maria (not the preset black-maria): the K♠ and A♠ cost too, and play is freer.",
        {"scoring": "british", "passing": "right", "must_break_hearts": False, "first_trick_points": True},
    ),
    "partners": Preset("Opposite seats score together.", {"teams": True}),
}
_TYPED = {"preset": Setting("preset", "standard", Text(MAX_NAME), "A set of rules."), **OPTIONS}


def all_presets(*own: Presets) -> Presets:
    """Return the built-in presets and then each set of someone's own.

    Of two with one name, the later wins.
    """
    return dict(
        {keyword(name): (name, each) for some in (PRESETS, *own) for name, each in some.items()}.values()
    )


def resolve_rules(asked: Mapping[str, Any], own: Presets | None = None) -> Rules:
    """Return the rules for an optional `preset` and options on top of it, given as JSON values."""
    return Rules(**spelled_out(asked, own or {}))


def spelled_out(asked: Mapping[str, Any], own: Presets) -> dict[str, Any]:
    """Return the request with its preset replaced by that preset's options. It may be one of `own`."""
    preset: Mapping[str, Any] = {}
    options: dict[str, Any] = {}
    for name, value in asked.items():
        if keyword(name) == "preset":
            preset = _find_preset(value, all_presets(own)).options
        else:
            options[find_setting(name, OPTIONS).name] = value
    return {**preset, **options}


def typed_options(settings: Iterable[str]) -> dict[str, Any]:
    """Read options, and perhaps a preset, from `NAME=VALUE` as people type it."""
    options: dict[str, Any] = {}
    for name, value in (read_setting(text, _TYPED) for text in settings):
        both = [_TYPED[name].values.show(each) for each in (options.setdefault(name, value), value)]
        if keyword(both[0]) != keyword(both[1]) or (name != "preset" and options[name] != value):
            more = " To mix presets, name one and add options with --rule." if name == "preset" else ""
            raise invalid(f"{name}={both[0]} contradicts {name}={both[1]}.{more}", "contradiction")
    return options


def read_presets(written: object) -> Presets:
    """Read the `presets` table of a config file. Each may start from one that is built in or above it."""
    if not isinstance(written, dict) or not all(isinstance(each, dict) for each in written.values()):
        raise Failure("Write each preset as a heading, [presets.NAME], with its options under it.")
    if len(written) > MAX_PRESETS:
        raise Failure(f"There can be at most {MAX_PRESETS} presets.")
    presets: dict[str, Preset] = {}
    for name, table in written.items():
        try:
            if find_keyword(name, {**PRESETS, **presets}):
                raise Failure("That name is taken.")
            asked = {
                (found := find_setting(key, _TYPED)).name: found.read(value) for key, value in table.items()
            }
            if (base := find_keyword(asked.get("preset", ""), written)) and base not in presets:
                raise Failure(f"Move {quote(base)} above it.")
            options = spelled_out(asked, presets)
            presets[tidy(name, "Its name")] = Preset(Rules(**options).summary(), options)
        except Failure as failure:
            raise Failure(f"In the preset {quote(name)}: {failure}") from None
    return presets


def _find_preset(name: object, presets: Presets) -> Preset:
    if isinstance(name, str) and (found := find_keyword(name, presets)):
        return presets[found]
    hint = suggest(name if isinstance(name, str) else "", presets)
    raise invalid(f"There is no preset {quote(name)}. {hint}", "unknown_preset")


_LEAST_TARGET, _LEAST_HANDS = 100, 8
_LENGTH = ("target", "hands")
# What an option may be besides its default. One that is not listed is rated only at its default.
_ALSO_RATED: dict[str, tuple[object, ...]] = {
    "odd_cards": ("kitty",),  # Four players leave no odd cards.
    "remove": ((),),
    "queen_breaks_hearts": (True,),
    "moon": ("subtract", "choose", "auto"),
    "ties": ("shared",),
    "first_trick_points": (True,),
    "must_break_hearts": (False,),
}


def why_unrated(rules: Rules) -> str:
    """Return a clause that says why a game by these rules cannot be rated, or nothing if it can."""
    if rules.players != 4:
        return "it does not have four seats"
    for name, option in OPTIONS.items():
        if name not in _LENGTH and getattr(rules, name) not in (option.default, *_ALSO_RATED.get(name, ())):
            return "its rules are not standard"
    if rules.hands < _LEAST_HANDS if rules.hands else rules.target < _LEAST_TARGET:
        return f"it is shorter than {_LEAST_TARGET} points or {_LEAST_HANDS} hands"
    return ""


def check_can_be_rated(rules: Rules, has_time_limit: bool = False) -> None:
    """Raise `Refusal`, with the reason, if a rated game has been asked for on terms that rule one out."""
    if why := "it has a time limit" if has_time_limit else why_unrated(rules):
        raise invalid(f"Such a game cannot be rated, as {why}.", "contradiction")
