"""A tournament from its entries to its end."""

import shutil
from pathlib import Path

import orjson
import pytest

from hearts_protocol import record
from hearts_protocol.wire.converter import structure
from hearts_protocol.wire.tournaments import Entry
from hearts_server.tournament import draws
from tests.support.cup import Cup
from tests.support.venue import Venue


def test_a_client_that_knows_only_join_move_and_rematch_plays_every_round():
    cup = Cup(6, rounds=3, hello={"updates": "turns"})
    for round in (1, 2, 3):
        assert cup.stage == ("playing", round)
        cup.play()
        assert {each.view["phase"] for each in cup.clients} == {"over"}
        assert not any(each.heard("left") or each.heard("error") for each in cup.clients)
        cup.ready()
    assert cup.stage == ("over", 3)
    assert {each.last("left")["reason"] for each in cup.clients} == {"tournament_over"}
    assert [len(each["scores"]) for each in cup.standings.values()] == [3] * 6
    assert (list(cup.venue.hub.tables.directory), cup.venue.store.tables()) == ([], [])
    assert cup.clients[0].refused("join", table="cup")["reason"] == "tournament_over"


def test_tables_and_tournaments_share_their_names_and_a_squatter_stops_no_round():
    cup = Cup(4, start=False)
    zed = cup.venue.enter("Zed")
    assert zed.refused("create", table="Cup")["code"] == "table_exists"
    zed.say("create", table="cup 1.1")
    assert cup.organiser.refused("create_tournament", tournament="cup 1.1")["code"] == "table_exists"
    cup.organise("start")
    assert cup.clients[0].last("update")["table"] == "cup 1.1-1"
    assert [each["table"] for each in zed.say("list")[0]["tables"]] == ["cup 1.1"]


def test_the_board_says_what_is_awaited_and_where_each_sits_next():
    cup = Cup(7)
    ada = cup.clients[0]
    cup.play(cup.at_the_table_of(ada))
    cup.venue.wait(1)
    assert ada.last("board")["waiting_for"] == list({"cup 1.1", "cup 1.2"} - {ada.last("update")["table"]})
    cup.play()
    cup.ready(cup.clients[1:])
    cup.venue.wait(1)
    told = ada.last("board")
    assert (told["waiting_for"], told["ready"], told["time_left_ms"]) == (["Ada"], False, 119_000)
    cup.venue.wait(119)
    assert (ada.last("update")["table"], ada.view["seat"]) == (
        told["placing"]["table"],
        told["placing"]["seat"],
    )
    assert [each["name"] if each["kind"] != "house" else None for each in ada.view["players"]] == told[
        "placing"
    ]["players"]


@pytest.mark.parametrize(
    "rules", [{"players": 3}, {"players": 6, "teams": True}, {"hands": None, "target": 20}]
)
def test_the_leaders_play_a_final_which_decides_their_places(rules):
    cup = Cup(8, rounds=1, final=True, rules=rules, seating="swiss", duplicate=True)
    cup.play()
    size, before = rules.get("players", 4), list(cup.standings)
    finalists = [each for each in cup.clients if each.last("welcome")["name"] in before[:size]]
    cup.ready(finalists)
    assert {each.last("update")["table"] for each in finalists} == {"cup final"}
    (other, *_) = (each for each in cup.clients if each not in finalists)
    assert other.last("left")["reason"] == "round_over"
    assert other.say("watch", table="cup final")[0]["view"]["seat"] is None
    cup.play()
    after = list(cup.standings.values())
    assert [each["name"] for each in after[size:]] == before[size:]
    assert [each["final"] for each in after[:size]] == sorted(
        (each["final"] for each in after[:size]), reverse=True
    )


@pytest.mark.parametrize("reason", ["tournament_over", "cancelled", "withdrawn"])
def test_an_entrant_who_misses_the_final_is_told_when_it_is_over_for_them(reason):
    cup = Cup(8, rounds=1, final=True, hello={"updates": "turns"})
    cup.play()
    cup.ready()
    other = next(each for each in cup.clients if each.heard("left"))
    if reason == "tournament_over":
        cup.play()
    elif reason == "cancelled":
        cup.organise("cancel")
    else:
        cup.organise("withdraw", names=[other.last("welcome")["name"]])
    assert [(each["reason"], each["table"] == "cup") for each in other.heard("left")] == [
        ("round_over", False),
        (reason, True),
    ]


def test_a_pause_stops_the_tables_the_round_and_the_break_and_only_the_organiser_has_one():
    cup = Cup(4, clock=30, minutes=1)
    ada = cup.clients[0]
    assert (
        ada.refused("pause")["code"]
        == ada.refused("organise", tournament="cup", action="pause")["code"]
        == "not_allowed"
    )
    cup.venue.wait(10)
    cup.organise("pause")
    assert ada.refused("resume")["code"] == "not_allowed"
    cup.venue.wait(1000)
    cup.organise("resume")
    assert (ada.prompt["time_left_ms"], cup.board["time_left_ms"]) == (20_000, 50_000)
    cup.play()
    cup.organise("pause")
    cup.ready()
    cup.venue.wait(1000)
    assert cup.stage == ("break", 1)
    cup.organise("resume")
    assert cup.stage == ("playing", 2)


def test_a_result_can_be_corrected_even_afterwards_and_put_back():
    cup = Cup(4, rounds=1)
    assert cup.refuses("correct", names=["Ada"], round=1, score=1)["code"] == "wrong_phase"
    cup.play()
    played = cup.standings
    last = list(played)[-1]
    cup.organise("correct", names=[last], round=1, score=99.5)
    cup.kill_and_come_back()
    assert [cup.standings[last][each] for each in ("place", "score", "corrected")] == [1, 99.5, [1]]
    assert cup.refuses("correct", names=[last], round=1, score=1e300)["code"] == "malformed"
    assert cup.refuses("correct", names=["Nobody"], round=1, score=1)["code"] == "no_such_player"
    cup.organise("correct", names=[last], round=1)
    assert cup.standings == played


def test_cancelling_keeps_the_finished_rounds_and_frees_the_name_and_the_entrants():
    cup = Cup(4)
    cup.play()
    cup.ready()
    cup.organise("cancel")
    assert {each.last("left")["reason"] for each in cup.clients} == {"cancelled"}
    cup.kill_and_come_back()
    assert (cup.stage, len(cup.standings["Ada"]["scores"])) == (("cancelled", 1), 1)
    cup.clients[0].say("create_tournament", tournament="cup")
    assert cup.stage == ("open", 0)
    assert cup.organiser.say("board", tournament="1")[0]["bill"]["stage"] == "cancelled"
    assert [each["number"] for each in cup.organiser.say("tournaments")[0]["tournaments"]] == [2, 1]


def test_the_operator_and_a_look_only_connection_of_the_organisers_can_run_it():
    cup = Cup(4, start=False)
    cup.organiser = cup.venue.enter(token=cup.organiser.token, look_only=True)
    cup.organise("start")
    cup.organiser = cup.venue.connect()
    assert cup.refuses("pause")["code"] == "hello_first"
    cup.organiser.say("admin_status", secret=cup.venue.hub.operator_secret)
    cup.organise("pause")
    stranger = cup.venue.enter(token="made up", look_only=True)
    assert stranger.refused("create_tournament", tournament="x")["code"] == "bad_token"


@pytest.mark.parametrize("limit", ["max_tournaments", "tournaments_per_player", "tournaments_per_address"])
def test_limits_on_creating(limit):
    ada = Venue(**{limit: 1}).enter("Ada", "10.0.0.1")
    ada.say("create_tournament", tournament="one")
    assert ada.refused("create_tournament", tournament="two")["reason"] == limit
    ada.say("organise", tournament="one", action="cancel")
    assert ada.say("create_tournament", tournament="two")[0]["type"] == "board"


@pytest.mark.parametrize(
    "plan",
    [{"rounds": 0}, {"rounds": 51}, {"minutes": -1}, {"bot": "x"}, {"names": [" "]}, {"tournament": "#1"}],
)
def test_a_bad_plan_creates_nothing(plan):
    ada = Venue().enter()
    ada.refused("create_tournament", **{"tournament": "cup"} | plan)
    assert ada.say("tournaments")[0]["tournaments"] == []


def test_a_no_show_has_a_stand_in_that_wins_them_nothing_and_then_no_seat_until_they_are_back():
    cup = Cup(5, rounds=3, start=False)
    ada, *others = cup.clients
    ada.drop()
    cup.organise("start")
    cup.play()
    cup.venue.wait(30)
    cup.play()
    assert list(cup.standings)[-1] == "Ada"
    cup.ready(others)
    assert (cup.stage, len(list(cup.venue.hub.tables.directory))) == (("playing", 2), 1)
    ada = cup.clients[0] = cup.venue.enter(token=ada.token)
    cup.play_to_the_end()
    assert (cup.standings["Ada"]["missed"], ada.view["phase"]) == ([1, 2], "over")


def test_a_table_where_nobody_answers_ends_after_three_turns_of_the_clock_each():
    cup = Cup(3, rounds=1, clock=10, rules={"players": 3, "hands": 2})
    cup.venue.wait(10 + 3 * 2 * 10)
    assert [each["missed"] for each in cup.standings.values()] == [[1]] * 3


@pytest.mark.parametrize("by_the_clock", [True, False])
def test_when_time_is_called_the_finished_hands_count(by_the_clock):
    cup = Cup(4, rules={"hands": 2}, minutes=5, hello={"kind": "bot"})
    while cup.clients[0].view["hand_number"] == 1:
        next(each for each in cup.clients if each.prompt).answer()
    sheet = {each.last("welcome")["name"]: each.view["totals"][each.view["seat"]] for each in cup.clients}
    cup.venue.wait(300) if by_the_clock else cup.organise("call_time")
    assert cup.stage == ("playing", 2)
    assert {name: each["points"] for name, each in cup.standings.items() if not each["missed"]} == sheet


def test_with_nobody_there_the_next_round_waits():
    cup = Cup(4)
    cup.play()
    for client in cup.clients:
        client.drop()
    cup.venue.wait(10_000)
    assert cup.stage == ("break", 1)


def test_a_kill_at_every_stage_changes_nothing_and_runs_out_no_clock():
    def story(kill):
        cup = Cup(7, start=False, duplicate=True, final=True, clock=5)
        for step in [lambda: cup.organise("start"), *[cup.play, lambda: cup.organise("next")] * 2]:
            kill(cup)
            step()
        return cup.standings

    def kill(cup):
        cup.venue.kill()
        cup.venue.start()
        cup.venue.wait(20)
        cup.kill_and_come_back()

    assert story(kill) == story(lambda cup: None)


@pytest.mark.slow
def test_every_record_is_exported_whole_however_long():
    cup = Cup(3, rounds=2, rules={"hands": 41, "players": 3, "passing": "none"}, bot="random")
    for _ in range(2):
        for client in cup.clients:
            client.say("away")
        cup.ready()
    parts, more = [], True
    while more:
        (page,) = cup.organiser.say("export", tournament="cup", skip=len(parts))
        parts, more = parts + page["parts"], page["more"]
    for round in (1, 2):
        lines = "\n".join(line for part in parts if part["round"] == round for line in part["lines"])
        sheet = record.replay(lines.encode())[1][-1].game.sheet
        (table,) = cup.organiser.say("results", tournament="cup", round=round)[0]["tables"]
        assert (len(sheet), [list(each.scores) for each in sheet]) == (41, table["hands"])


def test_a_store_of_schema_1_can_hold_one(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures/store-v1.sqlite3", tmp_path / "hearts.sqlite3")
    tables = len(list((venue := Venue(folder=tmp_path)).hub.tables.directory))
    cup = Cup(4, venue)
    cup.kill_and_come_back()
    cup.play_to_the_end()
    assert (len(cup.standings), len(list(venue.hub.tables.directory))) == (4, tables + 1)


def test_one_that_cannot_be_read_holds_up_nothing(caplog):
    cup = Cup(4)
    with cup.venue.store.db:
        cup.venue.store.db.execute("UPDATE entrants SET body = ?", (orjson.dumps([]),))
    cup.kill_and_come_back()
    cup.play()
    assert ("tournament 1 cannot be read" in caplog.text, cup.clients[0].view["phase"]) == (True, "over")


@pytest.mark.parametrize("outage", [31, 1000])
def test_the_first_back_after_an_outage_does_not_start_the_round_alone(outage):
    cup = Cup(8)
    cup.play()
    cup.ready(cup.clients[:1])
    for client in cup.clients:
        client.drop()
    cup.venue.wait(outage)
    for number, client in enumerate(cup.clients):
        assert cup.stage == ("break", 1)
        cup.clients[number] = cup.venue.enter(token=client.token)
        cup.venue.wait(1)
    cup.ready()
    assert [each.last("update")["table"][:5] for each in cup.clients] == ["cup 2"] * 8


def test_with_no_turn_clock_whoever_holds_up_a_whole_round_has_missed_it():
    cup = Cup(4, rounds=1, clock=0)
    cup.play(cup.clients[1:])
    cup.venue.wait(600)
    assert [(name, each["missed"]) for name, each in cup.standings.items()][2:] == [("Di", []), ("Ada", [1])]


def test_a_fault_in_a_draw_is_tried_again(monkeypatch):
    cup = Cup(8)
    with monkeypatch.context() as patch:
        patch.setattr(draws, "mixed", None)
        cup.play()
    cup.venue.wait(120)
    assert cup.stage == ("playing", 2)


def test_it_does_not_start_on_a_server_with_no_room():
    assert Cup(5, Venue(max_tables=1), start=False).refuses("start")["reason"] == "max_tables"


def leaders(cup):
    return [name for name, entry in cup.standings.items() if structure(entry, Entry).leads]


def test_the_organiser_can_change_the_number_of_rounds_and_end_the_night_as_finished():
    cup = Cup(4, rounds=1, final=True)
    cup.organise("rounds", round=5)
    cup.play()
    cup.ready()
    assert [cup.refuses("rounds", round=each)["type"] for each in (1, 51, None)] == ["error"] * 3
    cup.play()
    cup.kill_and_come_back()
    assert (cup.stage, cup.board["bill"]["rounds"]) == (("break", 2), 5)
    cup.organise("rounds", round=2, final=False)
    assert (cup.stage, len(cup.standings["Ada"]["scores"])) == (("over", 2), 2)
    assert leaders(cup)


def test_nobody_wins_who_has_missed_every_round():
    cup = Cup(4, rounds=1, clock=0)
    cup.venue.wait(600)
    assert (cup.stage, leaders(cup)) == (("over", 1), [])


def test_its_games_are_friendly_unless_asked_and_then_its_organiser_has_no_power_over_them():
    assert not Cup(4, rules={"hands": 8}).clients[0].last("update")["setup"]["rated"]
    cup = Cup(4, rules={"hands": 8}, rated=True, duplicate=True, clock=24 * 60 * 60)
    for action in ("call_time", "pause", "withdraw", "cancel"):
        assert cup.refuses(action, names=["Ada"])["reason"] == "rated"
    cup.venue.wait(3 * 60 * 60)
    assert (cup.stage, cup.board["time_left_ms"]) == (("playing", 1), None)
    cup.clients[0].say("leave")
    cup.play()
    assert [each.standing["rating"] is not None for each in cup.clients] == [True] * 4
    cup.organise("cancel")


def test_an_outage_forfeits_no_rated_game_and_holds_up_its_round_for_half_an_hour_at_most():
    cup = Cup(4, rules={"hands": 8}, rated=True, clock=60)
    for seconds, stage in ((29 * 60, "playing"), (30 * 60, "break")):
        for client in cup.clients:
            client.drop()
        cup.venue.wait(seconds)
        cup.clients = [cup.venue.enter(token=each.token) for each in cup.clients]
        assert cup.stage == (stage, 1)
        assert stage == "break" or cup.clients[0].view["phase"] == "passing"


@pytest.mark.parametrize("plan", [{"rules": {"hands": 4}}, {"minutes": 30}])
def test_one_that_could_not_be_rated_is_not_created_as_rated(plan):
    assert (
        "cannot be rated"
        in Venue().enter().refused("create_tournament", tournament="cup", rated=True, **plan)["message"]
    )
