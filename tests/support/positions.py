"""Positions written as text, and ways to play on from them."""

from random import Random

from hypothesis import strategies as st

from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import DECK, cards, in_order, without
from hearts_protocol.game.rules import OPTIONS, Rules
from hearts_protocol.game.scoring import HandScore, score_hand
from hearts_protocol.game.state import Deal, Game, Phase, shuffle_and_deal
from hearts_protocol.game.tricks import Trick
from hearts_protocol.settings import Flag, Number, OneOf

HEARTS = "2H 3H 4H 5H 6H 7H 8H 9H TH JH QH KH AH"


def position(*hands, taken=None, first_trick=False, broken=False, totals=None, kitty="", **options):
    """Seat 0 is to lead. `taken` has the cards that seats have won so far."""
    rules = Rules(players=len(hands), **options)
    taken = {} if first_trick else taken or {0: "2C"}
    sheet = (HandScore(tuple(totals), tuple(totals), None),) if totals else ()
    return Game(
        rules,
        Phase.PLAYING,
        turn=(0,),
        hand_number=len(sheet) + 1,
        hands=tuple(in_order(cards(hand)) for hand in hands),
        passed=((),) * len(hands),
        kitty=cards(kitty),
        tricks=tuple(Trick(seat, cards(pile), seat) for seat, pile in taken.items()),
        hearts_broken=broken,
        trick_points=(0,) * len(hands),
        sheet=sheet,
    )


def play(game, text):
    for card in text.split():
        game, _ = engine.move(game, game.turn[0], [card])
    return game


def legal(game):
    return " ".join(engine.decision(game, game.turn[0]).options)


def dealt(seed=0, **options):
    rules = Rules(**options)
    return engine.deal(Game(rules), shuffle_and_deal(rules, Random(seed)))[0]


def rigged_deal(rules, *hands, kitty=""):
    """Each seat holds the cards written for it, and the rest of the deck in order."""
    hands = [list(cards(hand)) for hand in (*hands, *[""] * (rules.players - len(hands)))]
    rest = list(without(rules.deck, [card for hand in hands for card in hand] + list(cards(kitty))))
    for hand in hands:
        while len(hand) < rules.hand_size:
            hand.append(rest.pop(0))
    return Deal(tuple(map(in_order, hands)), in_order([*cards(kitty), *rest]))


def scores(*piles, moon=None, **options):
    rules = Rules(players=len(piles), **options)
    return score_hand(rules, (), [cards(pile) for pile in piles], moon or rules.moon).scores


def random_step(game, chance):
    if game.needs_deal:
        return engine.deal(game, shuffle_and_deal(game.rules, chance))[0]
    seat = chance.choice(game.turn)
    asked = engine.decision(game, seat)
    return engine.move(game, seat, chance.sample(asked.options, asked.count))[0]


def random_options(chance, **fixed):
    """Draws from every declared option, so that a new one is covered without being added here."""
    while True:
        options = {}
        for name, option in OPTIONS.items():
            match option.values:
                case _ if name != "players" and chance.random() < 0.4:
                    continue
                case Flag():
                    options[name] = chance.random() < 0.5
                case OneOf(words):
                    options[name] = chance.choice(words)
                case Number(low, high):
                    options[name] = chance.randint(low, min(high, 3 if name == "hands" else 60))
                case _:
                    options[name] = chance.sample(DECK, len(DECK) % options["players"])
        try:
            Rules(**options | fixed)
        except Refusal:
            continue
        return options | fixed


seeds = st.integers(0, 2**32)


def rigged_dealer(*hand, **kitty):
    """Return a dealer for a `Venue`, which always gives that `rigged_deal`."""
    return lambda rules, _: rigged_deal(rules, *hand, **kitty)
