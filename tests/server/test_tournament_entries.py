"""Entering and leaving a tournament, and who it remembers."""

import pytest

from hearts_server.tournament.service import IDLE_SECONDS
from hearts_server.tournament.standings import Ranking
from tests.support.cup import Cup


def test_entering_is_answered_first_and_once_with_or_without_an_id_and_can_be_repeated():
    cup = Cup(0, start=False)
    ada = cup.venue.enter("Ada")
    for id in (None, 7):
        answers = ada.say("join", table=" CUP ", id=id)
        assert (
            [each for each in answers if each["type"] == "ok"] == [answers[0]] == [{"type": "ok", "id": id}]
        )
    assert list(cup.standings) == ["Ada"]
    assert ada.last("board")["you"]["name"] == "Ada"
    assert ada.say("list")[0]["tournaments"][0]["entrants"] == 1
    assert ada.refused("create")["code"] == ada.refused("join")["code"] == "already_seated"
    assert cup.refuses("start")["reason"] == "too_few"
    ada.say("leave")
    assert cup.standings == {}


def test_a_code_or_a_list_limits_who_enters_and_the_organiser_can_admit_others():
    coded, listed = Cup(3, start=False, private=True), Cup(2, start=False, names=["ada", " Bo "])
    for cup, reason in ((coded, "needs_code"), (listed, "not_listed")):
        zed = cup.venue.enter("Zed")
        assert zed.refused("join", table="cup")["reason"] == reason
        assert (zed.say("board", tournament="cup")[0]["code"], cup.board["asking"]) == (None, ["Zed"])
        cup.organise("admit", names=["zed"])
        assert zed.last("board")["you"]["name"] == "Zed"
    listed.organise("start")
    listed.clients[0].say("leave")
    listed.clients[0].drop()
    assert listed.venue.enter("Ada").refused("join", table="cup")["reason"] == "started"
    listed.play()
    listed.organise("call_time")
    assert listed.venue.enter("Yan").refused("export", tournament="cup")["code"] == "not_allowed"


def test_a_latecomer_has_the_worst_score_of_each_round_missed():
    cup = Cup(4)
    zed = cup.venue.enter("Zed")
    assert zed.refused("join", table="cup")["reason"] == "started"
    cup.organise("admit", names=["Zed"])
    cup.play()
    last, late = list(cup.standings.values())[-2:]
    assert (late["name"], late["missed"], late["score"]) == ("Zed", [1], last["score"])
    cup.ready()
    assert zed.view["hand_number"] == 1


def test_someone_who_leaves_may_come_back_unless_the_organiser_withdrew_them():
    cup = Cup(5, rounds=3)
    ada, bo = cup.clients[:2]
    ada.say("leave")
    cup.organise("withdraw", names=["bo"])
    assert bo.last("left")["reason"] == bo.refused("join", table="cup")["reason"] == "withdrawn"
    cup.play()
    assert [(cup.standings[name]["missed"], cup.standings[name]["withdrawn"]) for name in ("Ada", "Bo")] == [
        ([1], True)
    ] * 2
    ada.say("join", table="cup")
    cup.organise("next")
    assert (ada.last("update")["table"], bo.last("update")["table"][:5]) == ("cup 2.1", "cup 1")
    cup.play_to_the_end()
    assert cup.standings["Bo"]["missed"] == [1, 2, 3]


def test_going_home_after_the_last_game_costs_nothing():
    cup = Cup(8, rounds=1)
    cup.play(early := cup.at_the_table_of(cup.clients[0]))
    for client in early:
        client.say("leave")
    cup.play()
    assert not any(each["missed"] or each["withdrawn"] for each in cup.standings.values())


def test_its_people_are_not_forgotten_while_it_waits_but_in_the_end_it_is_cancelled():
    cup = Cup(3, start=False)
    for client in (cup.organiser, *cup.clients):
        client.drop()
    for _ in range(2):
        cup.venue.now += 2 * 24 * 60 * 60
        cup.venue.wait(60)
    cup.kill_and_come_back()
    assert [each.last("welcome")["name"] for each in cup.clients] == ["Ada", "Bo", "Cy"]
    assert cup.board["organising"]
    cup.venue.now += IDLE_SECONDS
    cup.venue.wait(60)
    assert cup.stage == ("cancelled", 0)


def test_whoever_is_withdrawn_before_the_start_or_kicked_stays_out():
    cup = Cup(4, start=False)
    cup.organise("withdraw", names=["Ada"])
    assert cup.clients[0].refused("join", table="cup")["reason"] == "withdrawn"
    cup.venue.connect().say("admin_kick", secret=cup.venue.hub.operator_secret, name="Bo")
    cup.organise("admit", names=["Ada"])
    assert list(cup.standings) == ["Cy", "Di", "Ada"]


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("plan", [{}, {"rounds": 1, "final": True}])
def test_it_waits_when_everyone_quits_in_a_break_and_the_first_back_does_not_play_alone(paused, plan):
    cup = Cup(4, **plan)
    cup.play()
    if paused:
        cup.organise("pause")
    for client in cup.clients:
        client.say("leave")
    cup.venue.wait(10_000)
    cup.organise("resume")
    for number in range(4):
        assert cup.stage == ("break", 1)
        cup.kill_and_come_back()
        cup.clients[number].say("join", table="cup")
        cup.venue.wait(10)
    assert (cup.stage, [len(cup.at_the_table_of(each)) for each in cup.clients]) == (("playing", 2), [4] * 4)


def test_an_organiser_who_did_not_play_is_never_forgotten():
    cup = Cup(4, rounds=1, names=["Ada", "Bo", "Cy", "Di"])
    cup.play()
    cup.organiser.drop()
    for _ in range(3):
        cup.venue.now += 400 * 24 * 60 * 60
        cup.venue.wait(60)
    cup.organiser = cup.venue.enter(token=cup.organiser.token)
    cup.organise("correct", names=["Ada"], round=1, score=1)
    assert cup.organiser.say("export", tournament="cup")[0]["parts"]


@pytest.mark.parametrize("look_only", [False, True])
def test_linking_a_device_keeps_its_owners_finished_tournaments(look_only):
    cup = Cup(4, rounds=1, private=True)
    cup.play()
    cup.ready()
    linked = []
    for client in (cup.organiser, cup.clients[0]):
        phone = cup.venue.enter("Phone")
        code = phone.say("link_device")[0]["code"]
        for _ in range(2):  # Someone with a name of their own is asked twice.
            client.say("link_device", code=code)
        linked.append(cup.venue.enter(token=phone.token, look_only=look_only))
    cup.organiser, ada = linked
    cup.organise("correct", names=["Bo"], round=1, score=1)
    assert ada.say("board", tournament="cup")[0]["you"]["name"] == "Ada"
    assert ada.say("export", tournament="cup")[0]["parts"]


@pytest.mark.parametrize("asks_first", [False, True])
@pytest.mark.parametrize("name_is_reserved", [False, True])
def test_a_namesake_of_someone_who_withdrew_can_be_admitted(asks_first, name_is_reserved):
    cup = Cup(4, rounds=3)
    if name_is_reserved:
        cup.play()
    cup.clients[0].say("leave")
    cup.clients[0].drop()
    ada = cup.venue.enter("Ada")
    if asks_first:
        assert ada.refused("join", table="cup")["reason"] == "started"
    cup.organise("admit", names=["Ada"])
    if not asks_first:
        ada.say("join", table="cup")
    assert ada.last("board")["you"]["name"] == "Ada 2"
    assert cup.venue.enter("Ada").refused("join", table="cup")["reason"] == "started"


def test_so_can_a_namesake_of_someone_who_withdrew_before_the_start_and_is_still_connected():
    cup = Cup(2, start=False, names=["Ada", "Bo"])
    cup.organise("withdraw", names=["Ada"])
    cup.organise("admit", names=["Ada"])
    cup.venue.enter("Ada").say("join", table="cup")
    assert list(cup.standings) == ["Bo", "Ada 2"]


def test_a_listed_name_admits_one_player_however_it_is_typed_and_they_may_change_their_mind():
    cup = Cup(0, start=False, names=["O’Neil", "Zoë", "Otter"])
    neil, zoe, second = map(cup.venue.enter, ("o'neil", "Zoe", "O'Neil"))
    for client, word in ((neil, "join"), (zoe, "join"), (neil, "leave"), (neil, "join")):
        client.say(word, table="cup")
    assert "Someone else has come with your name" in second.refused("join", table="cup")["message"]
    cup.organise("withdraw", names=["ZOË"])
    cup.venue.enter("Otter").say("join", table="cup")
    assert list(cup.standings) == ["o'neil", "Otter 2"]


def test_entries_and_withdrawals_do_not_rank_the_field_again(monkeypatch):
    cup = Cup(40, rounds=2)
    cup.organise("call_time")
    ranked, real = [], Ranking._line
    monkeypatch.setattr(Ranking, "_line", lambda self, each: ranked.append(each.name) or real(self, each))
    cup.organise("withdraw", names=list(map(str, range(10))))
    cup.clients[0].say("leave")
    cup.organise("admit", names=["Zed"])
    cup.venue.enter("Zed").say("join", table="cup")
    assert (ranked, len(board := cup.standings)) == (["Zed"], 41)
    cup.kill_and_come_back()
    assert cup.standings == board
