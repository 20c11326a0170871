"""Scores and draws."""

import itertools
from collections import Counter
from random import Random

import pytest

from hearts_protocol.game.rules import Rules
from hearts_protocol.results import Result
from hearts_server.ratings import GameOutcome
from hearts_server.tournament import draws
from hearts_server.tournament.standings import score_round
from hearts_server.tournament.state import Fixture, Hand
from tests.support.cup import Cup
from tests.support.positions import rigged_dealer
from tests.support.venue import Venue


def fixture(players, *hands, stood_in=(), **rest):
    made = [*stood_in, *[(0, 0, 0, 0)] * len(hands)]
    played = tuple(Hand(scores, made[n]) for n, scores in enumerate(hands))
    return Fixture(1, "t", 1, tuple(each if each != "-" else None for each in players), played, True, **rest)


def scores(*fixtures, duplicate=False, **rules):
    return {
        name: each.score for name, each in score_round(Rules(**rules), fixtures, duplicate).by_player.items()
    }


def test_a_score_is_the_points_a_hand_fewer_than_the_other_sides_took():
    assert scores(fixture("abc-", (2, 8, 8, 8), (26, 0, 0, 0))) == {"a": -10, "b": 3.33, "c": 3.33}
    assert scores(fixture("abcd", (6, 20, 6, 20)), teams=True) == {"a": 14, "b": -14, "c": 14, "d": -14}


def test_in_duplicate_the_luck_of_the_cards_cancels_out():
    alike = scores(fixture("abcd", (0, 26, 26, 26)), fixture("efgh", (0, 26, 26, 26)), duplicate=True)
    assert set(alike.values()) == {0}
    fixtures = fixture("a---", (2, 8, 8, 8)), fixture("b---", (5, 7, 7, 7))  # Leads of 6 and 2.
    assert score_round(Rules(), fixtures, True).share == 0.6
    assert scores(*fixtures, duplicate=True) == {"a": 4.8, "b": -1.6}


def test_where_the_tables_disagree_the_comparison_adds_no_luck():
    fixtures = fixture("a---", (2, 8, 8, 8)), fixture("b---", (8, 6, 6, 6))
    assert scores(*fixtures, duplicate=True) == scores(*fixtures) == {"a": 6, "b": -2}


def test_a_hand_that_only_one_table_reached_is_scored_against_that_table():
    longer = fixture("a---", (5, 7, 7, 7), (2, 8, 8, 8))
    assert scores(longer, fixture("b---", (5, 7, 7, 7)), duplicate=True) == {"a": 3, "b": 0}


def test_hands_that_were_never_finished_count_as_nothing():
    assert scores(fixture("a---", (2, 8, 8, 8)), hands=4) == {"a": 1.5}


def test_a_stand_in_wins_no_hand_and_a_seat_that_goes_to_it_loses_the_round():
    hands = (2, 8, 8, 8), (2, 8, 8, 8)
    assert scores(fixture("ab--", *hands, stood_in=[(7, 7, 0, 0)])) == {"a": 3, "b": -2}
    away = GameOutcome(1, (Result(0, "a", "human", 0, gone="away"),))
    assert scores(fixture("ab--", *hands, stood_in=[(8, 0, 0, 0)], outcome=away)) == {"a": -2, "b": -2}


def test_a_hand_that_was_dealt_afresh_is_not_compared_with_the_old_one():
    old, new = fixture("a---", (2, 8, 8, 8)), fixture("b---", (2, 8, 8, 8), redealt=(0,))
    assert scores(old, new, duplicate=True) == {"a": 6, "b": 6}


def test_a_claim_is_not_a_stand_in():
    # Seat 0 has every club.
    cup = Cup(4, Venue(dealer=rigged_dealer()), rounds=1, rules={"passing": "none"})
    for _ in range(4):
        next(each for each in cup.clients if each.prompt).answer()
    next(each for each in cup.clients if each.prompt).say("claim")
    best, *rest = cup.standings.values()
    assert (best["score"], best["wins"], [(each["place"], each["missed"]) for each in rest]) == (
        26,
        1,
        [(2, [])] * 3,
    )


def drawn(entrants, rounds, rules, seed=0, swiss=False):
    players, past, chance = list(map(str, range(entrants))), [], Random(seed)
    for done in range(rounds):
        if swiss:
            tables = draws.by_standing(rules, players, past, chance)
        else:
            tables = draws.mixed(rules, players, past, rounds - done, chance)
        assert sorted(filter(None, itertools.chain(*tables))) == sorted(players)
        bots = [table.count(None) for table in tables]
        assert (sum(bots) < rules.players, max(bots) - min(bots) <= 1) == (True, True)
        past += tables
    return past


def meetings(past):
    return Counter(pair for table in past for pair in itertools.combinations(sorted(filter(None, table)), 2))


@pytest.mark.parametrize(
    ("entrants", "rounds", "size"), [(16, 4, 4), (9, 4, 3), (20, 3, 4), (200, 4, 4), (1000, 2, 6)]
)
def test_where_nobody_need_meet_twice_nobody_does(entrants, rounds, size):
    assert max(meetings(drawn(entrants, rounds, Rules(players=size))).values()) == 1


@pytest.mark.parametrize("swiss", [False, True])
@pytest.mark.parametrize("entrants", [3, 5, 7, 10, 13, 30])
def test_the_house_bots_are_shared_out(entrants, swiss):
    met = Counter(dict.fromkeys(map(str, range(entrants)), 0))
    for table in drawn(entrants, 5, Rules(), swiss=swiss):
        met.update(dict.fromkeys(filter(None, table), table.count(None)))
    assert max(met.values()) - min(met.values()) <= (5 if swiss else 1 + (entrants == 5))
    assert max(met.values()) < 5 or entrants < 14


def test_swiss_seats_neighbours_together():
    tables = [sorted(map(int, filter(None, table))) for table in drawn(10, 1, Rules(), swiss=True)]
    assert tables == [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]


@pytest.mark.parametrize("entrants", [8, 10, 12, 40])
def test_swiss_repeats_no_table_and_seats_nobody_far_from_their_place(entrants):
    past = drawn(entrants, 4, Rules(), swiss=True)
    tables = [frozenset(filter(None, table)) for table in past]
    assert len(set(tables)) == len(tables)
    assert max(max(map(int, table)) - min(map(int, table)) for table in tables) < 12


def test_partners_change_and_in_a_final_the_first_plays_with_the_last():
    rules = Rules(teams=True)
    assert len({table[(table.index("0") + 2) % 4] for table in drawn(4, 3, rules)}) == 3
    assert draws.final(rules, list("abcde")) == [("a", "b", "d", "c")]
