"""What a table's host can change or do for others, and stepping away."""

import pytest

from hearts_protocol import record
from tests.server.table_helpers import after_a_game, come_back, names, setup, told
from tests.support.venue import Venue, play_out, play_until


def test_the_host_changes_the_rules_between_games_and_everyone_keeps_their_seat_and_is_told():
    venue, people = after_a_game(3)
    ada, bo, _ = people
    assert bo.refused("configure", clock=5)["message"] == "Only Ada can change this table."
    ada.say("configure", rules={"preset": "omnibus", "hands": 1}, clock=30)
    assert bo.last("update")["events"] == [
        {"type": "configured", "name": "Ada", "changed": ["rules", "clock"]}
    ]
    assert told(bo) == "Ada has changed the table: J♦ -10; 30 s a turn."
    ada, bo, _ = people = come_back(venue, people)
    for each in people:
        each.say("rematch")
    assert (names(bo), bo.view["rules"]["jack_of_diamonds"], bo.prompt["time_left_ms"]) == (
        ["Ada", "Bo", "Cy", "Badger"], -10, 30_000,
    )  # fmt: skip
    assert ada.refused("configure", clock=5)["code"] == "wrong_phase"
    assert [game["game"] for game in ada.say("history")[0]["games"]] == [2, 1]


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"rules": {"players": 9}}, "invalid_rules"),
        ({"bots": ["shark"]}, "no_such_bot"),
        ({"bots": ["casual"] * 3}, "table_full"),
        ({"table": "Attic"}, "table_exists"),
        ({"clock": -1}, "invalid_rules"),
    ],
)
def test_a_change_that_is_refused_changes_nothing(fields, code):
    venue, (ada, bo) = after_a_game(2)
    venue.table(1, "attic")
    heard = len(bo.lines)
    assert (ada.refused("configure", latecomers=True, **fields)["code"], len(bo.lines)) == (code, heard)


def test_a_table_can_be_renamed_hidden_and_given_other_bots():
    venue, (ada, _) = after_a_game(2)
    ada.say("configure", table="den", bots=["random"], private=True)
    cy = venue.enter("Cy")
    assert (cy.say("list")[0]["tables"], cy.refused("join", table="kitchen")["code"]) == ([], "no_such_table")
    cy.say("join", table=setup(ada)["code"])
    assert (cy.last("update")["table"], cy.view["players"][3]["bot"], cy.view["phase"]) == (
        "den",
        "random",
        "passing",
    )


def test_a_smaller_table_keeps_its_size_and_the_last_to_come_waits_for_a_seat():
    _, (ada, *_, di) = after_a_game()
    ada.say("configure", rules={"players": 3})
    ada.say("configure", rules={"target": 50})
    assert (names(di), di.view["seat"], setup(di)["queue"]) == (["Ada", "Bo", "Cy"], None, ["Di"])


def test_a_bot_plays_at_once_for_someone_who_is_away_until_they_say_that_they_are_back():
    venue = Venue()
    ada, bo = venue.table(2, hands=1)
    stale = bo.prompt
    bo.say("away")
    assert (ada.view["turn"], ada.view["players"][1]["bot"], bo.prompt) == ([0], "casual", None)
    assert bo.refused("move", prompt=stale["id"], choice=stale["options"][:3])["code"] == "stale_prompt"
    ada, bo = come_back(venue, [ada, bo])
    play_until([ada], lambda: len(ada.view["tricks"]) > 3)
    bo.say("back")
    play_out([ada, bo])
    by = [
        m.entry.by
        for m in record.replay(venue.store.archive.record(1, None)[0])[1][1:-1]
        if m.entry.seat == 1
    ]
    assert (by[:4], by[-9:]) == (["house"] * 4, [None] * 9)


def test_a_rematch_does_not_wait_for_someone_who_is_away():
    _, (ada, bo) = after_a_game(2)
    ada.say("rematch")
    ada.say("away", name="bo")
    assert (ada.view["phase"], told(bo)) == (
        "passing",
        "Ada has put a bot in Bo's seat. Either of them can undo that.",
    )


def test_the_host_moves_for_a_stalled_player_removes_one_and_hands_the_table_on():
    venue = Venue()
    ada, bo, cy = venue.table(3, rated=False)
    ada.say("move_for", name="Bo")
    assert (ada.view["turn"], ada.refused("move_for", name="Bo")["code"]) == ([0, 2], "wrong_phase")
    ada.say("hand_over", name="Bo")
    ada, bo, cy = come_back(venue, [ada, bo, cy])
    assert (setup(cy)["host"], ada.refused("remove", name="Cy")["code"]) == ("Bo", "not_allowed")
    bo.say("remove", name="Cy")
    assert (cy.last("left")["reason"], cy.refused("watch", table="kitchen")["code"]) == (
        "removed",
        "not_allowed",
    )


@pytest.mark.parametrize("command", ["move_for", "away", "remove", "hand_over", "end"])
def test_a_quick_table_has_no_host(command):
    venue = Venue()
    ada, bo = venue.enter("Ada"), venue.enter("Bo")
    for each, word in ((ada, "join"), (bo, "join"), (bo, "start")):
        each.say(word)
    assert ada.refused(command, name="Bo")["code"] == "not_allowed"


def test_a_game_that_is_ended_early_keeps_its_scored_hands_and_has_no_winner():
    venue = Venue()
    ada, bo = people = venue.table(2, rated=False)
    play_until(people, lambda: ada.view["hand_number"] == 2)
    ada.say("end")
    ada, bo = people = come_back(venue, people)
    (game,) = bo.say("history")[0]["games"]
    assert (bo.view["phase"], game["hands"], game["winners"]) == ("waiting", 1, [])
    ada.say("start")
    assert (setup(bo)["game"], bo.say("leaderboard")[0]["you"]["games"]) == (2, 0)


def test_guests_are_pointed_to_wherever_the_host_is():
    venue = Venue(host_table="kitchen")
    ada, bo = venue.table(2)
    venue.hub.host.has_come(ada.token)
    ada.say("leave")
    ada.say("create", table="den")
    assert (venue.enter("Cy").last("welcome")["host_table"], told(bo)[:17]) == ("den", "Ada is now at den")


def test_nobody_can_use_the_moment_when_the_host_has_dropped():
    venue = Venue()
    (ada,), ed = venue.table(1), venue.enter("Ed")
    ed.say("queue", table="kitchen")
    ada.drop()
    venue.wait(600)
    assert [ed.refused(word, name="Ada")["code"] for word in ("remove", "end")] == ["not_allowed"] * 2


def test_quick_play_does_not_lead_to_a_table_that_has_been_changed():
    venue = Venue()
    (ada := venue.enter("Ada")).say("join")
    ada.say("configure", clock=5)
    assert venue.enter("Bo").say("join")[0]["table"] != ada.last("update")["table"]


def test_stepping_away_and_back_wins_no_time():
    venue = Venue(turn_seconds=30)
    venue.house_awake = False
    _, bo = venue.table(2)
    for _ in range(2):
        venue.wait(10)
        bo.say("away")
        bo.say("back")
    assert bo.prompt["time_left_ms"] == 10_000


def test_after_a_change_a_rematch_waits_for_no_program_and_for_a_person_only_one_turn():
    venue = Venue(turn_seconds=60)
    ada, bo = venue.table(2, rated=False)
    ada.say("end")
    ada.say("configure", bots=["casual"], autostart=False)
    venue.enter("Robot", kind="bot").say("join", table="kitchen")
    bo.say("rematch")
    venue.wait(60)
    assert (ada.last("left")["reason"], bo.view["phase"], names(bo)[2]) == ("idle", "passing", "Robot")


def test_what_everyone_hears_of_is_limited_like_chat():
    venue = Venue(chats_per_minute=2)
    venue.table(1)
    eve = venue.enter("Eve")
    for word in ("queue", "leave") * 2:
        eve.say(word, table="kitchen")
    assert eve.refused("queue", table="kitchen")["reason"] == "chats_per_minute"


def test_taking_a_bots_seat_at_a_full_table_does_not_start_it_under_its_host():
    venue = Venue()
    ada = venue.enter()
    ada.say("create", table="kitchen", rules={"hands": 1}, bots=["casual"] * 3, latecomers=True)
    play_out([ada])
    ada.say("configure", rules={"hands": 2})
    venue.enter("Bo").say("join", table="kitchen")
    assert (ada.view["phase"], ada.view["players"][1]["name"]) == ("waiting", "Bo")
