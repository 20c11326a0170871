import os
import select
import statistics
from collections import Counter
from contextlib import aclosing, closing
from random import Random

import numpy as np
import orjson
import pytest
import trio

from hearts_client.arena.journal import MatchJournal
from hearts_client.arena.match import Match, with_distinct_labels
from hearts_client.arena.referee import Referee
from hearts_client.arena.results import Conduct, DealOutcome
from hearts_client.arena.tally import BettingTest, MarginTest, Mean, PairTally, _widest_gap, fit
from hearts_client.bots.simple import RandomBot
from hearts_client.runners.catalog import NamedBot, find_bot
from hearts_client.sdk import World
from hearts_io import engines
from hearts_protocol import record
from hearts_protocol.game import state as engine
from hearts_protocol.game.rules import Rules
from hearts_protocol.game.state import Game, shuffle_and_deal
from tests.support.positions import random_options, rigged_deal


def run(*bots, deals, rules=None, **options):
    entrants = tuple(find_bot(bot) if isinstance(bot, str) else bot for bot in bots)
    match = Match(bots=entrants, rules=rules or Rules(), seed=1, **options)
    tally, conduct = PairTally(match, (), worst=2, margin=None), [Conduct() for _ in entrants]

    async def play():
        async with trio.open_nursery() as nursery, aclosing(Referee(match, nursery)) as referee:
            return (await referee.play(range(1, deals + 1), ())).outcomes

    outcomes = trio.run(play)
    for outcome in outcomes:
        tally.add(outcome)
        for bot, each in outcome.conduct.items():
            conduct[bot].add(each)
    results = orjson.loads(tally.results(conduct, until_settled=False).to_json())
    return results, outcomes


@pytest.mark.parametrize(
    ("players", "teams", "count"),
    [(3, False, 6), (4, False, 6), (5, False, 20), (6, False, 20), (4, True, 2), (6, True, 6)],
)
def test_both_bots_have_every_seat_equally_often(players, teams, count):
    seatings = Match(bots=(), rules=Rules(players=players, teams=teams), seed=0).seatings((0, 1))
    assert len(set(seatings)) == count
    assert all(Counter(column) == {0: count // 2, 1: count // 2} for column in zip(*seatings, strict=True))


@pytest.mark.parametrize("rules", [Rules(), Rules(players=3, odd_cards="kitty"), Rules(teams=True)])
def test_a_deterministic_bot_against_itself_comes_out_at_exactly_zero(rules):
    assert run("casual", "casual", deals=3, rules=rules)[0]["difference"] == {
        "mean": 0,
        "stderr": 0,
        "settled": False,
    }


def test_casual_beats_random_by_five_points_a_hand_and_a_deal_is_one_sample():
    results, outcomes = run("casual", "random", deals=30)
    gaps = [(each.pair_stats[0, 1].points - each.pair_stats[1, 0].points) / 12 for each in outcomes]
    assert results["difference"]["mean"] == pytest.approx(statistics.fmean(gaps))
    assert results["difference"]["stderr"] == pytest.approx(statistics.stdev(gaps) / 30**0.5)
    assert results["difference"]["mean"] < -5
    worst = results["worst"][0]
    assert (worst["deal"], worst["difference"]) == (gaps.index(max(gaps)) + 1, pytest.approx(max(gaps)))


def test_a_round_robin_rates_the_bots_and_whole_games_give_win_rates():
    results, _ = run("random", "casual", "random", deals=2, rules=Rules(target=30), whole_games=True)
    ratings, wins = ([bot[name]["mean"] for bot in results["bots"]] for name in ("rating", "win_rate"))
    assert (max(ratings), max(wins), "difference" in results) == (ratings[1], wins[1], False)
    assert (sum(ratings), sum(wins)) == pytest.approx((0, 1.5))


def test_records_replay_and_every_seating_has_the_same_cards_and_pass():
    for outcome in run("casual", "random", deals=4, keep_records=True)[1]:
        games = [record.replay(lines)[1] for lines in outcome.records]
        assert len({(moments[0].entry, moments[0].game.pass_offset) for moments in games}) == 1
        assert games[0][0].game.pass_offset == Rules().pass_offset(outcome.number)
        assert all(moments[-1].game.phase == "over" for moments in games)


@pytest.mark.parametrize("bots", [("casual", "random"), ("casual", "random", "random")])
def test_a_worst_deal_names_the_record_in_which_the_first_bot_did_worst(bots):
    results, outcomes = run(*bots, deals=4, keep_records=True)

    def loss(lines):
        header, moments = record.replay(lines)
        seats = list(zip(header.players, moments[-1].game.sheet[0].scores, strict=True))
        own = [score for name, score in seats if name.startswith("casual")]
        others = [score for name, score in seats if name.startswith("random")]
        return sum(own) - sum(others) if own else -99

    for worst in results["worst"]:
        losses = [loss(lines) for lines in outcomes[worst["deal"] - 1].records]
        assert losses[worst["seating"] - 1] == max(losses) > min(losses)
    assert any(worst["seating"] > 1 for worst in results["worst"])


def test_between_equals_the_wager_seldom_settles_however_long_it_looks():
    chance = Random(0)

    def settles(edge):
        wager = BettingTest(26, 0.05)
        for _ in range(500):
            wager.add(max(-26, min(26, chance.gauss(edge, 8))))
        return wager.settled

    assert sum(settles(0) for _ in range(100)) <= 10  # 5% at most, and two standard deviations of luck
    assert sum(settles(-2) for _ in range(20)) >= 18


def test_one_sample_has_no_standard_error():
    mean = Mean()
    mean.add(3)
    assert (mean.mean, mean.stderr) == (3, None)


def ends(pid):
    """A killed process takes a moment to go."""
    try:
        with os.fdopen(os.pidfd_open(int(pid))) as process:
            return bool(select.select([process], [], [], 10)[0])
    except ProcessLookupError:
        return True


@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="waits on processes that are not its children")
@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("exit 1", "crash"),
        ("wait", "timeout"),
        ("yes ''", "timeout"),
        ("yes | tr -d '\\n'", "flood"),
        ("yes", "illegal"),
    ],
)
@pytest.mark.slow
def test_a_bad_engine_is_counted_and_leaves_no_process_behind(tmp_path, monkeypatch, script, kind):
    monkeypatch.setattr(engines, "LOADING_SECONDS", 0)
    monkeypatch.setattr(engines, "FIRST_ANSWER_SECONDS", 0)
    child = f"tail -f /dev/null >/dev/null 2>&1 & echo $! $$ >> {tmp_path}/pids; echo oh dear >&2"
    results, (outcome,) = run(
        NamedBot("bad", ("sh", "-c", f"{child}; {script}"), None),
        "random",
        deals=1,
        timeout=0.3 if kind == "timeout" else 30,
    )
    asked = 2 if kind == "timeout" else 6 * 3
    assert results["bots"][0]["faults"] == {kind: asked, "not asked": 6 * 2 * 14 - asked}
    assert (results["bots"][1]["faults"], "oh dear" in outcome.conduct[0].first_fault) == ({}, True)
    assert all(map(ends, (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize("seed", range(10))
def test_no_two_scores_differ_by_more_than_the_wager_allows_for(seed):
    chance = Random(seed)
    rules = Rules(**random_options(chance, passing="none"))
    for deal in (rigged_deal(rules), shuffle_and_deal(rules, chance)):
        scores = World(engine.deal(Game(rules), deal)[0]).play_out(RandomBot())
        assert max(scores) - min(scores) <= _widest_gap(rules)


@pytest.mark.parametrize(
    ("body", "kind", "words"), [("pass", "illegal", "return missing"), ("exit(0)", "crash", "SystemExit")]
)
@pytest.mark.slow
def test_a_python_bots_mistake_is_told_for_what_it_is(tmp_path, body, kind, words):
    (tmp_path / "bot.py").write_text(
        f"from hearts_client.sdk import *\nclass B(Bot):\n def play(self, _): {body}"
    )
    results, (outcome,) = run(str(tmp_path / "bot.py"), "random", deals=1)
    assert (set(results["bots"][0]["faults"]), words in outcome.conduct[0].first_fault) == (
        {kind, "not asked"},
        True,
    )


def test_between_equals_a_margin_settles_and_at_its_edge_seldom():
    chance = Random(0)

    def settles(edge):
        margin = MarginTest(26, 0.05, 1)
        for _ in range(400):
            margin.add(chance.gauss(edge, 3))
        return margin.settled

    assert (sum(settles(0) for _ in range(20)) >= 18, sum(settles(1) for _ in range(60)) <= 6) == (True, True)


@pytest.mark.parametrize(
    ("bots", "rules"), [(4, Rules()), (7, Rules(players=5)), (24, Rules()), (5, Rules(teams=True))]
)
def test_at_mixed_tables_everyone_plays_equally_often_and_holds_every_hand(bots, rules):
    match = Match(bots=(None,) * bots, rules=rules, seed=1, mixed=True)
    tables = [table for deal in range(1, 2 * bots + 1) for table in match.groups(deal)]
    assert set(Counter(bot for table in tables for bot in set(table)).values()) == {2 * len(rules.sides)}
    assert all(sorted(seat) == sorted(tables[0]) for seat in zip(*match.seatings(tables[0]), strict=True))


@pytest.mark.parametrize("deals", [240, 1200])
def test_the_intervals_of_mixed_ratings_hold_the_truth_95_times_in_100(deals):
    """The noise is skewed, as points are, and is greater for some bots."""
    chance, match = np.random.default_rng(1), Match(bots=(None,) * 24, rules=Rules(), seed=1, mixed=True)
    tables = np.array([match.groups(deal + 1)[0] for deal in range(deals)])
    truth, wildness, inside = np.linspace(-4, 4, 24), chance.uniform(2, 5, 24), []
    for _ in range(200):
        points = wildness[tables] * (chance.gamma(2, size=tables.shape) - 2) / 2**0.5 - truth[tables]
        ratings, spread = fit(tables, points, 24)
        inside.append(abs(ratings - truth) < 1.96 * spread.diagonal() ** 0.5)
    assert 0.93 < np.mean(inside) < 0.965


def test_a_gauntlet_plays_only_the_first_bots_pairs_and_rates_as_they_came_out():
    results, _ = run("casual", "random", "casual", deals=2, gauntlet=True)
    first, second, third = (bot["rating"]["mean"] for bot in results["bots"])
    assert [(pair["first"], pair["second"]) for pair in results["pairs"]] == [(0, 1), (0, 2)]
    assert (second - first, third - first, first + second + third) == pytest.approx(
        (results["pairs"][0]["mean"], 0, 0)
    )


def test_entrants_are_named_by_what_differs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = ["class/s1/src/bot.py", "class/s2/src/bot.py", "a=b.py"]
    for file in map(tmp_path.joinpath, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    named = with_distinct_labels(
        [find_bot(each) for each in (*files, f"Ann={files[0]}", "casual", "casual", "expert,rounds=1")]
    )
    assert [each.label for each in named] == [
        "s1",
        "s2",
        "a=b",
        "Ann",
        "casual",
        "casual 2",
        "expert,rounds=1",
    ]


def test_a_run_that_was_cut_short_is_not_thrown_away_unasked_and_a_finished_one_is():
    match, asked = Match(bots=(find_bot("casual"), find_bot("random")), rules=Rules(), seed=1), []

    def run(answer):
        return closing(MatchJournal(match, {}, False, False, lambda deals: asked.append(deals) or answer))

    with run(True) as journal:
        journal.add(played := DealOutcome(1, {}, {}, worst_seating=3))
    with run(True) as journal:
        assert (asked, list(journal.earlier())) == ([1], [played])
        journal.note_finished()
    with run(True) as journal:
        assert (asked, list(journal.earlier())) == ([1], [])
        journal.add(DealOutcome(1, {}, {}))
    with run(False) as journal:
        assert (asked, list(journal.earlier())) == ([1, 1], [])


def test_a_second_run_of_a_match_that_is_running_leaves_the_first_resumable():
    match = Match(bots=(find_bot("casual"), find_bot("random")), rules=Rules(), seed=1)

    def run():
        return closing(MatchJournal(match, {}, False, False, lambda deals: True))

    with run() as first:
        first.add(played := DealOutcome(1, {}, {}))
        with run() as second:
            second.note_finished()
    with run() as resumed:
        assert list(resumed.earlier()) == [played]
