import re
from itertools import permutations
from pathlib import Path
from random import Random

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from hearts_protocol.game import rules as rated
from hearts_protocol.game.rules import PRESETS, resolve_rules, why_unrated
from hearts_protocol.results import Result
from hearts_server import ratings as model
from hearts_server.ratings import ANCHORS, NEWCOMER, Rating, after_game, by_place
from tests.support.positions import rigged_dealer
from tests.support.venue import Venue, play_out, play_until

any_rating = st.builds(Rating, st.floats(5, 45), st.floats(1, 25 / 3))
four = {"min_size": 4, "max_size": 4}
DAY = 24 * 60 * 60


@pytest.fixture
def ada_wins(monkeypatch, short_games_are_rated):
    """She is dealt every club, and shoots the moon whoever plays for her."""
    monkeypatch.setattr("hearts_server.table.state.why_unrated", lambda _: "")

    def table(venue, people=2, hands=1, **more):
        venue.dealer = rigged_dealer()
        return venue.table(people, hands=hands, passing="none", **more)

    return table


@given(any_rating, st.lists(st.integers(1, 4), **four))
def test_among_equals_a_better_place_never_gains_less_and_equal_places_gain_alike(rating, places):
    for (place, mine), (other, theirs) in permutations(
        zip(places, by_place([rating] * 4, places), strict=True), 2
    ):
        assert mine == theirs if place == other else (mine.mu >= theirs.mu or place > other)


@given(st.lists(st.tuples(any_rating, st.integers(1, 3)), **four))
def test_seats_make_no_difference(results):
    forwards, backwards = (by_place(*zip(*each, strict=True)) for each in (results, results[::-1]))
    assert sum(forwards, ()) == pytest.approx(sum(backwards[::-1], ()))


@given(st.lists(st.tuples(any_rating, st.integers(1, 4)), **four))
def test_a_forfeit_never_pays_better_than_playing_on_and_moves_nobody_else(seats):
    before = [rating for rating, _ in seats]
    stayed = [
        Result(seat, "", "human", seat, began=True, rated=True, total=place, place=place)
        for seat, (_, place) in enumerate(seats)
    ]
    gone = evolve(stayed[0], gone="left", forfeits=True, total=None, place=None)
    bot = evolve(stayed[0], kind="house", person=None, began=False, rated=False)
    played, forfeited = after_game(stayed, before), after_game([gone, *stayed[1:], bot], before)
    assert forfeited.pop(gone).mu <= min(played.pop(stayed[0]).mu + 1e-9, before[0].mu)
    assert forfeited == played


def test_players_of_known_strength_come_out_in_order_and_on_the_anchors_scale():
    """Places are drawn from the model itself. The benchmark plays real games."""
    chance, bots = Random(1), [model.anchor("house:casual")] * 3
    for true in (ANCHORS["casual"] - 200, ANCHORS["casual"], ANCHORS["casual"] + 200):
        rating, seen = NEWCOMER, []
        for _ in range(300):
            times = [
                chance.expovariate(2.71828 ** (each / model.POINTS_FOR_ODDS))
                for each in (true - ANCHORS["casual"], 0, 0, 0)
            ]
            rating = by_place([rating, *bots], [sorted(times).index(each) for each in times])[0]
            seen.append(rating)
        assert sum(each.shown for each in seen[100:]) / 200 == pytest.approx(true, abs=50)
        assert (seen[3].provisional, seen[30].provisional) == (True, False)


@pytest.mark.parametrize("preset", PRESETS)
def test_only_the_standard_game_is_rated(preset):
    assert (why_unrated(resolve_rules({"preset": preset})) == "") == (
        preset in ("standard", "kitty")
    )  # Four leave no kitty.


@pytest.mark.parametrize(
    ("create", "why"),
    [
        ({}, ""),
        ({"rules": {"hands": 8}}, ""),
        ({"rules": {"hands": 7}}, "it is shorter than 100 points or 8 hands"),
        ({"rules": {"target": 50}}, "it is shorter than 100 points or 8 hands"),
        ({"rules": {"players": 5}}, "it does not have four seats"),
        ({"rated": False}, "it is a friendly"),
        ({"hints": True}, "hints are on"),
    ],
)
def test_whether_a_game_is_rated_is_shown_before_the_deal(create, why):
    venue = Venue()
    setup = venue.enter().say("create", **create)[0]["setup"]
    (listing,) = venue.enter("Bo").say("list")[0]["tables"]
    assert (setup["why_unrated"], setup["rated"], listing["rated"]) == (why, not why, not why)


def test_an_option_that_nobody_has_listed_is_rated_only_at_its_default(monkeypatch):
    monkeypatch.delitem(rated._ALSO_RATED, "ties")
    assert [bool(why_unrated(resolve_rules({"ties": each}))) for each in ("play_on", "shared")] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("config", "people", "kind", "asked", "is_rated"),
    [
        ({}, 2, "human", None, True),
        ({}, 1, "human", None, False),
        ({}, 1, "human", True, True),
        ({}, 1, "bot", None, True),
        ({"host_table": "kitchen"}, 4, "human", None, False),
        ({"host_table": "kitchen"}, 4, "human", True, True),
    ],
)
def test_games_among_friends_or_alone_are_friendly_unless_asked(config, people, kind, asked, is_rated):
    ada, *_ = Venue(**config).table(people, hello={"kind": kind}, rated=asked)
    setup = ada.last("update")["setup"]
    assert (setup["rated"], setup["friendly"]) == (is_rated, not is_rated)
    assert setup["hints"] == (people == 1 and not is_rated)


@pytest.mark.parametrize("command", ["remove", "move_for", "away", "back", "end", "undo"])
def test_in_a_rated_game_nobody_has_power_over_anyone(command):
    ada, *others = (venue := Venue()).table(1 if command == "undo" else 2, rated=True)
    ada.answer()
    venue.restart()
    ada, *_ = (venue.enter(token=each.token) for each in (ada, *others))
    error = ada.refused(command, name="Bo")
    assert (error["code"], error["reason"], ada.last("update")["setup"]["rated"]) == (
        "not_allowed",
        "rated",
        True,
    )


def test_a_game_stays_rated_and_without_hints_for_whoever_is_left_alone_in_it():
    ada, bo = Venue().table(2)
    bo.say("leave")
    assert [ada.last("update")["setup"][each] for each in ("rated", "hints")] == [True, False]


def test_whoever_leaves_a_rated_game_forfeits_it_and_it_stays_in_their_history():
    (ada,) = Venue().table(1, rated=True)
    ada.say("leave")
    (game,) = ada.say("history")[0]["games"]
    assert (ada.standing["rating"] < 1450, game["departures"]) == (
        True,
        [{"name": "Ada", "seat": 0, "reason": "left"}],
    )


def test_so_does_everyone_who_lets_it_be_abandoned():
    people = (venue := Venue()).table(2)
    for each in people:
        each.drop()
    venue.wait(DAY)
    assert [venue.enter(token=each.token).standing["rating"] < 1450 for each in people] == [True, True]


def test_a_game_that_is_dealt_while_someone_is_away_is_rated_for_nobody(ada_wins):
    ada, bo = people = ada_wins(Venue())
    play_out(people)
    before = [each.standing["rating"] for each in people]
    ada.say("away", name="Bo")
    ada.say("rematch")
    assert bo.last("update")["setup"]["why_unrated"] == "someone is away"
    play_out([ada])
    assert [each.standing["rating"] for each in people] == before


def test_a_game_that_the_operator_closes_costs_nothing_to_someone_who_could_have_made_up_their_absence():
    ada, bo = (venue := Venue()).table(2)
    bo.say("away")
    play_until([ada], lambda: ada.view["hand_number"] == 2)
    bo.say("back")
    venue.order("close", "kitchen")
    assert bo.say("profile")[0]["code"] == "no_such_player"


def test_leaving_is_a_forfeit_even_for_someone_who_gets_their_seat_back():
    ada, bo = (venue := Venue()).enter("Ada"), venue.enter("Bo")
    ada.say("create", table="den", rules={"hands": 8}, bots=["casual"] * 2, latecomers=True)
    bo.say("join", table="den")
    play_until([ada, bo], lambda: len(ada.view["tricks"]) == 12)
    bo.say("leave")
    bo.say("join", table="den", seat=1)
    play_out([ada, bo])
    assert (bo.standing["games"], bo.standing["rating"] < 1450) == (0, True)


def test_with_no_clock_nobody_can_hold_a_rated_game_up_for_ever():
    ada, bo = (venue := Venue()).table(2)
    ada.answer()
    assert bo.prompt["time_left_ms"] is None
    venue.wait(15 * 60)
    assert (ada.view["players"][1]["bot"], ada.view["phase"]) == ("casual", "playing")


def test_an_unrated_game_counts_in_the_figures_alone():
    assert [Venue().regular().standing[each] for each in ("games", "rating")] == [1, None]


def test_a_winner_gains_and_a_house_bot_never_moves(ada_wins):
    ada, bo = people = ada_wins(Venue())
    play_out(people)
    assert ada.standing["rating"] > 1500 > bo.standing["rating"]
    (casual,) = ada.say("leaderboard", who="bots")[0]["leaders"]
    assert (casual["rating"], casual["games"], casual["provisional"]) == (ANCHORS["casual"], 1, False)
    assert ada.standing["provisional"]


@pytest.mark.parametrize("way", ["leave", "away", "kick", "drop"])
def test_a_winner_who_does_not_play_it_out_is_last_even_across_a_restart(ada_wins, way):
    ada, bo = people = ada_wins(venue := Venue(), hands=2)
    play_until(people, lambda: ada.view["hand_number"] == 2)
    {"drop": ada.drop, "kick": lambda: venue.order("kick", "Ada")}.get(way, lambda: ada.say(way))()
    venue.restart()
    bo = venue.enter(token=bo.token)
    venue.wait(60)
    play_out([bo])
    standing = venue.enter(token=ada.token).say("profile")[0]["standing"]
    assert (standing["rating"] < 1450, standing["wins"]) == (True, 0)


def test_the_docs_give_the_anchors():
    page = (Path(__file__).parents[2] / "docs/reference/ratings.md").read_text("utf-8")
    assert {name: int(n) for name, n in re.findall(r"^\| `(\w+)` \| (\d+) \|", page, re.M)} == ANCHORS


def test_people_and_bots_have_a_board_each_and_a_program_gains_a_person_nothing(ada_wins):
    venue = Venue()
    ada, bo = people = ada_wins(venue)
    play_out(people)
    for each in people:
        each.say("leave")
    before, program = ada.standing["rating"], venue.enter(token=ada.token, kind="bot")
    program.say("create", rules={"hands": 1, "passing": "none"}, bots=["casual"] * 3)
    assert program.last("update")["setup"]["rated"]
    play_out([program])
    assert program.standing["rating"] == before
    robot = venue.regular("Robot", kind="bot")

    def names(client, **asked):
        return {each["name"] for each in client.say("leaderboard", **asked)[0]["leaders"]}

    assert (names(bo), names(robot)) == ({"Ada", "Bo"}, {"Robot", "casual"})
    assert names(bo, who="all") == names(bo) | names(robot)


def test_pages_periods_a_trend_and_head_to_head(ada_wins, monkeypatch):
    monkeypatch.setattr("hearts_server.store.standings.LEADERS_A_PAGE", 3)
    ada, *_, di = people = ada_wins(venue := Venue(), 4)
    play_out(people)
    first = ada.standing["rating"]
    venue.date += 10 * DAY
    for each in people:
        each.say("rematch")
    play_out(people)
    pages = [di.say("leaderboard", page=page)[0] for page in (0, 1)]
    assert [([row["place"] for row in each["leaders"]], each["more"]) for each in pages] == [
        ([1, 2, 3], True),
        ([4], False),
    ]
    now = ada.standing["rating"]
    for period, row in {
        "this month": ("2027-01", 1, now, now - first),
        "Last-Month": ("2026-12", 1, first, first - 1500),
        "2027": ("2027", 1, now, now - first),
        "all": ("", 2, now, None),
    }.items():
        (board,) = ada.say("leaderboard", period=period)
        assert (board["period"], *(board["you"][each] for each in ("games", "rating", "change"))) == row
    assert ada.refused("leaderboard", period="lately")["code"] == "malformed"
    (profile,) = di.say("profile", name="ADA", against="di")
    assert [each["rating"] for each in profile["trend"]] == [first, now]
    assert profile["rivals"] == [{"name": "Di", "games": 2, "ahead": 2, "behind": 0}]
    assert ada.refused("profile", name="Nobody")["code"] == "no_such_player"


def test_a_fault_in_rating_costs_only_the_rating(monkeypatch, caplog, short_games_are_rated):
    monkeypatch.setattr(model, "by_place", lambda *_: 1 / 0)
    you = Venue().regular(rated=True).standing
    assert (you["games"], you["rating"], "ZeroDivisionError" in caplog.text) == (1, None, True)
