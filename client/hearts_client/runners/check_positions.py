"""The positions that `hearts check` takes a bot through."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import orjson
from attrs import frozen

from hearts_protocol.game import state as hearts
from hearts_protocol.game.cards import Suit, cards, in_order, without
from hearts_protocol.game.rules import PRESETS, resolve_rules
from hearts_protocol.game.state import Deal, Game, Kind, shuffle_and_deal
from hearts_protocol.game.view import Occupant, project
from hearts_protocol.wire.codec import encode
from hearts_protocol.wire.messages import Prompt, Update

_NAMES = ("Zoë", "李", 'a "quoted" name', "back\\slash", "O'Neil", "🂡")
_PENALTIES = "2H 3H 4H 5H 6H 7H 8H 9H TH JH QH KH QS"
_PROMPT_FIELDS = ("id", "kind", "count", "options")


@frozen
class Trial:
    """One check, which is some prompts of one kind that the bot must answer legally."""

    title: str
    hint: str  # what a bot that fails here has most likely overlooked
    updates: list[tuple[dict[str, Any], Prompt]]  # as JSON objects


def _hand(rigged: str = "", **options: Any) -> list[Update]:
    """Return every prompt of one hand of random play. Seat 0 is dealt the `rigged` cards, if any."""
    rules = resolve_rules(options)
    chance = Random(0)
    deal = shuffle_and_deal(rules, chance)
    if rigged:
        rest = without(rules.deck, cards(rigged))
        deal = Deal((in_order(cards(rigged)), *(rest[seat::3] for seat in range(3))))
    game, happened = hearts.deal(Game(rules), deal)
    updates: list[Update] = []
    while game.turn and (asked := hearts.decision(game, seat := game.turn[0])):
        view = project(game, seat, tuple(map(Occupant, _NAMES[: rules.players])))
        updates.append(Update("check", happened, view, Prompt(len(updates) + 1, *asked)))
        game, happened = hearts.move(game, seat, chance.sample(asked.options, asked.count))
    return updates


def _whole(suit: Suit) -> str:
    return " ".join(rank + suit for rank in "23456789TJQKA")


def _trial(title: str, hint: str, updates: list[Update], wanted: Callable[[Update, Prompt], object]) -> Trial:
    chosen = [
        (orjson.loads(encode(each)), each.prompt)
        for each in updates
        if each.prompt and wanted(each, each.prompt)
    ]
    assert chosen, title
    return Trial(title, hint, chosen)


def _altered(title: str, hint: str, alter: Callable[[dict[str, Any]], object]) -> Trial:
    """Return a trial of one ordinary update, changed by `alter` to what a later server might send."""
    fields = orjson.loads(encode(_hand()[9]))
    alter(fields)
    return Trial(title, hint, [(fields, Prompt(**{k: fields["prompt"][k] for k in _PROMPT_FIELDS}))])


def first_prompt() -> Update:
    """Return an ordinary prompt, with which to find out whether a bot works at all."""
    return next(each for each in _hand() if each.prompt)


def trials() -> Iterator[Trial]:
    def kind(wanted: Kind) -> Callable[[Update, Prompt], bool]:
        return lambda _, prompt: prompt.kind == wanted

    def every(*_: object) -> bool:
        return True

    count = "Choose exactly prompt.count of prompt.options."
    usual = _hand()
    yield _trial("a pass", count, usual, kind(Kind.PASS))
    yield _trial(
        "the opening lead",
        "No trick is open: view.tricks is empty, and in Python position.trick is None.",
        usual,
        lambda u, p: p.kind == Kind.PLAY and not u.view.tricks,
    )
    yield _trial(
        "leading",
        "No trick is open: the last has a winner, and in Python position.trick is None.",
        usual,
        lambda u, _: u.view.tricks and u.view.tricks[-1].winner is not None,
    )
    yield _trial(
        "following and discarding",
        "Choose from the options: they are the suit led, or other cards if you have none of it.",
        usual,
        lambda u, _: u.view.tricks and u.view.tricks[-1].winner is None,
    )
    yield _trial(
        "a hand with no pass",
        "pass_offset is 0; passed and received are empty.",
        _hand(passing="none"),
        every,
    )
    loaded = _hand(_PENALTIES, passing="none")
    yield _trial(
        "nothing but penalty cards",
        "A heart or the Q♠ can be all that there is, even on the first trick.",
        loaded,
        lambda u, _: u.view.seat == 0,
    )
    one_suit = _hand(_whole(Suit.HEARTS), passing="none")
    yield _trial("a hand of one suit", "Three suits are empty.", one_suit, lambda u, _: u.view.seat == 0)
    for players in (3, 5, 6):
        sizes = "Seats, hands and tricks have other sizes, and some cards are out: see view.rules."
        yield _trial(f"{players} seats", sizes, _hand(players=players), every)
        yield _trial(
            f"burying the kitty at {players} seats",
            count,
            _hand(players=players, preset="kitty"),
            kind(Kind.BURY),
        )
    for cards_passed in (1, 4):
        yield _trial(f"a pass of {cards_passed}", count, _hand(pass_count=cards_passed), kind(Kind.PASS))
    moon = _hand(_whole(Suit.CLUBS), passing="none", moon="choose")
    yield _trial(
        "the choice after a moon",
        "The options are add and subtract, not cards; the hand is empty.",
        moon,
        kind(Kind.MOON),
    )
    for preset in list(PRESETS)[1:]:
        yield _trial(
            f"the preset {preset}",
            "Take what is legal from prompt.options.",
            _hand(preset=preset, players=6),
            every,
        )
    ignore = "Ignore whatever you do not know."
    yield _altered(
        "unknown fields", ignore, lambda f: [each.update(news=[{}]) for each in (f, f["view"], f["prompt"])]
    )
    yield _altered("an unknown event", ignore, lambda f: f["events"].append({"type": "sneezed"}))
    yield _altered("unknown rules", ignore, lambda f: f["view"]["rules"].update(jokers=2, moon="double"))
    bid = {"kind": "bid", "count": 1, "options": ["low", "high"]}
    yield _altered(
        "an unknown kind of prompt",
        count,
        lambda f: [f["prompt"].update(bid), f["view"].update(phase="bidding")],
    )
    yield _altered("a large prompt id", "Ids need up to 53 bits.", lambda f: f["prompt"].update(id=2**53 - 1))
    yield _altered("a long line", "A line can have up to 1 MiB.", lambda f: f.update(padding="." * 500_000))
