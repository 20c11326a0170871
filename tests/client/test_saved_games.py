import pytest

from hearts_client.cli import saved_games
from hearts_client.cli.saved_games import Question, Request, Verdict, decide
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import Rules, resolve_rules
from hearts_protocol.wire.commands import CreateTournament
from hearts_server.embedded_server import LeftTable

UNDER_WAY = LeftTable(
    1, "home", Rules(), ("casual",) * 3, 0, True, 2, False, saved_at=0, has_host=True, tricks_begun=1
)
JUST_DEALT = UNDER_WAY._replace(hands_scored=0)
OVER = UNDER_WAY._replace(in_play=False)
RATED = UNDER_WAY._replace(rated=True)
SAME = {}
TO_50 = {"target": 50}
NEXT_DAY = 24 * 60 * 60
YES, NO = ({Question.MAY_GIVE_UP: each} for each in (True, False))
CUP = CreateTournament("cup", rounds=3, clock=120, minutes=90, bot="casual")


def hosting(terms, **rest):
    return Request(terms=terms, host_table="home", **rest)


@pytest.mark.parametrize(
    ("table", "asked", "answers", "expected"),
    [
        (UNDER_WAY, Request(SAME), {}, Verdict.CONTINUE),
        (UNDER_WAY, Request(SAME, {"bots": ["casual"]}), {}, Verdict.CONTINUE),
        (UNDER_WAY, Request(SAME, new=True), {}, Verdict.GIVE_UP),
        (OVER, Request(SAME), {}, Verdict.GIVE_UP),
        (JUST_DEALT, Request(TO_50), {}, Verdict.GIVE_UP),
        (JUST_DEALT._replace(tricks_begun=2), Request(TO_50), {}, Question.MAY_GIVE_UP),
        (JUST_DEALT._replace(rated=True), Request(TO_50), {}, Question.MAY_GIVE_UP),
        (UNDER_WAY, Request(SAME, {"bots": ["casual", "keen"]}), {}, Question.MAY_GIVE_UP),
        (UNDER_WAY, Request(SAME, {"rated": True}), YES, Verdict.GIVE_UP),
        (UNDER_WAY, Request(TO_50), NO, Verdict.DECLINED),
    ],
)
def test_a_solo_game_goes_on_however_old_unless_another_is_asked_for(table, asked, answers, expected):
    assert decide(table, asked, NEXT_DAY, answers) == expected


@pytest.mark.parametrize(
    ("table", "rules", "last_rules", "now", "answers", "expected"),
    [
        (OVER, SAME, {}, 0, {}, Verdict.CONTINUE),
        (OVER, TO_50, {}, 0, {}, Verdict.CHANGE_GAME),
        (OVER, TO_50, TO_50, 0, {}, Verdict.CONTINUE),
        (OVER._replace(name="other", has_host=False), TO_50, {}, 0, {}, Verdict.CONTINUE),
        (UNDER_WAY, TO_50, {}, 0, YES, Verdict.CHANGE_GAME),
        (OVER, SAME, {}, NEXT_DAY, {}, Verdict.GIVE_UP),
        (UNDER_WAY, SAME, {}, NEXT_DAY, {}, Question.STILL_WANTED),
        (UNDER_WAY, TO_50, {}, NEXT_DAY, {Question.STILL_WANTED: False}, Verdict.GIVE_UP),
        (UNDER_WAY, TO_50, {}, NEXT_DAY, {Question.STILL_WANTED: True}, Question.MAY_GIVE_UP),
    ],
)
def test_a_hosts_table_lasts_an_evening_and_takes_new_rules(table, rules, last_rules, now, answers, expected):
    assert decide(table, Request(rules, host_table="home", last_rules=last_rules), now, answers) == expected


@pytest.mark.parametrize(
    ("table", "asked", "answers", "expected"),
    [
        (OVER, hosting({"rated": True}), {}, Verdict.CHANGE_GAME),
        (UNDER_WAY, hosting({"rated": True}), {}, Question.MAY_GIVE_UP),
        (UNDER_WAY, hosting({"rated": True}, last_terms={"rated": True}), {}, Verdict.CONTINUE),
        (RATED, hosting({"rated": True}), {}, Verdict.CONTINUE),
        (RATED, hosting({"rated": False}), NO, Verdict.DECLINED),
        (RATED, hosting({"clock": 5}), {}, Verdict.CONTINUE),
    ],
)
def test_a_host_is_asked_before_a_new_rating_ends_a_game(table, asked, answers, expected):
    assert decide(table, asked, 0, answers) == expected


@pytest.mark.parametrize(
    ("table", "asked", "changes", "refused"),
    [
        (UNDER_WAY, hosting({"clock": 5, "bots": ("keen",)}), {"clock": 5, "bots": ("keen",)}, ()),
        (UNDER_WAY, hosting({"clock": 0, "table": "home", "bots": ("casual",)}), {}, ()),
        (OVER, hosting({"bots": ("keen",)}, last_terms={"bots": ["keen"]}), {}, ()),
        (OVER._replace(rated=True), hosting({"bots": ()}), {"bots": ()}, ()),
        (UNDER_WAY, hosting({"bots": ()}), {}, ("bots",)),
        (
            RATED,
            hosting({"table": "den", "clock": 5, "bots": ("keen",)}),
            {"table": "den"},
            ("clock", "bots"),
        ),
    ],
)
def test_new_options_apply_to_a_continued_table_but_do_not_steer_a_rated_game(table, asked, changes, refused):
    amendment = saved_games.amendment(table, asked)
    assert (amendment.changes, amendment.refused, bool(amendment.news)) == (changes, refused, bool(refused))


def test_a_table_that_has_to_be_opened_again_is_like_the_last():
    create = saved_games.table_to_open(
        hosting({"rated": False}), RATED._replace(clock=45, rules=Rules(target=50))
    )
    assert (create.clock, create.bots, create.rated) == (45, RATED.bots, False)
    assert resolve_rules(create.rules).target == 50


def test_a_tournament_takes_new_options_but_not_other_terms_of_entry():
    asked = hosting({"rounds": 2, "clock": 30, "bots": ("keen",)}, last_terms={"rounds": 2})
    assert saved_games.tournament_changes(CUP, 5, asked) == {"clock": 30, "bot": "keen"}
    with pytest.raises(Failure, match="differs in rated"):
        saved_games.tournament_changes(CUP, 5, hosting({"rated": True}))
    assert saved_games.tournament_changes(CUP, 0, hosting({"rated": True})) is None
    again = saved_games.tournament_to_open(hosting({"rated": True}), CUP)
    assert (again.tournament, again.rounds, again.rated, again.minutes) == ("cup", 3, True, None)


def test_only_a_way_in_that_was_not_typed_is_pointed_out():
    remembered = {"ssh": "2200", "internet": "yes", "port": "9"}
    assert "to the internet and to SSH on port 2200." in saved_games.reopened(remembered, {})
    assert "SSH" not in saved_games.reopened(remembered, {"ssh": "22"})
    assert saved_games.reopened({"ssh": "", "internet": "yes"}, {"internet": ""}) == ""
