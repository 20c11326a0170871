import pytest

from hearts_protocol import record
from tests.support.venue import Venue, play_out, play_until


def moves_by(venue, seat):
    _, moments = record.replay(venue.store.archive.record(1, None)[0])
    return [
        each.entry.by for each in moments if isinstance(each.entry, record.Move) and each.entry.seat == seat
    ]


def test_a_blip_costs_nothing():
    venue = Venue()
    ada, bo = venue.table(2, hands=1)
    bo.drop()
    venue.wait(29)
    bo = venue.enter(token=bo.token)
    venue.wait(600)
    play_out([ada, bo])
    assert moves_by(venue, 1) == [None] * 14


def test_after_the_grace_a_house_bot_plays_until_the_owner_returns():
    venue = Venue()
    ada, bo = venue.table(2, hands=1)
    bo.drop()
    venue.wait(30)
    assert (ada.view["players"][1]["name"], ada.view["players"][1]["bot"]) == ("Bo", "casual")
    play_until([ada], lambda: len(ada.view["tricks"]) > 3)
    bo = venue.enter(token=bo.token)
    play_out([ada, bo])
    by = moves_by(venue, 1)
    assert (by[:4], by[-9:]) == (["house"] * 4, [None] * 9)


def test_a_bot_that_is_still_thinking_does_not_move_for_someone_who_has_returned():
    venue = Venue()
    _, bo = venue.table(2)
    venue.house_awake = False
    bo.drop()
    venue.wait(30)
    bo = venue.enter(token=bo.token)
    venue.house_awake = True
    venue.settle()
    assert bo.prompt["kind"] == "pass"


def test_with_nobody_there_the_game_waits_and_in_the_end_is_abandoned():
    venue = Venue(turn_seconds=60, abandon_seconds=1000)
    (ada,) = venue.table(1)
    hand = ada.view["hand"]
    ada.drop()
    venue.wait(999)
    ada = venue.enter(token=ada.token)
    assert (ada.view["hand"], ada.prompt["time_left_ms"]) == (hand, 60_000)
    ada.drop()
    venue.wait(1000)
    assert venue.enter(token=ada.token).last("welcome")["table"] is None


def test_on_timeout_a_house_bots_move_goes_the_normal_way_and_is_marked():
    venue = Venue(turn_seconds=60)
    (ada,) = venue.table(1, hands=1)
    venue.wait(60)
    assert [{"type": "timed_out", "seat": 0}, {"type": "passed", "seat": 0}] in [
        u["events"][:2] for u in ada.heard("update")
    ]
    play_out([ada])
    assert moves_by(venue, 0) == ["timeout"] + [None] * 13


def test_reconnecting_wins_no_time():
    venue = Venue(turn_seconds=60)
    _, bo = venue.table(2)
    venue.wait(45)
    bo.drop()
    assert venue.enter(token=bo.token).prompt["time_left_ms"] == 15_000


def test_someone_who_keeps_timing_out_gets_a_short_clock_until_they_move():
    venue = Venue(turn_seconds=60)
    (ada,) = venue.table(1)
    venue.wait(120)
    assert ada.prompt["time_left_ms"] == 10_000
    ada.answer()
    assert ada.prompt["time_left_ms"] == 60_000


def test_a_table_chooses_its_own_clock():
    venue = Venue(turn_seconds=60)
    for clock, left in ((0, None), (5, 5000)):
        assert (
            venue.enter().say("create", bots=["casual"] * 3, clock=clock)[-1]["prompt"]["time_left_ms"]
            == left
        )
    assert "86,400" in venue.enter().refused("create", clock=-1)["message"]


def test_nobody_holds_up_a_rematch_for_longer_than_a_turn():
    venue = Venue(turn_seconds=60)
    ada, bo = people = venue.table(2, hands=1)
    play_out(people)
    ada.say("rematch")
    venue.wait(60)
    assert (bo.last("left")["reason"], ada.view["phase"]) == ("idle", "passing")


def test_identities_expire_when_unused_and_sooner_if_they_never_played():
    venue, day = Venue(identity_days=3), 24 * 60 * 60
    stranger, (player,), present = venue.enter(), venue.table(1, hands=1), venue.enter()
    play_out([player])
    player.say("leave")
    for each in (stranger, player):
        each.drop()

    def known(client):
        return venue.store.players.find(client.connection.player.id) is not None

    venue.wait(2 * day)
    assert list(map(known, (stranger, player, present))) == [False, True, True]
    venue.wait(2 * day)
    assert list(map(known, (player, present))) == [False, True]


def test_the_game_also_pauses_when_the_last_one_there_leaves():
    venue = Venue()
    ada, bo = venue.table(2)
    ada.drop()
    venue.wait(30)
    bo.say("leave")
    assert len(venue.enter(token=ada.token).view["hand"]) == 13


def test_restarts_do_not_keep_an_abandoned_table_alive():
    venue = Venue(abandon_seconds=5000)
    venue.table(1)[0].drop()
    for tables in (1, 0):
        venue.restart()
        venue.wait(3000)
        assert len(venue.hub.tables.directory.by_id) == tables


@pytest.mark.parametrize("days", [400, -400])
def test_a_wrong_date_destroys_nothing(days):
    venue = Venue()
    (ada,), stranger = venue.table(1, hands=1), venue.enter()
    play_out([ada])
    ada.say("rematch")
    for jump in (days, -days):
        venue.date += jump * 24 * 60 * 60
        venue.restart()
        venue.wait(7 * 60 * 60)
    back = venue.enter(token=ada.token)
    assert (back.view["hand"], venue.enter(token=stranger.token).token) == (ada.view["hand"], stranger.token)
    assert back.say("leaderboard")[0]["you"]["games"] == 1
