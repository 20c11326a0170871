"""Whatever the coach says is held against the whole game, hidden cards included."""

import re
from collections import Counter

import pytest

from hearts_client.coach import dangers, facts
from hearts_client.coach.hints import hint
from hearts_client.sdk import Suit
from hearts_protocol.game import state as engine
from hearts_protocol.game.cards import cards, of_suit
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.scoring import HandScore
from tests.support.claims import Case, card_in, check, games, seat_on_turn
from tests.support.positions import dealt, play, position, rigged_deal

pytestmark = pytest.mark.usefixtures("quick_hints")

WARNINGS = {
    r"P(\d) may be shooting the moon, with (?:all (\d+) points|the only point) so far\.": lambda c, at, n: (
        c.takers() == {int(at): int(n or 1)} and int(at) != c.seat
    ),
    r"Any card stops it now\.": lambda c: all(map(c.stops, c.seen.options)),
    r"The (\S+) stops it now\.": lambda c, card: (
        c.stops(card_in(card)) and (card_in(card) == c.card or c.card not in dangers.moon_stoppers(c.seen))
    ),
    r"To stop it, someone else must take a point\.": lambda c: (
        len(c.takers()) == 1 and sum(c.takers().values()) < c.rules.moon_points
    ),
    r"Your (\S+) beats every heart still out\.": lambda c, card: (
        card_in(card) in c.hand and card_in(card) > max(of_suit(c.out, Suit.HEARTS))
    ),
}


def test_every_warning_of_a_moon_is_true():
    seen = Counter()
    for game in games():
        case = Case(game, engine.decision(game, game.turn[0]).options[-1:])
        if dangers.shooter(case.seen) is not None:
            check(case, dangers.moon_warning(case.seen, case.card), WARNINGS, seen)
    assert (set(seen), seen.total() > 1000) == (set(WARNINGS), True)


@pytest.mark.parametrize(("passed", "is_sure"), [("AC 2D 3D", True), ("2D 3D 4D", False)])
def test_a_card_is_sure_to_win_if_the_higher_one_was_passed_to_a_seat_that_has_played(passed, is_sure):
    rules = Rules()
    deal = rigged_deal(rules, f"KC {passed}", "", "", "2C 2S 3S 4S")
    game = engine.deal(engine.Game(rules, hand_number=1), deal)[0]  # The second hand passes to the right.
    for seat, given in enumerate([cards(passed), game.hands[1][-3:], game.hands[2][-3:], cards("2S 3S 4S")]):
        game = engine.move(game, seat, given)[0]
    seen = seat_on_turn(play(game, "2C"))
    assert (seen.seat, card_in("A♣") in seen.unseen) == (0, True)
    assert facts.is_sure_to_win(seen, card_in("K♣")) == is_sure


def test_a_heart_stops_the_moon_if_a_card_that_we_passed_must_take_the_trick():
    """Seat 1 passed the Q♦ to seat 2. If the 2♦ is out too, seat 2 may duck with it."""
    for is_out, stoppers in ((False, ["4H", "5H"]), (True, [])):
        pile = "2C 2H" + ("" if is_out else " 2D")
        game = position("3D 2S", "4H 5H", "QD 3S", "4S 5S", taken={0: pile})
        seen = seat_on_turn(play(game._replace(passed=((), cards("QD"), (), ()), pass_offset=1), "3D"))
        assert dangers.moon_stoppers(seen) == stoppers


def ending(game, card):
    """The game at the end of the hand, if everyone plays high after this card."""
    game = engine.move(game, game.turn[0], [card])[0]
    while game.turn and game.phase == "playing":
        game = engine.move(game, game.turn[0], [max(engine.decision(game, game.turn[0]).options)])[0]
    return game


@pytest.mark.slow
def test_what_a_hint_says_of_a_choice_that_cannot_matter_comes_true():
    seen_words = Counter()
    late = [each for each in games() if len(each.hands[each.turn[0]]) == 2]
    threatened = [each for each in late if dangers.moon_is_obvious(seat_on_turn(each))]
    for game in late[::7] + threatened[:10]:
        seen = seat_on_turn(game)
        found = hint(seen)
        end = ending(game, found.choice[0])
        won = [trick.winner == seen.seat for trick in end.tricks[-2:]]
        claims = {
            "you take every trick": all(won),
            "you will win no more tricks": not any(won),
            "came to the same score": len({row.points for row in found.table}) == 1,
            "a rival shot the moon in every deal": end.sheet and end.sheet[-1].moon not in (None, seen.seat),
        }
        said = [words for words in claims if words in found.advice]
        assert all(claims[words] for words in said), found.advice
        seen_words.update(said)
    assert set(seen_words) == set(claims)


def test_a_moon_that_is_plainly_on_is_always_mentioned():
    plain = [
        seen for game in games() if dangers.moon_is_obvious(seen := seat_on_turn(game)) and len(seen.hand) < 6
    ]
    assert ["shooting the moon" in hint(seen).warning for seen in plain[:8]] == [True] * 8


def test_advice_that_passes_over_a_stopper_says_what_it_risks():
    late = (
        seen
        for game in games()
        if len((seen := seat_on_turn(game)).hand) < 8 and dangers.moon_is_obvious(seen)
    )
    hints = ((seen, hint(seen)) for seen in late if 0 < len(dangers.moon_stoppers(seen)) < len(seen.options))
    assert "risks the moon" in next(
        h.advice for seen, h in hints if h.choice[0] not in dangers.moon_stoppers(seen)
    )


@pytest.mark.parametrize("totals", [(), (60, 88, 55, 70)])
@pytest.mark.slow
def test_a_hint_explains_every_better_looking_figure(totals):
    late = [
        game for game in games() if game.rules == dealt().rules and len(game.hands[game.turn[0]]) in (4, 5)
    ]
    outdone = 0
    for game in late[::5][:50]:
        found = hint(seat_on_turn(game._replace(sheet=(HandScore(totals, totals, None),) * bool(totals))))
        advised, *others = found.table
        assert (advised.choice, advised.winning is not None) == (found.choice, bool(totals))
        if any(row.points < advised.points - 0.3 for row in others):
            outdone += 1
            assert re.search(
                "the game|helps your rivals|margin of error|too many points|close choice", found.advice
            )
    assert outdone
