"""The book of puzzles, which is also a test for bots: `python -m tests.benchmarks.puzzles score BOT...`.

`make THEME...` finds those themes' positions afresh, in self-play. Training never sees them.
"""

import itertools
import sys
from collections import Counter
from random import Random

import orjson
from attrs import evolve

from hearts_client.coach import dangers
from hearts_client.coach.notebook import BOOK, THEMES, book
from hearts_client.coach.study import set_puzzle
from hearts_client.reasoning.situation import equal_cards
from hearts_client.sdk import JACK_OF_DIAMONDS, QUEEN_OF_SPADES, Position, World
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from hearts_protocol.game.state import shuffle_and_deal
from hearts_protocol.game.view import Occupant
from hearts_protocol.wire.converter import converter
from tests.benchmarks.playing import bot_called

EACH = 12
PLAYERS = tuple(map(Occupant, ("You", "Otter", "Heron", "Badger")))
# Where a theme is worth looking for.
LIKELY = {
    "stop": dangers.moon_is_obvious,
    "shoot": lambda p: (
        p.scorers == [p.seat] and p.penalties_taken(p.seat) not in (1, 2, 13) and len(p.hand) < 9
    ),
    "queen": lambda p: QUEEN_OF_SPADES in (*p.hand, *(p.trick.cards if p.trick else ())) and len(p.hand) < 10,
    "pass": lambda p: p.count > 1 and 0 < len([card for card in p.hand if card.suit == "S"]) < 4,
    "jack": lambda p: JACK_OF_DIAMONDS not in p.played and len(p.hand) < 9,
    "game": lambda p: QUEEN_OF_SPADES in p.options and p.trick and len(p.hand) < 10,
}


def hand_for(theme, chance):
    rules = Rules(jack_of_diamonds=-10 * (theme == "jack"))
    totals = tuple(
        chance.sample([chance.randint(55, 70), chance.randint(55, 70), 80, chance.randint(87, 95)], 4)
    )
    sheet = (HandScore(totals, totals, None),) * (theme == "game")
    game = engine.Game(rules, hand_number=len(sheet), sheet=sheet)
    return World(engine.deal(game, shuffle_and_deal(rules, chance))[0])


def found(theme):
    """At most one from a hand."""
    strong = bot_called("strong")
    for number in itertools.count():
        world = hand_for(theme, chance := Random(f"{theme} {number}"))
        while world.turn is not None and (theme != "pass" or not world.position().played):
            seen = world.position()
            names = [PLAYERS[(seat - seen.seat) % 4] for seat in range(4)]
            position, usual = (
                Position(evolve(seen.view, players=tuple(names)), seen.prompt),
                strong.decide(seen),
            )
            wanted = (position.count > 1) == (theme == "pass") and LIKELY[theme](position)
            if (
                wanted
                and len({equal_cards(position, each, position.options) for each in position.options}) > 2
            ):
                puzzle = set_puzzle(position, tuple(chance.sample(usual, position.count - 1)))
                if puzzle and puzzle.theme == theme:
                    yield puzzle
                    break
            world = world.after(*usual)


def make(*themes):
    for theme in themes:
        new = list(itertools.islice(found(theme), EACH))
        book.cache_clear()
        both = [*(each for each in book() if each.theme != theme), *new]
        by_theme = [[each for each in both if each.theme == name] for name in THEMES]
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(*by_theme)))
        BOOK.write_bytes(b"".join(orjson.dumps(converter.unstructure(each)) + b"\n" for each in in_turn))
        print(theme, flush=True)


def score(*names):
    for name in names:
        bot, right, puzzles = bot_called(name), Counter(), [each for each in book() if not each.given]
        for each in puzzles:
            right[each.theme] += bot.decide(Position(each.view, each.prompt))[0] in each.answers
        print(f"{name}: {right.total()} of {len(puzzles)}; {dict(right)}")


if __name__ == "__main__":
    {"make": make, "score": score}[sys.argv[1]](*sys.argv[2:])
