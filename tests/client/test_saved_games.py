import pytest

from hearts_client.cli.saved_games import Question, Request, Verdict, decide
from hearts_protocol.game.rules import Rules
from hearts_protocol.wire.commands import Create
from hearts_server.embedded_server import LeftTable

UNDER_WAY = LeftTable(1, "home", Rules(), ("casual",) * 3, 0, True, 2, False, saved_at=0, has_host=True)
JUST_DEALT, OVER = UNDER_WAY._replace(hands_scored=0), UNDER_WAY._replace(in_play=False)
SAME, TO_50 = Create(), Create(rules={"target": 50})
NEXT_DAY = 24 * 60 * 60
YES, NO = ({Question.MAY_GIVE_UP: each} for each in (True, False))


@pytest.mark.parametrize(
    ("table", "asked", "answers", "expected"),
    [
        (UNDER_WAY, Request(SAME), {}, Verdict.CONTINUE),
        (UNDER_WAY, Request(SAME, chosen_bots=["casual"]), {}, Verdict.CONTINUE),
        (UNDER_WAY, Request(SAME, new=True), {}, Verdict.GIVE_UP),
        (OVER, Request(SAME), {}, Verdict.GIVE_UP),
        (JUST_DEALT, Request(TO_50), {}, Verdict.GIVE_UP),
        (JUST_DEALT._replace(rated=True), Request(TO_50), {}, Question.MAY_GIVE_UP),
        (UNDER_WAY, Request(SAME, chosen_bots=["casual", "keen"]), {}, Question.MAY_GIVE_UP),
        (UNDER_WAY, Request(Create(rated=True)), YES, Verdict.GIVE_UP),
        (UNDER_WAY, Request(TO_50), NO, Verdict.DECLINED),
    ],
)
def test_a_solo_game_goes_on_however_old_unless_another_is_asked_for(table, asked, answers, expected):
    assert decide(table, asked, NEXT_DAY, answers) == expected


@pytest.mark.parametrize(
    ("table", "create", "last_rules", "now", "answers", "expected"),
    [
        (OVER, SAME, {}, 0, {}, Verdict.CONTINUE),
        (OVER, TO_50, {}, 0, {}, Verdict.CHANGE_RULES),
        (OVER, TO_50, TO_50.rules, 0, {}, Verdict.CONTINUE),
        (OVER._replace(name="other", has_host=False), TO_50, {}, 0, {}, Verdict.CONTINUE),
        (UNDER_WAY, TO_50, {}, 0, YES, Verdict.CHANGE_RULES),
        (UNDER_WAY, Create(rated=True), {}, 0, {}, Verdict.CONTINUE),
        (OVER, SAME, {}, NEXT_DAY, {}, Verdict.GIVE_UP),
        (UNDER_WAY, SAME, {}, NEXT_DAY, {}, Question.STILL_WANTED),
        (UNDER_WAY, TO_50, {}, NEXT_DAY, {Question.STILL_WANTED: False}, Verdict.GIVE_UP),
        (UNDER_WAY, TO_50, {}, NEXT_DAY, {Question.STILL_WANTED: True}, Question.MAY_GIVE_UP),
    ],
)
def test_a_hosts_table_lasts_an_evening_and_takes_new_rules(
    table, create, last_rules, now, answers, expected
):
    assert decide(table, Request(create, host_table="home", last_rules=last_rules), now, answers) == expected
