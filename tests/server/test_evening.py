"""Running a table through an evening: its rules, its pauses, its host and its queue."""

import pytest

from hearts_protocol import record
from hearts_protocol.game.cards import cards, without
from hearts_protocol.game.tricks import Trick
from tests.support.positions import rigged_dealer
from tests.support.venue import Venue, play_out, play_until


def names(client):
    return [each and each["name"] for each in client.view["players"]]


def setup(client):
    return client.last("update")["setup"]


def told(client):
    return client.last("chat")["text"]


def after_a_game(people=4, **config):
    venue = Venue(**config)
    play_out(everyone := venue.table(people, hands=1))
    return venue, everyone


def come_back(venue, people):
    venue.restart()
    return [venue.enter(token=each.token) for each in people]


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


def test_a_pause_stops_the_clocks_and_the_bots_and_outlasts_a_restart():
    venue = Venue(turn_seconds=60, host_table="kitchen")
    venue.house_awake = False
    ada, bo = venue.table(2)
    venue.wait(45)
    bo.say("pause")
    venue.house_awake = True
    venue.wait(3000)
    assert (told(ada), ada.view["turn"], ada.prompt["time_left_ms"]) == (
        "Bo has paused the game.",
        [0, 1, 2, 3],
        None,
    )
    ada.say("resume")
    assert (ada.view["turn"], ada.prompt["time_left_ms"]) == ([0, 1], 15_000)
    ada.say("pause")
    ada, bo = come_back(venue, [ada, bo])
    venue.wait(3000)
    assert (setup(bo)["paused_by"], bo.view["turn"]) == ("Ada", [0, 1])


def test_no_stranger_can_hold_a_public_table_with_pauses():
    venue = Venue(turn_seconds=60)
    ada, bo = venue.table(2)
    watcher = venue.enter("Eve")
    watcher.say("watch", table="kitchen")
    assert watcher.refused("pause")["code"] == "not_seated"
    bo.say("pause")
    ada.say("resume")
    bo.say("pause")
    venue.wait(300)
    assert (setup(ada)["paused_by"], "pause is over" in told(ada)) == (None, True)
    ada, bo = come_back(venue, [ada, bo])
    assert bo.refused("pause")["reason"] == "pauses"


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
    assert (ada.view["phase"], told(bo)) == ("passing", "Ada has put a bot in Bo's seat, and can undo that.")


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


def test_a_claim_plays_out_the_hand_and_one_that_is_not_sure_is_refused():
    # Ada has the clubs.
    venue = Venue(dealer=rigged_dealer())
    ada, bo = people = venue.table(2, hands=1, passing="none")
    assert (ada.refused("claim")["reason"], bo.refused("claim")["code"]) == ("claim_not_sure", "wrong_phase")
    play_until(people, lambda: ada.view["tricks"] and ada.view["tricks"][0]["winner"] == 0)
    ada.say("claim")
    assert (bo.view["totals"], bo.last("update")["events"][0]) == (
        [0, 26, 26, 26],
        {"type": "claimed", "seat": 0},
    )
    assert record.replay(venue.store.archive.record(1, None)[0])[1][-1].game.winners == (0,)


def with_a_queue():
    venue, people = after_a_game()
    (ed := venue.enter("Ed")).say("queue", table="kitchen")
    return venue, [*people, ed]


def test_the_loser_sits_out_and_the_standings_run_across_games_and_restarts():
    venue, people = with_a_queue()
    totals, seated = people[0].view["totals"], names(people[0])
    people = come_back(venue, people)
    people[0].say("rotate")
    loser = seated[totals.index(max(totals))]
    assert (names(people[4]), setup(people[4])["queue"]) == (
        [("Ed" if n == loser else n) for n in seated],
        [loser],
    )
    people[0].say("start")
    assert setup(people[0])["standings"] == []
    play_out(people)
    standings = setup(people[0])["standings"]
    assert {row["name"]: row["games"] for row in standings} == dict.fromkeys(seated, 2) | {loser: 1, "Ed": 1}
    assert [row["wins"] for row in standings] == sorted((row["wins"] for row in standings), reverse=True)


def test_in_turn_everyone_sits_out_once_and_the_host_stays_the_host():
    _, people = with_a_queue()
    out = []
    for _ in range(5):
        people[0].say("rotate", out="turn")
        out += setup(people[0])["queue"]
        people[0].say("start")
        play_out(people)
    assert sorted(out) == ["Ada", "Bo", "Cy", "Di", "Ed"]


def test_the_table_grows_to_seat_the_queue():
    _, (ada, *_, ed) = with_a_queue()
    ada.say("configure", rules={"players": 5})
    assert (ed.view["seat"], setup(ed)["queue"]) == (4, [])


def test_the_queue_takes_over_from_someone_who_walks_out_if_latecomers_may():
    _, (ada, bo, cy, di, ed) = with_a_queue()
    ada.say("configure", latecomers=True, rules={"hands": 2})
    ada.say("start")
    di.say("leave")
    play_until([ada, bo, cy], lambda: ada.view["hand_number"] == 2)
    assert (ed.view["seat"], len(ed.view["hand"])) == (3, 13)


def test_someone_in_the_queue_who_drops_keeps_their_place_for_ten_minutes():
    venue, (ada, *_, ed) = with_a_queue()
    ed.drop()
    venue.wait(599)
    assert (setup(ada)["queue"], ada.refused("rotate")["code"]) == (["Ed"], "no_such_player")
    venue.wait(1)
    assert setup(ada)["queue"] == []


def test_guests_are_pointed_to_wherever_the_host_is():
    venue = Venue(host_table="kitchen")
    ada, bo = venue.table(2)
    venue.hub.host.has_come(ada.token)
    ada.say("leave")
    ada.say("create", table="den")
    assert (venue.enter("Cy").last("welcome")["host_table"], told(bo)[:17]) == ("den", "Ada is now at den")


def test_a_claim_holds_though_a_card_that_it_feared_lies_buried():
    """The ace would draw the 5♦ if anyone held it. Afterwards the 2♦ no longer looks safe."""
    venue = Venue()
    (ada,) = venue.table(1, players=3, odd_cards="kitty", hands=1, passing="none")
    (table,) = venue.hub.tables.directory
    hands, buried = (cards("2D AD"), cards("2C 3C"), cards("4C 5C")), cards("5D")
    gone = without(table.state.game.rules.deck, sum(hands, buried))
    tricks = tuple(Trick(1, gone[at : at + 3], 1) for at in range(0, len(gone), 3))
    ending = {"hands": hands, "kitty": buried, "buried": buried, "tricks": tricks, "turn": (0,)}
    table.state.game = table.state.game._replace(**ending)
    ada.say("claim")
    assert [trick["winner"] for trick in ada.view["tricks"][-2:]] == [0, 0]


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


def test_a_pause_ends_when_whoever_asked_for_it_leaves():
    ada, bo = Venue().table(2)
    bo.say("pause")
    bo.say("leave")
    assert (setup(ada)["paused_by"], ada.view["turn"]) == (None, [0])


@pytest.mark.parametrize("way", ["leave", "drop"])
def test_so_does_that_of_a_host_who_was_in_the_queue(way):
    (ada,) = (venue := Venue(host_table="kitchen")).table(1)
    (ed := venue.enter("Ed")).say("queue", table="kitchen")
    ada.say("hand_over", name="Ed")
    ed.say("pause")
    assert setup(ada)["paused_by"] == "Ed"
    ed.say("leave") if way == "leave" else ed.drop()
    venue.wait(600)
    assert setup(ada)["paused_by"] is None


@pytest.mark.parametrize("word", ["rotate", "rematch"])
def test_a_seat_that_has_been_given_up_goes_to_the_queue_and_nobody_sits_out(word):
    _, (ada, bo, cy, di, ed) = with_a_queue()
    di.say("leave")
    for each in (ada, bo, cy) if word == "rematch" else (ada,):
        each.say(word)
    assert names(ed) == ["Ada", "Bo", "Cy", "Ed"]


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
