from itertools import permutations

import pytest
from hearts_server.store.ratings import NEWCOMER, rated, shown
from hypothesis import given
from hypothesis import strategies as st

from hearts_server.store import ratings
from tests.support.venue import Venue, play_out

any_rating = st.tuples(st.floats(5, 45), st.floats(1, 25 / 3))


@given(any_rating, st.lists(st.integers(0, 4), min_size=2, max_size=6), st.integers(1, 2))
def test_among_equals_a_better_total_never_gains_less_and_equal_totals_gain_alike(rating, totals, partners):
    after = [side[0] for side in rated([(rating,) * partners] * len(totals), totals)]
    for (total, mine), (other, theirs) in permutations(zip(totals, after, strict=True), 2):
        if total == other:
            assert mine == theirs
        elif total < other:
            assert mine[0] >= theirs[0]
            assert shown(mine) >= shown(theirs)


def test_two_who_tie_for_first_gain_more_than_the_third():
    first, second, third, last = (shown(side[0]) for side in rated([(NEWCOMER,)] * 4, [10, 10, 30, 100]))
    assert first == second > third > last


@given(st.lists(st.tuples(any_rating, st.integers(0, 2)), min_size=3, max_size=5))
def test_seats_make_no_difference(results):
    def outcome(order):
        return [side[0] for side in rated([(each,) for each, _ in order], [total for _, total in order])]

    assert sum(outcome(results), ()) == pytest.approx(sum(outcome(results[::-1])[::-1], ()))


def test_a_fault_in_rating_costs_only_the_rating(monkeypatch, caplog):
    monkeypatch.setattr(ratings, "rated", lambda *_: 1 / 0)
    (ada,) = Venue().table(1, hands=1)
    play_out([ada])
    you = ada.say("leaderboard")[0]["you"]
    assert (you["games"], you["rating"], "ZeroDivisionError" in caplog.text) == (1, None, True)
