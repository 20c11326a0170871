"""Two games that differ only in cards that a seat cannot know send that seat the very same bytes."""

from random import Random

import pytest
from hypothesis import given, settings

from hearts_protocol.errors import Refusal
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import in_order
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Deal, Game, shuffle_and_deal
from hearts_protocol.wire.codec import encode
from tests.support.cup import Cup
from tests.support.positions import random_options, seeds
from tests.support.systems import WINDOWS
from tests.support.venue import Venue


def random_opening(rules, deal, chance, length):
    """Up to `length` moves, stopping short of the one that scores the hand."""
    game, moves = engine.deal(Game(rules), deal)[0], []
    while len(moves) < length:
        seat = chance.choice(game.turn)
        asked = engine.decision(game, seat)
        choice = chance.sample(asked.options, asked.count)
        after, _ = engine.move(game, seat, choice)
        if after.phase in ("scored", "over", "moon"):
            break
        game = after
        moves.append((seat, choice))
    return game, moves


def swapped(deal, moves, one, other):
    def swap(cards):
        return [{one: other, other: one}.get(card, card) for card in cards]

    hands = tuple(in_order(swap(hand)) for hand in deal.hands)
    return Deal(hands, in_order(swap(deal.kitty))), [(seat, swap(choice)[::-1]) for seat, choice in moves]


def is_legal(rules, deal, moves, turn):
    game = engine.deal(Game(rules), deal)[0]
    try:
        for seat, choice in moves:
            game, _ = engine.move(game, seat, choice)
    except Refusal:
        return False
    return game.turn == turn  # Who holds the opening club is there for all to see.


def rearranged(game, deal, moves, seat, chance):
    """Shuffle the unknown cards by swaps, keeping those after which every move is still legal."""
    known = {*deal.hands[seat], *game.hands[seat], *(card for trick in game.tricks for card in trick.cards)}
    if seat == game.kitty_winner:
        known |= {*game.kitty, *game.buried}
    unknown = [card for card in game.rules.deck if card not in known]
    face_down = [card for card in (*game.kitty, *game.buried) if card in unknown]
    for one in (face_down * 2 + chance.sample(unknown, len(unknown)))[:16]:
        candidate = swapped(deal, moves, one, chance.choice(unknown))
        if is_legal(game.rules, *candidate, game.turn):
            deal, moves = candidate
    return deal, moves


def lines_sent(options, deal, moves, seat, updates):
    """To the seat, to it when it resumes, to a house bot that takes it over, and to someone who watches."""
    venue = Venue()
    venue.house_awake = False
    venue.dealer = lambda *_: deal
    people = venue.table(options["players"], hello={"updates": updates}, **options)
    venue.dealer = shuffle_and_deal
    for mover, choice in moves:
        people[mover].say("move", prompt=people[mover].prompt["id"], choice=choice)
    assert not any(person.heard("error") for person in people)
    watcher, resumed = venue.enter("Watcher"), venue.enter(token=people[seat].token)
    watcher.say("list")
    watcher.say("watch", table="kitchen")
    people[seat - 1].say("leave")
    resumed.say("leave")
    asked = [encode(ask.update) for _, ask in venue.asks if ask.seat == seat]
    return people[seat].lines, resumed.lines, watcher.lines, asked


def compare(seed, **fixed):
    chance = Random(seed)
    options = random_options(chance, **fixed)
    rules = Rules(**options)
    seat, deal = chance.randrange(rules.players), shuffle_and_deal(rules, chance)
    game, moves = random_opening(rules, deal, chance, chance.randrange(60))
    other = rearranged(game, deal, moves, seat, chance)
    updates = chance.choice(["all", "turns"])
    assert lines_sent(options, *other, seat, updates) == lines_sent(options, deal, moves, seat, updates)
    return game, other[0], deal


@settings(max_examples=10 if WINDOWS else 100)  # Each makes several stores, which is slow under Wine.
@given(seeds)
@pytest.mark.slow
def test_rearranging_the_cards_a_seat_cannot_know_changes_nothing_it_is_sent(seed):
    compare(seed)


@pytest.mark.slow
def test_nor_does_rearranging_the_kitty_and_the_buried_cards():
    results = [compare(seed, odd_cards="kitty", players=(3, 5, 6)[seed % 3]) for seed in range(60)]
    assert sum(bool(game.buried) and other.kitty != deal.kitty for game, other, deal in results) >= 10


def heard_in_a_duplicate_round(seed, deals):
    """All that the slow table, and a second connection, can learn while the other table plays every hand."""
    chance, dealt = Random(seed), {}
    options = random_options(chance, hands=2)
    size = options["players"]

    def deal(rules, of_the_hand):
        """The first hand is the same whatever the `deals`."""
        return dealt.setdefault(of_the_hand.random(), shuffle_and_deal(rules, Random(deals * len(dealt))))

    cup = Cup(
        2 * size,
        Venue(seed, dealer=deal),
        duplicate=True,
        rules=options,
        hello={"updates": chance.choice(["all", "turns"])},
    )
    fast = cup.at_the_table_of(cup.clients[0])
    slow = [each for each in cup.clients if each not in fast]
    assert sorted(each.view["hand"] for each in fast) == sorted(each.view["hand"] for each in slow)
    stranger, second = cup.venue.enter("Zed"), cup.venue.enter(token=slow[0].token, look_only=True)
    stranger.say("list", follow=True)
    cup.play(fast)
    fast[0].say("leave")
    for talker in fast:
        talker.say("say", text=f"I took {talker.view['totals']}")
        talker.say("create_tournament", tournament=str(talker.view["totals"]))
        talker.say("create", table=str(talker.view["totals"]))
    assert fast[1].refused("replay", game=fast[1].last("update")["setup"]["game"])["reason"] == "sealed"
    cup.venue.wait(2)
    for asker in (stranger, second, cup.organiser, *slow):
        for table in (1, 2):
            asker.say("replay", game=table)
            asker.say("watch", table=f"cup 1.{table}")
            asker.say("queue", table=f"cup 1.{table}")
        for command in ("history", "leaderboard", "list", "tournaments", "board", "export", "results"):
            asker.say(command, tournament="cup", round=1)
    heard = [list(each.lines) for each in (stranger, second, cup.organiser, *slow)]
    return cup, heard, [each.view["totals"] for each in fast[1:]]


@settings(max_examples=8)
@given(seeds)
@pytest.mark.slow
def test_nothing_tells_of_a_duplicate_hand_that_another_table_has_yet_to_play(seed):
    (_, heard, _), (_, heard_otherwise, _) = (heard_in_a_duplicate_round(seed, deals) for deals in (1, 2))
    assert heard == heard_otherwise


def test_when_the_round_ends_it_is_all_open_and_counted():
    (cup, _, totals), (_, _, other_totals) = (heard_in_a_duplicate_round(3, deals) for deals in (1, 2))
    assert totals != other_totals
    cup.play()
    ada = cup.clients[0]
    deals = [
        next(e for e in ada.say("replay", game=game)[0]["lines"] if e["type"] == "deal") for game in (1, 2)
    ]
    assert deals[0] == deals[1]
    assert [ada.say("leaderboard")[0]["you"][each] for each in ("games", "hands")] == [1, 2]
    assert ada.say("say", id=1, text="Well played")[0]["type"] == "ok"
